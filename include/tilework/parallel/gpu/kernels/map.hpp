// The algorithms in which each item of the output is worked out alone.
#pragma once

#include <tilework/parallel/gpu/kernels/tiles.hpp>

namespace tilework::detail::gpu {

struct Copy {
  template <class From, class To>
  static void run(const CheckedCall& call, const From& from, const To& to) {
    using T = typename From::Value;
    simt::map(
        call.context(), from.size(), [from] TILEWORK_DEVICE(Index i) { return from[i]; },
        [to] TILEWORK_DEVICE(Index i, const T& item) { to.set(i, item); });
  }
};

/// An input as it is now. If it is also an output, that takes a copy.
template <class S, class T = typename S::Value>
class Snapshot {
 public:
  Snapshot(const CheckedCall& call, const S& items)
      : base_(items), copy_(call.context(), call.is_in_place() ? items.size() : 0) {
    if (call.is_in_place()) Copy::run(call, items, Plain<T>{copy_.data(), items.size()});
  }

  Substitute<S, T> items() const { return {base_, copy_.data(), base_.size()}; }

 private:
  S base_;
  Scratch<T> copy_;
};

struct Differences {
  template <class S, class Out, class Difference>
  static void run(const CheckedCall& call, const S& items, const Out& out, const Difference& difference) {
    using Result = typename Undiscarded<typename Out::Value, typename S::Value>::Type;
    const Snapshot<S> snapshot(call, items);
    const Substitute<S> x = snapshot.items();
    simt::map(
        call.context(), x.size(),
        [x, difference] TILEWORK_DEVICE(Index i) {
          return i > 0 ? difference_of<Result>(x[i], x[i - 1], difference) : item_cast<Result>(x[0]);
        },
        [out] TILEWORK_DEVICE(Index i, const Result& item) { out.set(i, item); });
  }
};

struct Gather {
  template <class S, class Out>
  static void run(const CheckedCall& call, const S& items, const Index* places, const Out& out) {
    using T = typename S::Value;
    const Snapshot<S> snapshot(call, items);
    const Substitute<S> x = snapshot.items();
    simt::map(
        call.context(), out.size(), [x, places] TILEWORK_DEVICE(Index i) { return x[places[i]]; },
        [out] TILEWORK_DEVICE(Index i, const T& item) { out.set(i, item); });
  }
};

/// Fills each segment with its item.
struct Expand {
  template <class S, class Out>
  static void run(const CheckedCall& call, const S& items, const Segments& segments, const Out& out) {
    const Snapshot<S> snapshot(call, items);
    const Substitute<S> x = snapshot.items();
    simt::for_each(call.context(), out.size(), [x, segments, out] TILEWORK_DEVICE(Index i) {
      if (segments.contain(i)) out.set(i, x[segments.find(i)]);
    });
  }
};

/// Writes the start and the length of each of `*count` runs, but of no more than `most`.
struct WriteRuns {
  template <class Starts, class Lengths>
  static void run(const CheckedCall& call, const Index* firsts, const Index* lasts, const Index* count, Index most,
                  const Starts& starts, const Lengths& lengths) {
    simt::for_each(call.context(), most, [firsts, lasts, count, starts, lengths] TILEWORK_DEVICE(Index k) {
      if (k >= *count) return;
      starts.set(k, firsts[k]);
      lengths.set(k, lasts[k] - firsts[k] + 1);
    });
  }
};

struct Search {
  template <class S, class Queries, class Out, class Less, class Wanted>
  static void run(const CheckedCall& call, const S& sorted, const Queries& queries, const Out& out, const Less& less,
                  Wanted /*which*/) {
    simt::for_each(call.context(), queries.size(), [sorted, queries, out, less] TILEWORK_DEVICE(Index i) {
      const auto query = queries[i];
      Index place = 0;
      for (Index span = sorted.size(); span > 0; span /= 2) {
        const auto item = sorted[place + span - span / 2 - 1];
        if (comes_before<Wanted::value == Bound::upper>(less, item, query)) place += span - span / 2;
      }
      if constexpr (Wanted::value == Bound::is_met) place = place < sorted.size() && !less(query, sorted[place]);
      out.set(i, place);
    });
  }
};

}  // namespace tilework::detail::gpu
