// What the files in this folder provide. All of it is queued, on operands that lie on the context's GPU.
#pragma once

#include <tilework/base/small_float.hpp>

#include "blas/gemm/product.hpp"
#include "linalg/common/failure.hpp"
#include "linalg/common/members.hpp"

namespace tilework::linalg::gpu {

/// Up to this side a member is held in the registers of a few lanes.
inline constexpr Index most_in_registers = 32;
/// A larger one goes through a block's shared memory, in panels of this size. A column must fit.
inline constexpr Index shared_bytes = 44 * kib;

/// The widest leaf of LU and QR, which may have any number of rows.
inline constexpr Index leaf_cols = 32;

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

}  // namespace tilework::linalg::gpu
