// Batches on a GPU. Members of like size share a launch, and one that is large enough to need the whole GPU goes
// through the usual routines.
#include "linalg/panels/on_gpu.hpp"

#include <map>

#include <tilework/array/random.hpp>
#include <tilework/linalg/cholesky.hpp>

#include "blas/norm/column_sizes.hpp"
#include "linalg/batch/gpu/launches.hpp"
#include "linalg/batch/kernels.hpp"
#include "linalg/batch/screen.hpp"
#include "linalg/batch/table_on_gpu.hpp"
#include "linalg/cholesky/gpu/launches.hpp"
#include "linalg/cholesky/steps.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/lu/gpu/launches.hpp"
#include "linalg/lu/steps.hpp"
#include "linalg/qr/gpu/launches.hpp"

namespace tilework::linalg {
namespace {

using namespace gpu;
using batched::Outcomes;

/// Whether a member with this side, and this many right-hand sides, is done sooner by the whole GPU.
template <Scalar T>
bool goes_alone(Index side, Index sides, Index count) {
  constexpr Index narrowest_panel = 4, least_breadth = 128, breadth_per_member = 32;
  const Index breadth = std::max(side, sides);
  return side * narrowest_panel * size_of<T> > shared_bytes ||
         (breadth > least_breadth && breadth >= count * breadth_per_member);
}

/// Groups the members by `side_of(k)`, rounded up to a power of two, and calls `together` on each group. Calls `alone`
/// on each member for which `side_of` gives −1.
void by_size(const Context& context, Index count, bool are_alike, FunctionRef<Index(Index)> side_of,
             FunctionRef<void(const Selection&)> together, FunctionRef<void(Index)> alone) {
  if (count == 0) return;
  if (are_alike && side_of(0) >= 0) return together({count, nullptr, side_of(0)});
  constexpr Index smallest_team = 8;
  std::map<Index, std::vector<Index>> classes;
  for (Index k = 0; k < count; ++k) {
    const Index side = side_of(k);
    if (side < 0) {
      alone(k);
    } else {
      classes[static_cast<Index>(std::bit_ceil<std::uint64_t>(std::max(side, smallest_team)))].push_back(k);
    }
  }
  for (const auto& [side, members] : classes) {
    const Work<Index> numbers(context, column_major(members.data(), std::ssize(members), 1));
    together({numbers.rows(), numbers.data(), side});
  }
}

template <class T>
bool is_listed(const Batch<T>& batch) {
  return batch.is_list() && batch.pointers().empty();
}

/// For matrices that are factored, or solved with for the matrices in `b`.
template <class T, class B = T>
void by_size(const Context& context, const Batch<T>& a, FunctionRef<void(const Selection&)> together,
             FunctionRef<void(Index)> alone, const Batch<B>* b = nullptr) {
  const auto side_of = [&](Index k) {
    const Index side = std::ranges::max(extents_of(a, k)),
                sides = b != nullptr ? std::ranges::max(extents_of(*b, k)) : 0;
    return goes_alone<std::remove_const_t<T>>(side, sides, a.size()) ? -1 : side;
  };
  by_size(context, a.size(), !is_listed(a) && (b == nullptr || !is_listed(*b)), side_of, together, alone);
}

template <class Queue>
Outcomes deferred_outcomes(const Context& context, Status if_failed, Index count, const Queue& queue) {
  const auto failures = std::make_shared<const detail::Failures>(context, count);
  queue(failures->slot());
  return {if_failed, failures};
}

/// Scratch memory for a batch with the rows of another's members, and their columns or only one.
template <class T>
class WorkBatch {
 public:
  template <class U>
  WorkBatch(const Context& context, const Batch<U>& like, bool is_vectors) {
    const auto extents = [&](Index k) {
      return Indices<2>{extents_of(like, k)[0], is_vectors ? 1 : extents_of(like, k)[1]};
    };
    if (!is_listed(like)) {
      const auto [rows, cols] = extents(0);
      whole_ = {memory_.emplace(context, rows * cols * like.size()).data(),
                {rows, cols, like.size()},
                {1, rows, rows * cols},
                context.device()};
      return;
    }
    Index total = 0;
    for (Index k = 0; k < like.size(); ++k) total += extents(k)[0] * extents(k)[1];
    for (T* next = memory_.emplace(context, total).data(); std::ssize(list_) < like.size();
         next += list_.back().size()) {
      const auto [rows, cols] = extents(std::ssize(list_));
      list_.push_back(column_major(next, rows, cols, rows, context.device()));
    }
  }

