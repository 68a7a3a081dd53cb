#include <tilework/array/random.hpp>
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "runtime/context_state.hpp"

namespace tilework {

using namespace array;

namespace {

/// Output number `position` of the SplitMix64 generator (Steele, Lea and Flood, 2014), which can jump to any of them.
constexpr std::uint64_t split_mix(std::uint64_t seed, Index position) {
  std::uint64_t z = seed + (static_cast<std::uint64_t>(position) + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return z ^ (z >> 31);
}

template <Scalar T>
T uniform(std::uint64_t stream, Index position) {
  if constexpr (ComplexScalar<T>) {
    return {uniform<Real<T>>(stream, 2 * position), uniform<Real<T>>(stream, 2 * position + 1)};
  } else {
    const auto bits = static_cast<std::int64_t>(split_mix(stream, position));
    return static_cast<T>(bits >> (64 - std::numeric_limits<T>::digits)) * std::numeric_limits<T>::epsilon();
  }
}

}  // namespace

template <Scalar T>
void unchecked::fill_random(const Context& context, const MatrixView<T>& a, std::uint64_t seed, Indices<2> origin) {
  constexpr double elements_per_thread = 1 << 15;
  if (a.empty()) return;
  if (a.device().is_gpu()) {
    auto on_host = Matrix<T>::uninitialized(a.extents());
    unchecked::fill_random(runtime::host_context(context), on_host.view(), seed, origin);
    return unchecked::copy(context, on_host.view(), a);
  }
  parallel_for(threads_for(context, static_cast<double>(a.size()), elements_per_thread), a.cols(), [&](Index j) {
    const std::uint64_t stream = split_mix(split_mix(seed, 0), origin[1] + j);
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = uniform<T>(stream, origin[0] + i);
  });
}

template <Scalar T>
void detail::fill_random(const Context& context, const MatrixView<T>& a, std::uint64_t seed, Indices<2> origin) {
  CallChecker("fill_random", context).writes_on_device({"a", a});
  unchecked::fill_random(context, a, seed, origin);
}

TILEWORK_INSTANTIATE(detail::fill_random)
TILEWORK_INSTANTIATE(unchecked::fill_random)

}  // namespace tilework
