find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 3 REQUIRED CONFIG)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
pybind11_add_module(_native NO_EXTRAS ${sources})
target_link_libraries(_native PRIVATE tickwise::net)
target_compile_definitions(_native PRIVATE TICKWISE_VERSION="${SKBUILD_PROJECT_VERSION}")
# The boundary is crossed once a batch, so small and quick to compile beats fast.
target_compile_options(_native PRIVATE -Os)
tickwise_configure(_native)
install(TARGETS _native DESTINATION tickwise COMPONENT python)
