// Descriptions of GPU launches, kernels and custom epilogues, through which a caller's code reaches the library.
#pragma once

#include <tilework/blas/detail/problem.hpp>
#include <tilework/blas/gemm.hpp>

namespace tilework::detail {

/// Whether a GPU can copy each matrix of a strided batch 16 bytes at a time. One-byte elements must be contiguous along
/// the inner (k) dimension.
TILEWORK_HOST_DEVICE inline bool is_copyable(const AnyMatrix& matrix) {
  const Index size = element_size(matrix.format);
  const auto is_aligned = [&](Index count, Index stride) { return count == 1 || stride * size % 16 == 0; };
  if (matrix.conjugated || reinterpret_cast<std::uintptr_t>(matrix.data) % 16 != 0) return false;
  if (!is_aligned(matrix.count, matrix.batch_stride)) return false;
  if (matrix.col_stride == 1) return is_aligned(matrix.rows, matrix.row_stride);
  return matrix.row_stride == 1 && is_aligned(matrix.cols, matrix.col_stride) && size > 1;
}

/// Whether a TMA tensor map, whose coordinates have 32 bits, can describe a strided batch.
inline bool has_tensor_map(const AnyMatrix& x) {
  const auto is_mapped = [](Index extent, Index stride) {
    return extent <= Index{1} << 30 && (extent == 1 || (stride > 0 && stride < Index{1} << 36));
  };
  return is_copyable(x) && is_mapped(x.rows, x.row_stride) && is_mapped(x.cols, x.col_stride) &&
         is_mapped(x.count, x.batch_stride);
}

/// With more jobs than this, a block takes several.
inline constexpr Index most_blocks = Index{1} << 22;

/// The work of one launch: a job for each tile of each part of the sum of each product.
struct GpuWork {
  Problem problem;
  Index jobs;
  /// Where the parts of a sum go if there are several: a matrix for each, with rows padded to multiples of 4.
  void* partial_sums = nullptr;
  /// The problems of a grouped product. If not null, they take the place of `problem`.
  const Problem* group = nullptr;
  Index group_size = 0;
  /// Stream-K (Osama et al., 2023). The last `streamed` jobs would leave most of the GPU idle, so their terms are laid
  /// end to end and cut into equal shares, one for each of `sharers` blocks or clusters. A share meets at most two
  /// tiles, and `partial_sums` then has room for two tiles for each share.
  Index streamed = 0, sharers = 0;
};

/// The narrowest type that holds both formats and has matrix instructions of its own.
constexpr NumberFormat staged_format(NumberFormat a, NumberFormat b) {
  return is_float8(a) ? NumberFormat::f16 : a == NumberFormat::i8 ? b : a;
}

struct GpuKernel {
  /// Ordinary multiply-adds; a warp's matrix instructions (MMA); or Hopper's kernels, which load tiles by TMA.
  /// Two kinds of MMA serve special requests: 3×TF32, and weights with 2:4 sparsity.
  enum class Method { fma, warp, mapped, tf32x3, sparse };

  std::string_view name;
  Method method;
  /// The format of the operands in shared memory. e4m3 stands for either 8-bit float.
  NumberFormat format;
  bool rounds_to_tf32;
  /// The tile of C in one job, and the multiprocessors that share it.
  int rows, cols, cluster;
  bool (*runs_on)(Device device);
  void (*multiply)(const Context& context, const GpuWork& work, const void* functor);
  void (*add_partial_sums)(const Context& context, const GpuWork& work, const void* functor);
  /// Adds up Stream-K's partial sums. Null if the kernel does not support Stream-K.
  void (*add_shares)(const Context& context, const GpuWork& work, int rows, int cols, const void* functor);
};

/// The caller's own last step.
struct CustomEpilogue {
  const void* functor;
  /// Applies it to a column-major tile on the host, which starts at (row, col).
  void (*on_tile)(const void* functor, const AnyMatrix& tile, Index row, Index col, bool is_transposed);
  /// Empty if the caller's compiler makes no kernels, or the numbers are complex.
  std::span<const GpuKernel> gpu_kernels;
};

TILEWORK_API void gemm(const Context& context, const GemmCall& call, const CustomEpilogue& epilogue);

}  // namespace tilework::detail
