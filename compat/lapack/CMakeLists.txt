add_library(tilework_lapack caller.cpp blas1.cpp blas2.cpp blas3.cpp eigen.cpp general.cpp hermitian.cpp
  mixed.cpp orthogonal.cpp)
target_link_libraries(tilework_lapack PRIVATE tilework)
tilework_publish(tilework_lapack lapack EXPORTS "${CMAKE_CURRENT_SOURCE_DIR}/exports.map"
  DESCRIPTION "BLAS and the main routines of LAPACK, by Tilework")
tilework_precompile(tilework_lapack)
