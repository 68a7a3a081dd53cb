// The sparse problems: five that are generated, at a side that the name may give as in "cube:30", and any file.
#pragma once

#include <tilework/io/read.hpp>
#include <tilework/sparse.hpp>

namespace tilework::bench {

using Entries = std::vector<Triplet<double>>;

/// The sum over the axes of the stencil (before, 2, after), on a grid with Dirichlet boundaries.
inline Entries stencil_entries(Index side, int axes, double before = -1, double after = -1) {
  const auto n = static_cast<Index>(std::llround(std::pow(side, axes)));
  Entries entries;
  for (Index i = 0; i < n; ++i) {
    entries.push_back({i, i, 2.0 * axes});
    for (Index step = 1; step < n; step *= side) {
      if (i / step % side > 0) entries.push_back({i, i - step, before});
      if (i / step % side < side - 1) entries.push_back({i, i + step, after});
    }
  }
  return entries;
}

/// Three unknowns at each node of a cube, joined to those of its 26 neighbours.
inline Entries solid_entries(Index side) {
  Entries entries;
  const auto coordinates = [](Index number, Index base) {
    return Indices<3>{number % base, number / base % base, number / base / base};
  };
  for (Index node = 0; node < side * side * side; ++node) {
    for (Index direction = 0; direction < 27; ++direction) {
      Indices<3> at = coordinates(node, side);
      for (int axis = 0; axis < 3; ++axis) at[axis] += coordinates(direction, 3)[axis] - 1;
      if (std::ranges::min(at) < 0 || std::ranges::max(at) >= side) continue;
      const Index other = at[0] + side * (at[1] + side * at[2]);
      for (Index k = 0; k < 9; ++k)
        entries.push_back(
            {3 * node + k / 3, 3 * other + k % 3, (other == node ? 26 : -1) * (k / 3 == k % 3 ? 1 : 0.3)});
    }
  }
  return entries;
}

/// [I 0 K; 0 0.01·I −I; K −I 0], for the plate K.
inline Entries saddle_entries(Index side) {
  const Index n = side * side;
  Entries entries;
  for (const auto& [i, j, value] : stencil_entries(side, 2))
    entries.insert(entries.end(), {{i, 2 * n + j, value}, {2 * n + i, j, value}});
  for (Index i = 0; i < n; ++i)
    entries.insert(entries.end(), {{i, i, 1}, {n + i, n + i, 0.01}, {n + i, 2 * n + i, -1}, {2 * n + i, n + i, -1}});
  return entries;
}

inline SparseMatrix<double> sparse_problem(const std::string& name) {
  const std::string kind = name.substr(0, name.find(':'));
  const auto side = [&](Index usual) { return kind == name ? usual : Index{std::stoll(name.substr(kind.size() + 1))}; };
  const Entries entries = kind == "plate"    ? stencil_entries(side(700), 2)
                          : kind == "cube"   ? stencil_entries(side(48), 3)
                          : kind == "flow"   ? stencil_entries(side(38), 3, -1.6, -0.4)
                          : kind == "solid"  ? solid_entries(side(26))
                          : kind == "saddle" ? saddle_entries(side(220))
                                             : Entries();
  if (entries.empty()) return read_sparse<double>(name);
  const Index n = std::ranges::max(entries, {}, &Triplet<double>::row).row + 1;
  return SparseMatrix<double>::from_triplets({n, n}, entries);
}

}  // namespace tilework::bench
