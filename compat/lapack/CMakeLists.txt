file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(tilework_lapack ${sources})
target_include_directories(tilework_lapack PRIVATE ..)
target_link_libraries(tilework_lapack PRIVATE tilework)
# With RPATH, unlike RUNPATH, the loader also searches the program's own directories. So preloading this library gives
# a program that ships a newer C++ runtime, as conda's do, that runtime and not the system's.
foreach(target tilework tilework_lapack)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
tilework_publish(tilework_lapack lapack EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  HEADERS /tilework/compat/blas DESCRIPTION "BLAS and the main routines of LAPACK, by Tilework")
tilework_precompile(tilework_lapack)
