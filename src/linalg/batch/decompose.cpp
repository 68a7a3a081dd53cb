// Batches of orthogonal decompositions: small members in the lanes, and others by the usual routines.
#include <mutex>

#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/batch/lane_decompositions.hpp"
#include "linalg/batch/lane_groups.hpp"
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

/// A smaller reduction takes less time on the host than its launches would.
constexpr Index least_for_gpu = 256;

/// Members that are not small, and those that `together` is in doubt of, go to `alone`.
template <Scalar T>
Outcomes collect(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                 FunctionRef<unsigned(const LaneDecompositions<T>&, const LaneTask<T>&)> together,
                 FunctionRef<Outcome(Index)> alone) {
  constexpr Index vectors_per_group = 16;
  constexpr Index most_rows_alone = 14;  // Up to this, even one member is quickest in a lane.
  const auto& kernel = runtime::kernels<LaneDecompositions<T>>(context);
  const auto side_in_lanes = [&](Index k) -> Index {
    const auto [m, n] = extents_of(a, k);
    const bool fits =
        context.device().is_cpu() && std::min(m, n) > 0 &&
        std::max(m, n) <= (plan.size() >= least_batch_for_lanes ? most_rows_to_decompose : most_rows_alone);
    return fits ? std::max(m, n) + 1 : 0;
  };
  std::mutex mutex;
  std::vector<Outcome> outcomes;  // Only once one has failed.
  const auto decompose_alone = [&](Index k) {
    const Outcome outcome = alone(k);
    if (outcome.ok()) return;
    const std::lock_guard lock(mutex);
    outcomes.resize(plan.size());
    outcomes[k] = outcome;
  };
  const auto decompose = [&](Group group) {
    const Index side = side_in_lanes(group[0]);
    if (side == 0) return decompose_alone(group[0]);
    const Scratch<Complex<T>> work(context, lane_matrices * side * side * kernel.lanes);
    for_each_block({group.first, group.count}, kernel.lanes, [&](Range places) {
      const Group some{places.first, places.count, group.order};
      const unsigned doubted = together(kernel, {some, a, work.data()});
      for (Index lane = 0; lane < some.count; ++lane) {
        if ((doubted >> lane & 1) != 0) decompose_alone(some[lane]);
      }
    });
  };
  plan.on(context).for_each_group([&](Index k) { return side_in_lanes(k) > 0 ? vectors_per_group * kernel.lanes : 1; },
                                  decompose);
  return outcomes.empty() ? Outcomes(plan.size()) : Outcomes(std::move(outcomes));
}

template <Scalar T>
Outcomes hermitian_eigen_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                              const Batch<Real<T>>& values, const Batch<T>& vectors, Triangle triangle) {
  const auto together = [&](const auto& kernel, const auto& task) {
    return kernel.hermitian_eigen(task, triangle, values, vectors);
  };
  return collect<T>(context, plan, a, together, [&](Index k) -> Outcome {
    const Work<T> copy(context, a[k].rows(), a[k].cols());
    copy_band<T>(context, triangle == Triangle::lower ? a[k] : a[k].adjoint(), copy, Band::of(Triangle::lower));
    return tilework::hermitian_eigen(context, lower(copy), values[k].col(0), unless_declined(vectors, k));
  });
}

template <Scalar T>
Outcomes general_eigen_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                            const Batch<Complex<T>>& values, const Batch<Complex<T>>& right) {
  const auto together = [&](const auto& kernel, const auto& task) { return kernel.general_eigen(task, values, right); };
  return collect<T>(context, plan, a, together, [&](Index k) {
    const Work<T> packed(context, a[k].rows(), unless_declined(right, k).cols());
    Outcome outcome = detail::checked_eigen<T>(context, a[k], values[k].col(0), packed, {});
    if (outcome.ok() && !packed.empty()) detail::unpack_eigenvectors<T>(context, values[k].col(0), packed, right[k]);
    return outcome;
  });
}

template <Scalar T>
Outcomes svd_factor_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a,
                         const Batch<Real<T>>& values, const Batch<T>& u, const Batch<T>& vh) {
  const auto together = [&](const auto& kernel, const auto& task) { return kernel.svd(task, values, u, vh); };
  return collect<T>(context, plan, a, together, [&](Index k) {
    const bool is_wide = a[k].rows() < a[k].cols();  // The work runs along the longer side.
    const Work<T> copy(context, is_wide ? a[k].transposed() : a[k]);
    return unchecked::svd_factor(context, is_wide ? copy.transposed() : copy.view(), values[k].col(0),
                                 unless_declined(u, k), unless_declined(vh, k));
  });
}

template <Scalar T>
void qr_each(const Context& context, const BatchPlan& plan, const Batch<const T>& a, const Batch<T>& r,
             const Batch<T>& q) {
  const auto together = [&](const auto& kernel, const auto& task) { return kernel.qr(task, r, q); };
  collect<T>(context, plan, a, together, [&](Index k) {
    const Index count = std::min(a[k].rows(), a[k].cols());
    const Work<T> factors(context, a[k]), scales(context, count);
    unchecked::qr_factor<T>(context, factors, scales.col(0));
    clear_band(context, r[k], strictly_lower);
    copy_band<T>(context, factors.row_range(0, r[k].rows()), r[k], Band::of(Triangle::upper));
    if (q.size() == 0) return Outcome();
    const bool fits = q[k].cols() == count;
    const MatrixView<T> basis = fits ? factors.col_range(0, count) : q[k];
    if (!fits) unchecked::copy(context, factors.view(), basis.col_range(0, count));
    unchecked::form_q(context, basis, scales.col(0));
    if (fits) unchecked::copy(context, basis, q[k]);
    return Outcome();
  });
}

