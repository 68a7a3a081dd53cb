include(GoogleTest)

function(add_layer_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  add_executable(test_${layer} ${sources} ${ARGN})
  target_include_directories(test_${layer} PRIVATE .)
  target_link_libraries(test_${layer} PRIVATE tilework tilework_internal GTest::gmock GTest::gtest_main)
  target_compile_options(test_${layer} PRIVATE -O1)  # The tests' own code takes longer to optimise than to run.
  gtest_discover_tests(test_${layer} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_TYPES PROPERTIES TIMEOUT 1200)
endfunction()

# The library hides these, so the test has copies of its own.
add_layer_tests(runtime ../src/runtime/system_limits.cpp ../src/runtime/thread_pool.cpp ../src/runtime/threads.cpp)
add_layer_tests(array)
add_layer_tests(blas)
add_layer_tests(linalg)
if(NOT TILEWORK_KERNELS_ONLY)
  add_layer_tests(io)
endif()

if(TILEWORK_SANITIZE MATCHES "fuzzer")
  add_executable(fuzz_readers io/fuzz_readers.cpp)
  target_link_libraries(fuzz_readers PRIVATE tilework -fsanitize=fuzzer)
elseif(NOT TILEWORK_KERNELS_ONLY)
  add_library(fuzz_readers OBJECT io/fuzz_readers.cpp)  # Compiled and linted even where it cannot run.
  target_link_libraries(fuzz_readers PRIVATE tilework)
endif()
