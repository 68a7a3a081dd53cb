file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
file(GLOB kernels CONFIGURE_DEPENDS */cpu/*.cpp)
if(TILEWORK_KERNELS_ONLY)
  list(FILTER sources EXCLUDE REGEX "/src/io/[^/]*$")
endif()

add_library(tilework SHARED ${sources})
tilework_add_kernels(tilework ${kernels})
target_compile_features(tilework PUBLIC cxx_std_20)
target_include_directories(tilework PUBLIC
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>" "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
target_link_libraries(tilework PRIVATE tilework_internal $<TARGET_NAME_IF_EXISTS:ZLIB::ZLIB>)
# The library's calls to its own functions are direct.
target_compile_options(tilework PRIVATE -fno-semantic-interposition)
target_link_options(tilework PRIVATE LINKER:-Bsymbolic-functions)
tilework_publish(tilework tilework "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