/// Whether the members lie on the context's device, and a block of that can hold each.
template <Scalar T>
bool suits_blocks(const Context& context, const Batch<const T>& a) {
  const bool is_listed = a.is_list() && a.pointers().empty();
  if (a.size() == 0 || (is_listed ? a[0].device() : a.whole().device()) != context.device()) return false;
  for (Index k = 0; k < (is_listed ? a.size() : 1); ++k) {
    const auto [m, n] = extents_of(a, k);
    if (std::min(m, n) == 0 || std::max(m, n) > runtime::kernels<BlockDecompositions<T>>(context).most_rows)
      return false;
  }
  return true;
}

/// Calls `decompose` on lists of the doubted members. The others have succeeded.
template <class Decompose, class... Elements>
Outcomes redo(const Context& context, const std::vector<Index>& doubted, const Decompose& decompose,
              const Batch<Elements>&... operands) {
  const Index count = std::max({operands.size()...});
  if (doubted.empty()) return Outcomes(count);
  const auto doubted_of = [&](const auto& batch) {
    const auto all = batch.members(context);
    std::remove_const_t<decltype(all)> some;
    for (std::size_t k = 0; k < doubted.size() && !all.empty(); ++k) some.push_back(all[doubted[k]]);
    return some;
  };
  const Outcomes redone = decompose(Batch<Elements>(doubted_of(operands))...);
  std::vector<Outcome> outcomes(count);
  for (Index k = 0; k < redone.size(); ++k) outcomes[doubted[k]] = redone[k];
  return outcomes;
}

}  // namespace

namespace linalg {

template <Scalar T>
constinit const BlockDecompositions<T> BlockDecompositions<T>::on_cpu{};

TILEWORK_INSTANTIATE_TABLE(BlockDecompositions, on_cpu)

}  // namespace linalg

template <Scalar T>
void batched::qr(const Context& context, const Batch<const T>& a, const Batch<T>& r, const Batch<T>& q) {
  const auto shapes = [has_q = q.size() > 0](Index m, Index n, Index inner) {
    const Index k = std::min(m, n), rows = has_q && inner == m ? m : k;
    return Shapes{{{{m, n}}, {{rows, n}, {has_q ? rows : m, n}}, {{m, rows}}}};
  };
  const BatchPlan plan("batched::qr", context, {{"a", a}, {"r", r}, {"q", q}}, shapes, 2);
  const bool is_for_host = a.is_list() || r.is_list() || q.is_list() || a.whole().rows() < least_for_gpu;
  run_on(is_for_host ? Device::cpu() : context.device(), context, qr_each<T>, plan, a, r, q);
}

template <Scalar T>
Outcomes batched::hermitian_eigen(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                                  const Batch<T>& vectors, Triangle triangle) {
  const auto shapes = [](Index n, Index, Index) { return Shapes{{{{n, n}}, {{n, 1}}, {{n, n}}}}; };
  const auto plan_for = [&](const auto& matrices, const auto& lambda, const auto& v) {
    return BatchPlan("batched::hermitian_eigen", context, {{"a", matrices}, {"values", lambda}, {"vectors", v}}, shapes,
                     2);
  };
  const BatchPlan plan = plan_for(a, values, vectors);
  if (suits_blocks(context, a)) {
    const auto on_host = [&](const auto&... some) {
      return run_on_host(context, hermitian_eigen_each<T>, plan_for(some...), some..., triangle);
    };
    const auto in_blocks = runtime::kernels<BlockDecompositions<T>>(context).hermitian_eigen;
    return redo(context, run_on_device(context, in_blocks, a, triangle, values, vectors), on_host, a, values, vectors);
  }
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
  const auto plan_for = [&](const auto& matrices, const auto& sigma, const auto& left, const auto& right) {
    return BatchPlan("batched::svd_factor", context, {{"a", matrices}, {"values", sigma}, {"u", left}, {"vh", right}},
                     shapes, 2);
  };
  const BatchPlan plan = plan_for(a, values, u, vh);
  if (suits_blocks(context, a)) {
    const auto on_host = [&](const auto&... some) {
      return run_on_host(context, svd_factor_each<T>, plan_for(some...), some...);
    };
    const auto in_blocks = runtime::kernels<BlockDecompositions<T>>(context).svd;
    return redo(context, run_on_device(context, in_blocks, a, values, u, vh), on_host, a, values, u, vh);
  }
  return run_on_host(context, svd_factor_each<T>, plan, a, values, u, vh);
}

TILEWORK_INSTANTIATE(batched::qr)
TILEWORK_INSTANTIATE(batched::hermitian_eigen)
TILEWORK_INSTANTIATE(batched::general_eigen)
TILEWORK_INSTANTIATE(batched::svd_factor)

}  // namespace tilework
