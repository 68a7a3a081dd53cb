// The library's helpers that this layer uses by their short names.
#pragma once

#include <tilework/array/detail/scratch_matrix.hpp>
#include <tilework/blas/detail/band.hpp>

namespace tilework::dist {

using tilework::detail::for_each_block;
using tilework::detail::Range;
using tilework::detail::Work;

}  // namespace tilework::dist
