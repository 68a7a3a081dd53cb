// Temporary matrices, and what the drivers do to a matrix before they start.
#pragma once

#include <optional>

#include <tilework/array/detail/scratch_matrix.hpp>
#include <tilework/array/triangular.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::linalg {

using detail::Work;

/// A matrix with contiguous columns, as they are stored: itself if it has them, and otherwise a copy.
template <class T>
class Staged : private std::optional<Work<std::remove_const_t<T>>>, public MatrixView<T> {
 public:
  enum Contents { kept, discarded };

  Staged(const Context& context, const MatrixView<T>& a, Contents contents = kept)
      : MatrixView<T>(a), context_(context), original_(a) {
    if ((a.row_stride() == 1 && !a.is_conjugated()) || a.empty()) return;
    MatrixView<T>::operator=(this->emplace(context, a.rows(), a.cols()));
    if (contents == kept) unchecked::copy(context, a, this->value());
  }

  void write_back() const {
    if (this->has_value()) unchecked::copy(context_, this->view(), original_);
  }

 private:
  const Context& context_;
  MatrixView<T> original_;
};

template <Scalar T>
void set_identity(const Context& context, const MatrixView<T>& a) {
  unchecked::fill(context, a, 0);
  unchecked::fill(context, a.diagonal(), 1);
}

/// Copies the elements within the band, and leaves the others.
template <Scalar T>
void copy_band(const Context& context, const std::type_identity_t<MatrixView<const T>>& source,
               const MatrixView<T>& destination, Band band);

/// Zeros the elements within the band.
template <Scalar T>
void clear_band(const Context& context, const MatrixView<T>& a, Band band) {
  blas::scale_matrix<T>(context, 0, a, band);
}

inline constexpr Band strictly_lower{.lowest = 1};
inline constexpr Band strictly_upper{.highest = -1};

/// Overwrites the upper triangle with the mirror image of the lower one.
template <Scalar T>
void mirror_lower(const Context& context, const MatrixView<T>& a) {
  copy_band<T>(context, a.adjoint(), a, strictly_upper);
  blas::make_diagonal_real(context, a);
}

/// Writes the real matrix `source` to the top left of `destination`, and continues its diagonal with ones.
template <Scalar T>
void embed(const Context& context, const MatrixView<const Real<T>>& source, const MatrixView<T>& destination);

/// Multiplies the elements within the band by 2ⁿ, which is exact unless they leave the range.
template <Scalar T>
void shift_exponents(const MatrixView<T>& a, int n, Band band = {});

/// The largest real or imaginary part within the band, without its sign. Not finite if any is not.
template <Scalar T>
Real<T> largest_part(const MatrixView<const T>& a, Band band = {});

/// `shift_exponents` and `largest_part` on any device.
template <Scalar T>
void shift_exponents(const Context& context, const MatrixView<T>& a, int n, Band band = {});
template <Scalar T>
Real<T> largest_part(const Context& context, const MatrixView<const T>& a, Band band = {});

/// If the elements are so large or small that products of a few might leave the range, brings the largest near 1.
/// Returns the n for which 2ⁿ undoes that, or nothing if one is not finite.
template <Scalar T>
std::optional<int> bring_into_range(const Context& context, const MatrixView<T>& a, Band band = {});

/// The n of `bring_into_range`, given the largest element.
template <RealScalar R>
int excess_exponent(R largest) {
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  return std::abs(exponent) <= std::numeric_limits<R>::max_exponent / 8 ? 0 : exponent;
}

}  // namespace tilework::linalg
