// Reductions and scans on the GPU. Segments and keys both come down to heads: a byte for each item that tells whether
// it starts a run, and one more for the end.
#pragma once

#include <tilework/parallel/gpu/run.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/reduce.hpp>
#include <tilework/parallel/gpu/kernels/runs.hpp>
#endif

namespace tilework::detail::gpu {

struct Reduce;
struct FindBest;
struct FindBestOfRows;
struct Scan;
struct MarkRuns;
struct MarkSegments;
struct ScanRuns;
struct ReduceRuns;
struct ReduceSegments;
struct MeasureRuns;

inline namespace TILEWORK_COMPILER {

class Heads : Array<std::uint8_t> {
 public:
  template <class Keys, class Equal>
  Heads(const CheckedCall& call, const Keys& keys, const Equal& equal) : Array(call, keys.size() + 1) {
    run<MarkRuns>(call, compared<typename Keys::Value>(keys), equal, data());
  }
  Heads(const CheckedCall& call, const Segments& segments, Index size) : Array(call, size + 1) {
    run_precompiled<MarkSegments>(call, segments, size, data());
  }

  const std::uint8_t* bytes() const { return data(); }
  Stored<std::uint8_t> flags() const { return stored(data(), items().size() - 1); }
};

/// Into a T.
template <class T, class S, class Operator, class Result>
auto reduce(const CheckedCall& call, const S& items, const Seed<Accumulator<T>>& initial, const Operator& op,
            Result& result) {
  using Total = Accumulator<T>;
  const auto fold = gpu::make_fold<T, typename S::Value>(call, op);
  return gpu::deliver<Total, T>(call, result,
                                [&](Total* total) { run<Reduce>(call, as<Total>(items), initial, fold, total); });
}

/// A copy of a future value, in the type that it is combined in.
template <class T>
class StoredSeed : Array<T> {
 public:
  template <class S>
  StoredSeed(const CheckedCall& call, const S& place) : Array<T>(call, 1) {
    gpu::copy(call, place, this->items());
  }

  Seed<T> seed() const { return {std::nullopt, this->data()}; }
};

template <class Result, class S, class Offsets, class Out, class Operator>
void segmented_reduce(const CheckedCall& call, const S& items, const Offsets& offsets, const Out& out,
                      const Accumulator<Result>& initial, const Operator& op) {
  using T = Accumulator<Result>;
  const auto fold = gpu::make_fold<Result, typename S::Value>(call, op);
  const gpu::Offsets bounds(call, offsets, items.size());
  const Heads heads(call, bounds.segments(), items.size());
  run<ReduceSegments>(call, heads.bytes(), bounds.segments(), as<T>(items), as<T>(out), initial, fold);
}

template <class Result, class S, class Out, class T, class Operator>
void scan_runs(const CheckedCall& call, const Heads& heads, const Segments& segments, const S& items, const Out& out,
               const std::optional<T>& seed, const Operator& op) {
  run<ScanRuns>(call, heads.bytes(), segments, as<T>(items), as<T>(out), seed,
                gpu::make_fold<Result, typename S::Value>(call, op));
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
