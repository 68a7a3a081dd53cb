# Each program times one case and prints one number. run.py decides the cases and compares the numbers.
function(add_benchmark name)
  add_executable(bench_${name} ${ARGN})
  target_include_directories(bench_${name} PRIVATE .)
  target_link_libraries(bench_${name} PRIVATE tilework tilework_internal ${CMAKE_DL_LIBS})
  add_dependencies(benchmarks bench_${name})
endfunction()

add_custom_target(benchmarks)
add_dependencies(benchmarks tilework_lapack)

add_benchmark(fortran blas/fortran.cpp)
add_benchmark(layout linalg/layout.cpp)
add_benchmark(peak runtime/peak.cpp)
tilework_add_kernels(bench_peak runtime/cpu/peak.cpp)
if(NOT TILEWORK_KERNELS_ONLY)
  add_benchmark(parse io/parse.cpp)
endif()
