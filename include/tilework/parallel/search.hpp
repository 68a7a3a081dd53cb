// Binary searches for many queries. That `sorted` is in order is not checked, which would cost more than searching it.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/operators.hpp>

namespace tilework {
namespace detail {

/// Enough searches to keep many cache misses in flight.
inline constexpr Index search_batch = 64;

/// For each query, how many of the sorted items come `before(item, query)`. The searches advance in step, and without a
/// branch.
template <class S, class Query, class Before>
void search_in_step(const S sorted, const Query* queries, Index count, Index* __restrict places, const Before& before) {
  std::fill_n(places, count, 0);
  for (Index span = sorted.size(); span > 0; span /= 2) {
    const Index step = span - span / 2;
    const auto last = part_of(sorted, step - 1, sorted.size() - step + 1);
#pragma GCC unroll 4
    for (Index i = 0; i < count; ++i) places[i] += step * Index{before(last[places[i]], queries[i])};
  }
}

template <class S, class Queries, class Out, class Before>
void search(const char* operation, const Context& context, const S& sorted, const Queries& queries, const Out& out,
            const Before& before) {
  const CheckedCall call(operation, context, {table("sorted", sorted), input("queries", queries), output("out", out)});
  call.require_size("out", out.size(), queries.size(), "one for each query");
  require_index_type(call, "out", out, sorted.size());
  constexpr Index task = 16 * search_batch;
  const int threads = threads_for(context, static_cast<double>(queries.size()), 2.0 * task);
  parallel_for_blocks(threads, queries.size(), task, [&](Index first, Index count) {
    const Tile<typename Queries::Value> tile(context, queries, first, count);
    Index places[task];
    for (Index i = 0; i < count; i += search_batch) {
      search_in_step(sorted, tile.data() + i, std::min(search_batch, count - i), places + i, before);
    }
    write_items(context, places, count, out, first);
  });
}

}  // namespace detail

/// out[i] is the number of sorted items that are less than queries[i].
template <Readable Sorted, Readable Queries, Writable Out, class Less = Ascending>
void lower_bound(const Context& context, const Sorted& sorted, const Queries& queries, Out&& out, Less less = {}) {
  detail::search("lower_bound", context, as_sequence(sorted), as_sequence(queries), as_sequence(out),
                 [&](const auto& item, const auto& query) -> bool { return less(item, query); });
}

/// out[i] is the number of sorted items that are not greater than queries[i].
template <Readable Sorted, Readable Queries, Writable Out, class Less = Ascending>
void upper_bound(const Context& context, const Sorted& sorted, const Queries& queries, Out&& out, Less less = {}) {
  detail::search("upper_bound", context, as_sequence(sorted), as_sequence(queries), as_sequence(out),
                 [&](const auto& item, const auto& query) { return !less(query, item); });
}

}  // namespace tilework