  template <class U = T>
  Batch<U> batch() const {
    return list_.empty() ? Batch<U>(whole_) : Batch<U>(list_);
  }

 private:
  std::optional<Scratch<T>> memory_;
  View<T, 3> whole_;
  std::vector<MatrixView<T>> list_;
};

template <Scalar T>
Outcomes lu_factor_each(const BatchPlan& plan, const Batch<T>& a, const Batch<Index>& pivots) {
  const Context& context = plan.context();
  const MemberTable matrices(context, a);
  const MemberTable rows(context, pivots);
  return deferred_outcomes(context, Status::singular, a.size(), [&](FailureSlot slots) {
    by_size(
        context, a,
        [&](const Selection& chosen) {
          if (!factor_lu_by_leaves<T>(context, chosen, matrices, rows, slots))
            factor_lu<T>(context, chosen, matrices, rows, slots);
        },
        [&](Index k) { factor_on_streams(context, lu_steps<T>(), matrices[k], rows[k].col(0), slots.of_member(k)); });
  });
}

template <Scalar T>
void lu_solve_each(const BatchPlan& plan, const Batch<const T>& factors, const Batch<const Index>& pivots,
                   const Batch<T>& b, Transpose transpose) {
  const Context& context = plan.context();
  const MemberTable lu(context, factors);
  const MemberTable rows(context, pivots);
  const MemberTable x(context, b);
  const auto together = [&](const Selection& chosen) {
    if (transpose == Transpose::none) {
      substitute<T>(context, chosen, {lu, x, Triangle::lower, Diagonal::unit, rows, Direction::forward});
      return substitute<T>(context, chosen, {lu, x, Triangle::upper, Diagonal::stored});
    }
    const Members<T> turned = lu.transposed().conjugated(transpose == Transpose::adjoint);
    substitute<T>(context, chosen, {turned, x, Triangle::lower, Diagonal::stored});
    substitute<T>(context, chosen, {turned, x, Triangle::upper, Diagonal::unit, rows, Direction::backward});
  };
  by_size(
      context, factors, together,
      [&](Index k) {
        unchecked::lu_solve<T>(context, {lu[k], rows[k].col(0)}, x[k], transpose);
      },
      &b);
}

template <Scalar T>
Outcomes cholesky_factor_each(const BatchPlan& plan, const Batch<T>& a, Triangle triangle) {
  const Context& context = plan.context();
  const MemberTable matrices(context, a);
  return deferred_outcomes(context, Status::not_positive_definite, a.size(), [&](FailureSlot slots) {
    by_size(
        context, a,
        [&](const Selection& chosen) {
          factor_cholesky(context, chosen, matrices.transposed(triangle == Triangle::upper), slots);
        },
        [&](Index k) {
          factor_on_streams(context, cholesky_steps<T>(), Triangular<T>{matrices[k], triangle}.as_lower().matrix, {},
                            slots.of_member(k));
        });
  });
}

template <Scalar T>
void cholesky_solve_each(const BatchPlan& plan, const Batch<const T>& factors, const Batch<T>& b, Triangle triangle) {
  const Context& context = plan.context();
  const MemberTable stored(context, factors);
  const MemberTable x(context, b);
  const bool is_upper = triangle == Triangle::upper;
  const Members<T> l = stored.transposed(is_upper).conjugated(is_upper);
  const auto together = [&](const Selection& chosen) {
    substitute<T>(context, chosen, {l, x, Triangle::lower, Diagonal::stored});
    substitute<T>(context, chosen, {l.transposed().conjugated(), x, Triangle::upper, Diagonal::stored});
  };
  by_size(
      context, factors, together,
      [&](Index k) {
        unchecked::cholesky_solve<T>(context, {stored[k], triangle}, x[k]);
      },
      &b);
}

template <Scalar T>
Outcomes solve_triangular_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<T>& b,
                               const batched::TriangularOptions<T>& options) {
  const Context& context = plan.context();
  const MemberTable triangles(context, a);
  const MemberTable x(context, b);
  const bool is_right = options.side == Side::right, turns = is_right != (options.transpose != Transpose::none);
  return deferred_outcomes(context, Status::singular, a.size(), [&](FailureSlot slots) {
    const Substitution<T> problem{.a = triangles.transposed(turns).conjugated(options.transpose == Transpose::adjoint),
                                  .b = x.transposed(is_right),
                                  .triangle = turns ? opposite(options.triangle) : options.triangle,
                                  .diagonal = options.diagonal,
                                  .alpha = {std::real(options.alpha), std::imag(options.alpha)},
                                  .failures = slots};
    const auto alone = [&](Index k) {
      const Index slot = solve_one_triangle(context, triangles[k], x[k], options).index() + 1;
      unchecked::fill(context, vector_view(slots.of_member(k).data(), 1, 1, context.device()), slot);
    };
    by_size(
        context, a, [&](const Selection& chosen) { substitute(context, chosen, problem); }, alone, &b);
  });
}

template <Scalar T>
void qr_factor_each(const BatchPlan& plan, const Batch<T>& a, const Batch<T>& scales) {
  const Context& context = plan.context();
  const MemberTable matrices(context, a), taus(context, scales);
  by_size(
      context, a, [&](const Selection& chosen) { factor_qr<T>(context, chosen, matrices, taus); },
      [&](Index k) { unchecked::qr_factor(context, matrices[k], taus[k].col(0)); });
}

/// The LU of a copy.
template <Scalar T>
struct Factored {
  Factored(const BatchPlan& plan, const Batch<const T>& a)
      : matrices(plan.context(), a, false), pivots(plan.context(), a, true) {
    const Context& context = plan.context();
    copy_members<T>(context, {a.size()}, MemberTable(context, a), MemberTable(context, matrices.batch()));
    outcomes = lu_factor_each<T>(plan, matrices.batch(), pivots.batch());
  }

