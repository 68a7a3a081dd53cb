// The implementation of <tilework/parallel/runs.hpp>.
#pragma once

#include <tilework/parallel/detail/fold.hpp>
#include <tilework/parallel/select.hpp>

namespace tilework::detail {

template <class Keys, class S, class Out, class Equal>
Index keep_firsts(const CheckedCall& call, const Context& context, const Keys& keys, const S& items, const Out& out,
                  const char* name, const Equal& equal) {
  const RunMarker marker(context, keys, equal, tile_items<typename S::Value>);
  return distribute_checked(call, context, items, marker, {name, ""}, out, discarded(items.size()))[0];
}

template <class T>
struct RunsSoFar {
  Index count = 0;
  /// The total of the last run, which the next tile may continue.
  std::optional<T> open;
};

template <class Keys, class S, class KeysOut, class Out, class Fold, class Equal>
Index reduce_runs(const CheckedCall& call, const Context& context, const Keys& keys, const S& items,
                  const KeysOut& keys_out, const Out& out, const char* name, const Fold& fold, const Equal& equal) {
  using Key = typename Keys::Value;
  using T = typename Fold::Value;
  const RunMarker marker(context, keys, equal, tile_items<T>);
  if (out.size() < keys.size()) {
    call.require_room(name, out.size(), count_marked<2>(context, keys.size(), tile_items<T>, marker)[0],
                      "one for each run");
  }

  // A tile writes the keys of the runs that start in it, and the totals of those that it sees to be over.
  const auto all = run_chained_scan(context, keys.size(), tile_items<T>, RunsSoFar<T>(), [&](const auto& step) {
    Runs runs(context, marker, step.first, step.count);
    const std::span starts = runs.starts();
    const Index count = std::ssize(starts) - 1;
    const Tile<T> tile(context, items, step.first, step.count);
    Buffer<Key> firsts(count);
    Buffer<T> totals(count);
    for (Index k = 0; k < count; ++k) {
      firsts.data()[k] = keys[step.first + starts[k]];
      totals.data()[k] = fold.reduce(tile.data() + starts[k], starts[k + 1] - starts[k]);
    }
    std::optional<T> continued;
    if (starts[0] > 0) continued = fold.reduce(tile.data(), starts[0]);

    const auto closed = [&](const RunsSoFar<T>& before) {
      return continued ? fold(*before.open, *continued) : *before.open;
    };
    const RunsSoFar<T> before = step.pass_carry([&](const RunsSoFar<T>& state) {
      return RunsSoFar<T>{state.count + count, count > 0 ? totals.data()[count - 1] : closed(state)};
    });
    require_counted_room(out, before.count + count);
    if (count == 0) return;
    if (before.open) out.set(before.count - 1, closed(before));
    write_items(context, firsts.data(), count, keys_out, before.count);
    write_items(context, totals.data(), count - 1, out, before.count);
  });
  if (all.open) out.set(all.count - 1, *all.open);
  return all.count;
}

/// An output that keeps only the greatest length that it is given.
struct Longest : Unstored {
  using Value = Index;
  std::atomic<Index>& greatest;

  void set(Index /*i*/, Index length) const {
    for (Index known = greatest; known < length && !greatest.compare_exchange_weak(known, length);) {
    }
  }
};

/// The place in the output of every `runs_per_landmark`th run, and of the end.
inline constexpr Index runs_per_landmark = 1024;

template <class Lengths>
void find_landmarks(const CheckedCall& call, const Context& context, const Lengths& lengths, std::span<Index> places) {
  // A length out of range makes the total negative, and the total stays so.
  const auto add = [](Index total, Index length) {
    return (total | length) < 0 || __builtin_add_overflow(total, length, &total) ? -1 : total;
  };
  places[0] = 0;
  const int threads = threads_for_items<Index>(context, lengths.size());
  parallel_for_blocks(threads, lengths.size(), runs_per_landmark, [&](Index first, Index count) {
    Index total = 0;
    for (Index k = first; k < first + count; ++k) total = add(total, static_cast<Index>(lengths[k]));
    places[first / runs_per_landmark + 1] = total;
  });
  for (std::size_t k = 1; k < places.size(); ++k) places[k] = add(places[k - 1], places[k]);
  if (places.back() < 0) call.refuse("a length is negative, or their sum is too large");
}

/// Decodes `count` items from place `first` of the output on.
template <class S, class Lengths, class T>
void decode_tile(const S& items, const Lengths& lengths, std::span<const Index> checkpoints, Index first, Index count,
                 T* out) {
  const Index landmark = std::ranges::upper_bound(checkpoints, first) - checkpoints.begin() - 1;
  for (Index k = landmark * runs_per_landmark, at = checkpoints[landmark] - first; at < count; ++k) {
    const Index end = at + static_cast<Index>(lengths[k]);
    if (end > 0) std::fill(out + std::max<Index>(at, 0), out + std::min(end, count), items[k]);
    at = end;
  }
}

/// A run of two items or more has one item that equals only the next, and one that equals only the one before.
template <class S, class Starts, class Lengths, class Equal>
Index find_long_runs(const CheckedCall& call, const Context& context, const S& items, const Starts& starts,
                     const Lengths& lengths, const Equal& equal) {
  const Index size = items.size();
  const Scratch<std::uint8_t> bytes(context, size + 1);
  std::uint8_t* const continues = bytes.data();
  continues[0] = 0;
  continues[size] = 0;
  for_each_tile<typename S::Value>(context, size - 1, [&](Index first, Index count) {
    const Tile<typename S::Value> tile(context, items, first, count + 1);
    loop(context, 0, count,
         [x = tile.data(), to = continues + first + 1, &equal](Index i) { to[i] = equal(x[i], x[i + 1]) ? 1 : 0; });
  });
  const auto is_first = transformed(counting(size), [continues](Index i) { return continues[i] < continues[i + 1]; });
  const auto is_last = transformed(counting(size), [continues](Index i) { return continues[i] > continues[i + 1]; });
  const Scratch<Index> ends(context, size);
  const auto firsts = stored(ends.data(), size / 2);
  const auto lasts = stored(ends.data() + size / 2, size / 2);
  const Index count = distribute(context, counting(size), mark_by(context, three_way(is_first, is_last)), firsts, lasts,
                                 discarded(size))[0];
  call.require_room("starts", starts.size(), count, "that many go there");
  for_each_tile<Index>(context, count, [&](Index first, Index some) {
    for (Index k = first; k < first + some; ++k) {
      starts.set(k, firsts[k]);
      lengths.set(k, lasts[k] - firsts[k] + 1);
    }
  });
  return count;
}

}  // namespace tilework::detail
