#include "sparse/precondition/aggregation.hpp"

#include <numeric>

#include "sparse/precondition/diagonal.hpp"

namespace tilework::sparse {
namespace {

/// A connection is strong if it is at least this, once the diagonal has been scaled to 1. Those of the 27-point
/// Laplacian are 0.038.
constexpr double least_strength = 0.02;

/// The squared Frobenius norms of the blocks of S·A·S, where they are strong and off the diagonal.
template <Scalar T>
Rows<float> strong_connections(const Context& host, const Grid<T>& grid, std::span<const Real<T>> scales) {
  const std::vector<Index>& starts = grid.node_starts;
  std::vector<Id> node_of(grid.a.rows());
  for (Id node = 0; node < grid.nodes(); ++node)
    std::fill(node_of.begin() + starts[node], node_of.begin() + starts[node + 1], node);
  const auto work = static_cast<double>(grid.a.entries());
  return accumulate_rows<float>(host, {grid.nodes(), grid.nodes()}, work, [&](Index node, RowAccumulator<float>& row) {
    for (Index i = starts[node]; i < starts[node + 1]; ++i) {
      grid.a.for_each_in_row(i, [&](Id j, T value) {
        const double size = magnitude(value) * scales[i] * scales[j];
        if (size >= least_strength && node_of[j] != node) row.add(node_of[j], static_cast<float>(size * size));
      });
    }
  });
}

struct Aggregates {
  /// A node without strong connections is in none, and is left to the smoother.
  std::vector<Id> of_node;
  Id count = 0;
};

Aggregates aggregate(const Rows<float>& graph) {
  const auto nodes = static_cast<Id>(graph.rows());
  std::vector<Id> of_node(nodes, none);
  Id count = 0;
  const auto is_free = [&](Id node) { return of_node[node] == none; };
  for (Id node = 0; node < nodes; ++node) {
    if (!is_free(node) || graph.row(node).empty() || !std::ranges::all_of(graph.row(node), is_free)) continue;
    of_node[node] = count;
    for (const Id neighbour : graph.row(node)) of_node[neighbour] = count;
    ++count;
  }
  // Each node that is left has a neighbour in one of those aggregates, and joins the strongest.
  std::vector<Id> joined = of_node;
  for (Id node = 0; node < nodes; ++node) {
    if (!is_free(node)) continue;
    float strongest = 0;
    graph.for_each_in_row(node, [&](Id neighbour, float strength) {
      if (is_free(neighbour) || strength <= strongest) return;
      strongest = strength;
      joined[node] = of_node[neighbour];
    });
  }
  return {std::move(joined), count};
}

/// The near null space is Q·R on each aggregate. The Qs make the tentative prolongation, and the Rs the coarse vectors.
template <Scalar T>
class TentativeProlongation {
 public:
  TentativeProlongation(const Grid<T>& fine, const Aggregates& aggregates)
      : q_(to_array(fine.near_null_space)), aggregate_of_(fine.a.rows()) {
    std::vector<Index> starts(aggregates.count + 1);
    for (Index node = 0; node < fine.nodes(); ++node) {
      for (Index i = fine.node_starts[node]; i < fine.node_starts[node + 1]; ++i) {
        aggregate_of_[i] = aggregates.of_node[node];
        if (aggregate_of_[i] != none) ++starts[aggregate_of_[i] + 1];
      }
    }
    accumulate_starts(starts);
    std::vector<Id> members(starts.back());
    std::vector<Index> next = starts;
    for (Id i = 0; i < fine.a.rows(); ++i) {
      if (aggregate_of_[i] != none) members[next[aggregate_of_[i]]++] = i;
    }
    for (Id k = 0; k < aggregates.count; ++k)
      orthonormalize(std::span(members).subspan(starts[k], starts[k + 1] - starts[k]));
  }

  Index cols() const { return coarse_starts_.back(); }

  /// Calls `visit(col, value)`.
  void for_each_in_row(Index i, const auto& visit) const {
    if (aggregate_of_[i] == none) return;
    const Index first = coarse_starts_[aggregate_of_[i]];
    for (Index col = first; col < coarse_starts_[aggregate_of_[i] + 1]; ++col)
      visit(static_cast<Id>(col), q_(i, col - first));
  }

