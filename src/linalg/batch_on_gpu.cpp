#include "linalg/batch_on_gpu.hpp"

#include <map>

#include "linalg/on_streams.hpp"
#include "linalg/relocation.hpp"

#if TILEWORK_HAS_GPU

namespace tilework::gpu {
namespace {

using batched::Outcomes;

/// Whether a member with this side, and this many right-hand sides, is done sooner by the whole GPU.
template <Scalar T>
bool goes_alone(Index side, Index sides, Index count) {
  constexpr Index narrowest_panel = 4, least_breadth = 128, breadth_per_member = 32;
  const Index breadth = std::max(side, sides);
  return side * narrowest_panel * size_of<T> > shared_bytes ||
         (breadth > least_breadth && breadth >= count * breadth_per_member);
}

/// Calls `together` on the members of each class of sides, where `side_of` gives a member's side or −1, and `alone` on
/// those with −1.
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

/// The LU of a copy.
template <Scalar T>
struct Factored {
  Factored(const Context& context, const Batch<const T>& a) : matrices(context, a, false), pivots(context, a, true) {
    copy_members<T>(context, {a.size()}, Table(context, a), Table(context, matrices.batch()));
    outcomes = Batched<T>{context}.lu_factor(matrices.batch(), pivots.batch());
  }

  WorkBatch<T> matrices;
  WorkBatch<Index> pivots;
  Outcomes outcomes = std::vector<Outcome>();
};

}  // namespace

template <Scalar T>
Outcomes Batched<T>::lu_factor(const Batch<T>& a, const Batch<Index>& pivots) const {
  const Table matrices(context, a);
  const Table rows(context, pivots);
  return deferred_outcomes(context, Status::singular, a.size(), [&](FailureSlot slots) {
    by_size(
        context, a,
        [&](const Selection& chosen) {
          if (!factor_lu_by_leaves<T>(context, chosen, matrices, rows, slots))
            factor_lu<T>(context, chosen, matrices, rows, slots);
        },
        [&](Index k) { queue_lu(context, matrices[k], rows[k].col(0), slots.of_member(k)); });
  });
}

template <Scalar T>
void Batched<T>::lu_solve(const Batch<const T>& factors, const Batch<const Index>& pivots, const Batch<T>& b,
                          Transpose transpose) const {
  const Table lu(context, factors);
  const Table rows(context, pivots);
  const Table x(context, b);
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
Outcomes Batched<T>::cholesky_factor(const Batch<T>& a, Triangle triangle) const {
  const Table matrices(context, a);
  return deferred_outcomes(context, Status::not_positive_definite, a.size(), [&](FailureSlot slots) {
    by_size(
        context, a,
        [&](const Selection& chosen) {
          factor_cholesky(context, chosen, matrices.transposed(triangle == Triangle::upper), slots);
        },
        [&](Index k) {
          queue_cholesky(context, Triangular<T>{matrices[k], triangle}.as_lower().matrix, slots.of_member(k));
        });
  });
}

template <Scalar T>
void Batched<T>::cholesky_solve(const Batch<const T>& factors, const Batch<T>& b, Triangle triangle) const {
  const Table stored(context, factors);
  const Table x(context, b);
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
Outcomes Batched<T>::solve_triangular(const Batch<const T>& a, const Batch<T>& b,
                                      const batched::TriangularOptions<T>& options) const {
  const Table triangles(context, a);
  const Table x(context, b);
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
void Batched<T>::qr_factor(const Batch<T>& a, const Batch<T>& scales) const {
  const Table matrices(context, a), taus(context, scales);
  by_size(
      context, a, [&](const Selection& chosen) { factor_qr<T>(context, chosen, matrices, taus); },
      [&](Index k) { unchecked::qr_factor(context, matrices[k], taus[k].col(0)); });
}

template <Scalar T>
Outcomes Batched<T>::solve(const Batch<const T>& a, const Batch<const T>* b, const Batch<T>& x) const {
  const Factored<T> lu(context, a);
  if (b != nullptr) {
    copy_members<T>(context, {a.size()}, Table(context, *b), Table(context, x));
  } else {
    set_to_identity<T>(context, {a.size()}, Table(context, x));
  }
  lu_solve(lu.matrices.template batch<const T>(), lu.pivots.template batch<const Index>(), x, Transpose::none);
  return lu.outcomes;
}

template <Scalar T>
std::vector<LogDeterminant<T>> Batched<T>::log_determinant(const Batch<const T>& a) const {
  const Factored<T> lu(context, a);
  const auto multiply_out = [](const Context& host, const Batch<const T>& factors, const Batch<const Index>& pivots) {
    std::vector<LogDeterminant<T>> results(factors.size());
    for (Index k = 0; k < factors.size(); ++k) results[k] = lu_log_determinant<T>(host, {factors[k], pivots[k].col(0)});
    return results;
  };
  return run_on_host(context, multiply_out, lu.matrices.template batch<const T>(),
                     lu.pivots.template batch<const Index>());
}

template <Scalar T>
Outcomes Batched<T>::solve_tridiagonal(const Batch<const T>& below, const Batch<const T>& diagonal,
                                       const Batch<const T>& above, const Batch<T>& b) const {
  const Table l(context, below), d(context, diagonal), u(context, above);
  const Table x(context, b);
  return deferred_outcomes(context, Status::singular, b.size(), [&](FailureSlot slots) {
    by_size(
        context, b.size(), !is_listed(diagonal), [&](Index k) { return extents_of(diagonal, k)[0]; },
        [&](const Selection& chosen) { gpu::solve_tridiagonal<T>(context, chosen, l, d, u, x, slots); }, [](Index) {});
  });
}

template <Scalar T>
void Batched<T>::keep_triangle(const Batch<T>& a, Triangle triangle) const {
  set_to_identity<T>(context, {a.size()}, Table(context, a),
                     triangle == Triangle::lower ? strictly_upper : strictly_lower);
}

#define INSTANTIATE(T) template struct Batched<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::gpu

#endif
