#include "sparse/matrix/diagonals.hpp"

#include <tilework/runtime/parallel.hpp>

#include "runtime/dispatch.hpp"

namespace tilework::sparse {
namespace {

using detail::Range;

constexpr Index chunk_rows = 2048;
constexpr double entries_per_thread = 20'000;

/// Fills `offsets` with col − row of the slice's diagonals. Returns whether those are few, and lie within the matrix.
template <RealScalar R>
bool find_diagonals(const Rows<R>& a, Index first, std::vector<Id>& offsets) {
  constexpr Index height = slice_rows<R>;
  // Then the padded values take less room than the values and their indices.
  const Index most = 7 * (a.starts[first + height] - a.starts[first]) / (5 * height);
  offsets.clear();
  for (Index i = first; i < first + height; ++i) {
    auto place = offsets.begin();
    for (const Id col : a.row(i)) {
      const auto offset = static_cast<Id>(col - i);
      while (place != offsets.end() && *place < offset) ++place;
      if (place == offsets.end() || *place != offset) place = offsets.insert(place, offset);
      if (std::ssize(offsets) > most) return false;
    }
  }
  return !offsets.empty() && first + offsets.front() >= 0 && first + height + offsets.back() <= a.cols();
}

}  // namespace

template <RealScalar R>
auto SlicedRows<R>::prepare(Range rows) const -> Chunk {
  constexpr Index height = slice_rows<R>;
  Chunk chunk;
  std::vector<Id> offsets;
  for (Index first = rows.first; first + height <= rows.end(); first += height) {
    if (!find_diagonals(a_, first, offsets)) continue;
    chunk.slices.push_back({static_cast<Id>(first), static_cast<Id>(offsets.size())});
    chunk.offsets.insert(chunk.offsets.end(), offsets.begin(), offsets.end());
  }
  chunk.values.resize(chunk.offsets.size() * height);
  Index start = 0;
  for (const auto [first, diagonals] : chunk.slices) {
    for (Index i = first; i < first + height; ++i) {
      Index diagonal = start;
      a_.for_each_in_row(i, [&](Id col, R value) {
        while (chunk.offsets[diagonal] != col - i) ++diagonal;
        chunk.values[diagonal * height + i - first] = value;
      });
    }
    start += diagonals;
  }
  return chunk;
}

template <RealScalar R>
SlicedRows<R>::SlicedRows(const Context& host, Rows<R> a)
    : a_(std::move(a)), chunks_(divide_up(a_.rows(), chunk_rows)) {
  const int threads = threads_for(host, static_cast<double>(a_.entries()), entries_per_thread);
  parallel_for_blocks(threads, a_.rows(), chunk_rows, [&](Index first, Index count) {
    chunks_[first / chunk_rows] = prepare({first, count});
  });
  Index stored = 0;
  for (const Chunk& chunk : chunks_) stored += std::ssize(chunk.values);
  if (2 * stored < a_.entries()) chunks_ = {};
}

template <RealScalar R>
void SlicedRows<R>::update(const Context& host, const RowUpdate<R>& update) const {
  if (chunks_.empty()) return update_rows(host, a_.view(), update);
  const auto& kernel = runtime::kernels<ProductKernels<R>>(host);
  const int threads = threads_for(host, static_cast<double>(a_.entries()), entries_per_thread);
  const Index count = std::ssize(chunks_);
  parallel_for_blocks(threads, count, divide_up(count, threads), [&](Index first, Index taken) {
    for (Index k = first; k < first + taken; ++k) {
      const Chunk& chunk = chunks_[k];
      const Range rows{k * chunk_rows, std::min(chunk_rows, a_.rows() - k * chunk_rows)};
      kernel.update_slices(a_.view(), {chunk.slices, chunk.offsets.data(), chunk.values.data()}, update, rows);
    }
  });
}

template class SlicedRows<float>;
template class SlicedRows<double>;

}  // namespace tilework::sparse
