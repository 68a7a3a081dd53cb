#include "linalg/spectral/divide_and_conquer/secular.hpp"

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

/// A root usually takes about four steps. Even bisection alone would finish within this limit.
constexpr int most_steps = 200;

/// The root of c + s₁/(p₁ − x) + s₂/(p₂ − x) between the poles, of which one is zero; or that beyond both.
double root_of_model(double c, double s1, double p1, double s2, double p2, bool beyond) {
  const double a = c * (p1 + p2) + s1 + s2, b = s1 * p2 + s2 * p1;  // c·x² − a·x + b = 0
  const double root = (beyond ? -1 : 1) * std::sqrt(std::abs(a * a - 4 * b * c));
  return a * root > 0 ? 2 * b / (a + root) : (a - root) / (2 * c);
}

/// The middle way of Li (1993): the terms on each side are matched, in value and slope, by their nearest pole and a
/// constant. A step that leaves the bracket is replaced by bisection.
Root find_root(const SecularKernels& kernel, const Poles& poles, std::span<const double> z, Index j, double squares) {
  const Index n = std::ssize(z);
  if (n == 1) return {poles.d[0], squares};
  const bool is_last = j == n - 1;
  const Index split = is_last ? j : j + 1;
  const double width = is_last ? squares * (1 + 4 * unit_roundoff<double> * static_cast<double>(n))
                               : poles.gap(poles.d[split], poles.d[j]);
  Root root{poles.d[j], width / 2};
  double low = 0, high = width;
  for (int step = 0; step < most_steps; ++step) {
    const auto left = kernel.sum(poles.part(0, split), z.data(), root);
    const auto right = kernel.sum(poles.part(split, n - split), z.data() + split, root);
    const double f = 1 + left.value + right.value;
    const double noise = 1 + std::abs(left.value) + std::abs(right.value);
    if (std::abs(f) <= 4 * unit_roundoff<double> * noise) break;
    if (step == 0 && f < 0 && !is_last) {
      root = {poles.d[split], -width / 2};
      high = 0;
    }
    (f < 0 ? low : high) = root.offset;

    const double p1 = poles.gap(poles.d[split - 1], root.origin), p2 = poles.gap(poles.d[split], root.origin);
    const double d1 = p1 - root.offset, d2 = p2 - root.offset;
    // The first guess is far from the root, so the poles' own weights make the better model.
    const double s1 = step == 0 ? z[split - 1] * z[split - 1] : d1 * d1 * left.slope;
    const double s2 = step == 0 ? z[split] * z[split] : d2 * d2 * right.slope;
    double next = root_of_model(f - s1 / d1 - s2 / d2, s1, p1, s2, p2, is_last);
    if (step > 0 && std::abs(next - root.offset) <= 2 * unit_roundoff<double> * std::abs(next)) break;
    if (!(low < next && next < high)) next = (low + high) / 2;
    if (next == low || next == high) break;
    root.offset = next;
  }
  return root;
}

}  // namespace

std::vector<Root> solve_secular(const Context& context, const Poles& poles, std::span<double> z) {
  const auto& kernel = runtime::kernels<SecularKernels>(context);
  const Index n = std::ssize(z);
  const int threads = threads_for(context, static_cast<double>(n * n), divisions_per_thread);
  double squares = 0;
  for (const double weight : z) squares += weight * weight;

  std::vector<Root> roots(n);
  parallel_for_blocks(threads, n, 16, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) roots[j] = find_root(kernel, poles, z, j, squares);
  });
  constexpr Index together = 128;
  parallel_for_blocks(threads, n, together, [&](Index first, Index count) {  // Löwner's formula for zᵢ²
    std::array<double, together> products;
    products.fill(1);
    for (Index j = 0; j < n; ++j)
      kernel.multiply_by_ratios(poles.part(first, count), roots[j], poles.d[j], products.data());
    for (Index i = 0; i < count; ++i) z[first + i] = std::copysign(std::sqrt(std::abs(products[i])), z[first + i]);
  });
  return roots;
}

}  // namespace tilework::linalg
