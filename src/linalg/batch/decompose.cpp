// Batches of orthogonal decompositions: the usual routine on each member, and the members shared among threads.
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/batch/plan.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"

namespace tilework {

using namespace linalg;

namespace {

using batched::Outcomes;
using Shapes = BatchPlan::Shapes;

template <class T>
MatrixView<T> unless_declined(const Batch<T>& batch, Index k) {
  return batch.size() == 0 ? MatrixView<T>() : batch[k];
}

Outcomes collect(const Context& context, const BatchPlan& plan, FunctionRef<Outcome(Index)> decompose) {
  std::vector<Outcome> outcomes(plan.size());
  plan.on(context).for_each_member([&](Index k) { outcomes[k] = decompose(k); });
  return outcomes;
}

template <Scalar T>
Outcomes hermitian_eigen_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                              const Batch<Real<T>>& values, const Batch<T>& vectors, Triangle triangle) {
  return collect(context, plan, [&](Index k) -> Outcome {
    const Work<T> copy(context, a[k].rows(), a[k].cols());
    copy_band<T>(context, triangle == Triangle::lower ? a[k] : a[k].adjoint(), copy, Band::of(Triangle::lower));
    return tilework::hermitian_eigen(context, lower(copy), values[k].col(0), unless_declined(vectors, k));
  });
}

template <Scalar T>
Outcomes general_eigen_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                            const Batch<Complex<T>>& values, const Batch<Complex<T>>& right) {
  return collect(context, plan, [&](Index k) {
    const Work<T> packed(context, a[k].rows(), unless_declined(right, k).cols());
    Outcome outcome = detail::checked_eigen<T>(context, a[k], values[k].col(0), packed, {});
    if (outcome.ok() && !packed.empty()) detail::unpack_eigenvectors<T>(context, values[k].col(0), packed, right[k]);
    return outcome;
  });
}

template <Scalar T>
Outcomes svd_factor_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                         const Batch<Real<T>>& values, const Batch<T>& u, const Batch<T>& vh) {
  return collect(context, plan, [&](Index k) {
    const bool is_wide = a[k].rows() < a[k].cols();  // The work runs along the longer side.
    const Work<T> copy(context, is_wide ? a[k].transposed() : a[k]);
    return unchecked::svd_factor(context, is_wide ? copy.transposed() : copy.view(), values[k].col(0),
                                 unless_declined(u, k), unless_declined(vh, k));
  });
}

}  // namespace

template <Scalar T>
Outcomes batched::hermitian_eigen(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                                  const Batch<T>& vectors, Triangle triangle) {
  const auto shapes = [](Index n, Index, Index) { return Shapes{{{{n, n}}, {{n, 1}}, {{n, n}}}}; };
  const BatchPlan plan("batched::hermitian_eigen", context, {{"a", a}, {"values", values}, {"vectors", vectors}},
                       shapes, 2);
  constexpr Index least_for_gpu = 256;  // A smaller reduction takes less time on the host than its launches would.
  const bool is_for_host = a.is_list() || values.is_list() || vectors.is_list() || a.whole().rows() < least_for_gpu;
  return run_on(is_for_host ? Device::cpu() : context.device(), context, hermitian_eigen_each<T>, plan, a, values,
                vectors, triangle);
}

template <Scalar T>
Outcomes batched::general_eigen(const Context& context, const Batch<const T>& a, const Batch<Complex<T>>& values,
                                const Batch<Complex<T>>& right) {
  const auto shapes = [](Index n, Index, Index) { return Shapes{{{{n, n}}, {{n, 1}}, {{n, n}}}}; };
  const BatchPlan plan("batched::general_eigen", context, {{"a", a}, {"values", values}, {"right", right}}, shapes, 2);
  return run_on_host(context, general_eigen_each<T>, plan, a, values, right);
}

template <Scalar T>
Outcomes batched::svd_factor(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                             const Batch<T>& u, const Batch<T>& vh) {
  const auto shapes = [](Index m, Index n, Index) {
    const Index k = std::min(m, n);
    return Shapes{{{{m, n}}, {{k, 1}}, {{m, k}, {m, m}}, {{k, n}, {n, n}}}};
  };
  const BatchPlan plan("batched::svd_factor", context, {{"a", a}, {"values", values}, {"u", u}, {"vh", vh}}, shapes, 2);
  return run_on_host(context, svd_factor_each<T>, plan, a, values, u, vh);
}

TILEWORK_INSTANTIATE(batched::hermitian_eigen)
TILEWORK_INSTANTIATE(batched::general_eigen)
TILEWORK_INSTANTIATE(batched::svd_factor)

}  // namespace tilework
