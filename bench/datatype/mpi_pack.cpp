// A pattern moved by MPI_Pack or MPI_Unpack. Prints packed GB/s. Compiled once for each MPI that is installed.
#include "datatype/race.hpp"
#include "support/mpi_type.hpp"

int main(int argc, char** argv) {
  using namespace tilework;
  return bench::report({argv, argv + argc}, 2, "pack|unpack PATTERN", [](const bench::Arguments& arguments) {
    test::start_mpi();
    return bench::rate_of_library<test::MpiType>(arguments[1], arguments[0] == "pack");
  });
}
