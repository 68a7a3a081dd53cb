// Functions of an upper triangular matrix with contiguous columns, which is zero below its diagonal.
#pragma once

#include <tilework/array/view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::linalg {

/// Overwrites T with its principal square root, and tells whether it has one.
bool take_square_root(const Context& context, const MatrixView<std::complex<double>>& t);

/// The same for the logarithm.
bool take_logarithm(const Context& context, const MatrixView<std::complex<double>>& t);

}  // namespace tilework::linalg
