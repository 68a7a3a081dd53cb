// The GPU's tables for the subjects around the product that need no planning on the host.
#include "blas/attention/problem.hpp"
#include "blas/block_scaled/passes.hpp"
#include "blas/convolution/convolution.hpp"
#include "blas/epilogue/reductions.hpp"

namespace tilework::blas {

constinit const AttentionKernels AttentionKernels::on_gpu{attend_on_gpu};
constinit const BlockScaledKernels BlockScaledKernels::on_gpu{run_pass_on_gpu, run_pass_on_gpu, run_pass_on_gpu,
                                                              run_pass_on_gpu};
constinit const DepthwiseKernels DepthwiseKernels::on_gpu{convolve_depthwise_on_gpu, depthwise_gradient_on_gpu, false};
constinit const RowReductionKernels RowReductionKernels::on_gpu{reduce_rows_on_gpu};

}  // namespace tilework::blas
