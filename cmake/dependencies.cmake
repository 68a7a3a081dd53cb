# Each dependency comes from the system if it is there, and else from a pinned release.
include(FetchContent)
find_package(Threads REQUIRED)
set(system_libraries "")  # Those that a program must link beside a static build.

# Downloads a release, or stops and names the Debian package that would do instead. Sets <name>_SOURCE_DIR.
function(tilework_fetch name package url sha256)
  set(archive "${PROJECT_BINARY_DIR}/_deps/${name}.tar.gz")
  if(FETCHCONTENT_FULLY_DISCONNECTED)
    message(FATAL_ERROR "${name} is not installed, and this build may not fetch it: install ${package}.")
  elseif(NOT EXISTS "${archive}")
    message(STATUS "${name} is not installed; fetching ${url}")
    file(DOWNLOAD "${url}" "${archive}.part" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 30)
    list(GET status 0 failed)
    if(failed)
      message(FATAL_ERROR "${name} is not installed and could not be fetched. Install ${package}, or run tools/setup.")
    endif()
    file(RENAME "${archive}.part" "${archive}")
  endif()
  file(SHA256 "${archive}" found)
  if(NOT found STREQUAL sha256)
    message(FATAL_ERROR "The archive of ${name} is not the pinned release, since its hash differs. Delete ${archive}, or install ${package}.")
  endif()
  FetchContent_Declare(${name} URL "${archive}" SOURCE_SUBDIR not-built)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name})
  set(${name}_SOURCE_DIR "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Defines deps::<name> for a library that is used through its headers alone.
function(tilework_header_library name header package url sha256 subdirectory)
  add_library(deps::${name} INTERFACE IMPORTED)
  find_path(${name}_INCLUDE_DIR ${header})
  if(${name}_INCLUDE_DIR)
    set(directory "${${name}_INCLUDE_DIR}")
  else()
    tilework_fetch(${name} ${package} ${url} ${sha256})
    set(directory "${${name}_SOURCE_DIR}/${subdirectory}")
  endif()
  target_include_directories(deps::${name} INTERFACE "${directory}")
endfunction()

# Finds a library that is loaded at run time, when a file needs it, and adds deps::<name> to `loaded_libraries`. That
# defines TILEWORK_<NAME> as the soname that belongs to the header.
set(loaded_libraries "")
function(tilework_loaded_library name header purpose)
  find_path(${name}_INCLUDE_DIR ${header})
  find_library(${name}_LIBRARY ${name})
  file(REAL_PATH "${${name}_LIBRARY}" library)
  if(NOT ${name}_INCLUDE_DIR OR NOT library MATCHES "(lib${name}\\.so\\.[0-9]+)")
    message(STATUS "Without ${name}, ${purpose} are left out")
    return()
  endif()
  string(TOUPPER ${name} macro)
  add_library(deps::${name} INTERFACE IMPORTED)
  target_include_directories(deps::${name} INTERFACE "${${name}_INCLUDE_DIR}")
  target_compile_definitions(deps::${name} INTERFACE "TILEWORK_${macro}=\"${CMAKE_MATCH_1}\"")
  target_link_libraries(deps::${name} INTERFACE ${CMAKE_DL_LIBS})
  set(loaded_libraries ${loaded_libraries} deps::${name} PARENT_SCOPE)
endfunction()

if(POLICY CMP0135)
  cmake_policy(SET CMP0135 NEW)
endif()

# Ubuntu 22.04's Highway is too old.
find_path(highway_INCLUDE_DIR hwy/highway.h)
if(highway_INCLUDE_DIR)
  file(STRINGS "${highway_INCLUDE_DIR}/hwy/highway.h" defines REGEX "^#define HWY_(MAJOR|MINOR|PATCH) ")
  string(REGEX MATCHALL "[0-9]+" parts "${defines}")
  list(JOIN parts . highway_version)
  if(highway_version AND highway_version VERSION_LESS 1.0.3)  # Later releases keep their version in another file.
    set(highway_INCLUDE_DIR "")
  endif()
endif()
tilework_header_library(highway hwy/highway.h libhwy-dev
  https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz
  566fc77315878473d9a6bd815f7de78c73734acdcb745c3dde8579560ac5440e .)
tilework_header_library(fmt fmt/format.h libfmt-dev
  https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz
  5dea48d1fcddc3ec571ce2058e13910a0d4a6bab4cc09a809d8b1dd1c88ae6f2 include)
# Compiling fmt anew in each file would take a third of the build.
if(fmt_INCLUDE_DIR AND NOT TILEWORK_EMBED_FMT)
  find_library(fmt_LIBRARY fmt)
endif()
if(fmt_LIBRARY AND NOT TILEWORK_EMBED_FMT)
  target_link_libraries(deps::fmt INTERFACE "${fmt_LIBRARY}")
  list(APPEND system_libraries "${fmt_LIBRARY}")
else()
  target_compile_definitions(deps::fmt INTERFACE FMT_HEADER_ONLY)
endif()

if(NOT TILEWORK_KERNELS_ONLY)
  tilework_header_library(cli11 CLI/CLI.hpp libcli11-dev
    https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz
    26291377e892ba0e5b4972cdfd4a2ab3bf53af8dac1f4ea8fe0d1376b625c8cb include)
  tilework_header_library(json nlohmann/json.hpp nlohmann-json3-dev
    https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz
    d69f9deb6a75e2580465c6c4c5111b89c4dc2fa94e3a85fcd2ffcd9a143d9273 include)

  find_package(ZLIB QUIET)
  if(ZLIB_FOUND)
    set(zlib ZLIB::ZLIB)
    list(APPEND system_libraries ${ZLIB_LIBRARIES})
  else()
    tilework_fetch(zlib zlib1g-dev https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz
      17e88863f3600672ab49182f217281b6fc4d3c762bde361935e436a95214d05c)
    enable_language(C)
    file(GLOB zlib_sources "${zlib_SOURCE_DIR}/*.c")
    add_library(tilework_zlib OBJECT ${zlib_sources})
    target_include_directories(tilework_zlib SYSTEM PUBLIC "${zlib_SOURCE_DIR}")
    target_compile_definitions(tilework_zlib PRIVATE HAVE_UNISTD_H)
    set_target_properties(tilework_zlib PROPERTIES POSITION_INDEPENDENT_CODE ON)
    set(zlib tilework_zlib)
  endif()

  tilework_loaded_library(minizip minizip/unzip.h ".npz files")
  tilework_loaded_library(matio matio.h ".mat files")
endif()

# An MPI is never fetched: it must be the one that the site's launcher and network use.
set(MPI_CXX_SKIP_MPICXX ON)
set(tilework_has_mpi OFF)
# Naming a compiler asks for MPI. The search overwrites that name, so the wish is kept apart.
if(MPI_CXX_COMPILER AND NOT "${MPI_CXX_COMPILER}" STREQUAL "${tilework_mpi_after_search}")
  set(tilework_mpi_was_named ON CACHE INTERNAL "")
endif()
if(TILEWORK_MPI STREQUAL "ON" OR (TILEWORK_MPI STREQUAL "auto" AND NOT CMAKE_CROSSCOMPILING AND NOT TILEWORK_KERNELS_ONLY))
  find_package(MPI 3 QUIET COMPONENTS CXX)
  set(tilework_has_mpi ${MPI_CXX_FOUND})
  set(tilework_mpi_after_search "${MPI_CXX_COMPILER}" CACHE INTERNAL "")
  if(NOT tilework_has_mpi AND (TILEWORK_MPI STREQUAL "ON" OR tilework_mpi_was_named))
    message(FATAL_ERROR "No MPI 3 was found: install one with its mpicxx, such as libopenmpi-dev, or name that in MPI_CXX_COMPILER.")
  endif()
endif()

if(BUILD_TESTING)
  if(NOT CMAKE_CROSSCOMPILING)
    find_package(GTest QUIET)
  endif()
  if(NOT GTest_FOUND)
    set(googletest_SOURCE_DIR /usr/src/googletest)
    if(NOT EXISTS ${googletest_SOURCE_DIR})
      tilework_fetch(googletest libgtest-dev
        https://github.com/google/googletest/archive/refs/tags/release-1.12.1.tar.gz
        81964fe578e9bd7c94dfdb09c8e4d6e6759e19967e397dbea48d1c10e45d0df2)
    endif()
    set(INSTALL_GTEST OFF CACHE BOOL "")
    add_subdirectory(${googletest_SOURCE_DIR} googletest EXCLUDE_FROM_ALL)
  endif()
endif()

# Each MPI that is installed is an oracle and a rival for the datatypes, as PkgConfig::<name>. The sanitizers would
# report on the MPI itself.
set(rival_mpis "")
if((BUILD_TESTING OR TILEWORK_BUILD_BENCHMARKS) AND NOT TILEWORK_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
  find_package(PkgConfig QUIET)
  foreach(mpi mpich ompi-c)
    if(PkgConfig_FOUND)
      pkg_check_modules(${mpi} QUIET IMPORTED_TARGET ${mpi})
    endif()
    if(${mpi}_FOUND)
      target_compile_definitions(PkgConfig::${mpi} INTERFACE MPICH_SKIP_MPICXX OMPI_SKIP_MPICXX)
      list(APPEND rival_mpis ${mpi})
    endif()
  endforeach()
endif()
