// Scans and reductions of runs. Each is the plain scan, of items that also count the heads, so its speed does not
// depend on the runs' lengths (Blelloch, "Vector Models for Data-Parallel Computing", 1990).
#pragma once

#include <tilework/parallel/gpu/kernels/map.hpp>
#include <tilework/parallel/gpu/kernels/scan.hpp>

namespace tilework::detail::gpu {

struct MarkRuns {
  template <class Keys, class Equal>
  static void run(const CheckedCall& call, const Keys& keys, const Equal& equal, std::uint8_t* heads) {
    simt::map(
        call.context(), keys.size() + 1,
        [keys, equal] TILEWORK_DEVICE(Index i) { return i == 0 || i == keys.size() || !equal(keys[i - 1], keys[i]); },
        [heads] TILEWORK_DEVICE(Index i, bool is_head) { heads[i] = is_head; });
  }
};

/// A stretch of items: how many runs start in it, and the total of its last.
template <class T>
struct Stretch {
  Index heads;
  T total;
};

template <class Fold>
struct JoinStretches {
  using Value = Stretch<typename Fold::Value>;
  Fold fold;

  TILEWORK_DEVICE Value operator()(const Value& a, const Value& b) const {
    return {a.heads + b.heads, b.heads > 0 ? b.total : fold(a.total, b.total)};
  }
};

/// Each item as a stretch. A seed goes before each run.
template <class S, class Fold, class T = typename Fold::Value>
struct Stretches {
  using Value = Stretch<T>;
  const std::uint8_t* heads;
  S items;
  std::optional<T> seed;
  Fold fold;

  TILEWORK_DEVICE Value operator[](Index i) const {
    const T item = item_cast<T>(items[i]);
    return {heads[i], heads[i] != 0 && seed ? fold(*seed, item) : item};
  }
};

/// An output that passes on what it is given.
template <class Take>
struct Sink {
  using Value = Discarded::Value;
  Take take;

  template <class T>
  TILEWORK_DEVICE void set(Index i, const T& item) const {
    take(i, item);
  }
};

/// Calls `take(i, stretch)` with the stretch that ends with item i, or before it if the scan is exclusive.
template <class S, class Fold, class T, class Take>
void scan_stretches(const Context& context, const std::uint8_t* heads, const S& items, const std::optional<T>& seed,
                    bool is_exclusive, const Fold& fold, const Take& take) {
  std::optional<Stretch<T>> start;
  if (is_exclusive) start = Stretch<T>{0, *seed};
  gpu::scan_items(context, Stretches<S, Fold>{heads, items, seed, fold}, Sink<Take>{take}, items.size(), {start},
                  JoinStretches<Fold>{fold});
}

struct ScanRuns {
  template <class S, class Out, class T, class Fold>
  static void run(const CheckedCall& call, const std::uint8_t* heads, const Segments& segments, const S& items,
                  const Out& out, const std::optional<T>& seed, const Fold& fold) {
    scan_stretches(call.context(), heads, items, seed, seed.has_value(), fold,
                   [heads, segments, out, seed] TILEWORK_DEVICE(Index i, const Stretch<T>& stretch) {
                     if (segments.contain(i)) out.set(i, seed && heads[i] != 0 ? *seed : stretch.total);
                   });
  }
};

struct ReduceRuns {
  template <class S, class Out, class Fold>
  static void run(const CheckedCall& call, const std::uint8_t* heads, const S& items, const Out& out,
                  const Fold& fold) {
    using T = typename Fold::Value;
    scan_stretches(call.context(), heads, items, std::optional<T>(), false, fold,
                   [heads, out] TILEWORK_DEVICE(Index i, const Stretch<T>& stretch) {
                     if (heads[i + 1] != 0 && stretch.heads <= out.size()) out.set(stretch.heads - 1, stretch.total);
                   });
  }
};

struct MeasureRuns {
  template <class Out>
  static void run(const CheckedCall& call, const std::uint8_t* heads, Index size, const Out& out) {
    ReduceRuns::run(call, heads, constant<Index>(size, 1), out, FixedFold<Index, Operation::sum>());
  }
};

struct ReduceSegments {
  template <class S, class Out, class T, class Fold>
  static void run(const CheckedCall& call, const std::uint8_t* heads, const Segments& segments, const S& items,
                  const Out& out, const T& initial, const Fold& fold) {
    const Snapshot<S, T> snapshot(call, items);
    scan_stretches(call.context(), heads, snapshot.items(), std::optional<T>(initial), false, fold,
                   [heads, segments, out] TILEWORK_DEVICE(Index i, const Stretch<T>& stretch) {
                     if (heads[i + 1] != 0 && segments.contain(i)) out.set(segments.find(i), stretch.total);
                   });
    simt::for_each(call.context(), segments.count, [segments, out, initial] TILEWORK_DEVICE(Index k) {
      if (segments.offsets[k] == segments.offsets[k + 1]) out.set(k, initial);
    });
  }
};

}  // namespace tilework::detail::gpu
