// Sorting keys alone, in place. Keys with equal codes are identical, so the sort of the codes need not be stable. Only
// zeros and NaNs are equal without being identical, and those are put back in their first order afterwards.
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/parallel/select.hpp>

#include "parallel/kernels.hpp"
#include "parallel/quicksort.hpp"

namespace tilework::parallel {
namespace {

template <class Code>
void counting_sort(const Context& context, Code* codes, Index size) {
  constexpr Index values = Index{1} << (8 * sizeof(Code));
  constexpr Index least = -values / 2;
  const int threads = threads_for(context, static_cast<double>(size), 128 * kib + 8 * values);
  const Index block = divide_up(size, threads);
  const Scratch<Index> scratch(context, threads * values + 1);
  Index* const starts = scratch.data();
  std::fill_n(starts, threads * values + 1, 0);
  parallel_for_blocks(threads, size, block, [&](Index first, Index count) {
    Index* const counts = starts + 1 + first / block * values - least;
    for (const Code code : std::span(codes + first, count)) ++counts[code];
  });
  for (Index k = 1; k <= values; ++k) {
    for (Index thread = 1; thread < threads; ++thread) starts[k] += starts[k + thread * values];
    starts[k] += starts[k - 1];
  }
  detail::for_each_segment(context, stored(starts, values + 1), [&](Index k, Index first, Index count) {
    std::fill_n(codes + first, count, static_cast<Code>(k + least));
  });
}

template <class Code>
void sort_codes(const Context& context, Code* codes, Index size, Index first, Index end) {
  if constexpr (sizeof(Code) >= 4) {
    quickselect(context, KeyRange<Code>{codes, size}, codes + first, codes + end);
  } else if (size >= Index{1} << (8 * sizeof(Code))) {
    counting_sort(context, codes, size);
  } else {
    detail::Buffer<std::int32_t> wide(size);
    std::copy_n(codes, size, wide.data());
    sort_codes(context, wide.data(), size, first, end);
    std::copy_n(wide.data(), size, codes);
  }
}

template <class Code>
void sort_keeping_ties(const Context& context, const KeyCode& code, Code* codes, Index size) {
  const Code zero = code.lower_zero<Code>();
  const auto is_zero = [zero](Code x) { return x == zero || x == zero + 1; };
  const auto is_tied = [is_zero, nan = static_cast<Code>(code.first_nan)](Code x) { return is_zero(x) || x >= nan; };
  const Scratch<Code> scratch(context, size);
  const auto ties = stored(scratch.data(), select(context, stored(codes, size), is_tied, stored(scratch.data(), size)));
  sort_codes(context, codes, size, 0, size);

  Code* const end = codes + size;
  Code* const zeros = std::lower_bound(codes, end, zero);
  Code* const nans = std::lower_bound(zeros, end, code.first_nan);
  partition_two_way(context, ties, is_zero, stored(zeros, nans - zeros), stored(nans, end - nans));
}

void sort_by_codes(const Context& context, const KeyCode& code, void* keys, Index size, Index first, Index end,
                   bool is_stable) {
  const auto& simd = key_kernels(context, code);
  with_code_type(code.bytes, [&]<class Code>(Code) {
    Code* const codes = static_cast<Code*>(keys);
    if (code.is_identity()) return sort_codes(context, codes, size, first, end);
    const auto decode = [&] {
      detail::for_each_tile<Code>(context, size, [&](Index i, Index count) { simd.decode(code, codes + i, count); });
    };
    std::atomic<bool> has_ties = false;
    detail::for_each_tile<Code>(context, size, [&](Index i, Index count) {
      if (simd.encode(code, codes + i, count)) has_ties = true;
    });
    try {
      if (has_ties && is_stable) {
        sort_keeping_ties(context, code, codes, size);
      } else {
        sort_codes(context, codes, size, first, end);
      }
    } catch (...) {  // Lacking memory must not cost the caller the keys.
      decode();
      throw;
    }
    decode();
  });
}

}  // namespace
}  // namespace tilework::parallel

namespace tilework::detail {

void sort_keys(const Context& context, const KeyOrder& order, void* keys, Index size) {
  const parallel::KeyCode code(order);
  if (order.bit_count < 8 * code.bytes) return sort_rows(context, order, keys, nullptr, 0, size);
  parallel::sort_by_codes(context, code, keys, size, 0, size, true);
}

void sort_places(const Context& context, const KeyOrder& order, void* keys, Index size, Index first, Index end) {
  parallel::sort_by_codes(context, parallel::KeyCode(order), keys, size, first, end, false);
}

}  // namespace tilework::detail
