// Layouts from text, as to_string, CuTe and Python print them: spaces, CuTe's _4 and Python's (4,) are all accepted.
#pragma once

#include <tilework/layout/detail/parse.hpp>

namespace tilework::layout {

/// "(4,8):(8,1)", or a shape alone for its column-major layout.
constexpr Layout parse(std::string_view text) { return detail::Parser(text).layout(); }

/// What `parse` accepts, or "Sw<3,0,3> o (8,8):(8,1)", perhaps with an offset between the two.
constexpr SwizzledLayout parse_swizzled(std::string_view text) { return detail::Parser(text).swizzled(); }

}  // namespace tilework::layout
