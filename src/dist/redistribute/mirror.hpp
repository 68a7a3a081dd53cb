// A square matrix beside its transpose, a strip of columns at a time.
#pragma once

#include "dist/redistribute/mover.hpp"

namespace tilework::dist {

inline constexpr Index mirror_strip = 256;

/// Calls `visit(strip, images, first)` while it returns true, which it must do on all ranks alike. The strip starts at
/// element (first, first), and `images` has the same part of Aᵀ. Both are dealt out alike, and lie on the host.
template <Scalar T, class Visit>
void compare_with_mirror(const View<const T>& a, const Visit& visit) {
  const Grid hosts = a.grid().on(a.grid().context().device().is_cpu() ? a.grid().context() : default_context());
  for (Index first = 0; first < a.cols(); first += mirror_strip) {
    const Index width = std::min(mirror_strip, a.cols() - first);
    const View<const T> columns = a.col_range(first, width).rows_from(first);
    const Matrix<T> strip(hosts, columns.row_axis(), columns.col_axis());
    const Matrix<T> images(hosts, columns.row_axis(), columns.col_axis());
    redistribute(columns, strip);
    redistribute(a.transposed().col_range(first, width).rows_from(first), images);
    if (!visit(View<const T>(strip), View<const T>(images), first)) return;
  }
}

}  // namespace tilework::dist