  Grid<T> coarse_grid(Rows<T> a) const {
    return {std::move(a), coarse_starts_, to_array(row_major(r_.data(), cols(), q_.cols()))};
  }

 private:
  /// Modified Gram-Schmidt, which leaves out a vector that depends on the earlier ones.
  void orthonormalize(std::span<const Id> rows) {
    const Index width = q_.cols();
    const auto dot = [&](Index left, Index right) {
      Complex<double> sum = 0;
      for (const Id i : rows) sum += times<Complex<double>>(conjugate(q_(i, left)), q_(i, right));
      if constexpr (ComplexScalar<T>) {
        return static_cast<T>(sum);
      } else {
        return static_cast<T>(sum.real());
      }
    };
    const Index first = cols();
    Index rank = 0;
    for (Index j = 0; j < width; ++j) {
      const Real<T> whole = std::real(dot(j, j));
      for (Index k = 0; k < rank; ++k) {
        const T part = r_[(first + k) * width + j] = dot(k, j);
        for (const Id i : rows) q_(i, j) -= times(part, q_(i, k));
      }
      const Real<T> rest = std::real(dot(j, j));
      if (!(rest > unit_roundoff<T> * whole) || !std::isnormal(rest)) continue;
      const Real<T> length = std::sqrt(rest);
      for (const Id i : rows) q_(i, rank) = q_(i, j) / length;
      r_.resize(r_.size() + width);
      r_[(first + rank++) * width + j] = length;
    }
    coarse_starts_.push_back(first + rank);
  }

  Matrix<T> q_;
  /// By rows.
  std::vector<T> r_;
  std::vector<Id> aggregate_of_;
  std::vector<Index> coarse_starts_{0};
};

/// P = (I − ω·D⁻¹·A)·Q
template <Scalar T>
Rows<T> smoothed(const Context& host, const Grid<T>& fine, const TentativeProlongation<T>& tentative,
                 std::span<const Real<T>> scales, std::span<const T> weights, Real<T> omega) {
  const Matrix<T>& b = fine.near_null_space;
  const auto work = static_cast<double>(fine.a.entries() * b.cols());
  return accumulate_rows<T>(host, {fine.a.rows(), tentative.cols()}, work, [&](Index i, RowAccumulator<T>& row) {
    // With one vector, weak entries move to the diagonal in a way that keeps A·b. That keeps coarse matrices sparse.
    const bool filters = b.cols() == 1 && b(i, 0) != T{};
    T own = 1;
    fine.a.for_each_in_row(i, [&](Id j, T value) {
      const T factor = -omega * times(weights[i], value);
      if (filters && magnitude(value) * scales[i] * scales[j] < least_strength) {
        own += factor * (b(j, 0) / b(i, 0));
        return;
      }
      tentative.for_each_in_row(j, [&](Id col, T q) { row.add(col, times(factor, q)); });
    });
    tentative.for_each_in_row(i, [&](Id col, T q) { row.add(col, times(own, q)); });
  });
}

}  // namespace

template <Scalar T>
std::optional<Coarsening<T>> coarsen(const Context& host, const Grid<T>& fine, std::span<const T> weights,
                                     double radius) {
  const std::vector<Real<T>> scales = unit_diagonal_scales(fine.a);
  const TentativeProlongation<T> tentative(fine, aggregate(strong_connections<T>(host, fine, scales)));
  if (tentative.cols() == 0 || 5 * tentative.cols() > 4 * fine.a.rows()) return std::nullopt;
  const Rows<T> p = smoothed<T>(host, fine, tentative, scales, weights, static_cast<Real<T>>(4 / (3 * radius)));
  const auto r = Rows<T>::copy_of(p.view().adjoint());
  return Coarsening<T>{p, r, tentative.coarse_grid(multiply(host, r, multiply(host, fine.a, p)))};
}

TILEWORK_INSTANTIATE(coarsen)

}  // namespace tilework::sparse
