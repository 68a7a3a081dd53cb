// Products on the GPU beside cuBLASLt, as a Markdown table. That is loaded if the machine has it, since it is too large
// to carry there.
#include <cstdio>

#include <dlfcn.h>
#if TILEWORK_HAS_CUBLAS
#include <cublasLt.h>
#endif

#include "trial.hpp"

namespace tilework::bench {
namespace {

using cli::Trial;

/// Seconds for the same product, or 0 without a rival.
double time_rival([[maybe_unused]] const Context& context, [[maybe_unused]] const Trial& trial) {
#if TILEWORK_HAS_CUBLAS
  static void* const library = dlopen(("libcublasLt.so." + std::to_string(CUBLAS_VER_MAJOR)).c_str(), RTLD_NOW);
  if (library == nullptr) return 0;
  const auto check = [](cublasStatus_t status) {
    if (status != CUBLAS_STATUS_SUCCESS) throw Error("cuBLASLt failed with status " + std::to_string(status));
  };
#define TILEWORK_LOADED(function) reinterpret_cast<decltype(&function)>(dlsym(library, #function))
  // These few descriptors last as long as the program.
  static cublasLtHandle_t handle = nullptr;
  if (handle == nullptr) check(TILEWORK_LOADED(cublasLtCreate)(&handle));
  const auto type_of = [](NumberFormat format) {
    using enum NumberFormat;
    return format == f64    ? CUDA_R_64F
           : format == f32  ? CUDA_R_32F
           : format == f16  ? CUDA_R_16F
           : format == bf16 ? CUDA_R_16BF
                            : CUDA_R_8F_E4M3;
  };
  const auto layout_of = [&](const AnyMatrix& x) {
    cublasLtMatrixLayout_t layout = nullptr;
    check(TILEWORK_LOADED(cublasLtMatrixLayoutCreate)(&layout, type_of(x.format), x.rows, x.cols, x.col_stride));
    return layout;
  };
  const auto a = layout_of(trial.a().transposed()), b = layout_of(trial.b()), c = layout_of(trial.c());
  const bool is_double = trial.c().format == NumberFormat::f64;

  cublasLtMatmulDesc_t product = nullptr;  // Fast accumulation is off by default.
  const cublasOperation_t transposed = CUBLAS_OP_T;
  check(TILEWORK_LOADED(cublasLtMatmulDescCreate)(&product, is_double ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F,
                                                  type_of(trial.c().format)));
  check(TILEWORK_LOADED(cublasLtMatmulDescSetAttribute)(product, CUBLASLT_MATMUL_DESC_TRANSA, &transposed,
                                                        sizeof(transposed)));

  const std::uint64_t bytes = 32 << 20;  // What NVIDIA recommends for Hopper.
  auto workspace = Vector<char>::uninitialized({bytes}, context.device());
  cublasLtMatmulPreference_t preference = nullptr;
  check(TILEWORK_LOADED(cublasLtMatmulPreferenceCreate)(&preference));
  check(TILEWORK_LOADED(cublasLtMatmulPreferenceSetAttribute)(preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
                                                              &bytes, sizeof(bytes)));
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  TILEWORK_LOADED(cublasLtMatmulAlgoGetHeuristic)(handle, product, a, b, c, c, preference, 1, &best, &found);
  if (found == 0) return 0;  // As for 8-bit floats on an older GPU.

  const double wide[]{1, 0};
  const float narrow[]{1, 0};
  const auto scalar = [&](int k) { return is_double ? static_cast<const void*>(wide + k) : narrow + k; };
  const auto multiply = TILEWORK_LOADED(cublasLtMatmul);
#undef TILEWORK_LOADED
  return cli::best_seconds(context, [&] {
    check(multiply(handle, product, scalar(0), trial.a().data, a, trial.b().data, b, scalar(1), trial.c().data, c,
                   trial.c().data, c, &best.algo, workspace.data(), bytes,
                   static_cast<cudaStream_t>(context.stream())));
  });
#else
  return 0;
#endif
}

/// As a layer of a network: both inputs have contiguous terms, and C is row-major, which is to say transposed.
void race(const Context& context, NumberFormat format, Index m, Index n) {
  Trial trial(context, {n, m, n, 1, format, format, true, false});
  const double ours = cli::best_seconds(context, [&] { gemm(context, trial.a(), trial.b(), trial.c()); });
  if (!trial.take_result()) throw Error("the answer is wrong");
  const double theirs = time_rival(context, trial);
  const double work = 2e-12 * static_cast<double>(m * n * n);
  std::printf("| %s %ld×%ld×%ld | %.1f | ", std::string(to_string(format)).c_str(), m, n, n, work / ours);
  theirs > 0 ? std::printf("%.1f | %.2f |\n", work / theirs, theirs / ours) : std::printf("| |\n");
  std::fflush(stdout);
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) try {
  using namespace tilework;
  const Index n = count > 1 ? std::stol(arguments[1]) : 8192;
  if (count > 2 || n < 16 || n % 16 != 0) throw Error("usage: bench_gpu_products [the largest side, a multiple of 16]");
  const Context context({.device = Device::gpu()});
  std::printf("| TFLOP/s | Tilework | cuBLASLt | Ratio |\n|---|---|---|---|\n");
  for (const NumberFormat format : {NumberFormat::bf16, NumberFormat::f16, NumberFormat::f64, NumberFormat::e4m3}) {
    for (const Index side : {n / 2, n}) bench::race(context, format, side, side);
  }
  for (const Index m : {1, 16, 64, 128}) bench::race(context, NumberFormat::bf16, m, n);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
