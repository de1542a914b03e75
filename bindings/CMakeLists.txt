find_package(Python 3.14 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3.1 REQUIRED CONFIG)

file(GLOB per_batch CONFIGURE_DEPENDS *.cpp)
file(GLOB per_event CONFIGURE_DEPENDS processes/*.cpp)
pybind11_add_module(_native NO_EXTRAS ${per_batch} ${per_event})
target_include_directories(_native PRIVATE . ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(_native PRIVATE tickwise::collectives tickwise::queueing)
target_compile_definitions(_native PRIVATE TICKWISE_VERSION="${SKBUILD_PROJECT_VERSION}")
# Where the boundary is crossed once a batch, small and quick to compile beats fast.
set_source_files_properties(${per_batch} PROPERTIES COMPILE_OPTIONS -Os)
tickwise_configure(_native)
install(TARGETS _native DESTINATION tickwise COMPONENT python)
