// Batched factorizations and solves. Small members go through the lanes, and others through the usual routines.
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/cholesky.hpp>

#include "linalg/batch_plan.hpp"
#include "linalg/lanes.hpp"
#include "linalg/triangular_factor.hpp"
#include "linalg/work.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

using batched::Outcomes;
using Shapes = BatchPlan::Shapes;

/// Beyond this a group's matrices no longer fit the first-level cache, and one matrix fills the vectors by itself.
constexpr Index most_rows_in_lanes = 32;
constexpr Index most_sides_in_lanes = 64;
constexpr Index least_batch_for_lanes = 3;

/// A group's problems, interleaved.
template <Scalar T>
class Lanes {
 public:
  Lanes(const Context& context, Group group, Index rows, Index cols)
      : kernel(kernels<LaneKernels<T>>(context)),
        group_(group),
        storage_(context, (rows | 1) * cols * kernel.lanes),
        matrix{reinterpret_cast<Real<T>*>(storage_.data()), rows, cols, rows | 1} {
    if (group.count < kernel.lanes) std::fill_n(storage_.data(), matrix.stride * cols * kernel.lanes, T{});
  }

  template <class U>
  void load(const Batch<U>& batch, Index col, Band band = {}, bool transposed = false) const {
    for_each_slab(batch, transposed, [&](const View<const T, 3>& slab, Index lane) {
      kernel.gather(slab, band, matrix, col, lane);
      if (slab.is_conjugated()) conjugate_lanes({lane, slab.extent(2)}, {col, slab.extent(1)});
    });
  }
  void store(const Batch<T>& batch, Index col, Band band = {}, bool transposed = false) const {
    for_each_slab(batch, transposed,
                  [&](const View<T, 3>& slab, Index lane) { kernel.scatter(slab, band, matrix, col, lane); });
  }

  void set_identity(Index col) const {
    std::fill(part(0, col, 0), part(0, matrix.cols, 0), 0);
    for (Index i = 0; i < matrix.rows; ++i) std::fill_n(part(i, col + i, 0), kernel.lanes, 1);
  }

  T element(Index i, Index j, Index lane) const {
    if constexpr (ComplexScalar<T>) return {part(i, j, 0)[lane], part(i, j, 1)[lane]};
    return part(i, j, 0)[lane];
  }

  void report(Status status, Outcomes& outcomes) const {
    for (Index lane = 0; lane < group_.count; ++lane) {
      if (failures[lane] >= 0) outcomes[group_[lane]] = {status, failures[lane]};
    }
  }

  const LaneKernels<T>& kernel;
  PerLane failures;

 private:
  /// The lanes of an element's real or imaginary slab.
  Real<T>* part(Index i, Index j, Index which) const {
    return matrix.data + ((i + j * matrix.stride) * (ComplexScalar<T> ? 2 : 1) + which) * kernel.lanes;
  }

  template <class U, class Visit>
  void for_each_slab(const Batch<U>& batch, bool transposed, const Visit& visit) const {
    const auto oriented = [&](U* data, Indices<3> extents, Indices<3> strides, bool conjugated) {
      if (transposed) std::swap(extents[0], extents[1]), std::swap(strides[0], strides[1]);
      if constexpr (std::is_const_v<U>) return View<U, 3>(data, extents, strides).conjugated(conjugated);
      return View<U, 3>(data, extents, strides);
    };
    if (group_.order == nullptr) {
      const View<U, 3> slab = batch.whole().slice(2, group_.first, group_.count);
      return visit(oriented(slab.data(), slab.extents(), slab.strides(), slab.is_conjugated()), 0);
    }
    for (Index lane = 0; lane < group_.count; ++lane) {
      const MatrixView<U> a = batch[group_[lane]];
      visit(oriented(a.data(), {a.rows(), a.cols(), 1}, {a.row_stride(), a.col_stride(), 0}, a.is_conjugated()), lane);
    }
  }

  void conjugate_lanes(Range lanes, Range cols) const {
    for (Index element = cols.first * matrix.stride; element < cols.end() * matrix.stride; ++element) {
      Real<T>* const imaginary = part(element, 0, 1) + lanes.first;
      std::transform(imaginary, imaginary + lanes.count, imaginary, std::negate());
    }
  }

  Group group_;
  Scratch<T> storage_;

 public:
  const Interleaved<T> matrix;
};

