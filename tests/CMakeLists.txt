include(GoogleTest)

# A GoogleTest program. With PREFIX, the names of its tests start with that.
function(add_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" PREFIX "")
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE .)
  target_link_libraries(${name} PRIVATE tilework tilework_internal GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O1)  # The tests' own code takes longer to optimise than to run.
  gtest_discover_tests(${name} TEST_PREFIX "${test_PREFIX}" DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_TYPES
    PROPERTIES TIMEOUT 1200)
endfunction()

function(add_layer_tests layer)
  file(GLOB sources CONFIGURE_DEPENDS ${layer}/*_test.cpp)
  add_test_program(test_${layer} ${sources} ${ARGN})
endfunction()

function(add_fuzzer name source)
  if(TILEWORK_SANITIZE MATCHES "fuzzer")
    add_executable(${name} ${source})
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(${name} OBJECT ${source})  # Compiled and linted even where it cannot run.
    target_compile_options(${name} PRIVATE -O0)
  endif()
  target_link_libraries(${name} PRIVATE tilework)
endfunction()

add_layer_tests(layout)
# The library hides these, so the test has copies of its own.
add_layer_tests(runtime ../src/runtime/system_limits.cpp ../src/runtime/thread_pool.cpp ../src/runtime/threads.cpp)
add_layer_tests(array)
add_layer_tests(parallel)
add_layer_tests(datatype)
target_compile_definitions(test_datatype PRIVATE "TILEWORK_SOURCE_DIR=\"${PROJECT_SOURCE_DIR}\"")
add_layer_tests(blas)
add_layer_tests(linalg)
add_fuzzer(fuzz_layout layout/fuzz_layout.cpp)
add_fuzzer(fuzz_unflatten datatype/fuzz_unflatten.cpp)
if(NOT TILEWORK_KERNELS_ONLY)
  add_layer_tests(io)
  add_fuzzer(fuzz_readers io/fuzz_readers.cpp)
endif()

enable_language(C)
add_executable(test_yaksa yaksa/program.c)
set_target_properties(test_yaksa PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(test_yaksa PRIVATE tilework_yaksa)
add_test(NAME Yaksa.ServesAProgramInC COMMAND test_yaksa)

foreach(mpi IN LISTS rival_mpis)
  add_test_program(test_${mpi} datatype/against_mpi.cpp PREFIX ${mpi}.)
  target_link_libraries(test_${mpi} PRIVATE tilework_yaksa PkgConfig::${mpi})
endforeach()
