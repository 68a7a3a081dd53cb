#include <tilework/linalg/triangular.hpp>

#include "array/checks.hpp"
#include "blas/vector/quotient.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"

namespace tilework {

using namespace linalg;

namespace {

constexpr Index leaf_size = 16;

template <Scalar T>
void invert_leaf(const MatrixView<T>& a, Diagonal diagonal) {
  const Index n = a.rows();
  const bool is_unit = diagonal == Diagonal::unit;
  std::array<T, leaf_size> reciprocals, column;
  for (Index j = 0; j < n; ++j) reciprocals[j] = is_unit ? T{1} : quotient<T>(1, a(j, j));
  // Column j of the inverse solves A·x = eⱼ, which reads no earlier column.
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) column[i] = -times(a(i, j), reciprocals[j]);
    for (Index k = j + 1; k < n; ++k) {
      const T x = a(k, j) = is_unit ? column[k] : times(column[k], reciprocals[k]);
      for (Index i = k + 1; i < n; ++i) column[i] -= times(a(i, k), x);
    }
    if (!is_unit) a(j, j) = reciprocals[j];
  }
}

template <Scalar T>
void invert_lower(const Context& context, const MatrixView<T>& a, Diagonal diagonal) {
  if (a.rows() <= leaf_size) return invert_leaf(a, diagonal);
  const auto [a11, a12, a21, a22] = a.split(a.rows() / 2);  // X21 = −A22⁻¹·A21·A11⁻¹
  invert_lower(context, a11, diagonal);
  unchecked::multiply_triangular(context, lower(a11, diagonal), a21, {.side = Side::right, .alpha = -1});
  unchecked::solve_triangular(context, lower(a22, diagonal), a21);
  invert_lower(context, a22, diagonal);
}

template <Scalar T>
Outcome invert_unless_singular(const Context& context, const Triangular<T>& a) {
  Outcome outcome = find_zero_pivot(context, a);
  if (outcome.ok()) invert_lower(context, a.as_lower().matrix, a.diagonal);
  return outcome;
}

}  // namespace

template <Scalar T>
Outcome detail::find_zero_pivot(const Context& context, const Triangular<const T>& a) {
  array::CallChecker("find_zero_pivot", context).reads({{"a", a.matrix}});
  Relocation on_host(context, Device::cpu());
  const VectorView<const T> diagonal = on_host(a.matrix.diagonal());
  for (Index i = 0; i < diagonal.size() && a.diagonal == Diagonal::stored; ++i) {
    if (diagonal(i) == T{}) return {Status::singular, i};
  }
  return {};
}

template <Scalar T>
Outcome invert_triangular(const Context& context, const Triangular<T>& a) {
  const array::CallChecker call("invert_triangular", context);
  call.require_square({"a", a.matrix});
  call.writes({"a", a.matrix});
  return run_on_host(context, invert_unless_singular<T>, a);
}

template <Scalar T>
void detail::copy_triangle(const Context& context, const Triangular<const T>& a, const MatrixView<T>& b) {
  const array::CallChecker call("copy_triangle", context);
  call.require(a.matrix.extents() == b.extents(), {"a", a.matrix}, {"b", b}, "their shapes must be equal");
  call.writes({"b", b}, {{"a", a.matrix}});
  const Band off_diagonal = a.triangle == Triangle::lower ? strictly_lower : strictly_upper;
  run_on(b.device(), context, copy_band<T>, a.matrix, b,
         a.diagonal == Diagonal::unit ? off_diagonal : Band::of(a.triangle));
}

TILEWORK_INSTANTIATE(detail::find_zero_pivot)
TILEWORK_INSTANTIATE(invert_triangular)
TILEWORK_INSTANTIATE(detail::copy_triangle)

}  // namespace tilework