/// Calls `together` on each group of which `fits` holds for the first member, and `alone` on each other member.
template <Scalar T>
void run(const Context& context, const BatchPlan& plan, FunctionRef<bool(Index)> fits,
         FunctionRef<void(Group)> together, FunctionRef<void(Index)> alone) {
  const Index lanes = plan.size() >= least_batch_for_lanes ? kernels<LaneKernels<T>>(context).lanes : 0;
  plan.for_each_group(
      [&](Index k) { return lanes > 0 && fits(k) ? lanes : 1; },
      [&](Group group) { group.count > 1 || (lanes > 0 && fits(group[0])) ? together(group) : alone(group[0]); });
}

template <class T>
bool is_small_square(const MatrixView<T>& a) {
  return a.rows() == a.cols() && 0 < a.rows() && a.rows() <= most_rows_in_lanes;
}

template <class T>
Indices<2> extents_of(const Batch<T>& batch, Index k) {
  return batch.is_list() ? batch[k].extents() : Indices<2>{batch.whole().extent(0), batch.whole().extent(1)};
}

/// The LU of a copy.
template <Scalar T>
struct Factored {
  Factored(const Context& context, const MatrixView<const T>& a)
      : matrix(context, a), pivots(context, a.rows()), outcome(unchecked::lu_factor(context, matrix, pivots.col(0))) {}

  LuFactors<T> factors() const { return {matrix, pivots.col(0)}; }

  Work<T> matrix;
  Work<Index> pivots;
  Outcome outcome;
};

/// Without `b`, for the identity.
template <Scalar T>
Outcomes solve_all(const Context& context, const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>* b,
                   const Batch<T>& x) {
  Outcomes outcomes(plan.size());
  const auto together = [&](Group group) {
    const auto [n, sides] = extents_of(x, group[0]);
    Lanes<T> lanes(context, group, n, n + sides);
    lanes.load(a, 0);
    b != nullptr ? lanes.load(*b, n) : lanes.set_identity(n);
    lanes.kernel.eliminate(lanes.matrix, nullptr, lanes.failures);
    lanes.store(x, n);
    lanes.report(Status::singular, outcomes);
  };
  const auto alone = [&](Index k) {
    const Factored<T> lu(context, a[k]);
    outcomes[k] = lu.outcome;
    if (b == nullptr) return unchecked::copy(context, lu_inverse(context, lu.factors()).view(), x[k]);
    unchecked::copy(context, (*b)[k], x[k]);
    unchecked::lu_solve(context, lu.factors(), x[k]);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]) && x[k].cols() <= most_sides_in_lanes; }, together,
      alone);
  return outcomes;
}

}  // namespace

template <Scalar T>
Outcomes batched::lu_factor(const Context& context, const Batch<T>& a, const Batch<Index>& pivots) {
  const BatchPlan plan("batched::lu_factor", context, {{"a", a}, {"pivots", pivots}}, matrix_and_diagonal);
  Outcomes outcomes(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    std::array<PerLane, most_rows_in_lanes> found;
    lanes.load(a, 0);
    lanes.kernel.eliminate(lanes.matrix, found.data(), lanes.failures);
    lanes.store(a, 0);
    for (Index lane = 0; lane < group.count; ++lane) {
      const MatrixView<Index> column = pivots[group[lane]];
      for (Index i = 0; i < n; ++i) column(i, 0) = found[i][lane];
    }
    lanes.report(Status::singular, outcomes);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) { outcomes[k] = unchecked::lu_factor(context, a[k], pivots[k].col(0)); });
  return outcomes;
}

template <Scalar T>
void batched::lu_solve(const Context& context, const Batch<const T>& factors, const Batch<const Index>& pivots,
                       const Batch<T>& b, Transpose transpose) {
  const BatchPlan plan("batched::lu_solve", context, {{"factors", factors}, {"pivots", pivots}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return Shapes{{{{n, n}}, {{n, 1}}, {{n, sides}}}};
                       });
  for (Index k = 0; k < plan.size(); ++k) {
    const MatrixView<const Index> rows = pivots[k];
    for (Index i = 0; i < rows.size(); ++i) {
      if (0 <= rows(i, 0) && rows(i, 0) < rows.size()) continue;
      Call("batched::lu_solve", context)
          .refuse("pivots[{}]({}) is {}, but must be a row from 0 to {}", k, i, rows(i, 0), rows.size() - 1);
    }
  }
  plan.for_each_member([&](Index k) {
    unchecked::lu_solve<T>(context, {factors[k], pivots[k].col(0)}, b[k], transpose);
  });
}

