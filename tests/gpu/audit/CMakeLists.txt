# The parts of `make gpu-audit` that are compiled. Those that need CUTLASS exist once tools/setup has installed it.
file(GLOB cutlass "${PROJECT_SOURCE_DIR}/build/venv/lib/*/site-packages/cutlass_library/source/include")

if(tilework_gpu STREQUAL "emulated")
  add_test_executable(audit_plans plans.cpp)
  target_compile_definitions(audit_plans PRIVATE TILEWORK_EMULATED=1)
  discover_tests(audit_plans "" LABELS gpu)
  add_dependencies(test_gpu audit_plans)

  if(cutlass AND TILEWORK_NVCC)  # CuTe includes the toolkit's headers.
    get_filename_component(nvcc "${TILEWORK_NVCC}" REALPATH)
    get_filename_component(headers "${nvcc}/../../include" ABSOLUTE)
    add_executable(audit_layouts EXCLUDE_FROM_ALL)
    configure_test(audit_layouts)
    tilework_add_gpu_sources(audit_layouts layouts.cpp)
    target_compile_definitions(audit_layouts PRIVATE TILEWORK_EMULATED=1)
    target_include_directories(audit_layouts SYSTEM PRIVATE "${cutlass}" "${headers}" "${headers}/cccl")
  endif()
elseif(tilework_gpu STREQUAL "cuda" AND cutlass)
  set(cubin "${PROJECT_BINARY_DIR}/cutlass_kernels.cubin")
  add_custom_command(OUTPUT "${cubin}" DEPENDS cutlass_kernels.cu VERBATIM COMMENT "Building CUTLASS's kernels"
    COMMAND "${TILEWORK_NVCC}" -ccbin "${cuda_host}" -std=c++17 -O3 -DNDEBUG --expt-relaxed-constexpr -w "-I${cutlass}"
      -gencode=arch=compute_90a,code=sm_90a -cubin "${CMAKE_CURRENT_SOURCE_DIR}/cutlass_kernels.cu" -o "${cubin}")
  add_custom_target(cutlass_kernels DEPENDS "${cubin}")
endif()
