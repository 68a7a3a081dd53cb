// Assembles the stiffness matrix of a square of bilinear elements in compressed sparse rows: sparse_from_triplets SIDE
//
// Each element contributes 16 triplets of row, column and value, and neighbouring elements contribute to the same
// entries. So the triplets are sorted, equal entries are summed, and the start of each row is searched for.
#include <iostream>
#include <string>
#include <vector>

#include <tilework/tilework.hpp>

namespace tw = tilework;
using tw::Index;

int main(int argc, char** argv) try {
  if (argc != 2) throw tw::Error("usage: sparse_from_triplets SIDE");
  const tw::Context& context = tw::default_context();
  const Index side = std::stoll(argv[1]);
  const Index nodes = (side + 1) * (side + 1);

  // An entry's key is row·nodes + column. The values are those of the Laplace operator.
  const auto triplet = [=](Index i) {
    const Index element = i / 16;
    const auto node = [=](Index corner) {
      return (element / side + corner / 2) * (side + 1) + element % side + corner % 2;
    };
    const Index a = i / 4 % 4;
    const Index b = i % 4;
    return std::tuple(node(a) * nodes + node(b), a == b ? 4.0 / 6 : a + b == 3 ? -2.0 / 6 : -1.0 / 6);
  };
  std::vector<Index> keys(16 * side * side);
  std::vector<double> values(keys.size());
  tw::transform(context, tw::counting(std::ssize(keys)), tw::zipped(keys, values), triplet);

  tw::sort_pairs(context, keys, values);
  const Index entries = tw::reduce_by_key(context, keys, values, keys, values);
  keys.resize(entries);
  values.resize(entries);
  std::vector<Index> row_starts(nodes + 1);
  tw::lower_bound(context, keys, tw::counting<Index>(nodes + 1, 0, nodes), row_starts);

  // K·u for u = x, with no array of products. The energy uᵀ·K·u of that field is the square's area.
  const auto u = [=](Index node) { return static_cast<double>(node % (side + 1)); };
  const auto products =
      tw::transformed(tw::zipped(keys, values), [=](Index key, double value) { return value * u(key % nodes); });
  std::vector<double> forces(nodes);
  tw::segmented_reduce(context, products, row_starts, forces, 0.0);
  const auto work = tw::transformed(tw::zipped(forces, tw::transformed(tw::counting(nodes), u)), tw::Product());
  std::cout << nodes << " rows, " << entries << " entries, energy " << tw::reduce(context, work, 0.0) << '\n';
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