  WorkBatch<T> matrices;
  WorkBatch<Index> pivots;
  Outcomes outcomes = std::vector<Outcome>();
};

template <Scalar T>
Outcomes solve_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>* b, const Batch<T>& x) {
  const Context& context = plan.context();
  const Factored<T> lu(plan, a);
  if (b != nullptr) {
    copy_members<T>(context, {a.size()}, MemberTable(context, *b), MemberTable(context, x));
  } else {
    set_to_identity<T>(context, {a.size()}, MemberTable(context, x));
  }
  lu_solve_each(plan, lu.matrices.template batch<const T>(), lu.pivots.template batch<const Index>(), x,
                Transpose::none);
  return lu.outcomes;
}

template <Scalar T>
std::vector<LogDeterminant<T>> log_determinant_each(const BatchPlan& plan, const Batch<const T>& a) {
  const Context& context = plan.context();
  const Factored<T> lu(plan, a);
  const auto multiply_out = [](const Context& host, const Batch<const T>& factors, const Batch<const Index>& pivots) {
    std::vector<LogDeterminant<T>> results(factors.size());
    for (Index k = 0; k < factors.size(); ++k) results[k] = lu_log_determinant<T>(host, {factors[k], pivots[k].col(0)});
    return results;
  };
  return run_on_host(context, multiply_out, lu.matrices.template batch<const T>(),
                     lu.pivots.template batch<const Index>());
}

template <Scalar T>
Outcomes solve_tridiagonal_each(const BatchPlan& plan, const Batch<const T>& below, const Batch<const T>& diagonal,
                                const Batch<const T>& above, const Batch<T>& b) {
  const Context& context = plan.context();
  const MemberTable l(context, below), d(context, diagonal), u(context, above);
  const MemberTable x(context, b);
  return deferred_outcomes(context, Status::singular, b.size(), [&](FailureSlot slots) {
    by_size(
        context, b.size(), !is_listed(diagonal), [&](Index k) { return extents_of(diagonal, k)[0]; },
        [&](const Selection& chosen) { gpu::solve_tridiagonal<T>(context, chosen, l, d, u, x, slots); }, [](Index) {});
  });
}

template <Scalar T>
void keep_triangle_each(const BatchPlan& plan, const Batch<T>& a, Triangle triangle) {
  const Context& context = plan.context();
  set_to_identity<T>(context, {a.size()}, MemberTable(context, a),
                     triangle == Triangle::lower ? strictly_upper : strictly_lower);
}

template <Scalar T>
void set_identity_each(const BatchPlan& plan, const Batch<T>& a) {
  const Context& context = plan.context();
  set_to_identity<T>(context, {a.size()}, MemberTable(context, a));
}

