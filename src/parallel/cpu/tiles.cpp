// Kernels that move or mark the items of a tile.
#include <hwy/cache_control.h>

#include "parallel/kernels.hpp"
#include "runtime/cpu/lanes.hpp"
#include "runtime/cpu/permutation.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using detail::Marks;

/// A plain loop, which the compiler vectorises.
template <class From, class To>
void convert_items(const void* __restrict items, Index count, void* __restrict out) {
  for (Index i = 0; i < count; ++i) {
    const auto item = static_cast<Accumulator<From>>(static_cast<const From*>(items)[i]);
    static_cast<To*>(out)[i] = static_cast<To>(item);  // NOLINT(bugprone-signed-char-misuse): an int8 is a number.
  }
}

template <class From>
struct ConvertTo {
  template <class To>
  auto operator()(To /*type*/) const -> void (*)(const void*, Index, void*) {
    if constexpr (detail::has_conversion<From, To> || (std::same_as<From, To> && sizeof(To) == 8))
      return convert_items<From, To>;
    return nullptr;
  }
};

struct ConvertFrom {
  NumberType to;
  template <class From>
  auto operator()(From /*type*/) const {
    return detail::with_number_type(to, ConvertTo<From>());
  }
};

void convert(NumberType from, const void* items, Index count, NumberType to, void* out) {
  detail::with_number_type(from, ConvertFrom{to})(items, count, out);
}

using MarkTag = hn::ScalableTag<std::uint8_t>;
constexpr Index mark_lanes = hn::MaxLanes(MarkTag());

HWY_INLINE auto are_wanted(const std::uint8_t* marks, Marks wanted) {
  const MarkTag d;
  const auto above_least = hn::Sub(hn::LoadU(d, marks), hn::Set(d, wanted.least));
  return hn::Eq(hn::Min(above_least, hn::Set(d, static_cast<std::uint8_t>(wanted.most - wanted.least))), above_least);
}

Index count_marks(const std::uint8_t* marks, Index count, Marks wanted) {
  Index found = 0;
  Index i = 0;
  for (; i + mark_lanes <= count; i += mark_lanes) found += hn::CountTrue(MarkTag(), are_wanted(marks + i, wanted));
  for (; i < count; ++i) found += wanted.contain(marks[i]) ? 1 : 0;
  return found;
}

/// Narrow items are widened for the while, since few processors can compress them.
template <class T>
Index compress_as(const void* items, const std::uint8_t* marks, Index count, Marks wanted, void* out,
                  detail::Lead lead) {
  using Lane = std::conditional_t<sizeof(T) < 4, std::int32_t, T>;
  const hn::ScalableTag<Lane> d;
  const hn::Rebind<T, decltype(d)> narrow;
  constexpr Index width = hn::MaxLanes(d);
  const T* const from = static_cast<const T*>(items);
  T* to = static_cast<T*>(out);
  Index i = 0;
  for (; i + mark_lanes <= count; i += mark_lanes) {
    std::uint64_t bits = bits_of(MarkTag(), are_wanted(marks + i, wanted));
    TILEWORK_UNROLL_FULLY
    for (Index k = 0; k < mark_lanes; k += cache_line / size_of<T>) prefetch_far(from + i + k, lead.bytes);
    if (bits == 0) continue;
    TILEWORK_UNROLL_FULLY
    for (Index k = 0; k < mark_lanes; k += width, bits >>= width) {
      const std::uint64_t choice = bits % (1 << width);
      if constexpr (sizeof(T) < 4) {
        const auto wide = hn::PromoteTo(d, hn::LoadU(narrow, from + i + k));
        hn::StoreU(hn::DemoteTo(narrow, chosen_first<Lane>(wide, choice)), narrow, to);
      } else {
        hn::StoreU(chosen_first<Lane>(hn::LoadU(d, from + i + k), choice), d, to);
      }
      to += count_chosen<width>(choice);
    }
  }
  for (; i < count; to += wanted.contain(marks[i++]) ? 1 : 0) store_to(to, load_as<T>(from + i));
  return to - static_cast<T*>(out);
}

Index compress(const void* items, Index item_bytes, const std::uint8_t* marks, Index count, Marks wanted, void* out,
               detail::Lead lead) {
  constexpr std::array by_size{compress_as<std::uint8_t>, compress_as<std::uint16_t>, compress_as<std::uint32_t>,
                               compress_as<std::uint64_t>};
  return by_size[std::countr_zero(static_cast<unsigned>(item_bytes))](items, marks, count, wanted, out, lead);
}

void stream(const std::byte* from, Index bytes, std::byte* to) {
  const hn::ScalableTag<std::uint8_t> d;
  const Index head = std::min(bytes, static_cast<Index>(-reinterpret_cast<std::uintptr_t>(to) % cache_line));
  std::memcpy(to, from, head);
  Index i = head;
  for (; i + cache_line <= bytes; i += cache_line) {
    TILEWORK_UNROLL_FULLY
    for (Index k = i; k < i + cache_line; k += mark_lanes) {
      hn::Stream(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + k)), d,
                 reinterpret_cast<std::uint8_t*>(to + k));
    }
  }
  std::memcpy(to + i, from + i, bytes - i);
  hwy::FlushStream();
}

template <RealScalar R>
void find_slots(const R* samples, Index count, const parallel::EvenBins<R>& given, std::int32_t* out) {
  const parallel::EvenBins<R> bins = given;
  const Tag<R> d;
  const hn::Rebind<std::int32_t, Tag<R>> narrow;
  const Vec<R> one = broadcast<R>(1);
  for (Index i = 0; i < count; i += lanes<R>) {
    prefetch_far(samples + i, 4 * kib);
    const Vec<R> x = load(samples + i);
    const Vec<R> place = hn::Mul(hn::Sub(x, broadcast(bins.low)), broadcast(bins.scale));
    const Vec<R> nearest =
        hn::Round(hn::Min(hn::IfThenElseZero(hn::Gt(place, zero<R>()), place), broadcast<R>(bins.count)));
    auto passes = hn::Gt(place, nearest);
    if (!hn::AllFalse(d, hn::Le(hn::Abs(hn::Sub(place, nearest)), broadcast(bins.deviation)))) {
      passes = hn::Ge(x, hn::GatherIndex(d, bins.edges, hn::ConvertTo(hn::RebindToSigned<Tag<R>>(), nearest)));
    }
    const Vec<R> slots = hn::Add(nearest, hn::IfThenElseZero(passes, one));
    if constexpr (sizeof(R) == 4) {
      hn::StoreU(hn::NearestInt(slots), narrow, out + i);
    } else {
      hn::StoreU(hn::DemoteTo(narrow, slots), narrow, out + i);
    }
  }
}

constexpr parallel::TileKernels tile_kernels{convert, count_marks,       compress,
                                             stream,  find_slots<float>, find_slots<double>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(parallel::TileKernels, HWY_NAMESPACE::tile_kernels);
