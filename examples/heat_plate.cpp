// Solves Laplace's equation on a square whose top edge is held at 1, with a strip of columns on each rank.
//
//   mpiexec -n 4 heat_plate
#include <cstdio>

#include <tilework/array/array.hpp>
#include <tilework/mpi.hpp>

namespace tw = tilework;

int main() try {
  const tw::mpi::Communicator& world = tw::mpi::world();
  constexpr tw::Index side = 48;
  const tw::Index columns = side * (world.rank() + 1) / world.size() - side * world.rank() / world.size();
  auto u = tw::Matrix<double>::zeros({side + 2, columns + 2});
  auto next = tw::Matrix<double>::zeros({side + 2, columns + 2});
  for (tw::Index j = 0; j < columns + 2; ++j) u(0, j) = next(0, j) = 1;
  const tw::mpi::Halo halo(world, u, {.grid = {1, world.size()}, .widths = {1, 1}, .corners = false});

  std::array<double, 2> change_and_heat{1, 0};
  for (auto& [change, heat] = change_and_heat; change > 1e-6; std::swap(u, next)) {
    halo.exchange(u);
    change = heat = 0;
    for (tw::Index j = 1; j <= columns; ++j) {
      for (tw::Index i = 1; i <= side; ++i) {
        next(i, j) = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) / 4;
        change += std::abs(next(i, j) - u(i, j));
        heat += next(i, j);
      }
    }
    world.all_reduce(change_and_heat, change_and_heat);
  }
  if (world.rank() == 0) std::printf("mean temperature %.4f\n", change_and_heat[1] / (side * side));
} catch (const tw::Error& error) {
  tw::mpi::abort_job(error.what());
}
