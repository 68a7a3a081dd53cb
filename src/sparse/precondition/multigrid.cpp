// The hierarchy of smoothed aggregation, and its V-cycle. The smoother is a polynomial in D⁻¹·A, so that a cycle is
// made of sparse products alone, and gives the same bits on any number of threads.
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/svd.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/iteration/space.hpp"
#include "sparse/matrix/checks.hpp"
#include "sparse/precondition/aggregation.hpp"
#include "sparse/precondition/diagonal.hpp"

namespace tilework {
namespace sparse {
namespace {

/// The coarsest grid is solved densely, if it has at most this many unknowns.
constexpr Index most_dense_unknowns = 160;

/// A little more than the largest eigenvalue of S·A·S, which has those of D⁻¹·A, by the Lanczos method.
template <Scalar T>
double spectral_radius(const Context& host, const Rows<T>& a) {
  constexpr Index most_steps = 12;
  constexpr double margin = 1.05;
  const Space<T> space(host);
  const std::vector<Real<T>> real_scales = unit_diagonal_scales(a);
  const std::vector<T> scales(real_scales.begin(), real_scales.end());
  const Work<T> work(host, a.rows(), 4);
  VectorView<T> last = work.col(0), v = work.col(1), next = work.col(2);
  const VectorView<T> scaled = work.col(3);
  space.clear(last.as_matrix());
  space.randomize(v.as_matrix(), 1);
  Matrix<double> t(most_steps + 1, most_steps + 1);
  double beta = space.norm(v);
  Index steps = 0;
  while (steps < most_steps && beta > std::sqrt(unit_roundoff<T>) && std::isfinite(beta)) {
    space.set(v, {{1 / beta, v}});
    space.weigh(vector_view(scales.data(), a.rows()), v, scaled);
    update_rows<T>(host, a.view(), {.x = scaled.data(), .y = next.data(), .weights = scales.data()});
    const double alpha = t(steps, steps) = std::real(space.dot(v, next));
    beta = t(steps + 1, steps) = space.set_and_norm(next, {{1, next}, {-alpha, v}, {-beta, last}});
    last = std::exchange(v, std::exchange(next, last));
    ++steps;
  }
  const Vector<double> values = eigh(host, t.block(0, 0, steps, steps), {.vectors = false}).values;
  return margin * std::max({1.0, -values(0), values(steps - 1)});
}

/// The largest size of node with which most rows have the pattern of their node's other rows.
template <Scalar T>
Index usual_block_size(const Rows<T>& a) {
  for (const Index size : {6, 4, 3, 2}) {
    if (a.rows() % size != 0) continue;
    Index alike = 0;
    for (Index first = 0; first < a.rows(); first += size) alike += have_one_pattern(a, first, size) ? size : 0;
    if (2 * alike > a.rows()) return size;
  }
  return 1;
}

/// A constant for each unknown of a node. If the unknowns have been scaled, constants in S·A·S have less energy.
template <Scalar T>
Matrix<T> constants(const Context& host, const Rows<T>& a, Index block_size) {
  const Space<T> space(host);
  const std::vector<Real<T>> scales = unit_diagonal_scales(a);
  const Work<T> work(host, a.rows(), 2);
  const auto energy = [&](const auto& value_at) {
    double diagonal_energy = 0;
    for (Index i = 0; i < a.rows(); ++i) {
      work(i, 0) = value_at(i);
      diagonal_energy += std::norm(static_cast<double>(value_at(i)) / scales[i]);
    }
    update_rows<T>(host, a.view(), {work.data(), work.col(1).data()});
    return std::abs(space.dot(work.col(0), work.col(1))) / diagonal_energy;
  };
  const bool is_scaled = 2 * energy([&](Index i) { return scales[i]; }) < energy([](Index) { return Real<T>{1}; });
  const Real<T> largest = largest_of(scales);
  Matrix<T> vectors(a.rows(), block_size);
  for (Index i = 0; i < a.rows(); ++i) vectors(i, i % block_size) = is_scaled ? scales[i] / largest : 1;
  return vectors;
}

/// Steps of Jacobi's method on A·b = 0 fit the vectors to the boundary conditions.
template <Scalar T>
void relax_near_null_space(const Context& host, Grid<T>& grid, const std::vector<T>& weights, double radius) {
  constexpr int pairs_of_steps = 2;
  const Work<T> other(host, grid.a.rows());
  const auto step = [&](const T* from, T* to) {
    const auto alpha = static_cast<Real<T>>(-1 / radius);
    update_rows<T>(host, grid.a.view(), {.x = from, .y = to, .alpha = alpha, .weights = weights.data(), .start = from});
  };
  for (Index j = 0; j < grid.near_null_space.cols(); ++j) {
    for (int k = 0; k < pairs_of_steps; ++k) {
      step(grid.near_null_space.col(j).data(), other.data());
      step(other.data(), grid.near_null_space.col(j).data());
    }
  }
}

/// S·(S·A·S)⁺·S, which suits a singular matrix too.
template <Scalar T>
Rows<T> pseudo_inverse(const Context& host, const Rows<T>& a) {
  const std::vector<Real<T>> scales = unit_diagonal_scales(a);
  const Index n = a.rows();
  Matrix<T> dense(n, n);
  a.view().for_each_entry([&](Index i, Index j, T value) { dense(i, j) = value * scales[i] * scales[j]; });
  Svd<T> parts = svd(host, dense);
  for (Index k = 0; k < n; ++k) {
    const bool is_null = parts.values(k) <= std::pow(unit_roundoff<T>, 0.8) * parts.values(0);
    for (Index i = 0; i < n; ++i) {
      parts.u(i, k) *= is_null ? 0 : scales[i] / parts.values(k);
      parts.vh(k, i) *= scales[i];
    }
  }
  blas::multiply<T>(host, {1, parts.vh.view().adjoint(), parts.u.view().adjoint(), 0, dense.view()});
  return Rows<T>(SparseMatrix<T>::from_dense(dense, Compression::rows));
}

template <Scalar T>
class Hierarchy {
 public:
  Hierarchy(const Context& context, Grid<T> grid) : space_(context) {
    const Context host = runtime::host_context(context);
    while (grid.a.rows() > most_dense_unknowns) {
      const std::vector<T> weights = inverse_diagonal(grid.a);
      const double radius = spectral_radius(host, grid.a);
      if (levels_.empty()) relax_near_null_space(host, grid, weights, radius);
      std::optional<Coarsening<T>> coarsening = coarsen<T>(host, grid, weights, radius);
      Level& level = add_level(grid.a, weights, radius, coarsening ? coarsening->coarse.a.rows() : 0);
      if (!coarsening) return;
      level.restriction = prepare(coarsening->restriction);
      level.prolongation = prepare(coarsening->prolongation);
      grid = std::move(coarsening->coarse);
    }
    coarsest_inverse_ = prepare(pseudo_inverse(host, grid.a));
  }

