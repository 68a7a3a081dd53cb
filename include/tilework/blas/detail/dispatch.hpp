// How the library is handed code that it was not compiled with.
#pragma once

#include <tilework/blas/detail/problem.hpp>
#include <tilework/blas/gemm.hpp>
#include <tilework/runtime/gpu.hpp>

namespace tilework::detail {

/// Whether a GPU can copy a factor 16 bytes at a time, and in which direction.
enum class Access { along_depth, along_rows, by_elements };

/// `size` is that of the elements that a kernel wants, and the matrix has. Bytes can only go along the depth.
TILEWORK_HOST_DEVICE inline Access access_to(const AnyMatrix& matrix, Index size) {
  const auto is_aligned = [&](Index count, Index stride) { return count == 1 || stride * size % 16 == 0; };
  if (matrix.conjugated || reinterpret_cast<std::uintptr_t>(matrix.data) % 16 != 0) return Access::by_elements;
  if (!is_aligned(matrix.count, matrix.batch_stride)) return Access::by_elements;
  if (matrix.col_stride == 1 && is_aligned(matrix.rows, matrix.row_stride)) return Access::along_depth;
  if (matrix.row_stride == 1 && is_aligned(matrix.cols, matrix.col_stride) && size > 1) return Access::along_rows;
  return Access::by_elements;
}

/// The work of one launch: a block for each tile of each part of the sum of each product.
struct GpuWork {
  Problem problem;
  Index blocks;
  /// Where the parts of a sum go if there are several: a column-major matrix for each.
  void* partial_sums = nullptr;
  /// For a group, these take the place of `problem`: its members, and the first block of each.
  const Problem* group = nullptr;
  const Index* first_blocks = nullptr;
  Index group_size = 0;
};

struct GpuKernel {
  std::string_view name;
  MatrixUnits units;
  /// What it holds the factors as, in shared memory. e4m3 stands for either 8-bit float.
  NumberFormat format;
  /// The tile of C that a block computes.
  int rows, cols;
  void (*multiply)(const Context& context, const GpuWork& work, const void* functor);
  void (*add_partial_sums)(const Context& context, const GpuWork& work, const void* functor);
};

/// The caller's own last step.
struct CustomEpilogue {
  const void* functor;
  /// Applies it to a column-major tile on the host, which starts at (row, col).
  void (*on_tile)(const void* functor, const AnyMatrix& tile, Index row, Index col, bool is_transposed);
  /// Empty if the caller's compiler makes no kernels.
  std::span<const GpuKernel> gpu_kernels;
};

TILEWORK_API void gemm(const Context& context, const GemmCall& call, const CustomEpilogue& epilogue);

/// The narrowest type with matrix instructions of its own that holds both.
constexpr NumberFormat staged_format(NumberFormat a, NumberFormat b) {
  return is_float8(a) ? NumberFormat::f16 : a == NumberFormat::i8 ? b : a;
}

}  // namespace tilework::detail
