// The implementation of <tilework/parallel/find.hpp>. A search has numbered candidates, of which the lowest that
// succeeds gives the answer. Each kind of search says
//   candidates(items, wanted)                  how many there are
//   test(items, wanted, equal, k, hint)        the place that candidate k finds, or −1
//   may_succeed(items, wanted, equal, k, hint) whether any of a block of candidates from k might, in a loop for SIMD
// `hint` is the kind's own, starts at 0, and changes only the speed.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>
#include <tilework/parallel/operators.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/find.hpp>
#endif

namespace tilework::detail {

inline constexpr Index find_block = 128;

/// A loop of fixed length that cannot end early is one that compilers vectorize.
template <class Condition>
[[gnu::always_inline]] inline bool holds_in_block(Index first, const Condition& holds) {
  int found = 0;
  for (Index i = 0; i < find_block; ++i) found |= -static_cast<int>(static_cast<bool>(holds(first + i)));
  return found != 0;
}

struct Nothing {};

template <class T>
struct Repeats {
  T value;
  Index count;
};

struct EqualNeighbours {
  static constexpr Index candidates(const auto& items, Nothing /*wanted*/) { return items.size() - 1; }
  static constexpr Index test(const auto& items, Nothing /*wanted*/, const auto& equal, Index k, Index& /*hint*/) {
    return equal(items[k], items[k + 1]) ? k : -1;
  }
  [[gnu::always_inline]] static bool may_succeed(const auto& items, Nothing /*wanted*/, const auto& equal, Index k,
                                                 Index /*hint*/) {
    return holds_in_block(k, [&](Index i) { return equal(items[i], items[i + 1]); });
  }
};

struct AnyKey {
  static constexpr Index candidates(const auto& items, const auto& /*keys*/) { return items.size(); }
  static constexpr Index test(const auto& items, const auto& keys, const auto& equal, Index k, Index& /*hint*/) {
    const auto item = items[k];
    for (Index j = 0; j < keys.size(); ++j) {
      if (equal(item, keys[j])) return k;
    }
    return -1;
  }
  [[gnu::always_inline]] static bool may_succeed(const auto& items, const auto& keys, const auto& equal, Index k,
                                                 Index /*hint*/) {
    for (Index j = 0; j < keys.size(); ++j) {
      if (holds_in_block(k, [&, key = keys[j]](Index i) { return equal(items[i], key); })) return true;
    }
    return false;
  }
};

/// The hint is the item of the pattern that last failed to match. In repetitive items it is likely to fail again.
template <bool IsLast>
struct PatternSearch {
  static constexpr Index candidates(const auto& items, const auto& pattern) {
    return items.size() - pattern.size() + 1;
  }
  static constexpr Index test(const auto& items, const auto& pattern, const auto& equal, Index k, Index& hint) {
    const Index start = IsLast ? items.size() - pattern.size() - k : k;
    if (pattern.size() > 0 && !equal(items[start + hint], pattern[hint])) return -1;
    for (Index j = 0; j < pattern.size(); ++j) {
      if (equal(items[start + j], pattern[j])) continue;
      hint = j;
      return -1;
    }
    return start;
  }
  [[gnu::always_inline]] static bool may_succeed(const auto& items, const auto& pattern, const auto& equal, Index k,
                                                 Index hint) {
    if (pattern.size() == 0) return true;
    const Index first = IsLast ? items.size() - pattern.size() - k - (find_block - 1) : k;
    const Index other = hint == 0 ? pattern.size() - 1 : 0;
    return holds_in_block(first, [&, one = pattern[hint], two = pattern[other]](Index i) {
      const bool matches[]{static_cast<bool>(equal(items[i + hint], one)),
                           static_cast<bool>(equal(items[i + other], two))};
      return matches[0] & matches[1];
    });
  }
};
struct FirstPattern : PatternSearch<false> {};
struct LastPattern : PatternSearch<true> {};

/// A run of `count` items holds one of every `count`th, so only those are candidates, and no item is read thrice.
struct RunOfValue {
  static constexpr Index candidates(const auto& items, const auto& wanted) {
    return wanted.count == 0 ? 1 : items.size() / wanted.count;
  }
  static constexpr Index test(const auto& items, const auto& wanted, const auto& equal, Index k, Index& /*hint*/) {
    const Index count = wanted.count;
    Index start = (k + 1) * count;
    while (start > k * count && equal(items[start - 1], wanted.value)) --start;
    if (count > 0 && (start == (k + 1) * count || count > items.size() - start)) return -1;
    for (Index i = (k + 1) * count; i < start + count; ++i) {
      if (!equal(items[i], wanted.value)) return -1;
    }
    return start;
  }
  [[gnu::always_inline]] static bool may_succeed(const auto& items, const auto& wanted, const auto& equal, Index k,
                                                 Index /*hint*/) {
    constexpr Index most_scanned = 8;  // With longer runs, reading only the candidates is faster.
    const Index count = wanted.count;
    if (count == 0 || count > most_scanned || (k + find_block + 1) * count > items.size()) return true;
    for (Index first = k * count; first < (k + find_block) * count; first += find_block) {
      const bool has_ends = holds_in_block(first, [&](Index i) {
        const bool matches[]{static_cast<bool>(equal(items[i], wanted.value)),
                             static_cast<bool>(equal(items[i + count - 1], wanted.value))};
        return matches[0] & matches[1];
      });
      if (has_ends) return true;
    }
    return false;
  }
};

/// A plain array, whose stride the compiler knows.
template <class T>
struct Contiguous {
  const T* data;
  Index count;

