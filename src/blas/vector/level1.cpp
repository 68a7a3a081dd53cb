// Level 1. A vector is cut into runs of one length, which are staged if they are not contiguous, and sums of runs are
// combined in order. So neither strides nor threads change a result.
#include <tilework/blas/vector.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "array/checks.hpp"
#include "blas/gemm/product.hpp"
#include "blas/vector/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

/// Two staged runs fit in the first-level cache.
template <class T>
constexpr Index run_length = 8 * kib / size_of<T>;
/// About 10 µs of work: enough to repay handing it to another thread.
constexpr Index runs_per_task = 32;

/// Some elements of a vector, side by side. Those of a writable one go back at the end of the scope.
template <class T>
class Run {
 public:
  Run(const VectorView<T>& whole, Range range) : view_(whole.row_range(range.first, range.count)), data_(view_.data()) {
    if (view_.stride(0) == 1 && !view_.is_conjugated()) return;
    auto* const staged = reinterpret_cast<std::remove_const_t<T>*>(storage_);
    for (Index i = 0; i < range.count; ++i) staged[i] = view_(i);
    data_ = staged;
  }
  ~Run() {
    if constexpr (!std::is_const_v<T>) {
      for (Index i = 0; data_ != view_.data() && i < view_.size(); ++i) view_(i) = data_[i];
    }
  }
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;

  T* data() const { return data_; }

 private:
  VectorView<T> view_;
  T* data_;
  alignas(cache_line) std::byte storage_[run_length<T> * sizeof(T)];
};

template <Scalar T, class Visit>
void for_each_run(const Context& context, Index n, const Visit& visit) {
  constexpr Index task = runs_per_task * run_length<T>;
  parallel_for_blocks(threads_for(context, static_cast<double>(n), task), n, task, [&](Index first, Index count) {
    for_each_block({first, count}, run_length<T>, visit);
  });
}

/// BLAS allows an output with an increment of 0, whose elements share one address and must be visited in order.
template <Scalar T, class Visit>
void update_runs(const Context& context, Index n, bool repeats_an_output, const Visit& visit) {
  if (repeats_an_output) {
    for_each_block({0, n}, 1, visit);
  } else {
    for_each_run<T>(context, n, visit);
  }
}

/// Calls `take(measure(run))` for each run, in order.
template <Scalar T, class Measure, class Take>
void fold_runs(const Context& context, Index n, const Measure& measure, const Take& take) {
  if (n < 2 * runs_per_task * run_length<T>)
    return for_each_block({0, n}, run_length<T>, [&](Range run) { take(measure(run)); });
  const Index count = divide_up(n, run_length<T>);
  const Scratch<decltype(measure(Range()))> results(context, count);
  for_each_run<T>(context, n, [&](Range run) { results.data()[run.first / run_length<T>] = measure(run); });
  std::for_each_n(results.data(), count, take);
}

template <Scalar T, class Measure>
auto sum_runs(const Context& context, Index n, const Measure& measure) {
  using Sum = decltype(measure(Range()));
  std::conditional_t<ComplexScalar<Sum>, std::complex<double>, double> sum = 0;
  fold_runs<T>(context, n, measure, [&](Sum part) { sum += part; });
  return sum;
}

/// Whether the vectors are one run each, and lie as a kernel takes them. Most calls are, and are over in nanoseconds.
template <class... T>
bool are_single_runs(const VectorView<T>&... x) {
  return ((x.stride(0) == 1 && x.size() <= run_length<T> && !x.is_conjugated()) && ...);
}

enum class Written { neither, in_place, y, both };

/// An operation on one vector passes it as both x and y.
void check_vectors(const char* operation, const Context& context, const detail::AnyView& x, const detail::AnyView& y,
                   Written written) {
  const array::CallChecker call(operation, context);
  if (context.device().is_gpu())
    call.refuse("the context runs on {}, but this operation runs only on the CPU", to_string(context.device()));
  call.require(x.rows() == y.rows(), {"x", x}, {"y", y}, "their lengths must be equal");
  if (written != Written::in_place) call.reads({{"x", x}});
  call.reads({{"y", y}});
  if (written == Written::in_place) call.require_apart({"y", y});
  if (written == Written::y || written == Written::both) call.require_apart({"y", y}, {{"x", x}});
  if (written == Written::both) call.require_apart({"x", x});
}

}  // namespace

