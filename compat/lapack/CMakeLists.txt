add_library(tilework_lapack SHARED caller.cpp blas1.cpp blas2.cpp blas3.cpp eigen.cpp general.cpp hermitian.cpp
  mixed.cpp orthogonal.cpp)
target_link_libraries(tilework_lapack PRIVATE tilework)
tilework_publish(tilework_lapack lapack "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
tilework_precompile(tilework_lapack)
