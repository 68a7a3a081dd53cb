cmake_minimum_required(VERSION 3.22)

file(STRINGS include/tilework/base/version.hpp version_line REGEX "version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(tilework VERSION ${version} LANGUAGES CXX DESCRIPTION "Fast dense arrays and linear algebra")

option(BUILD_TESTING "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILEWORK_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(TILEWORK_WARNINGS_AS_ERRORS "Stop at a compiler warning" OFF)
option(TILEWORK_KERNELS_ONLY "Leave out io and the command, which need zlib" OFF)
set(TILEWORK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(src)
add_subdirectory(compat/lapack)
if(NOT TILEWORK_KERNELS_ONLY)
  add_subdirectory(cli)
endif()
if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TILEWORK_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()

include(cmake/install.cmake)
