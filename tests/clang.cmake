# A toolchain file: Clang, with the standard library of the g++ on the path.
set(CMAKE_CXX_COMPILER clang++-22)
execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc)
cmake_path(GET libgcc PARENT_PATH gcc_folder)
set(CMAKE_CXX_FLAGS_INIT --gcc-install-dir=${gcc_folder})