  constexpr Index size() const { return count; }
  constexpr T operator[](Index i) const { return data[i]; }
};

template <class Kind, class S, class Wanted, class Equal>
Index find_on_cpu(const Context& context, const S& items, const Wanted& wanted, const Equal& equal) {
  constexpr Index task = 256 * find_block;
  const Index candidates = Kind::candidates(items, wanted);
  std::atomic<Index> lowest = candidates;
  const auto try_candidates = [&](Index first, Index count) {
    Index hint = 0;
    Index found = candidates;
    const Index blocks = (count + find_block - 1) / find_block;
    loop(
        context, 0, blocks, [ =, &equal, &hint, &found ](Index block) __attribute__((always_inline)) {
          // Memory is always read upwards, which is what prefetchers follow.
          const Index start = first + (std::same_as<Kind, LastPattern> ? blocks - 1 - block : block) * find_block;
          const Index end = std::min(start + find_block, first + count);
          if (found < start || (end - start == find_block && !Kind::may_succeed(items, wanted, equal, start, hint)))
            return;
          for (Index k = start; k < std::min(end, found); ++k) {
            if (Kind::test(items, wanted, equal, k, hint) >= 0) found = k;
          }
        });
    for (Index seen = lowest; found < seen && !lowest.compare_exchange_weak(seen, found);) {
    }
  };
  // Tasks are taken in order, so all before a find are done too.
  std::atomic<Index> next = 0;
  const auto take_tasks = [&](bool /*is_caller*/) {
    for (Index first = 0; (first = next.fetch_add(task)) < lowest;)
      try_candidates(first, std::min(task, candidates - first));
  };
  run_team(threads_for(context, static_cast<double>(candidates), 2.0 * task), take_tasks);
  Index hint = 0;
  return lowest < candidates ? Kind::test(items, wanted, equal, lowest, hint) : items.size();
}

namespace gpu {
struct Find;
}

inline namespace TILEWORK_COMPILER {

template <class Kind, class S, class Wanted, class Equal, class Result>
auto find(const char* operation, const Context& context, const S& items, const Wanted& wanted, const Equal& equal,
          Result& result) {
  using T = typename S::Value;
  const auto keys = [&] {
    if constexpr (Sequence<Wanted>) {
      return wanted;
    } else {
      return counting(0);
    }
  }();
  const CheckedCall call(operation, context,
                         {table("items", items), table("what is looked for", keys), single("result", result)});
  require_index_type(call, "result", result, items.size());
  if (call.is_on_gpu()) {
    return gpu::deliver<Index>(call, result, [&](Index* place) {
      if constexpr (Sequence<Wanted>) {
        gpu::run<gpu::Find>(call, Kind(), gpu::compared<T>(items), gpu::compared<T>(wanted), equal, place);
      } else {
        gpu::run<gpu::Find>(call, Kind(), gpu::compared<T>(items), wanted, equal, place);
      }
    });
  }
  if (const T* const array = array_of<const T>(items)) {
    return deliver(find_on_cpu<Kind>(context, Contiguous<T>{array, items.size()}, wanted, equal), result);
  }
  return deliver(find_on_cpu<Kind>(context, items, wanted, equal), result);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
