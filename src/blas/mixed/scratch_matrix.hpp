#pragma once

#include <tilework/runtime/scratch.hpp>

#include "blas/mixed/kernels.hpp"

namespace tilework::blas {

/// A column-major matrix or batch on the context's device, whose type is a run-time value.
class AnyScratch {
 public:
  AnyScratch(const Context& context, NumberFormat format, Index rows, Index cols, Index count = 1)
      : stride_(round_up(rows, 16 / std::min<Index>(element_size(format), 16))),
        bytes_(context, detail::array_bytes(Indices<3>{stride_, cols, count}, element_size(format))),
        matrix_(dense_matrix(bytes_.data(), format, rows, cols, stride_)) {
    matrix_.count = count;
    matrix_.batch_stride = stride_ * cols;
    matrix_.device = context.device();
  }

  const AnyMatrix& matrix() const { return matrix_; }

 private:
  /// Whole words of 16 bytes, which a GPU copies fastest.
  Index stride_;
  ScratchBytes bytes_;
  AnyMatrix matrix_;
};

/// Room for a matrix of another type, with the extents and the contiguous axis of a given one.
class ScratchLike {
 public:
  ScratchLike(const Context& context, const AnyMatrix& model, NumberFormat format)
      : is_row_major_(model.rows == 1 || (model.cols > 1 && std::abs(model.col_stride) < std::abs(model.row_stride))),
        storage_(context, format, is_row_major_ ? model.cols : model.rows, is_row_major_ ? model.rows : model.cols,
                 model.count) {}

  AnyMatrix matrix() const { return is_row_major_ ? storage_.matrix().transposed() : storage_.matrix(); }

 private:
  bool is_row_major_;
  AnyScratch storage_;
};

}  // namespace tilework::blas
