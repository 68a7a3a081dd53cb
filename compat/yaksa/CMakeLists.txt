add_library(tilework_yaksa SHARED handles.cpp pack.cpp setup.cpp types.cpp)
target_link_libraries(tilework_yaksa PRIVATE tilework)
target_include_directories(tilework_yaksa PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include/tilework/compat>"
  "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/tilework/compat>")
set_target_properties(tilework_yaksa PROPERTIES CXX_VISIBILITY_PRESET default)  # exports.map hides the rest.
tilework_publish(tilework_yaksa yaksa "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
