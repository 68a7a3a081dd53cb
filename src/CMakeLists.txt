file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS */cpu/*.cpp)
list(FILTER sources EXCLUDE REGEX "/src/(mpi|dist)/[^/]*$")  # A library of its own.
if(TILEWORK_KERNELS_ONLY)
  list(FILTER sources EXCLUDE REGEX "/src/io/[^/]*$")
endif()

add_library(tilework SHARED ${sources})
tilework_precompile(tilework <fmt/format.h>)
tilework_add_kernels(tilework ${kernels})
if(tilework_gpu STREQUAL "none")
  target_sources(tilework PRIVATE runtime/none/driver.cpp)
else()
  file(GLOB gpu_kernels CONFIGURE_DEPENDS */gpu/*.cpp)
    if(tilework_gpu STREQUAL "emulated")  # Its models of instructions include the toolkit.
    file(GLOB driver CONFIGURE_DEPENDS ../tests/emulator/*.cpp)
    list(APPEND gpu_kernels ${driver})
  elseif(tilework_gpu STREQUAL "sycl")  # Only icpx knows where SYCL's headers are.
    list(APPEND gpu_kernels runtime/sycl/driver.cpp runtime/sycl/pool.cpp)
  else()
    target_sources(tilework PRIVATE runtime/vendor/driver.cpp)
  endif()
  tilework_add_gpu_sources(tilework ${gpu_kernels})
  target_link_libraries(tilework PRIVATE tilework_gpu_runtime)
endif()
target_compile_features(tilework PUBLIC cxx_std_20)
target_include_directories(tilework PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(tilework PRIVATE tilework_internal $<TARGET_NAME_IF_EXISTS:ZLIB::ZLIB>)
# The library's calls to its own functions are direct.
target_compile_options(tilework PRIVATE -fno-semantic-interposition)
target_link_options(tilework PRIVATE LINKER:-Bsymbolic-functions)
tilework_publish(tilework tilework "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
