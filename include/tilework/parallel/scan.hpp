// Running totals. An operator need only be associative: it gets its operands in their order, and only real ones. Items
// are converted to the type of the output first, or to float if that has 16 bits. On the CPU, however it is rounded, a
// running sum of numbers that are not negative never decreases.
#pragma once

#include <tilework/parallel/detail/fold.hpp>
#include <tilework/parallel/detail/marks.hpp>
#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/detail/relay.hpp>
#include <tilework/parallel/gpu/folds.hpp>

namespace tilework {
namespace detail {

/// Scans one tile, in which runs begin at `starts`; the last of those is its end. The scan is exclusive if there is a
/// seed, and then every total moves one place on.
template <class T, class S, class Out, class Fold>
void scan_tile(const Context& context, const S& items, const Out& out, const T* seed, const Fold& fold,
               const Leg<std::optional<T>>& leg, std::span<const std::int32_t> starts) {
  const Index shift = seed != nullptr ? 1 : 0;
  const Index continued = starts.front();
  const Tile<T> tile(context, items, leg.first, leg.count);
  // If all threads keep their pace, this one's next tile is as many tiles on.
  const Lead lead{array_of<const T>(items) != nullptr ? leg.threads * leg.count * Index{sizeof(T)} : 0};
  Buffer<T> buffer(leg.count + shift);
  T* const totals = buffer.data();
  if (continued > 0) fold.scan(nullptr, tile.data(), continued, totals + shift, lead);
  for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
    if (seed != nullptr) totals[starts[k]] = *seed;
    fold.scan(seed, tile.data() + starts[k], starts[k + 1] - starts[k], totals + starts[k] + shift, lead);
  }

