include("${CMAKE_CURRENT_LIST_DIR}/tilework-targets.cmake")

# tilework::mpi exists if it was built and there is an MPI here. `find_package(tilework COMPONENTS mpi)` insists on it.
if(EXISTS "${CMAKE_CURRENT_LIST_DIR}/tilework-mpi-targets.cmake" AND CMAKE_CXX_COMPILER_LOADED)
  find_package(MPI QUIET COMPONENTS CXX)
  if(MPI_CXX_FOUND)
    include("${CMAKE_CURRENT_LIST_DIR}/tilework-mpi-targets.cmake")
  endif()
endif()
if(tilework_FIND_REQUIRED_mpi AND NOT TARGET tilework::mpi)
  set(tilework_FOUND FALSE)
  set(tilework_NOT_FOUND_MESSAGE "tilework::mpi needs a Tilework that was built with MPI, and that MPI.")
endif()
