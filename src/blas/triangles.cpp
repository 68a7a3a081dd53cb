#include "blas/triangles.hpp"

namespace tilework {
namespace {

/// Of a lower triangle, by halving it into rectangles.
template <Scalar T>
void spell_out(const Context& context, const Triangular<const T>& a, Mirror mirror, const MatrixView<T>& full) {
  constexpr Index small = 16;
  const Index n = full.rows();
  if (n > small) {
    const auto [a11, a12, a21, a22] = a.matrix.split(round_up(n / 2, small));
    const auto [f11, f12, f21, f22] = full.split(a11.rows());
    spell_out(context, lower(a11, a.diagonal), mirror, f11);
    unchecked::copy(context, a21, f21);
    if (mirror == Mirror::zeros) {
      unchecked::fill(context, f12, 0);
    } else {
      unchecked::copy(context, a21.transposed().conjugated(mirror == Mirror::adjoint), f12);
    }
    return spell_out(context, lower(a22, a.diagonal), mirror, f22);
  }
  for (Index j = 0; j < n; ++j) {
    full(j, j) = a.diagonal == Diagonal::unit ? T{1}
                 : mirror == Mirror::adjoint  ? std::real(a.matrix(j, j))
                                              : a.matrix(j, j);
    for (Index i = j + 1; i < n; ++i) {
      const T x = full(i, j) = a.matrix(i, j);
      full(j, i) = mirror == Mirror::zeros ? T{} : mirror == Mirror::adjoint ? conjugate(x) : x;
    }
  }
}

}  // namespace

template <Scalar T>
SpelledOut<T>::SpelledOut(const Context& context, const Triangular<const T>& a, Mirror mirror)
    : storage_(context, a.matrix.size()),
      view_(column_major(storage_.data(), a.matrix.rows(), a.matrix.cols(), a.matrix.rows(), context.device())) {
  if constexpr (TILEWORK_HAS_GPU) {
    if (context.device().is_gpu()) {
      spell_out_on_gpu(context, a, mirror, view_.data());
      return;
    }
  }
  spell_out(context, a.as_lower(), mirror, a.triangle == Triangle::lower ? view_ : view_.transposed());
}

#define INSTANTIATE(T) template class SpelledOut<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
