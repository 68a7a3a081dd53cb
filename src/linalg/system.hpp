#pragma once

#include "array/checks.hpp"

namespace tilework {

/// A·X = B, where A is square and only X is written.
inline void check_system(const Call& call, const detail::AnyView& a, const detail::AnyView& b,
                         const detail::AnyView& x) {
  call.require_square({"a", a});
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(std::ranges::equal(b.extents, x.extents), {"b", b}, {"x", x}, "their shapes must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}});
}

}  // namespace tilework
