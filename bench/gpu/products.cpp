// Products on the GPU beside cuBLASLt.
#if TILEWORK_HAS_CUBLAS
#include <cublasLt.h>
#endif

#include "gpu/random_product.hpp"
#include "gpu/table.hpp"
#include "gpu/vendor.hpp"

namespace tilework::bench {
namespace {

using enum NumberFormat;

#if TILEWORK_HAS_CUBLAS
cudaDataType_t type_of(NumberFormat format) {
  constexpr std::array types{CUDA_R_64F,  CUDA_R_32F,     CUDA_C_64F,     CUDA_C_32F, CUDA_R_16F,
                             CUDA_R_16BF, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2, CUDA_R_8I,  CUDA_R_32I};
  return types[static_cast<int>(format)];
}

/// The same product by the algorithm that cuBLASLt expects to be best. Its descriptors last as long as the program.
Work rival_for(const Context& context, const RandomProduct& product) {
  static const VendorLibrary lt("libcublasLt", "cublasLt");
  static cublasLtHandle_t handle = nullptr;
  if (handle == nullptr) lt("Create", &handle);
  const ProductCase& what = product.what;
  const auto layout_of = [&](const AnyMatrix& x) {
    cublasLtMatrixLayout_t layout = nullptr;
    lt("MatrixLayoutCreate", &layout, type_of(x.format), x.rows, x.cols, x.col_stride);
    return layout;
  };
  const auto a = layout_of(what.by_terms ? product.a.matrix.transposed() : product.a.matrix);
  const auto b = layout_of(product.b.matrix), c = layout_of(product.c.matrix);

  const NumberFormat sums = *sum_format(what.input, what.input);
  const cublasComputeType_t arithmetic = what.tf32                     ? CUBLAS_COMPUTE_32F_FAST_TF32
                                         : sums == f64 || sums == c128 ? CUBLAS_COMPUTE_64F
                                         : sums == i32                 ? CUBLAS_COMPUTE_32I
                                                                       : CUBLAS_COMPUTE_32F;
  cublasLtMatmulDesc_t operation = nullptr;  // Fast accumulation is off by default.
  const cublasOperation_t of_a = what.by_terms ? CUBLAS_OP_T : CUBLAS_OP_N;
  lt("MatmulDescCreate", &operation, arithmetic, type_of(sums));
  lt("MatmulDescSetAttribute", operation, CUBLASLT_MATMUL_DESC_TRANSA, &of_a, sizeof(of_a));

  const std::uint64_t bytes = 32 << 20;  // What NVIDIA recommends for Hopper.
  const auto workspace = std::make_shared<Vector<char>>(Vector<char>::uninitialized({bytes}, context.device()));
  cublasLtMatmulPreference_t preference = nullptr;
  lt("MatmulPreferenceCreate", &preference);
  lt("MatmulPreferenceSetAttribute", preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, &bytes, sizeof(bytes));
  cublasLtMatmulHeuristicResult_t best{};
  int found = 0;
  lt("MatmulAlgoGetHeuristic", handle, operation, a, b, c, c, preference, 1, &best, &found);
  require(found > 0, "cuBLASLt has no algorithm for this product");

  return [=, &context, &product] {
    with_format(sums, [&]<class T>(T /*zero*/) {
      const T alpha = convert<T>(1.0), beta = convert<T>(product.what.beta);
      lt("Matmul", handle, operation, &alpha, product.a.matrix.data, a, product.b.matrix.data, b, &beta,
         product.c.matrix.data, c, product.c.matrix.data, c, &best.algo, workspace->data(), bytes, context.stream());
    });
  };
}
#else
Work rival_for(const Context& /*context*/, const RandomProduct& /*product*/) {
  require(!has_rivals(), "this program was built without cublasLt.h");
  return nullptr;
}
#endif

std::vector<ProductCase> cases_up_to(Index n) {
  const Index half = n / 2, panel = n / 16;
  std::vector<ProductCase> cases;
  for (const auto& [input, output] : {std::pair{bf16, bf16}, {e4m3, bf16}, {f64, f64}}) {
    const bool by_terms = input != f64;  // As in a network, or as in a solver.
    for (const Index side : {n / 8, n / 4, half, n}) cases.push_back({input, output, side, side, side, 0, by_terms});
    cases.push_back({input, output, n, n, panel, 1, by_terms});
  }
  cases.push_back({f64, f64, n / 32, n, n});
  cases.push_back({bf16, f32, n, n, n});
  cases.push_back({bf16, f32, n, n, panel, 1});
  for (const Index rows : {1, 16, 64, 128}) cases.push_back({bf16, bf16, n, rows, n});
  cases.push_back({f16, f16, n, n, n});
  cases.push_back({i8, i32, n, n, n});
  cases.push_back({f32, f32, n, n, n, 0, true, true});
  for (const NumberFormat format : {f32, c64, c128}) cases.push_back({format, format, half, half, half, 0, false});
  return cases;
}

void fill_table(const Context& context, Index n, Table& table) {
  require(n >= 32 && n % 32 == 0, "the size must be a multiple of 32");
  table.start("TFLOP/s", "cuBLASLt");
  for (const ProductCase& what : cases_up_to(n)) {
    table.row(what.title(), what.teraflops(), [&] {
      RandomProduct product(context, what);
      const Work ours = [&] { product.multiply(); };
      product.check(ours);
      return race(context, ours, rival_for(context, product));
    });
  }
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) {
  return tilework::bench::tabulate({arguments, arguments + count}, "the largest side", tilework::bench::fill_table);
}
