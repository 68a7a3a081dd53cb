#pragma once

#include <tilework/base/scalar.hpp>

namespace tilework::io {

/// What a file declares of the entries that it leaves out.
enum class Symmetry { general, symmetric, skew, hermitian };

template <Scalar T>
T mirror_image(Symmetry symmetry, T x) {
  return symmetry == Symmetry::skew ? -x : symmetry == Symmetry::hermitian ? conjugate(x) : x;
}

}  // namespace tilework::io
