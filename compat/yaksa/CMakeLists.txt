add_library(tilework_yaksa handles.cpp pack.cpp setup.cpp types.cpp)
target_link_libraries(tilework_yaksa PRIVATE tilework)
target_compile_options(tilework_yaksa PRIVATE -fno-plt)  # A small message costs little more than its calls.
set_target_properties(tilework_yaksa PROPERTIES CXX_VISIBILITY_PRESET default)  # exports.map hides the rest.
tilework_publish(tilework_yaksa yaksa EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map" HEADERS /tilework/compat
  DESCRIPTION "The C interface of Yaksa, by Tilework")
