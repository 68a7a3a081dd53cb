include(CMakePackageConfigHelpers)

set(package_directory "${CMAKE_INSTALL_LIBDIR}/cmake/tilework")
install(DIRECTORY include/ TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(EXPORT tilework NAMESPACE tilework:: FILE tilework-config.cmake DESTINATION "${package_directory}")
write_basic_package_version_file(tilework-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES "${PROJECT_BINARY_DIR}/tilework-config-version.cmake" DESTINATION "${package_directory}")
