# How every target of the project is compiled and linked.

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")

file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
list(APPEND CMAKE_INSTALL_RPATH "$ORIGIN" "$ORIGIN/${bin_to_lib}")
if(NOT DEFINED CMAKE_INSTALL_RPATH_USE_LINK_PATH)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)  # A site's MPI, ROCm or fmt may lie anywhere.
endif()

add_compile_options(-Wall -Wextra -Wshadow -Wno-psabi $<$<BOOL:${TILEWORK_WARNINGS_AS_ERRORS}>:-Werror>)
add_compile_options($<$<CXX_COMPILER_ID:Clang>:-Wno-undefined-var-template>)  # Kernel tables are defined elsewhere.
# Results must not depend on which multiply-adds the compiler chooses to fuse.
add_compile_options(-ffp-contract=off -fno-math-errno)
if(TILEWORK_SANITIZE)
  add_compile_options(-fsanitize=${TILEWORK_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TILEWORK_SANITIZE})
  if(TILEWORK_SANITIZE_EXCEPT)
    add_compile_options(-fno-sanitize=${TILEWORK_SANITIZE_EXCEPT})
  endif()
endif()

# The flag is what tells our C headers of the width.
set(tilework_plain_bits 32)
set(tilework_width_flag "")
if(TILEWORK_ILP64)
  set(tilework_plain_bits 64)
  set(tilework_width_flag TILEWORK_ILP64)
endif()

# What code needs that includes the library's private headers.
add_library(tilework_internal INTERFACE)
target_include_directories(tilework_internal INTERFACE "${PROJECT_SOURCE_DIR}/include" "${PROJECT_SOURCE_DIR}/src")
target_compile_features(tilework_internal INTERFACE cxx_std_20)
target_link_libraries(tilework_internal INTERFACE deps::fmt Threads::Threads)
string(REPLACE "," ";" sanitizers "${TILEWORK_SANITIZE}")
target_compile_definitions(tilework_internal INTERFACE "TILEWORK_ADDRESS_SANITIZER=$<IN_LIST:address,${sanitizers}>")
foreach(isa baseline avx2 avx512 neon)
  string(TOUPPER ${isa} name)
  target_compile_definitions(tilework_internal INTERFACE TILEWORK_HAS_${name}=$<IN_LIST:${isa},${TILEWORK_ISAS}>)
endforeach()

# Parsing these takes a third of the time of a typical file. The linters see each file without them.
function(tilework_precompile target)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <atomic> <complex> <functional> <memory> <memory_resource> <mutex> <numeric> <optional> <span>
    <string> <vector> ${ARGN})
endfunction()

# Compiles kernel files once for each instruction set, and adds the objects to `target`. No -m flag is involved:
# Highway marks the kernels' own functions, and everything else stays within the baseline.
function(tilework_add_kernels target)
  set(highway_baseline HWY_SSSE3)
  set(highway_avx2 HWY_AVX2)
  set(highway_avx512 HWY_AVX3)
  foreach(isa IN LISTS TILEWORK_ISAS)
    add_library(${target}_${isa} OBJECT ${ARGN})
    target_link_libraries(${target}_${isa} PRIVATE tilework_internal deps::highway)
    target_compile_definitions(${target}_${isa} PRIVATE TILEWORK_KERNEL_ISA=${isa} HWY_COMPILE_ONLY_STATIC)
    # Highway's own assertions would need its library, of which we use only the headers.
    target_compile_definitions(${target}_${isa} PRIVATE HWY_IS_DEBUG_BUILD=0)
    if(highway_${isa})
      target_compile_definitions(${target}_${isa} PRIVATE HWY_BASELINE_TARGETS=${highway_${isa}})
    endif()
    list(LENGTH ARGN count)
    if(count GREATER 1)
      tilework_precompile(${target}_${isa} $<$<STREQUAL:${CMAKE_SYSTEM_PROCESSOR},x86_64>:<immintrin.h$<ANGLE-R>>)
    endif()
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}_${isa}>)
  endforeach()
endfunction()

add_custom_target(tilework_libraries)

# Makes `target` the installed library tilework::<name>, with a pkg-config file. It exports what the linker's version
# script EXPORTS lists. NEEDS are the flags that a static one adds to a program's link. DEFINES are macros that
# its headers need.
function(tilework_publish target name)
  cmake_parse_arguments(PARSE_ARGV 2 its "" "EXPORTS;DESCRIPTION;EXPORT_SET;HEADERS" "NEEDS;DEFINES")
  add_library(tilework::${name} ALIAS ${target})
  add_dependencies(tilework_libraries ${target})
  set_target_properties(${target} PROPERTIES
    EXPORT_NAME ${name} VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR} LINK_DEPENDS "${its_EXPORTS}")
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include${its_HEADERS}>"
    "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}${its_HEADERS}>")
  target_compile_definitions(${target} PUBLIC ${its_DEFINES})
  list(TRANSFORM its_DEFINES PREPEND " -D" OUTPUT_VARIABLE defines)
  # The pool's threads never end, so the code that they run must never be unloaded.
  target_link_options(${target} PRIVATE "LINKER:--version-script=${its_EXPORTS}" "LINKER:-z,nodelete")
  if(NOT BUILD_SHARED_LIBS AND its_NEEDS)
    list(TRANSFORM its_NEEDS REPLACE ".+" "$<INSTALL_INTERFACE:\\0>" OUTPUT_VARIABLE once_installed)
    target_link_libraries(${target} INTERFACE ${once_installed})
  endif()
  list(APPEND its_EXPORT_SET tilework-targets)
  list(GET its_EXPORT_SET 0 export_set)
  install(TARGETS ${target} EXPORT ${export_set} COMPONENT library)

  set(flags -l${target})
  if(NOT BUILD_SHARED_LIBS)
    list(APPEND flags ${its_NEEDS})
  endif()
  list(JOIN flags " " flags)
  set(requires "")
  if(NOT target STREQUAL "tilework" AND (name STREQUAL "mpi" OR NOT BUILD_SHARED_LIBS))
    set(requires "tilework = ${PROJECT_VERSION}")
  endif()
  file(RELATIVE_PATH lib_to_include "${CMAKE_INSTALL_FULL_LIBDIR}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
  string(REPLACE _ - package ${target})
  configure_file("${PROJECT_SOURCE_DIR}/cmake/library.pc.in" "${PROJECT_BINARY_DIR}/${package}.pc" @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${package}.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig" COMPONENT library)
endfunction()
