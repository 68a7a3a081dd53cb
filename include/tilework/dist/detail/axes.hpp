// The checks of a matrix's axes.
#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/dist/grid.hpp>

namespace tilework::dist::detail {

TILEWORK_API void check_axes(const Grid& grid, const Axis& rows, const Axis& cols);
TILEWORK_API void check_local(const Grid& grid, const Axis& rows, const Axis& cols,
                              const tilework::detail::AnyView& local);
/// The axes of a ScaLAPACK descriptor.
TILEWORK_API std::pair<Axis, Axis> axes_of(const Grid& grid, std::span<const int, 9> descriptor);

}  // namespace tilework::dist::detail
