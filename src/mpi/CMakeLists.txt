file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../dist/*.cpp)
add_library(tilework_mpi ${sources})
tilework_precompile(tilework_mpi <fmt/ranges.h>)
target_link_libraries(tilework_mpi PUBLIC tilework MPI::MPI_CXX PRIVATE $<BUILD_INTERFACE:tilework_internal> ${CMAKE_DL_LIBS})
tilework_publish(tilework_mpi mpi EXPORTS "${PROJECT_SOURCE_DIR}/src/exports.map" EXPORT_SET tilework-mpi-targets
  DESCRIPTION "Tilework on MPI ranks, for mpicxx" NEEDS -ldl)
