#include "blas/triangles.hpp"

namespace tilework {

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
  const auto [matrix, triangle, diagonal] = a;
  Real<T>* next = reinterpret_cast<Real<T>*>(view_.data());
  for (Index j = 0; j < matrix.cols(); ++j) {
    for (Index i = 0; i < matrix.rows(); ++i) {
      for (int part = 0; part < (ComplexScalar<T> ? 2 : 1); ++part) {
        *next++ = part_of_full_matrix(triangle, diagonal, mirror, i, j, part == 1, [&](Index row, Index col) {
          return part == 1 ? std::imag(a.matrix(row, col)) : std::real(a.matrix(row, col));
        });
      }
    }
  }
}

#define INSTANTIATE(T) template class SpelledOut<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
