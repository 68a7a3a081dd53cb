// One step of coarsening by smoothed aggregation (Vaněk, Mandel and Brezina, 1996).
#pragma once

#include <tilework/array/array.hpp>

#include "sparse/matrix/rows.hpp"

namespace tilework::sparse {

template <Scalar T>
struct Grid {
  Index nodes() const { return std::ssize(node_starts) - 1; }

  Rows<T> a;
  /// The first unknown of each node, and then the number of unknowns.
  std::vector<Index> node_starts;
  /// The vectors that the coarser grid must represent exactly.
  Matrix<T> near_null_space;
};

template <Scalar T>
struct Coarsening {
  Rows<T> prolongation, restriction;
  Grid<T> coarse;
};

/// `weights` are D⁻¹, and `radius` is the spectral radius of D⁻¹·A. It gives nothing if the grid would hardly shrink.
template <Scalar T>
std::optional<Coarsening<T>> coarsen(const Context& host, const Grid<T>& fine, std::span<const T> weights,
                                     double radius);

}  // namespace tilework::sparse
