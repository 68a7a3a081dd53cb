// The singular value decomposition, A = U·Σ·Vᴴ.
#pragma once

#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/qr.hpp>

namespace tilework {

/// Fills the k = min(m, n) singular values, largest first, and destroys A. `u` has no columns, k or m, and `vh` no
/// rows, k or n (LAPACK: gesdd).
template <WritableMatrix A>
Outcome svd_factor(const Context& context, A&& a, const VectorArgument<Real<ValueOf<A>>>& values,
                   const MatrixArgument<ValueOf<A>>& u = {}, const MatrixArgument<ValueOf<A>>& vh = {}) {
  return detail::svd_factor(context, as_matrix(a), values, u, vh);
}

struct SvdOptions {
  bool vectors = true;
  Extent extent = Extent::thin;
};

template <Scalar T>
struct Svd {
  Matrix<T> u;
  Vector<Real<T>> values;
  Matrix<T> vh;
};

/// The easy way. Throws NumericalError if A is not finite.
template <MatrixLike A>
Svd<ValueOf<A>> svd(const Context& context, const A& a, const SvdOptions& options = {}) {
  using T = ValueOf<A>;
  Matrix<T> work = to_array(context, as_matrix(a));
  const auto [m, n] = work.extents();
  const auto kept = [&, k = std::min(m, n)](Index all) {
    return !options.vectors ? 0 : options.extent == Extent::full ? all : k;
  };
  Svd<T> result{Matrix<T>::uninitialized({m, kept(m)}, context.device()),
                Vector<Real<T>>::uninitialized({std::min(m, n)}, context.device()),
                Matrix<T>::uninitialized({kept(n), n}, context.device())};
  svd_factor(context, work, result.values, result.u, result.vh).require_ok();
  return result;
}

template <MatrixLike A>
Svd<ValueOf<A>> svd(const A& a, const SvdOptions& options = {}) {
  return svd(default_context(), a, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API Outcome svd_factor(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                                const MatrixView<T>& u = {}, const MatrixView<T>& vh = {});
}  // namespace unchecked

}  // namespace tilework
