// The steps of joining two solved halves that eigenvalues and singular values share: Cuppen (1981), with the deflation
// of Dongarra and Sorensen (1987) and the vectors of Gu and Eisenstat (1995).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include <tilework/array/view.hpp>
#include <tilework/base/function_ref.hpp>

#include "linalg/spectral/divide_and_conquer/secular.hpp"

namespace tilework::linalg {

/// Where a column of U or V is not zero. Only those parts are multiplied, which halves the work.
enum class Support { top, both, bottom };

struct Column {
  Index place;
  Support support;
};

/// Columns x and y become c·x + s·y and c·y − s·x.
struct DeflationRotation {
  Index x, y;
  double c, s;
};

struct ColumnMove {
  Index from, to;
};

/// An element of z, or a gap in d, that is below this can be neglected.
template <RealScalar R>
inline constexpr double deflation_tolerance = 2 * unit_roundoff<R>;

/// A power of two whose square brings `size` near 1. Nothing if `size` is negligible beside a matrix that is in range.
std::optional<double> root_of_scale(double size);

struct Deflation {
  /// The columns that must go through the secular equation, by ascending d. The others are solved as they stand.
  std::vector<Column> kept;
  /// What must be done to the vectors.
  std::vector<DeflationRotation> rotations;
};

/// Where two candidates have nearly one d, rotates the first's z into the second's.
Deflation deflate(std::span<double> d, std::span<double> z, std::vector<Column> candidates, double tolerance);

/// The secular equation of the kept columns, solved.
struct SecularSolution {
  /// `kept`, `d` and `z` are grouped by `Support`.
  std::vector<Column> kept;
  std::vector<double> d, z;
  /// Ascending.
  std::vector<Root> roots;
};

SecularSolution solve_for_kept(const Context& host, const Poles& poles, std::span<double> z, std::vector<Column> kept);

/// Frees the first `kept.size()` columns, by moving the deflated ones among them to places that kept columns leave.
template <class Move>
void move_deflated(std::span<const Column> kept, Index n, const Move& move) {
  std::vector<bool> is_kept(n);
  for (const Column column : kept) is_kept[column.place] = true;
  Index vacant = std::ssize(kept);
  for (Index i = 0; i < std::ssize(kept); ++i) {
    if (is_kept[i]) continue;
    while (!is_kept[vacant]) ++vacant;
    move(i, vacant++);
  }
}

template <RealScalar R>
void rotate_on_host(const Context& context, const MatrixView<R>& basis, std::span<const DeflationRotation> rotations);

/// Replaces the kept columns of `basis` with their product with W, whose column j is z/(p − λⱼ), normalised. The first
/// `top` rows belong to the first half. The poles p are d, or its square. If there is a `minus_one_row`, its z is zero,
/// and W has −1 there before it is normalised.
template <RealScalar R>
void combine_on_host(const Context& context, const MatrixView<R>& basis, Index top, const SecularSolution& solution,
                     bool squared, Index minus_one_row = -1);

}  // namespace tilework::linalg
