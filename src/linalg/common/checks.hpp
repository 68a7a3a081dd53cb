// Checks that the solvers share.
#pragma once

#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/gpu.hpp>

#include "array/checks.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {

/// A·X = B, where A is square and only X is written.
inline void check_system(const array::CallChecker& call, const detail::AnyView& a, const detail::AnyView& b,
                         const detail::AnyView& x) {
  call.require_square({"a", a});
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(std::ranges::equal(b.extents, x.extents), {"b", b}, {"x", x}, "their shapes must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}});
}

inline void check_factor_options(const array::CallChecker& call, const Context& context, const detail::AnyView& a,
                                 const FactorOptions& options) {
  if (options.panel_width < 0) call.refuse("panel_width is {}, but may not be negative", options.panel_width);
  if (context.state().device.is_cpu()) return;
  if (options.gpus < 1 || options.gpus > gpu_count())
    call.refuse("gpus is {}, but must be from 1 to {}", options.gpus, gpu_count());
  if (a.rows() > UINT32_MAX) call.refuse("a is {}, but a GPU takes fewer than 2³² rows", array::shape_of(a));
}

}  // namespace tilework::linalg