  /// x ≈ A⁻¹·b on the grid at this depth.
  void cycle(const T* b, T* x, std::size_t depth = 0) {
    if (depth == levels_.size()) return coarsest_inverse_({b, x});
    Level& level = levels_[depth];
    T* const other = level.spare.data();
    // to = from + W·(b − A·from)
    const auto relax = [&](const Vector<T>& weights, const T* from, T* to) {
      level.a({.x = from, .y = to, .alpha = -1, .side = b, .weights = weights.data(), .start = from});
    };
    space_.kernel().multiply_elements(space_.context(), level.spare.size(), level.weights[0].data(), b, other);
    relax(level.weights[1], other, x);
    if (level.restriction) {
      level.a({.x = x, .y = other, .alpha = -1, .side = b});
      level.restriction({other, level.coarse_b.data()});
      cycle(level.coarse_b.data(), level.coarse_x.data(), depth + 1);
      level.prolongation({.x = level.coarse_x.data(), .y = x, .start = x});
    }
    relax(level.weights[1], x, other);
    relax(level.weights[0], other, x);
  }

 private:
  struct Level {
    RowProduct<T> a;
    std::array<Vector<T>, 2> weights;
    Vector<T> spare, coarse_b, coarse_x;
    RowProduct<T> restriction = nullptr, prolongation = nullptr;
  };

  RowProduct<T> prepare(const Rows<T>& a) const { return space_.kernel().prepare_product(space_.context(), a); }

  Level& add_level(const Rows<T>& a, const std::vector<T>& weights, double radius, Index coarse_size) {
    // The roots of Chebyshev's quadratic on the upper part of the spectrum, which coarse grids do not reach.
    constexpr double lowest = 0.15, middle = (1 + lowest) / 2, offset = (1 - lowest) / 2 / std::numbers::sqrt2;
    const auto weights_at = [&](double root) {
      std::vector<T> scaled = weights;
      for (T& weight : scaled) weight /= static_cast<Real<T>>(root * radius);
      return on_device(space_.context(), scaled);
    };
    const auto vector = [&](Index size) { return Vector<T>::uninitialized({size}, space_.context().device()); };
    return levels_.emplace_back(Level{prepare(a),
                                      {weights_at(middle + offset), weights_at(middle - offset)},
                                      vector(a.rows()),
                                      vector(coarse_size),
                                      vector(coarse_size)});
  }

  const Space<T> space_;
  std::vector<Level> levels_;
  RowProduct<T> coarsest_inverse_;
};

template <Scalar T>
Grid<T> finest_grid(const Context& host, const Rows<T>& a, const MultigridOptions<T>& options) {
  const array::CallChecker call("multigrid", host);
  const Index n = a.rows();
  const Index block_size = options.block_size == 0 ? usual_block_size(a) : options.block_size;
  if (block_size < 0 || n % block_size != 0)
    call.refuse("the block size is {}, but must divide the {} unknowns", block_size, n);
  std::vector<Index> node_starts(n / block_size + 1);
  for (Index node = 0; node < std::ssize(node_starts); ++node) node_starts[node] = node * block_size;
  const MatrixView<const T> given = options.near_null_space;
  if (given.cols() == 0) return {a, std::move(node_starts), constants(host, a, block_size)};
  if (given.rows() != n) call.refuse("the near null space has {} rows, but a has {}", given.rows(), n);
  call.require_on({"the near null space", given}, Device::cpu());
  Matrix<T> vectors(n, given.cols());
  unchecked::copy(host, given, vectors.view());
  if (!linalg::bring_into_range(host, vectors.view())) throw NumericalError(Outcome(Status::not_finite));
  return {a, std::move(node_starts), std::move(vectors)};
}

}  // namespace
}  // namespace sparse

template <Scalar T>
LinearOperator<T> multigrid(const Context& context, const SparseView<T>& a,
                            const std::type_identity_t<MultigridOptions<T>>& options) {
  using namespace sparse;
  const auto hierarchy = std::make_shared<Hierarchy<T>>(
      context, finest_grid(runtime::host_context(context), square_rows("multigrid", a), options));
  return {a.rows(), a.rows(), by_columns<T>([hierarchy](const T* x, T* y) { hierarchy->cycle(x, y); })};
}

TILEWORK_INSTANTIATE(multigrid)

}  // namespace tilework