template <Scalar T>
void screen_on_gpu(const Context& context, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x,
                   std::span<char> passed) {
  const Index count = a.size(), n = a[0].rows(), sides = x[0].cols();
  auto factors = Array<T, 3>::uninitialized({n, n, count}, context.device());
  auto solutions = Array<T, 3>::uninitialized({n, sides, count}, context.device());
  auto probes = Matrix<T>::uninitialized({n, count}, context.device());
  auto pivots = Matrix<Index>::uninitialized({n, count}, context.device());
  const auto copy_all = [&](const Batch<const T>& from, const Batch<T>& to) {
    if (!from.is_list() && !to.is_list()) return unchecked::copy(context, from.whole(), to.whole());
    for (Index k = 0; k < count; ++k) unchecked::copy(context, from[k], to[k]);
  };
  const auto largest_in_each = [&](const auto& stack) {
    const Index size = stack.size() / count;
    return blas::measure_columns_on_gpu<T>(context, column_major(stack.data(), size, count, size, context.device()),
                                           blas::Measure::largest_part);
  };
  copy_all(a, factors);
  copy_all(b, solutions);
  Vector<T> probe(n);
  fill_random(runtime::host_context(context), as_matrix(probe), 1);
  const Vector<T> uploaded = to_array(context, probe);
  unchecked::copy(context, MatrixView<const T>(uploaded.data(), {n, count}, {1, 0}, context.device()), probes.view());

  const std::vector<Real<T>> of_a = largest_in_each(factors);
  const batched::Outcomes outcomes = batched::lu_factor<T>(context, factors, pivots);
  batched::lu_solve<T>(context, factors, pivots, solutions);
  batched::lu_solve<T>(context, factors, pivots, probes);
  batched::keep_triangle<T>(context, factors, Triangle::upper);
  copy_all(solutions, x);
  const std::vector<Real<T>> of_u = largest_in_each(factors), of_x = largest_in_each(solutions),
                             of_probe = largest_in_each(probes);
  for (Index k = 0; k < count; ++k)
    passed[k] = outcomes[k].ok() && passes_screen<T>(n, of_a[k], of_u[k], of_probe[k], of_x[k]);
}

template <Scalar T>
Outcomes checked_solve_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>& b,
                            const Batch<T>& x) {
  const Context& context = plan.context();
  std::vector<char> passed(plan.size());
  const std::vector<MatrixView<const T>> all_a = a.members(context), all_b = b.members(context);
  const std::vector<MatrixView<T>> all_x = x.members(context);
  const auto is_like_first = [&](const MatrixView<T>& member) { return member.extents() == all_x[0].extents(); };
  const bool has_pointers = !a.pointers().empty() || !b.pointers().empty() || !x.pointers().empty();
  if (plan.size() > 0 && !all_x[0].empty() && !has_pointers && std::ranges::all_of(all_x, is_like_first))
    screen_on_gpu(context, a, b, x, passed);
  std::vector<Outcome> outcomes(plan.size());
  for (Index k = 0; k < plan.size(); ++k) {
    if (passed[k] == 0) outcomes[k] = solve_with_care(context, all_a[k], all_b[k], all_x[k]);
  }
  return outcomes;
}

template <class From, class To>
void convert_each(const BatchPlan& plan, const Batch<const From>& from, const Batch<To>& to, Index offset) {
  const Context& context = plan.context();
  copy_integers<From, To>(context, {plan.size()}, MemberTable(context, from), MemberTable(context, to), offset);
}

}  // namespace

template <Scalar T>
constinit const BatchKernels<T> BatchKernels<T>::on_gpu{.lu_factor = lu_factor_each<T>,
                                                        .lu_solve = lu_solve_each<T>,
                                                        .cholesky_factor = cholesky_factor_each<T>,
                                                        .cholesky_solve = cholesky_solve_each<T>,
                                                        .solve_triangular = solve_triangular_each<T>,
                                                        .qr_factor = qr_factor_each<T>,
                                                        .solve = solve_each<T>,
                                                        .checked_solve = checked_solve_each<T>,
                                                        .log_determinant = log_determinant_each<T>,
                                                        .solve_tridiagonal = solve_tridiagonal_each<T>,
                                                        .set_identity = set_identity_each<T>,
                                                        .keep_triangle = keep_triangle_each<T>};

constinit const IntegerKernels IntegerKernels::on_gpu{.narrow = convert_each<Index, std::int32_t>,
                                                      .widen = convert_each<std::int32_t, Index>};

TILEWORK_INSTANTIATE_TABLE(BatchKernels, on_gpu)

}  // namespace tilework::linalg
