// The `tilework` command. It links no MPI: under a launcher, `tilework-mpi` takes its place.
#include <fmt/format.h>
#include <unistd.h>

#include "commands.hpp"

namespace tilework::cli {
namespace {

void hand_over_if_launched(std::span<char*> command) {
  const bool solves = command.size() > 1 && command[1] == std::string_view("solve");
  if (launched_ranks() <= 1 || !solves || std::ranges::count(command, std::string_view("--alone")) > 0) return;
  const std::filesystem::path program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tilework-mpi");
  execv(program.c_str(), command.data());
  throw Error(
      fmt::format("solving on {} ranks needs {}: {}. Install an MPI with its compiler wrappers and build Tilework "
                  "again, or give --alone",
                  launched_ranks(), program.native(), std::generic_category().message(errno)));
}

}  // namespace
}  // namespace tilework::cli

int main(int argc, char** argv) {
  namespace cli = tilework::cli;
  return cli::run_command(argc, argv, {[&] { cli::hand_over_if_launched({argv, argv + argc}); }, cli::solve});
}
