// Plans the products and the substitutions, and keeps their matrices on the GPU.
#include <numeric>

#include <tilework/runtime/scratch.hpp>

#include "sparse/iteration/gpu/launches.hpp"
#include "sparse/iteration/space.hpp"

namespace tilework::sparse {
namespace {

using gpu::LongRow;
using gpu::RowTile;

/// Calls `queue(partial_sums)`, waits for them, and adds them in order.
template <class Sum, class Queue>
Sum total_of(const Context& context, Index n, const Queue& queue) {
  const Index count = gpu::partial_sums_for(n);
  if (count == 0) return {};
  const Scratch<Sum> there(context, count);
  queue(there.data());
  std::vector<Sum> here(count);
  unchecked::copy(context, vector_view(there.data(), count, 1, context.device()), vector_view(here.data(), count));
  return std::accumulate(here.begin(), here.end(), Sum());
}

template <Scalar T>
double combine(const Context& context, Index n, const Combination<T>& terms, T* y, bool measures) {
  const auto queue = [&](double* squares) { gpu::combine(context, n, terms, y, squares); };
  if (measures) return total_of<double>(context, n, queue);
  queue(nullptr);
  return 0;
}

template <Scalar T>
Wide<T> dot(const Context& context, Index n, const T* x, const T* y) {
  return total_of<Wide<T>>(context, n, [&](Wide<T>* sums) { gpu::dot(context, n, x, y, sums); });
}

template <Scalar T>
struct ResidentRows {
  ResidentRows(const Context& context, const Rows<T>& a)
      : starts(on_device(context, a.starts)),
        indices(on_device(context, a.indices)),
        values(on_device(context, a.values)) {}

  gpu::RowArrays<T> arrays() const { return {starts.data(), indices.data(), values.data()}; }

  Vector<Index> starts;
  Vector<Id> indices;
  Vector<T> values;
};

struct ProductPlan {
  std::vector<RowTile> tiles;
  std::vector<LongRow> long_rows;
  Id slots = 0;
};

ProductPlan plan_product(std::span<const Index> starts) {
  ProductPlan plan;
  const auto rows = static_cast<Id>(starts.size() - 1);
  for (Id first = 0; first < rows;) {
    Id end = first;
    while (end < rows && end - first < RowTile::most_rows && starts[end + 1] - starts[first] <= RowTile::most_entries)
      ++end;
    if (end > first) {
      plan.tiles.push_back({starts[first], first, end - first, static_cast<Id>(starts[end] - starts[first])});
      first = end;
      continue;
    }
    const Id first_slot = plan.slots;
    for (Index k = starts[first]; k < starts[first + 1]; k += RowTile::most_entries) {
      const auto entries = static_cast<Id>(std::min<Index>(RowTile::most_entries, starts[first + 1] - k));
      plan.tiles.push_back({k, first, 1, entries, plan.slots++});
    }
    plan.long_rows.push_back({first++, first_slot, plan.slots - first_slot});
  }
  return plan;
}

template <Scalar T>
RowProduct<T> prepare_product(const Context& context, const Rows<T>& a) {
  const ProductPlan plan = plan_product(a.starts);
  const auto resident = std::make_shared<const std::tuple<ResidentRows<T>, Vector<RowTile>, Vector<LongRow>>>(
      ResidentRows<T>(context, a), on_device(context, plan.tiles), on_device(context, plan.long_rows));
  return [context, resident, slots = plan.slots](const RowUpdate<T>& update) {
    const auto& [matrix, tiles, long_rows] = *resident;
    const Scratch<T> partial_sums(context, slots);
    gpu::update_rows<T>(context, matrix.arrays(), tiles.view(), long_rows.view(), partial_sums.data(), update);
  };
}

struct LevelPlan {
  std::vector<Id> rows, starts;
};

template <Scalar T>
LevelPlan plan_levels(const TriangularRows<T>& t) {
  const auto n = static_cast<Id>(t.off_diagonal.rows());
  std::vector<Id> level_of(n);
  for (Id step = 0; step < n; ++step) {
    const Id i = t.triangle == Triangle::lower ? step : n - 1 - step;
    for (const Id j : t.off_diagonal.row(i)) level_of[i] = std::max(level_of[i], level_of[j] + 1);
  }
  LevelPlan plan{std::vector<Id>(n), std::vector<Id>(n == 0 ? 1 : std::ranges::max(level_of) + 2)};
  for (const Id level : level_of) ++plan.starts[level + 1];
  std::partial_sum(plan.starts.begin(), plan.starts.end(), plan.starts.begin());
  std::vector<Id> ends = plan.starts;
  for (Id i = 0; i < n; ++i) plan.rows[ends[level_of[i]]++] = i;
  return plan;
}

template <Scalar T>
TriangularSolve<T> prepare_solve(const Context& context, const TriangularRows<T>& t) {
  const LevelPlan plan = plan_levels(t);
  const auto resident = std::make_shared<const std::tuple<ResidentRows<T>, Vector<T>, Vector<Id>, Vector<Id>>>(
      ResidentRows<T>(context, t.off_diagonal), on_device(context, t.reciprocals), on_device(context, plan.rows),
      on_device(context, plan.starts));
  return [context, resident, starts = plan.starts](const T* b, T* x) {
    const auto& [matrix, reciprocals, rows, level_starts] = *resident;
    const gpu::Levels<T> levels{matrix.arrays(), reciprocals.data(), rows.data(), level_starts.data()};
    const Index count = std::ssize(starts) - 1;
    for (Index first = 0; first < count;) {
      Index end = first;
      while (end < count && starts[end + 1] - starts[end] <= gpu::most_rows_in_narrow_level) ++end;
      if (end > first) gpu::solve_narrow_levels(context, levels, {first, end - first}, b, x);
      if (end < count) gpu::solve_wide_level(context, levels, {starts[end], starts[end + 1] - starts[end]}, b, x);
      first = end + 1;
    }
  };
}

}  // namespace

template <Scalar T>
constinit const IterationKernels<T> IterationKernels<T>::on_gpu{sparse::combine<T>, sparse::dot<T>,
                                                                gpu::multiply_elements<T>, sparse::prepare_product<T>,
                                                                sparse::prepare_solve<T>};

TILEWORK_INSTANTIATE_TABLE(IterationKernels, on_gpu)

}  // namespace tilework::sparse
