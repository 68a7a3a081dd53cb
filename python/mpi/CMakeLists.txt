# The module is apart from _core, so that `import tilework` never loads MPI.
execute_process(OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
  COMMAND "${Python_EXECUTABLE}" -c "import jaxlib; print(jaxlib.__path__[0], jaxlib.__version__, sep=';')")
if(NOT jaxlib)
  message(STATUS "jaxlib is not installed, so tilework.mpi is left out")
  return()
endif()
list(POP_FRONT jaxlib jaxlib_folder jaxlib_version)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
nanobind_add_module(tilework_python_mpi NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_include_directories(tilework_python_mpi SYSTEM PRIVATE "${jaxlib_folder}/include")
target_compile_definitions(tilework_python_mpi PRIVATE "TILEWORK_JAXLIB=\"${jaxlib_version}\"")
target_link_libraries(tilework_python_mpi PRIVATE tilework_mpi)
set_target_properties(tilework_python_mpi PROPERTIES
  OUTPUT_NAME _native LIBRARY_OUTPUT_DIRECTORY "${package}/mpi" INSTALL_RPATH "$ORIGIN/../${CMAKE_INSTALL_LIBDIR}"
  INSTALL_RPATH_USE_LINK_PATH ON)
if(SKBUILD)
  install(TARGETS tilework_python_mpi DESTINATION mpi)
endif()
