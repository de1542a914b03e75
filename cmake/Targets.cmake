# Gives one of our own targets our compiler settings. None of them reaches a user's targets.
function(tickwise_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 23
    CXX_EXTENSIONS OFF
    CXX_SCAN_FOR_MODULES OFF
    CXX_VISIBILITY_PRESET hidden
    POSITION_INDEPENDENT_CODE ON
    EXPORT_COMPILE_COMMANDS ON)
  # A fused multiply-add rounds differently, and results must not depend on the CPU.
  target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wconversion -Wshadow)
  target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:fmt::fmt-header-only>)
  if(TICKWISE_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=${TICKWISE_SANITIZE} -fno-sanitize-recover=all -g1)
    target_compile_definitions(${target} PRIVATE _GLIBCXX_ASSERTIONS)
    target_link_options(${target} PRIVATE -fsanitize=${TICKWISE_SANITIZE})
  endif()
  set_property(GLOBAL APPEND PROPERTY TICKWISE_TARGETS ${target})
endfunction()

# Makes the target tickwise_<name> public, as tickwise::<name>, with our headers.
function(tickwise_publish name scope)
  add_library(tickwise::${name} ALIAS tickwise_${name})
  set_target_properties(tickwise_${name} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(tickwise_${name} ${scope} $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(tickwise_${name} ${scope} ${ARGN})
  set_property(GLOBAL APPEND PROPERTY TICKWISE_LIBRARIES tickwise_${name})
endfunction()

function(tickwise_header_only name)
  add_library(tickwise_${name} INTERFACE)
  tickwise_publish(${name} INTERFACE ${ARGN})
endfunction()

# Builds src/<topic> as the library tickwise::<topic>. Further arguments are the layers below it.
function(tickwise_topic topic)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${topic}/*.cpp)
  add_library(tickwise_${topic} STATIC ${sources})
  tickwise_publish(${topic} PUBLIC ${ARGN})
  target_compile_features(tickwise_${topic} PUBLIC cxx_std_23)
  target_include_directories(tickwise_${topic} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tickwise_${topic} PRIVATE
    $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:Eigen3::Eigen>)
  tickwise_configure(tickwise_${topic})
  if(NOT PROJECT_IS_TOP_LEVEL AND NOT TICKWISE_INSTALL)  # built only if the user links it
    set_target_properties(tickwise_${topic} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()
