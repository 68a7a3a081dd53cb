#pragma once

#include <tilework/blas/triangular.hpp>

namespace tilework::blas {

/// Overwrites B with A⁻¹·B. For an A of at most uncut_depth rows, a column's bits do not depend on how many columns are
/// solved with it. (solve_triangular takes a quicker way when there are very few.)
template <Scalar T>
void solve_triangular_block(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b);

/// The checks that dividing and multiplying by a triangle share.
void check_triangular(const char* operation, const Context& context, const detail::AnyView& a, const detail::AnyView& b,
                      Side side);

}  // namespace tilework::blas
