// CUTLASS's kernels with the tiles of ours. They are only compiled, so that tools/gpu_audit can read their machine
// code.
#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm.h>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>

namespace {

using cutlass::bfloat16_t;
using cutlass::arch::OpClassTensorOp;
using cutlass::gemm::GemmShape;
using cutlass::layout::ColumnMajor;
using cutlass::layout::RowMajor;

/// Both inputs have contiguous terms.
template <class Input, class Sum, class Architecture, class Tile, class WarpTile, class Instruction, int Stages>
const void* kernel_for_warps() {
  using Gemm =
      cutlass::gemm::device::Gemm<Input, RowMajor, Input, ColumnMajor, Sum, RowMajor, Sum, OpClassTensorOp,
                                  Architecture, Tile, WarpTile, Instruction,
                                  cutlass::epilogue::thread::LinearCombination<Sum, sizeof(Sum) == 8 ? 1 : 4, Sum, Sum>,
                                  cutlass::gemm::threadblock::GemmIdentityThreadblockSwizzle<>, Stages>;
  return reinterpret_cast<const void*>(&cutlass::Kernel<typename Gemm::GemmKernel>);
}

const void* kernel_for_warpgroups() {
  using Hopper = cutlass::arch::Sm90;
  using Tile = cute::Shape<cute::_128, cute::_256, cute::_64>;
  using Cluster = cute::Shape<cute::_2, cute::_1, cute::_1>;
  using Epilogue = cutlass::epilogue::collective::CollectiveBuilder<
      Hopper, OpClassTensorOp, Tile, Cluster, cutlass::epilogue::collective::EpilogueTileAuto, float, float, bfloat16_t,
      RowMajor, 8, bfloat16_t, RowMajor, 8, cutlass::epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
  using MainLoop = cutlass::gemm::collective::CollectiveBuilder<
      Hopper, OpClassTensorOp, bfloat16_t, RowMajor, 8, bfloat16_t, ColumnMajor, 8, float, Tile, Cluster,
      cutlass::gemm::collective::StageCountAutoCarveout<sizeof(Epilogue::SharedStorage)>,
      cutlass::gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
  using Kernel = cutlass::gemm::kernel::GemmUniversal<cute::Shape<int, int, int, int>, MainLoop, Epilogue>;
  return reinterpret_cast<const void*>(&cutlass::device_kernel<Kernel>);
}

}  // namespace

const void* kernels[]{kernel_for_warps<double, double, cutlass::arch::Sm90, GemmShape<128, 64, 16>,
                                       GemmShape<64, 32, 16>, GemmShape<16, 8, 4>, 4>(),
                      kernel_for_warps<double, double, cutlass::arch::Sm90, GemmShape<128, 128, 16>,
                                       GemmShape<64, 32, 16>, GemmShape<16, 8, 4>, 3>(),
                      kernel_for_warps<bfloat16_t, float, cutlass::arch::Sm80, GemmShape<128, 128, 64>,
                                       GemmShape<64, 32, 64>, GemmShape<16, 8, 16>, 3>(),
                      kernel_for_warpgroups()};
