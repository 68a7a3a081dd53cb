// Plain loops over keys, which the compiler vectorises. Each copies the code, so that no store can change it.
#include "parallel/kernels.hpp"
#include "runtime/cpu/lanes.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using parallel::KeyCode;
using parallel::Packing;
using parallel::RankRange;

template <class Code>
bool encode(const KeyCode& key_code, void* keys, Index count) {
  const KeyCode code = key_code;
  Code* const x = static_cast<Code*>(keys);
  const Code negative_zero = code.encode(std::numeric_limits<Code>::min());
  const auto first_nan = static_cast<Code>(code.first_nan);
  Code has_ties = 0;
  for (Index i = 0; i < count; ++i) {
    const Code encoded = code.encode(load_as<Code>(x + i));
    has_ties |= static_cast<Code>((encoded == negative_zero) | (encoded >= first_nan));
    store_to(x + i, encoded);
  }
  return has_ties != 0 && code.is_floating();
}

template <class Code>
void decode(const KeyCode& key_code, void* keys, Index count) {
  const KeyCode code = key_code;
  Code* const x = static_cast<Code*>(keys);
  for (Index i = 0; i < count; ++i) store_to(x + i, code.decode(load_as<Code>(x + i)));
}

template <class Code>
RankRange range(const KeyCode& key_code, const void* keys, Index count) {
  using Rank = std::make_unsigned_t<Code>;
  const KeyCode code = key_code;
  Rank low = std::numeric_limits<Rank>::max();
  Rank high = 0;
  for (Index i = 0; i < count; ++i) {
    const auto rank = static_cast<Rank>(code.rank(load_as<Code>(static_cast<const Code*>(keys) + i)));
    low = rank < low ? rank : low;
    high = rank > high ? rank : high;
  }
  return {low, high};
}

template <class Code>
void pack(const KeyCode& key_code, const void* __restrict keys, Index first, Index count, const Packing& how,
          Index* __restrict out) {
  const KeyCode code = key_code;
  const Packing packing = how;
  for (Index i = 0; i < count; ++i)
    out[i] = packing.pack(code.rank(load_as<Code>(static_cast<const Code*>(keys) + i)), first + i);
}

template <class Code>
constexpr parallel::KeyKernels::OneWidth of_width{encode<Code>, decode<Code>, range<Code>, pack<Code>};

constexpr parallel::KeyKernels all_key_kernels{
    {of_width<std::int8_t>, of_width<std::int16_t>, of_width<std::int32_t>, of_width<std::int64_t>}};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(parallel::KeyKernels, HWY_NAMESPACE::all_key_kernels);
