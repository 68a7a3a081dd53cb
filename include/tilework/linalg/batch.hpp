// Many independent problems in one call. They are shared among threads, and small ones of one shape among SIMD lanes.
// Each has an outcome of its own, and one that fails leaves the others as they would have been.
#pragma once

#include <span>
#include <vector>

#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/lu.hpp>

namespace tilework {

/// Matrices of one size, which the last axis of an array counts; or of any sizes, from a list of views that must
/// outlive this. An array with two axes is a batch of vectors, one in each column.
template <class T>
class Batch {
  using Value = std::remove_const_t<T>;

 public:
  Batch() = default;

  template <ArrayLike A>
    requires std::convertible_to<ViewOf<A>, View<T, ViewOf<A>::rank>> && (ViewOf<A>::rank == 2 || ViewOf<A>::rank == 3)
  Batch(A&& array) {  // NOLINT(google-explicit-constructor, bugprone-forwarding-reference-overload)
    const View<T, ViewOf<A>::rank> view = array.view();
    const Index cols = view.rank == 3 ? view.extent(1) : 1;
    whole_ = {view.data(),
              {view.rows(), cols, view.cols()},
              {view.stride(0), view.stride(1), view.col_stride()},
              view.device()};
    if constexpr (std::is_const_v<T>) whole_ = whole_.conjugated(view.is_conjugated());
  }

  template <std::convertible_to<std::span<const MatrixView<T>>> List>
  Batch(const List& members) : list_(members) {}  // NOLINT(google-explicit-constructor)

  template <std::convertible_to<std::span<const MatrixView<Value>>> List>
    requires std::is_const_v<T>
  Batch(const List& members) : writable_list_(members) {}  // NOLINT(google-explicit-constructor)

  Index size() const { return whole_.extent(2) + std::ssize(list_) + std::ssize(writable_list_); }
  bool is_list() const { return !list_.empty() || !writable_list_.empty(); }
  /// Unless it is a list.
  const View<T, 3>& whole() const { return whole_; }

  MatrixView<T> operator[](Index k) const {
    if (is_list()) return list_.empty() ? writable_list_[k] : list_[k];
    const MatrixView<T> member(whole_.slice(2, k, 1).data(), {whole_.extent(0), whole_.extent(1)},
                               {whole_.stride(0), whole_.stride(1)}, whole_.device());
    if constexpr (std::is_const_v<T>) return member.conjugated(whole_.is_conjugated());
    return member;
  }

 private:
  View<T, 3> whole_;
  std::span<const MatrixView<T>> list_;
  std::span<const MatrixView<Value>> writable_list_;
};

/// Each does to every member what its namesake does to one matrix. Name the scalar type: `batched::solve<double>(…)`.
namespace batched {

using Outcomes = std::vector<Outcome>;

template <Scalar T>
TILEWORK_API Outcomes lu_factor(const Context& context, const Batch<T>& a, const Batch<Index>& pivots);
template <Scalar T>
TILEWORK_API void lu_solve(const Context& context, const Batch<const T>& factors, const Batch<const Index>& pivots,
                           const Batch<T>& b, Transpose transpose = Transpose::none);

template <Scalar T>
TILEWORK_API Outcomes cholesky_factor(const Context& context, const Batch<T>& a, Triangle triangle = Triangle::lower);
template <Scalar T>
TILEWORK_API void cholesky_solve(const Context& context, const Batch<const T>& factors, const Batch<T>& b,
                                 Triangle triangle = Triangle::lower);

template <Scalar T>
TILEWORK_API void qr_factor(const Context& context, const Batch<T>& a, const Batch<T>& scales);

/// X = A⁻¹·B and X = A⁻¹, by LU with partial pivoting. The X of a singular member is not finite.
template <Scalar T>
TILEWORK_API Outcomes solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b,
                            const Batch<T>& x);
template <Scalar T>
TILEWORK_API Outcomes inverse(const Context& context, const Batch<const T>& a, const Batch<T>& x);

template <Scalar T>
TILEWORK_API std::vector<LogDeterminant<T>> log_determinant(const Context& context, const Batch<const T>& a);

/// Unlike its namesake, leaves the diagonals as they are. To solve along another axis, permute the views.
template <Scalar T>
TILEWORK_API Outcomes solve_tridiagonal(const Context& context, const Batch<const T>& below,
                                        const Batch<const T>& diagonal, const Batch<const T>& above, const Batch<T>& b);

// These leave A as it is. An empty batch declines an output.

template <Scalar T>
TILEWORK_API Outcomes hermitian_eigen(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                                      const Batch<T>& vectors = {}, Triangle triangle = Triangle::lower);
template <Scalar T>
TILEWORK_API Outcomes general_eigen(const Context& context, const Batch<const T>& a, const Batch<Complex<T>>& values,
                                    const Batch<Complex<T>>& right = {});
template <Scalar T>
TILEWORK_API Outcomes svd_factor(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                                 const Batch<T>& u = {}, const Batch<T>& vh = {});

}  // namespace batched
}  // namespace tilework