template <Scalar T>
void unchecked::scale(const Context& context, T alpha, const VectorView<T>& y) {
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).scale;
  if (are_single_runs(y)) return kernel(y.size(), alpha, y.data());
  for_each_run<T>(context, y.size(), [&](Range run) { kernel(run.count, alpha, Run(y, run).data()); });
}

template <Scalar T>
void unchecked::add_scaled(const Context& context, T alpha, const detail::VectorInput<T>& x, const VectorView<T>& y) {
  if (alpha == T{}) return;
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).add_scaled;
  if (are_single_runs(x, y)) return kernel(y.size(), alpha, x.data(), y.data());
  update_runs<T>(context, y.size(), y.stride(0) == 0,
                 [&](Range run) { kernel(run.count, alpha, Run(x, run).data(), Run(y, run).data()); });
}

template <Scalar T>
void unchecked::swap_elements(const Context& context, const VectorView<T>& x, const VectorView<T>& y) {
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).swap;
  if (are_single_runs(x, y)) return kernel(y.size(), x.data(), y.data());
  update_runs<T>(context, y.size(), x.stride(0) == 0 || y.stride(0) == 0, [&](Range run) {
    if (x.stride(0) == 1 && y.stride(0) == 1) return kernel(run.count, x.pointer(run.first), y.pointer(run.first));
    for (Index i = run.first; i < run.end(); ++i) std::swap(x(i), y(i));
  });
}

template <Scalar T>
void unchecked::rotate(const Context& context, const PlaneMap<Real<T>>& map, const VectorView<T>& x,
                       const VectorView<T>& y) {
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).rotate;
  if (are_single_runs(x, y)) return kernel(y.size(), map, x.data(), y.data());
  update_runs<T>(context, y.size(), x.stride(0) == 0 || y.stride(0) == 0,
                 [&](Range run) { kernel(run.count, map, Run(x, run).data(), Run(y, run).data()); });
}

template <Scalar T>
T unchecked::dot(const Context& context, const detail::VectorInput<T>& x, const detail::VectorInput<T>& y) {
  if (y.is_conjugated()) return conjugate(unchecked::dot<T>(context, x.conjugated(), y.conjugated()));
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).dot;
  const VectorView<const T> stored = x.conjugated(x.is_conjugated());
  if (are_single_runs(stored, y)) return kernel(x.size(), x.data(), x.is_conjugated(), y.data());
  return static_cast<T>(sum_runs<T>(context, x.size(), [&](Range run) {
    return kernel(run.count, Run(stored, run).data(), x.is_conjugated(), Run(y, run).data());
  }));
}

template <Scalar T>
Real<T> unchecked::two_norm(const Context& context, const detail::VectorInput<T>& x) {
  using Limits = std::numeric_limits<Real<T>>;
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).sum_of_squares;
  const auto squares = [&](Real<T> factor) {
    return sum_runs<T>(context, x.size(), [&](Range run) { return kernel(run.count, factor, Run(x, run).data()); });
  };
  const double sum = are_single_runs(x) ? kernel(x.size(), 1, x.data()) : squares(1);
  // Below this, squares that underflowed may have mattered.
  const double least = Limits::min() / Limits::epsilon() * static_cast<double>(x.size());
  if (std::isnan(sum) || (sum >= least && std::isfinite(sum))) return static_cast<Real<T>>(std::sqrt(sum));
  // Scaling by three quarters of the exponent range brings every square that matters well within the range.
  const Real<T> factor = std::ldexp(Real<T>{1}, (sum < least ? 3 : -3) * Limits::max_exponent / 4);
  return static_cast<Real<T>>(std::sqrt(squares(factor)) / factor);
}