template <Scalar T>
Outcomes batched::cholesky_factor(const Context& context, const Batch<T>& a, Triangle triangle) {
  const BatchPlan plan("batched::cholesky_factor", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  Outcomes outcomes(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    lanes.load(a, 0, Band::of(Triangle::lower), triangle == Triangle::upper);
    lanes.kernel.factor_cholesky(lanes.matrix, lanes.failures);
    lanes.store(a, 0, Band::of(Triangle::lower), triangle == Triangle::upper);
    lanes.report(Status::not_positive_definite, outcomes);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) {
        outcomes[k] = unchecked::cholesky_factor<T>(context, {a[k], triangle});
      });
  return outcomes;
}

template <Scalar T>
void batched::cholesky_solve(const Context& context, const Batch<const T>& factors, const Batch<T>& b,
                             Triangle triangle) {
  BatchPlan("batched::cholesky_solve", context, {{"factors", factors}, {"b", b}}, [](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {{n, sides}}}};
  }).for_each_member([&](Index k) {
    unchecked::cholesky_solve<T>(context, {factors[k], triangle}, b[k]);
  });
}

template <Scalar T>
Outcomes batched::solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x) {
  const BatchPlan plan("batched::solve", context, {{"a", a}, {"x", x}, {"b", b}}, [](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {{n, sides}}, {{n, sides}}}};
  });
  return solve_all(context, plan, a, &b, x);
}

template <Scalar T>
Outcomes batched::inverse(const Context& context, const Batch<const T>& a, const Batch<T>& x) {
  const BatchPlan plan("batched::inverse", context, {{"a", a}, {"x", x}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}, {{n, n}}}};
  });
  return solve_all<T>(context, plan, a, nullptr, x);
}

template <Scalar T>
std::vector<LogDeterminant<T>> batched::log_determinant(const Context& context, const Batch<const T>& a) {
  const BatchPlan plan("batched::log_determinant", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  std::vector<LogDeterminant<T>> results(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    std::array<PerLane, most_rows_in_lanes> pivots;
    std::array<T, most_rows_in_lanes> diagonal;
    lanes.load(a, 0);
    lanes.kernel.eliminate(lanes.matrix, pivots.data(), lanes.failures);
    for (Index lane = 0; lane < group.count; ++lane) {
      for (Index i = 0; i < n; ++i)
        diagonal[i] = pivots[i][lane] == i ? lanes.element(i, i, lane) : -lanes.element(i, i, lane);
      results[group[lane]] = log_product<T>(vector_view(diagonal.data(), n));
    }
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) { results[k] = lu_log_determinant(context, Factored<T>(context, a[k]).factors()); });
  return results;
}

template <Scalar T>
Outcomes batched::solve_tridiagonal(const Context& context, const Batch<const T>& below, const Batch<const T>& diagonal,
                                    const Batch<const T>& above, const Batch<T>& b) {
  const BatchPlan plan("batched::solve_tridiagonal", context,
                       {{"diagonal", diagonal}, {"below", below}, {"above", above}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         const Index fewer = std::max<Index>(n - 1, 0);
                         return Shapes{{{{n, 1}}, {{fewer, 1}}, {{fewer, 1}}, {{n, sides}}}};
                       });
  Outcomes outcomes(plan.size());
  const auto together = [&](Group group) {
    const auto [n, sides] = b[group[0]].extents();
    Lanes<T> lanes(context, group, n, 3 + sides);
    lanes.load(below, 0), lanes.load(diagonal, 1), lanes.load(above, 2), lanes.load(b, 3);
    lanes.kernel.solve_tridiagonal(lanes.matrix, lanes.failures);
    lanes.store(b, 3);
    lanes.report(Status::singular, outcomes);
  };
  const auto alone = [&](Index k) {
    const Work<T> l(context, below[k]), d(context, diagonal[k]), u(context, above[k]);
    outcomes[k] = detail::solve_tridiagonal(context, l.col(0), d.col(0), u.col(0), b[k]);
  };
  run<T>(
      context, plan, [&](Index k) { return !b[k].empty() && b[k].size() <= mib; }, together, alone);
  return outcomes;
}

TILEWORK_INSTANTIATE(batched::lu_factor)
TILEWORK_INSTANTIATE(batched::lu_solve)
TILEWORK_INSTANTIATE(batched::cholesky_factor)
TILEWORK_INSTANTIATE(batched::cholesky_solve)
TILEWORK_INSTANTIATE(batched::solve)
TILEWORK_INSTANTIATE(batched::inverse)
TILEWORK_INSTANTIATE(batched::log_determinant)
TILEWORK_INSTANTIATE(batched::solve_tridiagonal)

}  // namespace tilework