  const T& last = totals[leg.count - 1 + shift];
  const std::optional<T> carry =
      leg.relay([&](const std::optional<T>& before) { return continued == leg.count ? fold(*before, last) : last; });
  if (continued > shift) fold.offset(*carry, totals + shift, continued - shift);
  if (continued > 0 && seed != nullptr) totals[0] = *carry;
  write_items(context, totals, leg.count, out, leg.first);
}

/// The scan of a single run.
template <class T, class S, class Out, class Fold>
void scan_items(const Context& context, const S& items, const Out& out, const T* seed, const Fold& fold) {
  run_relay(context, items.size(), tile_items<T>, std::optional<T>(), [&](const auto& leg) {
    const std::array<std::int32_t, 2> starts{0, static_cast<std::int32_t>(leg.count)};
    scan_tile(context, items, out, seed, fold, leg, std::span(starts).subspan(leg.first == 0 ? 0 : 1));
  });
}

template <class Items, class Out>
using ScanResult = ItemOr<Out, ItemOf<const Items>>;
template <class Items, class Out>
using ScanSeed = std::optional<Accumulator<ScanResult<Items, Out>>>;

inline namespace TILEWORK_COMPILER {

template <class S, class Out, class Operator>
void scan(const char* operation, const Context& context, const S& items, const Out& out, ScanSeed<S, Out> seed,
          const Operator& op) {
  const CheckedCall call(operation, context, {input("items", items), output("out", out)});
  call.require_size("out", out.size(), items.size(), "one for each item");
  if (call.is_on_gpu()) {
    using T = typename decltype(seed)::value_type;
    return gpu::run<gpu::Scan>(call, gpu::as<T>(items), gpu::as<T>(out), seed,
                               gpu::make_fold<ScanResult<S, Out>, ItemOf<S>>(call, op));
  }
  scan_items(context, items, out, seed ? &*seed : nullptr, make_fold<ScanResult<S, Out>, ItemOf<S>>(call, context, op));
}

template <class S, class Offsets, class Out, class Operator>
void segmented_scan(const char* operation, const Context& context, const S& items, const Offsets& offsets,
                    const Out& out, ScanSeed<S, Out> seed, const Operator& op) {
  const CheckedCall call(operation, context, {input("items", items), table("offsets", offsets), output("out", out)});
  call.require_size("out", out.size(), items.size(), "one for each item");
  if (call.is_on_gpu()) {
    const gpu::Offsets bounds(call, offsets, items.size());
    const gpu::Heads heads(call, bounds.segments(), items.size());
    return gpu::scan_runs<ScanResult<S, Out>>(call, heads, bounds.segments(), items, out, seed, op);
  }
  check_offsets(call, offsets, items.size());
  const auto fold = make_fold<ScanResult<S, Out>, ItemOf<S>>(call, context, op);
  for_each_segment(context, offsets, [&](Index /*k*/, Index first, Index count) {
    scan_items(context, part_of(items, first, count), part_of(out, first, count), seed ? &*seed : nullptr, fold);
  });
}

template <class Keys, class S, class Out, class Operator, class Equal>
void scan_by_key(const char* operation, const Context& context, const Keys& keys, const S& items, const Out& out,
                 ScanSeed<S, Out> seed, const Operator& op, const Equal& equal) {
  constexpr Index tile = tile_items<typename decltype(seed)::value_type>;
  const CheckedCall call(operation, context, {input("keys", keys), input("items", items), output("out", out)});
  call.require_size("items", items.size(), keys.size(), "one for each key");
  call.require_size("out", out.size(), keys.size(), "one for each key");
  if (call.is_on_gpu())
    return gpu::scan_runs<ScanResult<S, Out>>(call, gpu::Heads(call, keys, equal), {}, items, out, seed, op);
  const auto fold = make_fold<ScanResult<S, Out>, ItemOf<S>>(call, context, op);
  const RunMarker marker(context, keys, equal, tile);
  run_relay(context, items.size(), tile, ScanSeed<S, Out>(), [&](const auto& leg) {
    scan_tile(context, items, out, seed ? &*seed : nullptr, fold, leg,
              Runs(context, marker, leg.first, leg.count).starts());
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace detail

inline namespace TILEWORK_COMPILER {

/// out[i] = items[0] ∘ … ∘ items[i]
template <Readable Items, Writable Out, class Operator = Sum>
void inclusive_scan(const Context& context, const Items& items, Out&& out, Operator op = {}) {
  detail::scan("inclusive_scan", context, as_sequence(items), as_sequence(out), {}, op);
}

/// out[i] = initial ∘ items[0] ∘ … ∘ items[i − 1]
template <Readable Items, Writable Out, class Operator = Sum>
void exclusive_scan(const Context& context, const Items& items, Out&& out,
                    const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {}) {
  detail::scan("exclusive_scan", context, as_sequence(items), as_sequence(out), initial, op);
}

// These give the scan of the items from offsets[k] up to offsets[k + 1], for each k.

template <Readable Items, ReadableIndices Offsets, Writable Out, class Operator = Sum>
void segmented_inclusive_scan(const Context& context, const Items& items, const Offsets& offsets, Out&& out,
                              Operator op = {}) {
  detail::segmented_scan("segmented_inclusive_scan", context, as_sequence(items), as_sequence(offsets),
                         as_sequence(out), {}, op);
}

template <Readable Items, ReadableIndices Offsets, Writable Out, class Operator = Sum>
void segmented_exclusive_scan(const Context& context, const Items& items, const Offsets& offsets, Out&& out,
                              const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {}) {
  detail::segmented_scan("segmented_exclusive_scan", context, as_sequence(items), as_sequence(offsets),
                         as_sequence(out), initial, op);
}

// These start again at each key that differs from the one before.

template <Readable Keys, Readable Items, Writable Out, class Operator = Sum, class Equal = Same>
void inclusive_scan_by_key(const Context& context, const Keys& keys, const Items& items, Out&& out, Operator op = {},
                           Equal equal = {}) {
  detail::scan_by_key("inclusive_scan_by_key", context, as_sequence(keys), as_sequence(items), as_sequence(out), {}, op,
                      equal);
}

template <Readable Keys, Readable Items, Writable Out, class Operator = Sum, class Equal = Same>
void exclusive_scan_by_key(const Context& context, const Keys& keys, const Items& items, Out&& out,
                           const Accumulator<detail::ScanResult<Items, Out>>& initial, Operator op = {},
                           Equal equal = {}) {
  detail::scan_by_key("exclusive_scan_by_key", context, as_sequence(keys), as_sequence(items), as_sequence(out),
                      initial, op, equal);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
