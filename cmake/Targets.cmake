# Gives one of our own targets our compiler settings. None of them reaches a user's targets.
function(tickwise_configure target)
  set_target_properties(${target} PROPERTIES
    CXX_STANDARD 20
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

# Builds src/<topic> as the library tickwise::<topic>. Further arguments are the layers below it.
function(tickwise_topic topic)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${topic}/*.cpp)
  add_library(tickwise_${topic} STATIC ${sources})
  add_library(tickwise::${topic} ALIAS tickwise_${topic})
  target_compile_features(tickwise_${topic} PUBLIC cxx_std_20)
  target_include_directories(tickwise_${topic}
    PUBLIC ${PROJECT_SOURCE_DIR}/include
    PRIVATE ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(tickwise_${topic} PUBLIC ${ARGN})
  tickwise_configure(tickwise_${topic})
endfunction()
