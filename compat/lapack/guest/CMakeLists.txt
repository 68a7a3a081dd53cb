add_library(tilework_guest MODULE binding.cpp host.cpp loaded.cpp stubs.cpp)
add_dependencies(tilework_guest tilework_lapack)
target_include_directories(tilework_guest PRIVATE ../..)
target_compile_features(tilework_guest PRIVATE cxx_std_20)
target_compile_definitions(tilework_guest PRIVATE
  TILEWORK_PLAIN_BITS=${tilework_plain_bits} "TILEWORK_LAPACK_FILE=\"$<TARGET_SONAME_FILE_NAME:tilework_lapack>\"")
# It is loaded ahead of everything else, so it must not bring in a C++ runtime.
target_compile_options(tilework_guest PRIVATE -fno-exceptions -U_GLIBCXX_ASSERTIONS -O2)
target_link_libraries(tilework_guest PRIVATE ${CMAKE_DL_LIBS})
target_link_options(tilework_guest PRIVATE LINKER:--as-needed LINKER:--disable-new-dtags LINKER:-z,nodelete)
set_target_properties(tilework_guest PROPERTIES BUILD_RPATH "$ORIGIN")
install(TARGETS tilework_guest LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}" COMPONENT library)
