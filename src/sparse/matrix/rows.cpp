#include "sparse/matrix/rows.hpp"

#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/parallel.hpp>

#include "runtime/context_state.hpp"
#include "sparse/matrix/checks.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
RowBuilder<T> joined(std::vector<RowBuilder<T>> parts) {
  if (parts.size() == 1) return std::move(parts[0]);
  RowBuilder<T> whole;
  Index entries = 0;
  for (const RowBuilder<T>& part : parts) entries += part.starts.back();
  whole.reserve(entries);
  for (RowBuilder<T>& part : parts) {
    const Index offset = whole.starts.back();
    for (const Index end : std::span(part.starts).subspan(1)) whole.starts.push_back(offset + end);
    whole.indices.insert(whole.indices.end(), part.indices.begin(), part.indices.end());
    whole.values.insert(whole.values.end(), part.values.begin(), part.values.end());
    part = {};
  }
  return whole;
}

}  // namespace

template <Scalar T>
Rows<T> accumulate_rows(const Context& context, Indices<2> extents, double work,
                        FunctionRef<void(Index, RowAccumulator<T>&)> fill) {
  constexpr double work_per_thread = 5e4;
  constexpr Index rows_per_task = 1024;
  const Index rows = extents[0];
  std::vector<RowBuilder<T>> parts(divide_up(rows, rows_per_task));
  std::atomic<Index> next = 0;
  detail::run_team(threads_for(context, work, work_per_thread), [&](bool /*is_caller*/) {
    RowAccumulator<T> row(extents[1]);
    Index last_size = 0;
    for (Index task = next++; task < std::ssize(parts); task = next++) {
      runtime::poll(context);
      RowBuilder<T> part;
      part.reserve(last_size + last_size / 8);
      for (Index i = task * rows_per_task; i < std::min(rows, (task + 1) * rows_per_task); ++i) {
        fill(i, row);
        row.move_to(part);
      }
      last_size = part.starts.back();
      parts[task] = std::move(part);
    }
  });
  return joined(std::move(parts)).finish(extents[1]);
}

template <Scalar T>
Rows<T> multiply(const Context& context, const Rows<T>& a, const Rows<T>& b) {
  const Index usual_row = b.entries() / (b.rows() + 1) + 1;
  const double work = static_cast<double>(a.entries()) * static_cast<double>(usual_row);
  return accumulate_rows<T>(context, {a.rows(), b.cols()}, work, [&](Index i, RowAccumulator<T>& row) {
    a.for_each_in_row(
        i, [&](Id k, T left) { b.for_each_in_row(k, [&](Id j, T right) { row.add(j, times(left, right)); }); });
  });
}

template <Scalar T>
std::vector<T> diagonal_of(const Rows<T>& a) {
  std::vector<T> diagonal(a.rows());
  for (Index i = 0; i < a.rows(); ++i) {
    a.for_each_in_row(i, [&](Id j, T value) {
      if (j == i) diagonal[i] = value;
    });
  }
  return diagonal;
}

template <Scalar T>
Rows<T> square_rows(const char* operation, const SparseView<T>& a) {
  require_square(operation, a);
  Rows<T> rows = Rows<T>::copy_of(a);
  if (!std::ranges::all_of(rows.values, is_finite<T>)) Outcome(Status::not_finite).require_ok();
  return rows;
}

TILEWORK_INSTANTIATE(accumulate_rows)
TILEWORK_INSTANTIATE(multiply)
TILEWORK_INSTANTIATE(diagonal_of)
TILEWORK_INSTANTIATE(square_rows)

}  // namespace tilework::sparse
