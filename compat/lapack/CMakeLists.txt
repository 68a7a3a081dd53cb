add_library(tilework_lapack SHARED arguments.cpp blas.cpp lapack.cpp)
target_link_libraries(tilework_lapack PRIVATE tilework)
tilework_publish(tilework_lapack lapack "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
