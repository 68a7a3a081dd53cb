// Bends a cantilever: beam examples/beam.mtx examples/beam_load.csv
#include <iostream>

#include <tilework/tilework.hpp>

namespace tw = tilework;

int main(int argc, char** argv) try {
  if (argc != 3) throw tw::Error("usage: beam STIFFNESS LOADS");
  const auto stiffness = tw::read_matrix<double>(argv[1]);
  const auto loads = tw::read_matrix<double>(argv[2]);
  const auto factored = tw::cholesky(stiffness);
  const auto x = factored.solve(loads);
  std::cout << "tip deflection " << x(x.rows() - 2, 0) << " m, condition " << factored.condition() << '\n';
} catch (const tw::Error& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