template <Scalar T>
Real<T> unchecked::magnitude_sum(const Context& context, const detail::VectorInput<T>& x) {
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).magnitude_sum;
  if (are_single_runs(x)) return kernel(x.size(), x.data());
  return static_cast<Real<T>>(
      sum_runs<T>(context, x.size(), [&](Range run) { return kernel(run.count, Run(x, run).data()); }));
}

template <Scalar T>
Index unchecked::largest_magnitude(const Context& context, const detail::VectorInput<T>& x) {
  using Largest = typename VectorKernels<T>::Largest;
  if (x.empty()) return -1;
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).largest_magnitude;
  Largest best{magnitude(x(0)), 0};
  if (are_single_runs(x) && !std::isnan(best.magnitude)) return kernel(x.size(), x.data()).place;
  const auto measure = [&](Range run) {
    const auto [size, place] = kernel(run.count, Run(x, run).data());
    return Largest{size, run.first + place};
  };
  fold_runs<T>(context, x.size(), measure,
               [&](const Largest& found) { best = found.magnitude > best.magnitude ? found : best; });
  return best.place;
}

template <Scalar T>
void detail::scale(const Context& context, T alpha, const VectorView<T>& y) {
  check_vectors("scale", context, y, y, Written::in_place);
  unchecked::scale<T>(context, alpha, y);
}

template <Scalar T>
void detail::add_scaled(const Context& context, T alpha, const VectorInput<T>& x, const VectorView<T>& y) {
  check_vectors("add_scaled", context, x, y, Written::y);
  unchecked::add_scaled<T>(context, alpha, x, y);
}

template <Scalar T>
void detail::swap_elements(const Context& context, const VectorView<T>& x, const VectorView<T>& y) {
  check_vectors("swap_elements", context, x, y, Written::both);
  unchecked::swap_elements<T>(context, x, y);
}

template <Scalar T>
void detail::rotate(const Context& context, const PlaneMap<Real<T>>& map, const VectorView<T>& x,
                    const VectorView<T>& y) {
  check_vectors("rotate", context, x, y, Written::both);
  unchecked::rotate<T>(context, map, x, y);
}

template <Scalar T>
T detail::dot(const Context& context, const VectorInput<T>& x, const VectorInput<T>& y) {
  check_vectors("dot", context, x, y, Written::neither);
  return unchecked::dot<T>(context, x, y);
}

template <Scalar T>
Real<T> detail::two_norm(const Context& context, const VectorInput<T>& x) {
  check_vectors("two_norm", context, x, x, Written::neither);
  return unchecked::two_norm<T>(context, x);
}

template <Scalar T>
Real<T> detail::magnitude_sum(const Context& context, const VectorInput<T>& x) {
  check_vectors("magnitude_sum", context, x, x, Written::neither);
  return unchecked::magnitude_sum<T>(context, x);
}

template <Scalar T>
Index detail::largest_magnitude(const Context& context, const VectorInput<T>& x) {
  check_vectors("largest_magnitude", context, x, x, Written::neither);
  return unchecked::largest_magnitude<T>(context, x);
}

TILEWORK_INSTANTIATE(detail::largest_magnitude)
TILEWORK_INSTANTIATE(detail::magnitude_sum)
TILEWORK_INSTANTIATE(detail::two_norm)
TILEWORK_INSTANTIATE(detail::dot)
TILEWORK_INSTANTIATE(detail::rotate)
TILEWORK_INSTANTIATE(detail::swap_elements)
TILEWORK_INSTANTIATE(detail::add_scaled)
TILEWORK_INSTANTIATE(detail::scale)
TILEWORK_INSTANTIATE(unchecked::scale)
TILEWORK_INSTANTIATE(unchecked::add_scaled)
TILEWORK_INSTANTIATE(unchecked::swap_elements)
TILEWORK_INSTANTIATE(unchecked::rotate)
TILEWORK_INSTANTIATE(unchecked::dot)
TILEWORK_INSTANTIATE(unchecked::two_norm)
TILEWORK_INSTANTIATE(unchecked::magnitude_sum)
TILEWORK_INSTANTIATE(unchecked::largest_magnitude)

}  // namespace tilework
