// Activations of f32 times packed weights of each kind, or times the plain matrix. Everything is in C's order.
#include <tilework/blas/block_scaled.hpp>

#include "blas/network.hpp"

namespace tilework::bench {
namespace {

Weights packed(const std::string& kind, Matrix<float>& transpose) {
  const Context& context = default_context();
  const auto b = transpose.transposed();
  if (kind.starts_with("mx")) {
    return {context,
            quantize(context, transpose, kind == "mxfp4" ? BlockFormat::mxfp4 : BlockFormat::mxfp8_e4m3).transposed()};
  }
  if (kind == "2:4") {
    for (Index k = 0; k < b.size(); ++k) transpose.data()[k] *= static_cast<float>((k + k / b.cols()) % 2);
    return {context, b, {.two_of_four = true}};
  }
  const int offset = kind == "u4" ? 5 : 0;
  Matrix<std::int8_t> codes(b.cols(), b.rows());
  std::ranges::transform(transpose.elements(), codes.data(), [&](float x) { return static_cast<int>(x) + offset; });
  Matrix<float> scales(b.rows() / 128, b.cols()), zero_points(b.rows() / 128, b.cols());
  fill(context, scales, 1);
  fill(context, zero_points, static_cast<float>(offset));
  return {context,
          {codes.transposed(), offset != 0},
          {.scales = scales, .bits = kind == "i8" ? 8 : 4, .zero_points = zero_points}};
}

double rate(const Arguments& arguments) {
  const Index m = std::stol(arguments[1]), n = std::stol(arguments[2]);
  const auto a = small_integers<float, 2>({n, m}, 1);
  auto b = small_integers<float, 2>({n, n}, 2);
  Matrix<float> c(n, m);
  const std::optional<Weights> weights = arguments[0] == "f32" ? std::optional<Weights>() : packed(arguments[0], b);
  const AnyFactor factor = weights ? AnyFactor(*weights) : AnyFactor(b.transposed());
  const double seconds = best_time_of([&] { gemm(default_context(), a.transposed(), factor, c.transposed()); });
  for (Index j = 0; j < n; j += 37) {
    float sum = 0;
    for (Index p = 0; p < n; ++p) sum += a(p, j % m) * b(j, p);
    require(c(j, j % m) == sum, "the answer is wrong");
  }
  return 2e-9 * static_cast<double>(m * n * n) / seconds;
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 3, "f32|i8|i4|u4|mxfp4|mxfp8|2:4 M N", tilework::bench::rate);
}
