# The target `tidy` runs clang-tidy on every source file. Each check depends on the file's object,
# so it runs again only when the file or a header that it includes has changed.
find_program(CLANG_TIDY clang-tidy)
# Left to itself, it reads the standard library of the system's GCC, which may be an older one.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
get_property(targets GLOBAL PROPERTY TICKWISE_TARGETS)
set(stamps)
foreach(target IN LISTS targets)
  get_target_property(sources ${target} SOURCES)
  get_target_property(directory ${target} SOURCE_DIR)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source BASE_DIRECTORY ${directory})
    cmake_path(GET source FILENAME name)
    set(stamp ${PROJECT_BINARY_DIR}/tidy/${target}-${name})
    add_custom_command(OUTPUT ${stamp}
      COMMAND ${CLANG_TIDY} --quiet -p ${PROJECT_BINARY_DIR} ${source}
        --extra-arg=--gcc-install-dir=${gcc_folder}
      COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
      DEPENDS $<FILTER:$<TARGET_OBJECTS:${target}>,INCLUDE,/${name}> ${PROJECT_SOURCE_DIR}/.clang-tidy
      COMMENT "clang-tidy ${target} ${name}")
    list(APPEND stamps ${stamp})
  endforeach()
endforeach()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tidy)
add_custom_target(tidy DEPENDS ${stamps})
add_dependencies(tidy ${targets})
