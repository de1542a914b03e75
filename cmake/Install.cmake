# The libraries, the headers, and the package that find_package(tickwise) finds.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/tickwise)
get_property(libraries GLOBAL PROPERTY TICKWISE_LIBRARIES)
install(TARGETS ${libraries} EXPORT tickwise INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/tickwise TYPE INCLUDE)
install(EXPORT tickwise NAMESPACE tickwise:: FILE tickwise-targets.cmake DESTINATION ${package_folder})

write_basic_package_version_file(tickwise-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/tickwise-config.cmake ${PROJECT_BINARY_DIR}/tickwise-config-version.cmake
  DESTINATION ${package_folder})
