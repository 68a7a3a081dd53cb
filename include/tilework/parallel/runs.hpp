// Runs of equal neighbours. Each function gives the number of items that it wrote, and its outputs need room only for
// those, though one that is shorter than the input costs a pass to count them.
#pragma once

#include <tilework/parallel/detail/runs.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// Copies the first item of each run.
template <Readable Items, Writable Out, class Equal = Same, Writable Count = Returned>
auto unique(const Context& context, const Items& items, Out&& out, Equal equal = {}, Count&& count = {}) {
  const auto from = as_sequence(items);
  const detail::CheckedCall call(
      "unique", context, {detail::input("items", from), detail::output("out", out), detail::single("count", count)});
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu()) {
    const detail::gpu::Heads heads(call, from, equal);
    return detail::gpu::split(call, from, heads.flags(), {"out", ""}, as_sequence(out), discarded(from.size()), count);
  }
  return detail::deliver(detail::keep_firsts(call, context, from, from, as_sequence(out), "out", equal), count);
}

/// Copies the first key of each run, and its item.
template <Readable Keys, Readable Items, Writable KeysOut, Writable Out, class Equal = Same, Writable Count = Returned>
auto unique_by_key(const Context& context, const Keys& keys, const Items& items, KeysOut&& keys_out, Out&& out,
                   Equal equal = {}, Count&& count = {}) {
  const detail::CheckedCall call(
      "unique_by_key", context,
      {detail::input("keys", keys), detail::input("items", items), detail::output("keys_out", keys_out),
       detail::output("out", out), detail::single("count", count)});
  call.require_size("items", as_sequence(items).size(), as_sequence(keys).size(), "one for each key");
  call.require_size("out", as_sequence(out).size(), as_sequence(keys_out).size(), "as keys_out has");
  detail::require_index_type(call, "count", count, as_sequence(keys).size());
  if (call.is_on_gpu()) {
    return detail::gpu::for_each_run(
        call, as_sequence(keys), equal, "out", as_sequence(keys_out), count, [&](const auto& heads) {
          const detail::gpu::Array<Index> found(call, 1);
          detail::gpu::distribute(call, as_sequence(items), heads.flags(), detail::gpu::Never(), found.data(),
                                  as_sequence(out), discarded(0), discarded(0));
        });
  }
  return detail::deliver(
      detail::keep_firsts(call, context, as_sequence(keys), zipped(keys, items), zipped(keys_out, out), "out", equal),
      count);
}

/// Writes the first key of each run, and the reduction of the run's items in the type of `out`.
template <Readable Keys, Readable Items, Writable KeysOut, Writable Out, class Operator = Sum, class Equal = Same,
          Writable Count = Returned>
auto reduce_by_key(const Context& context, const Keys& keys, const Items& items, KeysOut&& keys_out, Out&& out,
                   Operator op = {}, Equal equal = {}, Count&& count = {}) {
  using T = ItemOf<const Items>;
  const detail::CheckedCall call(
      "reduce_by_key", context,
      {detail::input("keys", keys), detail::input("items", items), detail::output("keys_out", keys_out),
       detail::output("out", out), detail::single("count", count)});
  call.require_size("items", as_sequence(items).size(), as_sequence(keys).size(), "one for each key");
  call.require_size("out", as_sequence(out).size(), as_sequence(keys_out).size(), "as keys_out has");
  detail::require_index_type(call, "count", count, as_sequence(keys).size());
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    const auto fold = detail::gpu::make_fold<detail::ItemOr<Out, T>, T>(call, op);
    using Total = typename decltype(fold)::Value;
    return for_each_run(call, as_sequence(keys), equal, "out", as_sequence(keys_out), count, [&](const Heads& heads) {
      run<ReduceRuns>(call, heads.bytes(), as<Total>(as_sequence(items)), as<Total>(as_sequence(out)), fold);
    });
  }
  const auto fold = detail::make_fold<detail::ItemOr<Out, T>, T>(call, context, op);
  return detail::deliver(detail::reduce_runs(call, context, as_sequence(keys), as_sequence(items),
                                             as_sequence(keys_out), as_sequence(out), "out", fold, equal),
                         count);
}

