#pragma once

#include <tilework/array/copy.hpp>
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/scratch.hpp>

namespace tilework::detail {

/// A column-major matrix in scratch memory.
template <class T>
class Work : private Scratch<T>, public MatrixView<T> {
 public:
  Work(const Context& context, Index rows, Index cols = 1)
      : Scratch<T>(context, rows == 0 ? 0 : padded_stride<T>(rows) * cols),
        MatrixView<T>(column_major(Scratch<T>::data(), rows, cols, padded_stride<T>(rows), context.device())) {}

  /// A copy.
  Work(const Context& context, const MatrixView<const T>& source) : Work(context, source.rows(), source.cols()) {
    unchecked::copy(context, source, this->view());
  }

  using MatrixView<T>::data;
};

}  // namespace tilework::detail
