// The sums and products over the poles of the secular equation. Each term is one division.
#include "linalg/spectral/divide_and_conquer/secular.hpp"

#include "blas/vector/cpu/dot.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

using V = Vec<double>;

/// Poles::gap for a vector of d.
class Gaps {
 public:
  HWY_INLINE Gaps(const Poles& poles, double origin)
      : origin_(broadcast(origin)),
        slope_(broadcast(poles.squared ? 1.0 : 0.0)),
        base_(broadcast(poles.squared ? origin : 1.0)) {}

  HWY_INLINE V of(V d) const { return hn::Mul(hn::Sub(d, origin_), hn::MulAdd(d, slope_, base_)); }

 private:
  V origin_, slope_, base_;
};

/// Calls `step(i, count, distances)` with each vector of pᵢ − λ, and ones beyond the last.
template <class Step>
HWY_INLINE void for_each_distance(const Poles& poles, Root root, const Step& step) {
  const Gaps gaps(poles, root.origin);
  const V offset = broadcast(root.offset);
  for_each_row<double>(std::ssize(poles.d), [&, d = poles.d.data()](Index i, Index count) TILEWORK_INLINED {
    const V distances = hn::Sub(gaps.of(load_up_to(d + i, count)), offset);
    step(i, count, count < lanes<double> ? hn::IfThenElse(first<double>(count), distances, broadcast(1.0)) : distances);
  });
}

SecularKernels::Sums sum(const Poles& poles, const double* z, Root root) {
  V value = zero<double>(), slope = zero<double>();
  for_each_distance(poles, root, [&](Index i, Index count, V distances) TILEWORK_INLINED {
    const V weights = load_up_to(z + i, count), quotients = hn::Div(weights, distances);
    value = hn::MulAdd(weights, quotients, value);
    slope = hn::MulAdd(quotients, quotients, slope);
  });
  return {total<double>(value), total<double>(slope)};
}

void multiply_by_ratios(const Poles& poles, Root root, double d, double* products) {
  const Gaps from_pole(poles, d);
  for_each_distance(poles, root, [&, all = poles.d.data()](Index i, Index count, V distances) TILEWORK_INLINED {
    const V gaps = from_pole.of(load_up_to(all + i, count));
    const V ratios = hn::Div(distances, hn::IfThenElse(hn::Eq(gaps, zero<double>()), broadcast(1.0), gaps));
    store_up_to(hn::Mul(load_up_to(products + i, count), ratios), products + i, count);
  });
}

double divide(const Poles& poles, const double* z, Root root, double* quotients) {
  V squares = zero<double>();
  for_each_distance(poles, root, [&](Index i, Index count, V distances) TILEWORK_INLINED {
    const V quotient = hn::Div(load_up_to(z + i, count), distances);
    squares = hn::MulAdd(quotient, quotient, squares);
    store_up_to(quotient, quotients + i, count);
  });
  return total<double>(squares);
}

constexpr SecularKernels secular_kernels{sum, multiply_by_ratios, divide};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(linalg::SecularKernels, HWY_NAMESPACE::secular_kernels);
