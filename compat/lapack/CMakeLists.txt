# Objects, since the system libraries hold them too.
foreach(part abi blas entries)
  file(GLOB sources CONFIGURE_DEPENDS ${part}/*.cpp)
  add_library(tilework_lapack_${part} OBJECT ${sources})
  target_include_directories(tilework_lapack_${part} PRIVATE ..)
  target_compile_definitions(tilework_lapack_${part} PRIVATE TILEWORK_PLAIN_BITS=${tilework_plain_bits})
  target_link_libraries(tilework_lapack_${part} PRIVATE tilework)
  list(APPEND objects $<TARGET_OBJECTS:tilework_lapack_${part}>)
endforeach()
tilework_precompile(tilework_lapack_entries)

add_library(tilework_lapack ${objects})
target_link_libraries(tilework_lapack PRIVATE tilework)
# With RPATH, unlike RUNPATH, the loader also searches the program's own directories. So loading this library gives a
# program that ships a newer C++ runtime, as conda's do, that runtime and not the system's.
foreach(target tilework tilework_lapack)
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endforeach()
tilework_publish(tilework_lapack lapack EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  HEADERS /tilework/compat/blas DEFINES ${tilework_width_flag}
  DESCRIPTION "BLAS and the main routines of LAPACK, by Tilework")

if(BUILD_SHARED_LIBS AND NOT sanitizers)
  add_subdirectory(guest)
endif()
if(TILEWORK_REFERENCE_LAPACK)
  add_subdirectory(system)
endif()
