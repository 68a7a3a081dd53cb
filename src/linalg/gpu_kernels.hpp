// What the files under gpu/ provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include <optional>

#include <tilework/base/small_float.hpp>

#include "blas/product.hpp"
#include "linalg/kernels.hpp"
#include "linalg/members.hpp"
#include "linalg/merge.hpp"
#include "linalg/secular.hpp"

namespace tilework::gpu {

/// Up to this side a member is held in the registers of a few lanes.
inline constexpr Index most_in_registers = 32;
/// A larger one goes through a block's shared memory, in panels of this size. A column must fit.
inline constexpr Index shared_bytes = 44 * kib;

/// The widest leaf of LU and QR, which may have any number of rows, and the largest of Cholesky.
inline constexpr Index leaf_cols = 32;
template <Scalar T>
inline constexpr Index cholesky_leaf_size = sizeof(T) <= 8 ? 128 : 64;

/// Pivots are stored as rows of a larger matrix, in which each member starts at `first_row`.
template <Scalar T>
void factor_lu(const Context& context, const Selection& chosen, const Members<T>& a, const Members<Index>& pivots,
               FailureSlot failures, Index first_row = 0);
/// The same with a thread for each row. Returns false, and does nothing, unless the members' size suits that.
template <Scalar T>
bool factor_lu_by_leaves(const Context& context, const Selection& chosen, const Members<T>& a,
                         const Members<Index>& pivots, FailureSlot failures);
template <Scalar T>
void factor_lu_leaf(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                    FailureSlot failure);

/// A whole panel, with one launch for each leaf. Returns false, and does nothing, if the GPU cannot hold all its rows
/// in blocks that run at once.
template <Scalar T>
bool factor_lu_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                     FailureSlot failure);

/// A pivot that is no row of `a` fills the row that it belongs to with NaN.
template <Scalar T>
void swap_rows(const Context& context, const MatrixView<T>& a, const Exchanges<const Index>& exchanges,
               Direction direction);

/// Of the lower triangles.
template <Scalar T>
void factor_cholesky(const Context& context, const Selection& chosen, const Members<T>& a, FailureSlot failures);
template <Scalar T>
void factor_cholesky_leaf(const Context& context, const MatrixView<T>& a, FailureSlot failure);
/// The same. Returns false, and does nothing, unless the GPU is NVIDIA's and has tensor cores for doubles.
bool factor_cholesky_on_tensor_cores(const Context& context, const MatrixView<double>& a, FailureSlot failure);

template <Scalar T>
void factor_qr(const Context& context, const Selection& chosen, const Members<T>& a, const Members<T>& scales);
template <Scalar T>
void factor_qr_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);
/// As `factor_lu_panel`.
template <Scalar T>
bool factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);

/// B = α·A⁻¹·B for a triangle of A. With pivots that is α·A⁻¹·P·B, or α·Pᵀ·A⁻¹·B if they go backward.
template <Scalar T>
struct Substitution {
  Members<T> a, b;
  Triangle triangle;
  Diagonal diagonal;
  std::optional<Members<Index>> pivots = std::nullopt;
  Direction direction = Direction::forward;
  Real<T> alpha[2] = {1, 0};
  /// If set, these get the first zeros on the diagonals.
  FailureSlot failures = FailureSlot(nullptr);
};

template <Scalar T>
void substitute(const Context& context, const Selection& chosen, const Substitution<T>& problem);

template <Scalar T>
void solve_tridiagonal(const Context& context, const Selection& chosen, const Members<T>& below,
                       const Members<T>& diagonal, const Members<T>& above, const Members<T>& b, FailureSlot failures);

/// A panel's update of the rest of the matrix is one product, of twice this depth.
inline constexpr Index reduction_width = 64;

/// One panel of the reduction to tridiagonal form, from the lower triangle of contiguous columns. It leaves V and W in
/// alternate columns of `p`, and the two diagonals in their places in `a`.
template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p, const VectorView<T>& scales);

// For the merges of divide and conquer. These take their lists from the host, and wait until they have been copied.

/// In turn.
template <RealScalar R>
void rotate_columns(const Context& context, const MatrixView<R>& a, std::span<const ColumnRotation> rotations);
/// Column `moves[k].to` of `to` becomes column `moves[k].from` of `from`. No column is both read and written.
template <RealScalar R>
void move_columns(const Context& context, const MatrixView<R>& from, const MatrixView<R>& to,
                  std::span<const ColumnMove> moves);
/// Column j of `w` becomes the eigenvector of diag(d) + z·zᵀ for root j.
template <RealScalar R>
void find_secular_vectors(const Context& context, std::span<const double> d, std::span<const double> z,
                          std::span<const Root> roots, const MatrixView<R>& w);

// Element by element, within the band.

/// to = from·2ⁿ
template <Scalar T>
void copy_members(const Context& context, const Selection& chosen, const Members<T>& from, const Members<T>& to,
                  Band band = {}, int n = 0);
/// Zeros, with ones on the diagonal.
template <Scalar T>
void set_to_identity(const Context& context, const Selection& chosen, const Members<T>& to, Band band = {});
/// to = from + offset
template <class From, class To>
void copy_integers(const Context& context, const Selection& chosen, const Members<From>& from, const Members<To>& to,
                   Index offset);
/// to(i, j) = from(i, j)·row_scales[i]·col_scales[j], if there are scales.
template <Scalar From, Scalar To>
void narrow(const Context& context, const MatrixView<const From>& from, const MatrixView<To>& to, Band band,
            const double* row_scales, const double* col_scales);
/// A number beyond the range becomes the largest there is.
void narrow_to_half(const Context& context, const MatrixView<const float>& from, const MatrixView<Half>& to);

}  // namespace tilework::gpu
