find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(tilework_python NB_SUPPRESS_WARNINGS ${sources})
# nanobind optimises for size, but these hold the primitives' loops.
set_source_files_properties(core/fold.cpp core/sort.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_compile_options(tilework_python PRIVATE $<$<BOOL:${sanitizers}>:-O0>)  # Instrumented, they take minutes to optimise.
target_compile_options(nanobind-static PRIVATE -w)
target_link_libraries(tilework_python PRIVATE tilework)
set(package "${PROJECT_BINARY_DIR}/python/tilework")
set_target_properties(tilework_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY "${package}" INSTALL_RPATH "$ORIGIN/${CMAKE_INSTALL_LIBDIR}")

if(TARGET tilework_mpi)
  add_subdirectory(mpi)
endif()

if(SKBUILD)  # The package's folder is the whole prefix.
  install(TARGETS tilework_python DESTINATION .)
else()  # Links make the package importable from the build tree.
  file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tilework" tilework/*.py)
  file(MAKE_DIRECTORY "${package}/mpi")
  file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${package}/bin" SYMBOLIC)
  foreach(name IN LISTS modules)
    file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tilework/${name}" "${package}/${name}" SYMBOLIC)
  endforeach()
endif()
