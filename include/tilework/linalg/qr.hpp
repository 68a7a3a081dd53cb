// A = Q·R and A = L·Q by Householder reflectors. The classes are the easy way; the functions work in place on your own
// memory, in LAPACK's formats.
#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/lu.hpp>

namespace tilework {

/// The unitary matrix H₀·H₁⋯, where Hⱼ = I − scales(j)·v·vᴴ. v has zeros above row j and a one there, which are not
/// read, and then the rest of column j of `vectors`.
template <Scalar T>
struct Reflectors {
  MatrixView<const T> vectors;
  VectorView<const T> scales;
};

/// Q, from what `qr_factor` left. After `lq_factor`, `reflectors(a.adjoint(), scales)` is Qᴴ.
template <MatrixLike A>
Reflectors<ValueOf<A>> reflectors(const A& vectors, const VectorArgument<const ValueOf<A>>& scales) {
  return {as_matrix(vectors), scales};
}

struct ApplyOptions {
  Side side = Side::left;
  Transpose transpose = Transpose::none;
};

/// Overwrites an m×n matrix with R, whose diagonal is real, and below it Q's vectors. Fills min(m, n) scales
/// (LAPACK: geqrf).
template <WritableMatrix A>
void qr_factor(const Context& context, A&& a, const VectorArgument<ValueOf<A>>& scales,
               const FactorOptions& options = {}) {
  detail::qr_factor(context, as_matrix(a), scales, options);
}

/// The same for A = L·Q, with Q's vectors in the rows (LAPACK: gelqf).
template <WritableMatrix A>
void lq_factor(const Context& context, A&& a, const VectorArgument<ValueOf<A>>& scales) {
  detail::lq_factor(context, as_matrix(a), scales);
}

/// A·P = Q·R, where R's diagonal does not grow in size. Column j of A·P is column order(j) of A (LAPACK: geqp3).
template <WritableMatrix A>
void pivoted_qr_factor(const Context& context, A&& a, const VectorArgument<ValueOf<A>>& scales,
                       const VectorArgument<Index>& order) {
  detail::pivoted_qr_factor(context, as_matrix(a), scales, order);
}

/// C = Q·C, or as the options say (LAPACK: ormqr, unmqr).
template <WritableMatrix C>
void apply_q(const Context& context, const Reflectors<ValueOf<C>>& q, C&& c, const ApplyOptions& options = {}) {
  detail::apply_q(context, q, as_matrix(c), options);
}

/// Overwrites `a`, whose first columns hold Q's vectors, with as many columns of Q as it has (LAPACK: orgqr, ungqr).
template <WritableMatrix A>
void form_q(const Context& context, A&& a, const VectorArgument<const ValueOf<A>>& scales) {
  detail::form_q(context, as_matrix(a), scales);
}

/// Fills the upper triangular T of the compact form Q = I − V·T·Vᴴ, with zeros below its diagonal (LAPACK: larft).
template <Scalar T>
TILEWORK_API void form_t_factor(const Context& context, const Reflectors<T>& q, const MatrixArgument<T>& t);

/// The same from Vᴴ·V, of which only the part above the diagonal is read. This suits a V that is spread over ranks.
template <WritableMatrix A>
void form_t_factor(const Context& context, const MatrixArgument<const ValueOf<A>>& gram,
                   const VectorArgument<const ValueOf<A>>& scales, A&& t) {
  detail::t_factor_from_gram<ValueOf<A>>(context, gram, scales, as_matrix(t));
}

/// R alone, up to the signs of its rows. A tall matrix is read once, and not copied.
template <MatrixLike A>
Matrix<ValueOf<A>> qr_triangle(const Context& context, const A& a) {
  return detail::qr_triangle<ValueOf<A>>(context, as_matrix(a));
}

/// With k = min(m, n), a thin Q is m×k and a full one m×m.
enum class Extent { thin, full };

struct QrOptions {
  bool pivoting = false;
};

template <Scalar T>
class Qr {
 public:
  /// Factors `a` in its own memory.
  Qr(const Context& context, Matrix<T> a, const QrOptions& options = {})
      : context_(context),
        matrix_(std::move(a)),
        scales_(Vector<T>::uninitialized({inner(Extent::thin)}, context.device())),
        order_(matrix_.cols()) {
    for (Index j = 0; j < order_.size(); ++j) order_(j) = j;
    if (options.pivoting) {
      pivoted_qr_factor(context, matrix_, scales_, order_);
    } else {
      qr_factor(context, matrix_, scales_);
    }
  }

  Reflectors<T> reflectors() const { return {matrix_.view(), scales_.view()}; }
  Matrix<T> q(Extent extent = Extent::thin) const {
    return detail::columns_of_q(context_, reflectors(), inner(extent));
  }
  Matrix<T> r(Extent extent = Extent::thin) const {
    return detail::upper_part(context_, matrix_.view(), inner(extent));
  }
  /// Column j of Q·R is column order()(j) of A. This is on the host.
  VectorView<const Index> order() const { return order_.view(); }

 private:
  Index inner(Extent extent) const {
    return extent == Extent::full ? matrix_.rows() : std::min(matrix_.rows(), matrix_.cols());
  }

  Context context_;
  Matrix<T> matrix_;
  Vector<T> scales_;
  Vector<Index> order_;
};

template <Scalar T>
class Lq {
 public:
  /// From the factors of Aᴴ.
  Lq(const Context& context, Qr<T> adjoint) : context_(context), adjoint_(std::move(adjoint)) {}

  /// The reflectors whose product is Qᴴ.
  Reflectors<T> reflectors() const { return adjoint_.reflectors(); }
  Matrix<T> l(Extent extent = Extent::thin) const { return to_array(context_, adjoint_.r(extent).view().adjoint()); }
  Matrix<T> q(Extent extent = Extent::thin) const { return to_array(context_, adjoint_.q(extent).view().adjoint()); }

 private:
  Context context_;
  Qr<T> adjoint_;
};

// These factor a copy of `a`.

template <MatrixLike A>
Qr<ValueOf<A>> qr(const Context& context, const A& a, const QrOptions& options = {}) {
  return {context, to_array(context, as_matrix(a)), options};
}
template <MatrixLike A>
Qr<ValueOf<A>> qr(const A& a, const QrOptions& options = {}) {
  return qr(default_context(), a, options);
}

template <MatrixLike A>
Lq<ValueOf<A>> lq(const Context& context, const A& a) {
  return {context, qr(context, as_matrix(a).adjoint())};
}
template <MatrixLike A>
Lq<ValueOf<A>> lq(const A& a) {
  return lq(default_context(), a);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                            const FactorOptions& options = {});
template <Scalar T>
TILEWORK_API void lq_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);
/// The first `fixed` columns stay where they are.
template <Scalar T>
TILEWORK_API void pivoted_qr_factor(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales,
                                    const VectorView<Index>& order, Index fixed = 0);
template <Scalar T>
TILEWORK_API void apply_q(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                          const ApplyOptions& options = {});
template <Scalar T>
TILEWORK_API void form_q(const Context& context, const MatrixView<T>& a, const detail::VectorInput<T>& scales);
}  // namespace unchecked

}  // namespace tilework
