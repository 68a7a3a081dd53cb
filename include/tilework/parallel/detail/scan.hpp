// The implementation of <tilework/parallel/scan.hpp>.
#pragma once

#include <tilework/parallel/detail/chained_scan.hpp>
#include <tilework/parallel/detail/fold.hpp>
#include <tilework/parallel/detail/marks.hpp>
#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/gpu/folds.hpp>

namespace tilework::detail {

/// Scans one tile, in which runs begin at `starts`; the last of those is its end. The scan is exclusive if there is a
/// seed, and then every total moves one place on.
template <class T, class S, class Out, class Fold>
void scan_tile(const Context& context, const S& items, const Out& out, const T* seed, const Fold& fold,
               const ScanTile<std::optional<T>>& step, std::span<const std::int32_t> starts) {
  const Index shift = seed != nullptr ? 1 : 0;
  const Index continued = starts.front();
  const Tile<T> tile(context, items, step.first, step.count);
  // If all threads keep their pace, this one's next tile is as many tiles on.
  const Lead lead{array_of<const T>(items) != nullptr ? step.threads * step.count * Index{sizeof(T)} : 0};
  Buffer<T> buffer(step.count + shift);
  T* const totals = buffer.data();
  if (continued > 0) fold.scan(nullptr, tile.data(), continued, totals + shift, lead);
  for (std::size_t k = 0; k + 1 < starts.size(); ++k) {
    if (seed != nullptr) totals[starts[k]] = *seed;
    fold.scan(seed, tile.data() + starts[k], starts[k + 1] - starts[k], totals + starts[k] + shift, lead);
  }

  const T& last = totals[step.count - 1 + shift];
  const std::optional<T> carry = step.pass_carry(
      [&](const std::optional<T>& before) { return continued == step.count ? fold(*before, last) : last; });
  if (continued > shift) fold.offset(*carry, totals + shift, continued - shift);
  if (continued > 0 && seed != nullptr) totals[0] = *carry;
  write_items(context, totals, step.count, out, step.first);
}

/// The scan of a single run.
template <class T, class S, class Out, class Fold>
void scan_items(const Context& context, const S& items, const Out& out, const T* seed, const Fold& fold) {
  run_chained_scan(context, items.size(), tile_items<T>, std::optional<T>(), [&](const auto& step) {
    const std::array<std::int32_t, 2> starts{0, static_cast<std::int32_t>(step.count)};
    scan_tile(context, items, out, seed, fold, step, std::span(starts).subspan(step.first == 0 ? 0 : 1));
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
    return gpu::run<gpu::Scan>(call, gpu::as<T>(items), gpu::as<T>(out), gpu::Seed<T>{seed},
                               gpu::make_fold<ScanResult<S, Out>, ItemOf<S>>(call, op));
  }
  scan_items(context, items, out, seed ? &*seed : nullptr, make_fold<ScanResult<S, Out>, ItemOf<S>>(call, context, op));
}

template <class S, class Out, class Place, class Operator>
void scan_from_future(const Context& context, const S& items, const Out& out, const Place& initial,
                      const Operator& op) {
  using T = Accumulator<ScanResult<S, Out>>;
  const CheckedCall alone("exclusive_scan", context,
                          {input("initial", initial)});  // It is read before `out` is written.
  alone.require_size("initial", initial.size(), 1, "it holds one value");
  if (!alone.is_on_gpu()) return scan("exclusive_scan", context, items, out, item_cast<T>(initial[0]), op);
  const CheckedCall call("exclusive_scan", context, {input("items", items), output("out", out)});
  call.require_size("out", out.size(), items.size(), "one for each item");
  const gpu::StoredSeed<T> copy(call, initial);
  gpu::run<gpu::Scan>(call, gpu::as<T>(items), gpu::as<T>(out), copy.seed(),
                      gpu::make_fold<ScanResult<S, Out>, ItemOf<S>>(call, op));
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
  run_chained_scan(context, items.size(), tile, ScanSeed<S, Out>(), [&](const auto& step) {
    scan_tile(context, items, out, seed ? &*seed : nullptr, fold, step,
              Runs(context, marker, step.first, step.count).starts());
  });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
