find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(NOT Python_FOUND)
  message(FATAL_ERROR "Python 3.10 or newer was not found with its headers: install python3-dev, or set Python_EXECUTABLE.")
endif()
execute_process(COMMAND "${Python_EXECUTABLE}" -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG QUIET)
if(NOT nanobind_FOUND OR nanobind_VERSION VERSION_LESS 2.10)  # The first to read DLPack 1.
  message(FATAL_ERROR "nanobind 2.10 or newer is not installed: install it for ${Python_EXECUTABLE}, with pip or your system's package manager.")
endif()

set(package "${PROJECT_BINARY_DIR}/python/tilework")
set(site "${TILEWORK_INSTALL_PYTHONDIR}")
if(NOT site)
  set(site lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages)
endif()
set(installed_package "${site}/tilework")
if(SKBUILD)  # In a wheel, the package's folder is the whole prefix.
  set(installed_package .)
endif()
cmake_path(ABSOLUTE_PATH installed_package BASE_DIRECTORY "${CMAKE_INSTALL_PREFIX}" NORMALIZE OUTPUT_VARIABLE full_package)

# Makes the sources in one folder into the module `name`, in the package's subfolder `place`.
function(add_native_module target folder place name library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  nanobind_add_module(${target} NB_SUPPRESS_WARNINGS ${ARGN} ${sources})
  # Instrumented, they take minutes to optimise.
  target_compile_options(${target} PRIVATE $<$<BOOL:${sanitizers}>:-O0>)
  target_link_libraries(${target} PRIVATE ${library})
  file(RELATIVE_PATH libraries "${full_package}/${place}" "${CMAKE_INSTALL_FULL_LIBDIR}")
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY "${package}/${place}"
    INSTALL_RPATH "$ORIGIN/${libraries}")
  if(NOT target STREQUAL tilework_python)
    add_dependencies(tilework_python ${target})
  endif()
  install(TARGETS ${target} DESTINATION "${installed_package}/${place}" COMPONENT python)
endfunction()

add_native_module(tilework_python core . _core tilework)
# nanobind optimises for size, but these hold the primitives' loops.
set_source_files_properties(core/fold.cpp core/sort.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_compile_options(nanobind-static PRIVATE -w)

# The others are apart, so that `import tilework` never loads MPI.
if(TARGET tilework_mpi)
  add_native_module(tilework_python_dist dist dist _native tilework_mpi)
endif()

execute_process(OUTPUT_VARIABLE jaxlib OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
  COMMAND "${Python_EXECUTABLE}" -c "import jaxlib; print(jaxlib.__path__[0], jaxlib.__version__, sep=';')")
if(jaxlib AND NOT TILEWORK_JAX STREQUAL "OFF")
  list(POP_FRONT jaxlib jaxlib_folder jaxlib_version)
  add_native_module(tilework_python_xla xla . _xla tilework)
  target_include_directories(tilework_python_xla SYSTEM PRIVATE "${jaxlib_folder}/include")
  target_compile_definitions(tilework_python_xla PRIVATE "TILEWORK_JAXLIB=\"${jaxlib_version}\"")
  if(TARGET tilework_mpi)
    add_native_module(tilework_python_mpi mpi _mpi _native tilework_mpi NOMINSIZE)
    target_include_directories(tilework_python_mpi SYSTEM PRIVATE "${jaxlib_folder}/include")
  endif()
elseif(TILEWORK_JAX STREQUAL "ON")
  message(FATAL_ERROR "jaxlib is not installed: install it for ${Python_EXECUTABLE}.")
elseif(TILEWORK_JAX STREQUAL "auto")
  message(STATUS "jaxlib is not installed, so tilework.jax and tilework.mpi are left out")
endif()

if(SKBUILD)  # The wheel's builder adds the rest.
  return()
endif()

file(RELATIVE_PATH package_to_bin "${full_package}" "${CMAKE_INSTALL_FULL_BINDIR}")
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/installed")
file(CREATE_LINK "${package_to_bin}" "${CMAKE_CURRENT_BINARY_DIR}/installed/bin" SYMBOLIC)
file(CONFIGURE OUTPUT METADATA CONTENT "Metadata-Version: 2.1\nName: tilework\nVersion: ${PROJECT_VERSION}\n")
install(DIRECTORY tilework/ "${CMAKE_CURRENT_BINARY_DIR}/installed/" DESTINATION "${installed_package}" COMPONENT python
  PATTERN __pycache__ EXCLUDE)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/METADATA" DESTINATION "${site}/tilework-${PROJECT_VERSION}.dist-info" COMPONENT python)

# Links make the package importable from the build tree.
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/tilework" tilework/*.py)
file(MAKE_DIRECTORY "${package}")
file(CREATE_LINK "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}" "${package}/bin" SYMBOLIC)
foreach(name IN LISTS modules)
  cmake_path(GET name PARENT_PATH folder)
  file(MAKE_DIRECTORY "${package}/${folder}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}/tilework/${name}" "${package}/${name}" SYMBOLIC)
endforeach()
