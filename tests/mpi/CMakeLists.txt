foreach(layer mpi dist)
  file(GLOB sources CONFIGURE_DEPENDS ../${layer}/*_test.cpp)
  add_test_executable(test_${layer} main.cpp ${sources})
  target_link_libraries(test_${layer} PRIVATE tilework_mpi)
  # Reusing a precompiled header needs the same flags, and MPI has its own.
  set_target_properties(test_${layer} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endforeach()
add_dependencies(test_mpi test_dist)

file(STRINGS launch.env environment REGEX "^[A-Z]")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launch.env)

set(program test_mpi)
function(add_job name ranks filter)
  add_test(NAME ${name} COMMAND "${MPIEXEC_EXECUTABLE}" -n ${ranks} $<TARGET_FILE:${program}> --gtest_filter=${filter})
  set_tests_properties(${name} PROPERTIES LABELS mpi TIMEOUT 600 PROCESSORS ${ranks} ENVIRONMENT "${environment}" ${ARGN})
endfunction()

set(usual "-Large*:Fatal*")
add_test(NAME Mpi.WithoutALauncher COMMAND test_mpi --gtest_filter=${usual})
set_tests_properties(Mpi.WithoutALauncher PROPERTIES LABELS mpi TIMEOUT 600 ENVIRONMENT "${environment}")
foreach(ranks 2 3 4)
  add_job(Mpi.On${ranks}Ranks ${ranks} ${usual})
endforeach()
add_job(LargeMpi.On2Ranks 2 "Large*")

# Each of these must end the job, with these words.
function(add_fatal_job name words)
  add_job(Mpi.${name} 2 Fatal.${name} PASS_REGULAR_EXPRESSION "${words}" TIMEOUT 60)
endfunction()
add_fatal_job(TooLongAMessage "rank 1: receive failed: .*trunc")
add_fatal_job(DisagreeingRanks "rank 0 calls all_reduce of 1 f64 by sum, but rank 1 calls all_reduce of 2 f64 by sum")
add_fatal_job(ARankThatNeverComes "rank 0: after 0.2 s, another rank has not joined this barrier")
add_fatal_job(AnExceptionPastARequest "rank 0: an exception was thrown while a receive was in flight")

# Each runs on every grid that its ranks can form.
set(program test_dist)
foreach(ranks 1 2 3 4 6)
  add_job(Dist.On${ranks}Ranks ${ranks} "*")
endforeach()
