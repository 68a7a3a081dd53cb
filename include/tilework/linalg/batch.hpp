// Many independent problems in one call. They are shared among threads, and small ones of one shape among SIMD lanes.
// Each has an outcome of its own, and one that fails leaves the others as they would have been. All the operands lie on
// the context's device.
#pragma once

#include <span>
#include <vector>

#include <tilework/blas/triangular.hpp>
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

  /// Matrices of one shape and strides, wherever `pointers` says. Those lie on the device that the matrices are on. On
  /// a GPU the matrices are not checked for overlap.
  Batch(const VectorView<T* const>& pointers, Indices<2> extents, Indices<2> strides)
      : whole_(nullptr, {extents[0], extents[1], pointers.size()}, {strides[0], strides[1], 0}, pointers.device()),
        pointers_(pointers) {}

  Index size() const { return whole_.extent(2) + std::ssize(list_) + std::ssize(writable_list_); }
  bool is_list() const { return !list_.empty() || !writable_list_.empty() || !pointers_.empty(); }
  const VectorView<T* const>& pointers() const { return pointers_; }
  /// All the members as one view. Not valid for a list of views; for a batch of pointers it gives only their shape.
  const View<T, 3>& whole() const { return whole_; }

  /// Member k. Not for a batch whose pointers are on a GPU.
  MatrixView<T> operator[](Index k) const {
    if (!pointers_.empty()) return at(pointers_(k));
    if (is_list()) return list_.empty() ? writable_list_[k] : list_[k];
    return at(whole_.slice(2, k, 1).data());
  }

  /// All the members, of any kind of batch. If the pointers are on a GPU, this waits to copy them.
  std::vector<MatrixView<T>> members(const Context& context) const {
    const Vector<T*> addresses = pointers_.empty() ? Vector<T*>() : to_host(context, pointers_);
    std::vector<MatrixView<T>> all(size());
    for (Index k = 0; k < size(); ++k) all[k] = addresses.empty() ? (*this)[k] : at(addresses(k));
    return all;
  }

  /// A matrix with the shape and strides of the members, at the given address.
  MatrixView<T> at(T* data) const {
    const MatrixView<T> member(data, {whole_.extent(0), whole_.extent(1)}, {whole_.stride(0), whole_.stride(1)},
                               whole_.device());
    if constexpr (std::is_const_v<T>) return member.conjugated(whole_.is_conjugated());
    return member;
  }

 private:
  View<T, 3> whole_;
  VectorView<T* const> pointers_;
  std::span<const MatrixView<T>> list_;
  std::span<const MatrixView<Value>> writable_list_;
};

/// Each applies the function of the same name to every member. Name the scalar type: `batched::solve<double>(…)`.
namespace batched {

/// One for each member. If they were queued on a GPU, the first look at one waits for the context's stream.
class TILEWORK_API Outcomes {
 public:
  Outcomes(std::vector<Outcome> known) : known_(std::move(known)) {}  // NOLINT(google-explicit-constructor)
  /// The outcomes of this many members that all succeeded.
  explicit Outcomes(Index successes) : successes_(successes) {}
  Outcomes(Status if_failed, std::shared_ptr<const detail::Failures> pending)
      : if_failed_(if_failed), pending_(std::move(pending)) {}

  Index size() const;
  Outcome operator[](Index k) const;
  /// The first member that failed, or −1.
  Index first_failed() const;

  /// Writes LAPACK's `info` for each member, on the context's device, and does not wait.
  void write_info(const Context& context, const VectorView<std::int32_t>& info) const;

 private:
  std::vector<Outcome> known_;
  Index successes_ = 0;
  Status if_failed_ = Status::ok;
  std::shared_ptr<const detail::Failures> pending_;
};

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
struct TriangularOptions {
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;
  Transpose transpose = Transpose::none;
  Side side = Side::left;
  T alpha = 1;
};

/// Also reports the first zero on each diagonal.
template <Scalar T>
TILEWORK_API Outcomes solve_triangular(const Context& context, const Batch<const T>& a, const Batch<T>& b,
                                       const TriangularOptions<T>& options = {});

template <Scalar T>
TILEWORK_API void set_identity(const Context& context, const Batch<T>& a);
/// Sets the other triangle to zero.
template <Scalar T>
TILEWORK_API void keep_triangle(const Context& context, const Batch<T>& a, Triangle triangle);

/// Converts between our pivots and LAPACK's, which have 32 bits and count from 1.
TILEWORK_API void export_pivots(const Context& context, const Batch<const Index>& ours,
                                const Batch<std::int32_t>& theirs);
TILEWORK_API void import_pivots(const Context& context, const Batch<const std::int32_t>& theirs,
                                const Batch<Index>& ours);

template <Scalar T>
TILEWORK_API void qr_factor(const Context& context, const Batch<T>& a, const Batch<T>& scales);

/// X = A⁻¹·B and X = A⁻¹, by LU with partial pivoting. The X of a singular member is not finite.
template <Scalar T>
TILEWORK_API Outcomes solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b,
                            const Batch<T>& x);
template <Scalar T>
TILEWORK_API Outcomes inverse(const Context& context, const Batch<const T>& a, const Batch<T>& x);

/// X = A⁻¹·B with the checks and repairs of `tilework::solve`. A member that is `nearly_singular`, `not_finite` or
/// `out_of_range` has an X all the same. With a GPU it waits.
template <Scalar T>
TILEWORK_API Outcomes checked_solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b,
                                    const Batch<T>& x);

template <Scalar T>
TILEWORK_API std::vector<LogDeterminant<T>> log_determinant(const Context& context, const Batch<const T>& a);

/// Unlike `tilework::solve_tridiagonal`, leaves the diagonals as they are. To solve along another axis, permute the
/// views.
template <Scalar T>
TILEWORK_API Outcomes solve_tridiagonal(const Context& context, const Batch<const T>& below,
                                        const Batch<const T>& diagonal, const Batch<const T>& above, const Batch<T>& b);

// These leave A as it is. Pass an empty batch for an output that is not wanted.

/// A = Q·R, both written out. R has min(m, n) rows or m, and Q as many columns.
template <Scalar T>
TILEWORK_API void qr(const Context& context, const Batch<const T>& a, const Batch<T>& r, const Batch<T>& q = {});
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
