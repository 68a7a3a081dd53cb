// Householder reflectors, H = I − τ·v·vᴴ with v₀ = 1, one at a time and in blocks.
#pragma once

#include <tilework/linalg/qr.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// Hᴴ takes a vector to (β, 0, …), and the rest of v is the rest of that vector times `factor`.
template <Scalar T>
struct Reflection {
  /// From the vector's first element and its length, which must be neither zero nor tiny.
  Reflection(T first, Real<T> length)
      : beta(-std::copysign(length, std::real(first))), scale(Real<T>{1} - first / beta) {
    if constexpr (RealScalar<T>) {
      const T half_gap = first / 2 - beta / 2;  // The whole may overflow.
      scale = -half_gap / (beta / 2);
      factor = T{0.5} / half_gap;
    } else {
      factor = -conjugate(scale) / std::norm(scale) / beta;
    }
  }

  Real<T> beta;
  T scale, factor;
};

/// A number below this has lost digits to underflow, or soon would.
template <Scalar T>
inline constexpr Real<T> safe_least = std::numeric_limits<Real<T>>::min() / std::numeric_limits<Real<T>>::epsilon();

/// Overwrites x with β and the rest of v, and returns τ (LAPACK: larfg).
template <Scalar T>
T make_reflector(const Context& context, Index n, T* x);

/// A product of reflectors, I − V·T·Vᴴ (Schreiber and Van Loan, 1989). V is `top` above `rest`. `top` and T are written
/// out, with their zeros and ones, so that all the work is in plain products.
template <Scalar T>
struct BlockReflector {
  MatrixView<const T> top, rest, t;

  /// C = Q·C, or Qᴴ·C (LAPACK: larfb).
  void apply(const Context& context, bool adjoint, const MatrixView<T>& c,
             blas::Cuts cuts = blas::Cuts::by_shape) const;
};

/// Fills in T, for the reflectors with these scales and V = [top; rest] (LAPACK: larft).
template <Scalar T>
void find_t(const Context& context, const MatrixView<const T>& top, const MatrixView<const T>& rest,
            const VectorView<const T>& scales, const MatrixView<T>& t);

/// The same from Vᴴ·V, of which only the part above the diagonal counts.
template <Scalar T>
void t_from_gram(const Context& context, const MatrixView<const T>& gram, const VectorView<const T>& scales,
                 const MatrixView<T>& t);

/// The `top` and T of every block of some reflectors. The storage has a column for each reflector, and twice as many
/// rows as the widest block has reflectors.
template <Scalar T>
class Blocks {
 public:
  explicit Blocks(const MatrixView<T>& storage) : storage_(storage) {}

  MatrixView<T> top(Range block) const { return storage_.block(0, block.first, block.count, block.count); }
  MatrixView<T> t(Range block) const { return storage_.block(block.count, block.first, block.count, block.count); }

  /// It acts on the rows from `block.first` on.
  BlockReflector<T> reflector(const MatrixView<const T>& vectors, Range block) const {
    return {top(block), vectors.col_range(block.first, block.count).rows_from(block.end()), t(block)};
  }

  /// Computes the block's `top` and T.
  void prepare(const Context& context, const Reflectors<T>& q, Range block) const;

 private:
  MatrixView<T> storage_;
};

}  // namespace tilework::linalg
