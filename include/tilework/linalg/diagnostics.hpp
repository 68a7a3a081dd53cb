#pragma once

#include <optional>

#include <tilework/array/view.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// Element (row, col), which lies below the diagonal or on it, differs by `size` from the conjugate of its mirror
/// image.
struct Asymmetry {
  Index row = 0, col = 0;
  double size = 0;
};

/// Whether no element is NaN or infinite.
template <MatrixLike A>
bool all_finite(const Context& context, const A& a) {
  return detail::all_finite<ValueOf<A>>(context, as_matrix(a));
}

/// Whether A = Aᴴ exactly.
template <MatrixLike A>
bool is_hermitian(const Context& context, const A& a) {
  return detail::is_hermitian<ValueOf<A>>(context, as_matrix(a));
}

/// The most asymmetric element of a square matrix, or nothing if it is Hermitian to within 64 epsilons of the sizes of
/// each row and column.
template <MatrixLike A>
std::optional<Asymmetry> find_asymmetry(const Context& context, const A& a) {
  return detail::find_asymmetry<ValueOf<A>>(context, as_matrix(a));
}

/// ‖B − A·X‖ / (n·‖A‖·‖X‖) in infinity norms, and 0 for an exact solution. A stable solver keeps it below about
/// unit_roundoff<T>. NaN if a norm overflows.
template <MatrixLike A, MatrixOf<ValueOf<A>> X, MatrixOf<ValueOf<A>> B>
Real<ValueOf<A>> backward_error(const Context& context, const A& a, const X& x, const B& b) {
  return detail::backward_error<ValueOf<A>>(context, as_matrix(a), as_matrix(x), as_matrix(b));
}

/// The same for least squares: ‖Aᴴ·(B − A·X)‖ / (max(m, n)·‖A‖·(‖A‖·‖X‖ + ‖B‖)) in 1-norms.
template <MatrixLike A, MatrixOf<ValueOf<A>> X, MatrixOf<ValueOf<A>> B>
Real<ValueOf<A>> least_squares_error(const Context& context, const A& a, const X& x, const B& b) {
  return detail::backward_error<ValueOf<A>>(context, as_matrix(a), as_matrix(x), as_matrix(b), true);
}

}  // namespace tilework
