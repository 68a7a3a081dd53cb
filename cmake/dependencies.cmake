# Each dependency comes from the system if it is there, and else from a pinned release.
include(FetchContent)
find_package(Threads REQUIRED)

# Downloads a release, or stops and names the Debian package that would do instead. Sets <name>_SOURCE_DIR.
function(tilework_fetch name package url)
  set(archive "${PROJECT_BINARY_DIR}/_deps/${name}.tar.gz")
  if(NOT EXISTS "${archive}")
    message(STATUS "${name} is not installed; fetching ${url}")
    file(DOWNLOAD "${url}" "${archive}.part" STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 30)
    list(GET status 0 failed)
    if(failed)
      message(FATAL_ERROR "${name} is not installed and could not be fetched. Install ${package}, or run tools/setup.")
    endif()
    file(RENAME "${archive}.part" "${archive}")
  endif()
  FetchContent_Declare(${name} URL "${archive}" SOURCE_SUBDIR not-built)
  FetchContent_MakeAvailable(${name})
  FetchContent_GetProperties(${name})
  set(${name}_SOURCE_DIR "${${name}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

# Defines deps::<name> for a library that is used through its headers alone, so nothing is needed at run time.
function(tilework_header_library name header package url subdirectory)
  add_library(deps::${name} INTERFACE IMPORTED GLOBAL)
  find_path(${name}_INCLUDE_DIR ${header})
  if(${name}_INCLUDE_DIR)
    set(directory "${${name}_INCLUDE_DIR}")
  else()
    tilework_fetch(${name} ${package} ${url})
    set(directory "${${name}_SOURCE_DIR}/${subdirectory}")
  endif()
  target_include_directories(deps::${name} INTERFACE "${directory}")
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
  https://github.com/google/highway/archive/refs/tags/1.0.3.tar.gz .)
tilework_header_library(fmt fmt/format.h libfmt-dev
  https://github.com/fmtlib/fmt/archive/refs/tags/9.1.0.tar.gz include)
target_compile_definitions(deps::fmt INTERFACE FMT_HEADER_ONLY)

if(NOT TILEWORK_KERNELS_ONLY)
  tilework_header_library(cli11 CLI/CLI.hpp libcli11-dev
    https://github.com/CLIUtils/CLI11/archive/refs/tags/v2.1.2.tar.gz include)
  tilework_header_library(json nlohmann/json.hpp nlohmann-json3-dev
    https://github.com/nlohmann/json/archive/refs/tags/v3.11.2.tar.gz include)

  find_package(ZLIB QUIET)
  if(NOT ZLIB_FOUND)
    tilework_fetch(zlib zlib1g-dev https://github.com/madler/zlib/archive/refs/tags/v1.3.1.tar.gz)
    enable_language(C)
    file(GLOB zlib_sources "${zlib_SOURCE_DIR}/*.c")
    add_library(tilework_zlib STATIC ${zlib_sources})
    target_include_directories(tilework_zlib SYSTEM PUBLIC "${zlib_SOURCE_DIR}")
    target_compile_definitions(tilework_zlib PRIVATE HAVE_UNISTD_H)
    set_target_properties(tilework_zlib PROPERTIES POSITION_INDEPENDENT_CODE ON)
    add_library(ZLIB::ZLIB ALIAS tilework_zlib)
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
        https://github.com/google/googletest/archive/refs/tags/release-1.12.1.tar.gz)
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
