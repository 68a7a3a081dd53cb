# libblas.so.3 and its three siblings, to stand in for the system's. They have a folder of their own, as Debian's
# alternatives do, so that installing them changes no program.
set(folder "${CMAKE_INSTALL_LIBDIR}/tilework")

get_filename_component(beside "${TILEWORK_REFERENCE_LAPACK}" DIRECTORY)
find_file(TILEWORK_REFERENCE_LAPACKE liblapacke.a HINTS "${beside}" "${beside}/.." NO_DEFAULT_PATH
  DOC "The reference LAPACKE, as an archive of position-independent code")
if(NOT EXISTS "${TILEWORK_REFERENCE_LAPACK}" OR NOT TILEWORK_REFERENCE_LAPACKE)
  message(FATAL_ERROR "TILEWORK_REFERENCE_LAPACK is '${TILEWORK_REFERENCE_LAPACK}', but must be the reference LAPACK "
    "as an archive of position-independent code. liblapacke.a must lie beside it, or be given as "
    "TILEWORK_REFERENCE_LAPACKE. Debian has them in liblapack-dev and liblapacke-dev.")
endif()

# `part` is the objects that hold our routines. Where an ARCHIVE has the same routine, the linker takes the first: ours.
function(add_system_library name part)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "ARCHIVE" "NEEDS")
  set(target tilework_system_${name})
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/${name}.map")
  add_library(${target} SHARED $<TARGET_OBJECTS:tilework_lapack_abi> $<TARGET_OBJECTS:tilework_lapack_${part}>)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SOVERSION 3 LINK_DEPENDS "${exports}"
    LIBRARY_OUTPUT_DIRECTORY "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilework" INSTALL_RPATH "$ORIGIN;$ORIGIN/..")
  target_link_options(${target} PRIVATE "LINKER:--version-script=${exports}" LINKER:--disable-new-dtags
    LINKER:--gc-sections LINKER:--no-undefined LINKER:-z,nodelete)
  if(its_ARCHIVE)
    target_link_options(${target} PRIVATE LINKER:--allow-multiple-definition)
    target_link_libraries(${target} PRIVATE -Wl,--whole-archive "${its_ARCHIVE}" -Wl,--no-whole-archive)
  endif()
  target_link_libraries(${target} PRIVATE tilework ${its_NEEDS})
  install(TARGETS ${target} LIBRARY DESTINATION "${folder}" COMPONENT library)

  configure_file(system.pc.in "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilework/pkgconfig/${name}.pc" @ONLY)
  install(FILES "${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/tilework/pkgconfig/${name}.pc" DESTINATION "${folder}/pkgconfig"
    COMPONENT library)
endfunction()

file(RELATIVE_PATH folder_to_include "${CMAKE_INSTALL_FULL_LIBDIR}/tilework" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
list(TRANSFORM tilework_width_flag PREPEND " -D" OUTPUT_VARIABLE defines)
add_system_library(blas blas)
add_system_library(cblas blas NEEDS tilework_system_blas)
add_system_library(lapack entries ARCHIVE "${TILEWORK_REFERENCE_LAPACK}" NEEDS tilework_system_blas gfortran)
# LAPACKE also wraps the routines that make test matrices, which LAPACK keeps in a library of their own.
find_library(TILEWORK_REFERENCE_TMGLIB NAMES libtmglib.a tmglib HINTS "${beside}" "${beside}/..")
if(NOT TILEWORK_REFERENCE_TMGLIB)
  set(TILEWORK_REFERENCE_TMGLIB "")
endif()
add_system_library(lapacke entries ARCHIVE "${TILEWORK_REFERENCE_LAPACKE}"
  NEEDS ${TILEWORK_REFERENCE_TMGLIB} tilework_system_lapack tilework_system_blas gfortran)
