// `tilework-mpi`, which `tilework solve` becomes under a launcher. All ranks exit alike, and only the first prints.
#include <fmt/ranges.h>

#include <tilework/dist/grid.hpp>

#include "mpi/solve.hpp"

namespace tilework::cli {
namespace {

void require_one_job(std::span<char*> arguments) {
  const mpi::Communicator& world = mpi::world();
  if (launched_ranks() > 1 && world.size() == 1)
    throw Error(fmt::format(
        "{} ranks were launched, but each is alone. Use the launcher of the MPI that Tilework was built with",
        launched_ranks()));
  const std::size_t own = std::hash<std::string>()(fmt::to_string(fmt::join(arguments, "\n")));
  std::array first{own};
  world.broadcast(first, 0);
  dist::together(world, [&] {
    if (own != first[0])
      throw Error("the arguments are not those of rank 0. To solve a system on each rank, give --alone");
  });
}

}  // namespace
}  // namespace tilework::cli

int main(int argc, char** argv) {
  namespace cli = tilework::cli;
  int provided = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_SERIALIZED, &provided);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  int status = cli::run_command(argc, argv,
                                {[&] {
                                   cli::require_one_job({argv + 1, argv + argc});
                                 },
                                 cli::solve_on_ranks, rank == 0});
  // A launcher ends the job at the first failing exit, which must not come before the message.
  MPI_Allreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD);
  MPI_Finalize();
  return status;
}
