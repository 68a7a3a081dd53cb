file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tilework_magma ${sources})
target_link_libraries(tilework_magma PRIVATE tilework ${CMAKE_DL_LIBS})
target_include_directories(tilework_magma PRIVATE ..)
target_compile_definitions(tilework_magma PRIVATE TILEWORK_MAGMA_WITHOUT_CUDA)
# The work is the library's, so this is optimised only as far as is quick to compile.
target_compile_options(tilework_magma PRIVATE $<IF:$<BOOL:${sanitizers}>,-O0,-O1>)
set_target_properties(tilework_magma PROPERTIES CXX_VISIBILITY_PRESET default)  # exports.map hides the rest.
tilework_publish(tilework_magma magma EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map" HEADERS /tilework/compat
  DEFINES ${tilework_width_flag} DESCRIPTION "The C interface of MAGMA, by Tilework")
tilework_precompile(tilework_magma)
