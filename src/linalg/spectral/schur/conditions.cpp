// The reciprocal condition numbers of each eigenvalue and eigenvector (Bai, Demmel and McKenney, 1993).
#include <tilework/blas/triangular.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/runtime/parallel.hpp>

#include "linalg/stages/schur_copy.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {

template <Scalar T>
void find_value_conditions(const Context& context, const MatrixView<const T>& t, const MatrixView<const T>& right,
                           const MatrixView<const T>& left, Real<T>* conditions) {
  using R = Real<T>;
  for (Index j = 0, size = 0; j < t.rows(); j += size) {
    size = block_size_from(t, j);
    const auto length = [&](const MatrixView<const T>& x) {
      return std::hypot(unchecked::two_norm<T>(context, x.col(j)),
                        size == 2 ? unchecked::two_norm<T>(context, x.col(j + 1)) : 0);
    };
    const auto inner = [&](Index p, Index q) {
      return unchecked::dot<T>(context, left.col(j + p).conjugated(), right.col(j + q));
    };
    const R product = size == 1 ? std::abs(inner(0, 0))
                                : std::hypot(std::abs(inner(0, 0) + inner(1, 1)), std::abs(inner(0, 1) - inner(1, 0)));
    std::fill_n(conditions + j, size, product / length(left) / length(right));
  }
}

// With λ at the top of a triangular form, the separation is the least singular value of the rest minus λ.
template <Scalar T>
void find_vector_conditions(const Context& context, const MatrixView<const T>& t, Real<T>* conditions) {
  using C = Complex<T>;
  using R = Real<T>;
  const Index n = t.rows();
  if (n == 1) {
    conditions[0] = std::abs(t(0, 0));
    return;
  }
  const stages::SchurCopy<C> triangle(context, t);
  const MatrixView<C> no_basis = with_columns<C>({}, n);
  for (Index i = 0; i < n; ++i) {
    if (block_size_from(t, i) == 2) standardize(Similarity<C>{context, triangle, no_basis}, i);
  }
  const R norm = std::max(largest_part<C>(triangle), std::numeric_limits<R>::min());
  parallel_for(threads_for(context, static_cast<double>(n * n * n), 1e4), n, [&](Index k) {
    if (block_size_before(t, k + 1) == 2) return;
    runtime::poll(context);
    const Work<C> form(context, triangle);
    move_up(Similarity<C>{context, form, no_basis}, {k, 1}, 0);
    const MatrixView<C> rest = form.split(1).bottom_right;
    for (Index i = 0; i + 1 < n; ++i) rest(i, i) -= form(0, 0);
    const auto solve = [&](const MatrixView<C>& x, Transpose transpose) {
      unchecked::solve_triangular<C>(context, transpose == Transpose::none ? lower(rest.adjoint()) : upper(rest), x);
    };
    std::fill_n(conditions + k, block_size_from(t, k), norm / estimate_condition<C>(n - 1, norm, solve));
  });
}

TILEWORK_INSTANTIATE(find_value_conditions)
TILEWORK_INSTANTIATE(find_vector_conditions)

}  // namespace tilework::linalg