/// Writes the first item of each run, and the run's length.
template <Readable Items, Writable Out, Writable Lengths, class Equal = Same, Writable Count = Returned>
auto run_length_encode(const Context& context, const Items& items, Out&& out, Lengths&& lengths, Equal equal = {},
                       Count&& count = {}) {
  const auto from = as_sequence(items);
  const detail::CheckedCall call("run_length_encode", context,
                                 {detail::input("items", from), detail::output("out", out),
                                  detail::output("lengths", lengths), detail::single("count", count)});
  call.require_size("lengths", as_sequence(lengths).size(), as_sequence(out).size(), "as out has");
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu()) return detail::gpu::encode(call, from, as_sequence(out), as_sequence(lengths), equal, count);
  const auto add = [](Index a, Index b) { return a + b; };
  const auto fold = detail::make_fold<Index, Index>(call, context, add);
  const auto encode = [&](const auto& firsts, const auto& sizes) {
    return detail::reduce_runs(call, context, from, constant<Index>(from.size(), 1), firsts, sizes, "lengths", fold,
                               equal);
  };
  if (from.size() > detail::capacity<ItemOf<Lengths>>) {
    std::atomic<Index> longest = 0;
    encode(discarded(from.size()), detail::Longest{{from.size()}, longest});
    detail::require_index_type(call, "lengths", lengths, longest);
  }
  return detail::deliver(encode(as_sequence(out), as_sequence(lengths)), count);
}

/// Writes where each run of two items or more starts, and its length.
template <Readable Items, Writable Starts, Writable Lengths, class Equal = Same, Writable Count = Returned>
auto non_trivial_runs(const Context& context, const Items& items, Starts&& starts, Lengths&& lengths, Equal equal = {},
                      Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto firsts = as_sequence(starts);
  const auto sizes = as_sequence(lengths);
  const detail::CheckedCall call("non_trivial_runs", context,
                                 {detail::input("items", from), detail::output("starts", firsts),
                                  detail::output("lengths", sizes), detail::single("count", count)});
  call.require_size("lengths", sizes.size(), firsts.size(), "as starts has");
  detail::require_index_type(call, "starts", starts, from.size() - 2);
  detail::require_index_type(call, "lengths", lengths, from.size());
  detail::require_index_type(call, "count", count, from.size() / 2);
  if (call.is_on_gpu()) return detail::gpu::find_long_runs(call, from, firsts, sizes, equal, count);
  return detail::deliver(detail::find_long_runs(call, context, from, firsts, sizes, equal), count);
}

/// Writes each item as many times as its length says.
template <Readable Items, ReadableIndices Lengths, Writable Out, Writable Count = Returned>
auto run_length_decode(const Context& context, const Items& items, const Lengths& lengths, Out&& out,
                       Count&& count = {}) {
  using T = ItemOf<const Items>;
  const auto from = as_sequence(items);
  const auto repeats = as_sequence(lengths);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("run_length_decode", context,
                                 {detail::input("items", from), detail::input("lengths", repeats),
                                  detail::output("out", to), detail::single("count", count)});
  call.require_size("lengths", repeats.size(), from.size(), "one for each item");
  if (call.is_on_gpu()) return detail::gpu::decode(call, from, repeats, to, count);
  const Index landmark_count = (from.size() + detail::runs_per_landmark - 1) / detail::runs_per_landmark + 1;
  const Scratch<Index> scratch(context, landmark_count);
  const std::span checkpoints(scratch.data(), landmark_count);
  detail::find_landmarks(call, context, repeats, checkpoints);
  const Index size = checkpoints.back();
  call.require_room("out", to.size(), size, "the sum of the lengths");
  detail::require_index_type(call, "count", count, size);

  detail::write_as_array<T>(context, detail::part_of(to, 0, size), call.is_in_place(), [&](T* array) {
    detail::for_each_tile<T>(context, size, [&](Index first, Index length) {
      detail::decode_tile(from, repeats, checkpoints, first, length, array + first);
    });
  });
  return detail::deliver(size, count);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
