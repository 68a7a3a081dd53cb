// Selections and runs on the GPU.
#pragma once

#include <tilework/parallel/gpu/folds.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/distribute.hpp>
#endif

namespace tilework::detail::gpu {

struct CountChosen;
struct Distribute;
struct Partition;
struct SumLengths;
struct Expand;
struct FindRunEnds;
struct WriteRuns;

inline namespace TILEWORK_COMPILER {

/// Flags, or a predicate. The precompiled kernels take flags as bytes, so wider ones are converted first.
template <class Choice>
class Chooser {
 public:
  Chooser(const CheckedCall& call, const Choice& choice) : choice_(choice), bytes_(call, converted_size(choice)) {
    if constexpr (needs_converting()) gpu::copy(call, as_sequence(choice), bytes_.items());
  }

  auto get() const {
    if constexpr (needs_converting()) {
      return moved<bool>(bytes_.items());
    } else if constexpr (Readable<const Choice>) {
      return moved<ItemOf<const Choice>>(as_sequence(choice_));
    } else {
      return choice_;
    }
  }

 private:
  static constexpr bool needs_converting() {
    if constexpr (Readable<const Choice>) return !TILEWORK_COMPILES_KERNELS && sizeof(ItemOf<const Choice>) > 1;
    return false;
  }
  static Index converted_size([[maybe_unused]] const Choice& choice) {
    if constexpr (needs_converting()) return as_sequence(choice).size();
    return 0;
  }

  const Choice& choice_;
  Array<bool> bytes_;
};

/// Outputs that are shorter than the input cost a wait, to see that they have room. In a graph they are cut short.
template <class S, class First, class Second, std::size_t N>
void require_room(const CheckedCall& call, const S& items, const First& first, const Second& second,
                  const std::array<const char*, N>& names, const std::array<Index, N>& sizes) {
  if (*std::min_element(sizes.begin(), sizes.end()) >= items.size() || is_recording(call.context())) return;
  const Array<std::array<Index, N - 1>> counts(call, 1);
  run<CountChosen>(call, moved<typename S::Value>(items), Chooser(call, first).get(), Chooser(call, second).get(),
                   reinterpret_cast<Index*>(counts.data()));
  Index left = items.size();
  std::size_t k = 0;
  for (const Index count : read_back(call, counts.data())) {
    call.require_room(names[k], sizes[k], count, "that many go there");
    left -= count;
    ++k;
  }
  call.require_room(names[k], sizes[k], left, "that many go there");
}

template <class S, class First, class Second, class... Out>
void distribute(const CheckedCall& call, const S& items, const First& first, const Second& second, Index* counts,
                const Out&... outputs) {
  using T = typename S::Value;
  run<Distribute>(call, moved<T>(items), Chooser(call, first).get(), Chooser(call, second).get(), moved<T>(outputs)...,
                  counts);
}

template <class S, class Choice, class Chosen, class Others, class Count>
auto split(const CheckedCall& call, const S& items, const Choice& choice, const std::array<const char*, 2>& names,
           const Chosen& chosen, const Others& others, Count& count) {
  gpu::require_room(call, items, choice, Never(), names, {chosen.size(), others.size()});
  return gpu::deliver<Index>(call, count, [&](Index* found) {
    gpu::distribute(call, items, choice, Never(), found, chosen, discarded(0), others);
  });
}

template <class S, class FirstChoice, class SecondChoice, class First, class Second, class Others, class Counts>
auto split_in_three(const CheckedCall& call, const S& items, const FirstChoice& first_choice,
                    const SecondChoice& second_choice, const First& first, const Second& second, const Others& others,
                    Counts& counts) {
  gpu::require_room(call, items, first_choice, second_choice, std::array{"first", "second", "others"},
                    {first.size(), second.size(), others.size()});
  const Array<Index> found(call, 2);
  gpu::distribute(call, items, first_choice, second_choice, found.data(), first, second, others);
  if constexpr (std::same_as<std::remove_const_t<Counts>, Returned>) {
    const auto both = read_back(call, reinterpret_cast<std::array<Index, 2>*>(found.data()));
    return std::pair(both[0], both[1]);
  } else if constexpr (requires { counts.parts; }) {
    gpu::copy(call, stored(found.data(), 1), std::get<0>(counts.parts));
    gpu::copy(call, stored(found.data() + 1, 1), std::get<1>(counts.parts));
  } else {
    gpu::copy(call, zipped(stored(found.data(), 1), stored(found.data() + 1, 1)), as_sequence(counts));
  }
}

/// Lets `fill(heads)` write an item for each run of keys, and then copies the runs' first keys.
template <class Keys, class Equal, class KeysOut, class Count, class Fill>
auto for_each_run(const CheckedCall& call, const Keys& keys, const Equal& equal, const char* name,
                  const KeysOut& keys_out, Count& count, const Fill& fill) {
  const Heads heads(call, keys, equal);
  gpu::require_room(call, heads.flags(), heads.flags(), Never(), std::array{name, ""}, {keys_out.size(), keys.size()});
  const Array<typename Keys::Value> kept(call, call.is_in_place() ? keys.size() : 0);
  if (call.is_in_place()) gpu::copy(call, keys, kept.items());
  fill(heads);
  return gpu::deliver<Index>(call, count, [&](Index* found) {
    const auto keep_firsts = [&](const auto& from) {
      gpu::distribute(call, from, heads.flags(), Never(), found, keys_out, discarded(0), discarded(keys.size()));
    };
    if (call.is_in_place()) {
      keep_firsts(kept.items());
    } else {
      keep_firsts(keys);
    }
  });
}

template <class S, class Out, class Lengths, class Equal, class Count>
auto encode(const CheckedCall& call, const S& items, const Out& out, const Lengths& lengths, const Equal& equal,
            Count& count) {
  return gpu::for_each_run(call, items, equal, "lengths", out, count, [&](const Heads& heads) {
    if (items.size() > capacity<typename Lengths::Value> && !is_recording(call.context())) {
      const Array<Index> all(call, items.size());
      zero_bytes(call.context(), all.data(), items.size() * Index{sizeof(Index)});
      run<MeasureRuns>(call, heads.bytes(), items.size(), as<Index>(all.items()));
      Returned longest;
      require_index_type(call, "lengths", lengths, gpu::reduce<Index>(call, all.items(), {0}, Max(), longest));
    }
    run<MeasureRuns>(call, heads.bytes(), items.size(), as<Index>(lengths));
  });
}

template <class S, class Starts, class Lengths, class Equal, class Count>
auto find_long_runs(const CheckedCall& call, const S& items, const Starts& starts, const Lengths& lengths,
                    const Equal& equal, Count& count) {
  const Index most = items.size() / 2;
  const Heads heads(call, items, equal);
  const Array<Index> firsts(call, most), lasts(call, most), counts(call, 2);
  run_precompiled<FindRunEnds>(call, heads.bytes(), items.size(), firsts.data(), lasts.data(), counts.data());
  if (starts.size() < most && !is_recording(call.context())) {
    call.require_room("starts", starts.size(), read_back(call, counts.data()), "that many go there");
  }
  run<WriteRuns>(call, firsts.data(), lasts.data(), counts.data(), std::min(most, starts.size()), as<Index>(starts),
                 as<Index>(lengths));
  return gpu::deliver<Index>(call, count,
                             [&](Index* found) { copy_within(call.context(), counts.data(), sizeof(Index), found); });
}

template <class S, class Lengths, class Out, class Count>
auto decode(const CheckedCall& call, const S& items, const Lengths& lengths, const Out& out, Count& count) {
  using T = typename S::Value;
  const Array<Index> offsets(call, items.size() + 1);
  gpu::copy(call, lengths, stored(offsets.data(), items.size()));
  run_precompiled<SumLengths>(call, offsets.data(), items.size());
  Index* const total = offsets.data() + items.size();
  if (!is_recording(call.context())) {
    const Index size = read_back(call, total);
    if (size < 0) call.refuse("a length is negative, or their sum is too large");
    call.require_room("out", out.size(), size, "the sum of the lengths");
    require_index_type(call, "count", count, size);
  }
  run<Expand>(call, moved<T>(items), Segments{offsets.data(), items.size()}, moved<T>(out));
  return gpu::deliver<Index>(call, count,
                             [&](Index* size) { copy_within(call.context(), total, sizeof(Index), size); });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
