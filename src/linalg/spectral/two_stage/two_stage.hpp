// Full to band by matrix products, and band to two diagonals by chasing bulges in cache (Bischof, Lang and Sun, 2000;
// Haidar, Ltaief and Dongarra, 2011). Unlike a reduction in one stage, neither reads the whole matrix for each column.
#pragma once

#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework::linalg {

/// The first stage gains from a wider band, and the second costs in proportion to it.
inline constexpr Index stage_bandwidth = 48;

/// Whether two stages pay, for a matrix of which one stage would read so many bytes for each column. With vectors they
/// also double the work of transforming those back, which pays only beyond the last-level cache.
constexpr bool prefers_two_stages(Index bytes, bool wants_vectors) { return bytes > (wants_vectors ? 40 : 1) * mib; }

/// A = Q·B·Qᴴ from the lower triangle, where Q is `below_band` (LAPACK: sytrd_sy2sb).
template <Scalar T>
void reduce_to_hermitian_band(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);

/// A = Q·B·Pᴴ, with at least as many rows as columns. B is upper triangular, Q is as in QR, and P is `below_band` of
/// Aᵀ.
template <Scalar T>
void reduce_to_upper_band(const Context& context, const MatrixView<T>& a, const VectorView<T>& left_scales,
                          const VectorView<T>& right_scales);

/// The reflectors that chase the bulges of a few neighbouring sweeps through the same step. Each starts a row below the
/// one before.
template <Scalar T>
struct Diamond {
  static constexpr Index width = 4, height = stage_bandwidth + width - 1;

  std::array<std::array<T, width>, height> v;
  /// The scales on the diagonal, and Vᴴ·V above it.
  std::array<std::array<T, width>, width> gram;
};

template <Scalar T>
struct DiamondKernels {
  Index strip_cols;
  /// Multiplies a strip, whose rows are contiguous, by `count` diamonds from the last back. The first starts at the
  /// top.
  void (*apply)(const Diamond<T>* diamonds, Index count, T* strip);
};

/// The product of the second stage's reflectors. That of step k of sweep s starts at row s + 1 + k·`stage_bandwidth`.
template <Scalar T>
class ChaseReflectors {
 public:
  /// With n = 0 nothing is recorded.
  ChaseReflectors(const Context& context, Index n);

  /// The sweeps of a diamond must be recorded in order.
  void record(Index sweep, Index step, std::span<const T> v, T scale, bool conjugated = false) const;
  /// X = Q·X
  void apply(const MatrixView<T>& x) const;

 private:
  /// The diamonds of so many sweeps and one step lie together, and pass over a strip while it is in cache.
  static constexpr Index sweeps_per_tile = 128, diamonds_per_tile = sweeps_per_tile / Diamond<T>::width;

  static std::vector<Index> count_tiles(Index n);
  Diamond<T>* tile(Index sweep, Index step) const {
    return diamonds_.data() + (tiles_before_[sweep / sweeps_per_tile] + step) * diamonds_per_tile;
  }
  void apply_to_panel(const MatrixView<T>& x) const;

  const Context& context_;
  std::vector<Index> tiles_before_;
  Scratch<Diamond<T>> diamonds_;
};

// These leave the band as it is.

/// B = Q·T·Qᴴ, for the Hermitian band in the lower triangle of A.
template <Scalar T>
TwoDiagonals chase_to_tridiagonal(const Context& context, const MatrixView<const T>& a, const ChaseReflectors<T>& q);

/// B = Q·C·Pᴴ, for the upper band of a square A. The conjugate of P is recorded.
template <Scalar T>
TwoDiagonals chase_to_bidiagonal(const Context& context, const MatrixView<const T>& a, const ChaseReflectors<T>& q,
                                 const ChaseReflectors<T>& conjugate_p);

}  // namespace tilework::linalg
