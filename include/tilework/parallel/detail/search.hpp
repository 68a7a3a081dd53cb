// The implementation of <tilework/parallel/search.hpp>.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>
#include <tilework/parallel/operators.hpp>

namespace tilework::detail {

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
#ifndef __NVCC__
#pragma GCC unroll 4
#endif
    for (Index i = 0; i < count; ++i) places[i] += step * Index{before(last[places[i]], queries[i])};
  }
}

inline namespace TILEWORK_COMPILER {

template <Bound Wanted, class S, class Queries, class Out, class Less>
void search(const char* operation, const Context& context, const S& sorted, const Queries& queries, const Out& out,
            const Less& less) {
  const CheckedCall call(operation, context, {table("sorted", sorted), input("queries", queries), output("out", out)});
  call.require_size("out", out.size(), queries.size(), "one for each query");
  require_index_type(call, "out", out, Wanted == Bound::is_met ? 1 : sorted.size());
  if (call.is_on_gpu()) {
    using T = typename S::Value;
    using Compared = std::conditional_t<std::same_as<T, typename Queries::Value>, T, void>;
    return gpu::run<gpu::Search>(call, gpu::compared<T>(sorted), gpu::compared<T>(queries), gpu::as<Index>(out),
                                 gpu::order<Compared>(less), std::integral_constant<Bound, Wanted>());
  }

  const auto before = [&](const auto& item, const auto& query) {
    return comes_before<Wanted == Bound::upper>(less, item, query);
  };
  constexpr Index task = 16 * search_batch;
  const int threads = threads_for(context, static_cast<double>(queries.size()), 2.0 * task);
  parallel_for_blocks(threads, queries.size(), task, [&](Index first, Index count) {
    const Tile<typename Queries::Value> tile(context, queries, first, count);
    Index places[task];
    for (Index i = 0; i < count; i += search_batch) {
      search_in_step(sorted, tile.data() + i, std::min(search_batch, count - i), places + i, before);
      if constexpr (Wanted == Bound::is_met) {
        for (Index k = i; k < std::min(i + search_batch, count); ++k) {
          places[k] = places[k] < sorted.size() && !less(tile.data()[k], sorted[places[k]]);
        }
      }
    }
    write_items(context, places, count, out, first);
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
