// Pack, unpack and accumulate on a GPU, in one launch. Neighbouring threads take neighbouring words of the packed
// bytes.
#include <tilework/parallel/operators.hpp>
#include <tilework/simt/launch.hpp>

#include "datatype/transfer/gpu_move.hpp"
#include "runtime/with_width.hpp"

namespace tilework::datatype {

/// Where a packed byte comes from and goes to.
struct Ends {
  const std::byte* from;
  std::byte* to;
  Destination destination;
};

TILEWORK_DEVICE inline Ends ends_of(const GpuMove& move, Index at) {
  const Destination found = move.pattern.follow(move.first + at);
  auto* const memory = reinterpret_cast<std::byte*>(move.base + found.offset);  // NOLINT(performance-no-int-to-ptr)
  return move.is_pack ? Ends{memory, move.packed + at, found} : Ends{move.packed + at, memory, found};
}

/// Calls `step(i)` for each i below `count`, on one thread.
template <class Step>
void in_order(const Context& context, Index count, const Step& step) {
  simt::for_each(context, 1, [count, step] TILEWORK_DEVICE(Index) {
    for (Index i = 0; i < count; ++i) step(i);
  });
}

template <int Width>
struct Carried {
  simt::Word<Width> word;
  simt::Word<Width>* to;
};

template <int Width>
void move_words(const Context& context, const GpuMove& move) {
  using Word = simt::Word<Width>;
  const auto read = [move] TILEWORK_DEVICE(Index i) {
    const Ends ends = ends_of(move, i * Width);
    return Carried<Width>{*reinterpret_cast<const Word*>(ends.from), reinterpret_cast<Word*>(ends.to)};
  };
  const auto write = [] TILEWORK_DEVICE(Index, const Carried<Width>& carried) { *carried.to = carried.word; };
  if (!move.is_ordered) return simt::map(context, move.bytes / Width, read, write);
  in_order(context, move.bytes / Width, [read, write] TILEWORK_DEVICE(Index i) { write(i, read(i)); });
}

template <class Real>
struct Complex {
  Real re;
  Real im;
};

template <class T>
TILEWORK_DEVICE T combined(Operation operation, T a, T b) {
  if constexpr (std::integral<T>) {
    if (operation == Operation::logical_and) return a != 0 && b != 0;
    if (operation == Operation::logical_or) return a != 0 || b != 0;
    if (operation == Operation::logical_xor) return (a != 0) != (b != 0);
  }
  return detail::combine(operation, a, b);
}

template <class Real>
TILEWORK_DEVICE Complex<Real> combined(Operation operation, Complex<Real> a, Complex<Real> b) {
  if (operation == Operation::sum) return {a.re + b.re, a.im + b.im};
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

/// An element may lie at any address, though a GPU can load it whole only from a multiple of its size.
template <class T>
TILEWORK_DEVICE void combine_as(Operation operation, const Ends& ends) {
  if ((reinterpret_cast<std::uintptr_t>(ends.from) | reinterpret_cast<std::uintptr_t>(ends.to)) % alignof(T) == 0) {
    T& there = *reinterpret_cast<T*>(ends.to);
    there = combined(operation, there, *reinterpret_cast<const T*>(ends.from));
    return;
  }
  T values[2];
  auto* const bytes = reinterpret_cast<std::byte*>(values);
  for (std::size_t k = 0; k < sizeof(T); ++k) {
    bytes[k] = ends.to[k];
    bytes[sizeof(T) + k] = ends.from[k];
  }
  values[0] = combined(operation, values[0], values[1]);
  for (std::size_t k = 0; k < sizeof(T); ++k) ends.to[k] = bytes[k];
}

TILEWORK_DEVICE inline void combine_element(Operation operation, const Ends& ends) {
  // clang-format off
  switch (ends.destination.element) {  // NOLINTBEGIN(bugprone-branch-clone)
    case Element::i8: return combine_as<std::int8_t>(operation, ends);
    case Element::i16: return combine_as<std::int16_t>(operation, ends);
    case Element::i32: return combine_as<std::int32_t>(operation, ends);
    case Element::i64: return combine_as<std::int64_t>(operation, ends);
    case Element::u16: return combine_as<std::uint16_t>(operation, ends);
    case Element::u32: return combine_as<std::uint32_t>(operation, ends);
    case Element::u64: return combine_as<std::uint64_t>(operation, ends);
    case Element::f32: return combine_as<float>(operation, ends);
    case Element::f64: return combine_as<double>(operation, ends);
    case Element::c64: return combine_as<Complex<float>>(operation, ends);
    case Element::c128: return combine_as<Complex<double>>(operation, ends);
    default: return combine_as<std::uint8_t>(operation, ends);
  }  // NOLINTEND(bugprone-branch-clone)
  // clang-format on
}

void move_on_gpu(const Context& context, const GpuMove& move, Index offsets) {
  runtime::with_width(offsets | move.base | reinterpret_cast<std::uintptr_t>(move.packed) | move.first | move.bytes,
                      [&](auto width) { move_words<decltype(width)::value>(context, move); });
}

void accumulate_on_gpu(const Context& context, const GpuMove& move, Index smallest_element, Operation operation) {
  const auto step = [move, smallest_element, operation] TILEWORK_DEVICE(Index i) {
    const Ends ends = ends_of(move, i * smallest_element);
    if (ends.destination.starts_element) combine_element(operation, ends);
  };
  const Index count = move.bytes / smallest_element;
  if (move.is_ordered) {
    in_order(context, count, step);
  } else {
    simt::for_each(context, count, step);
  }
}

}  // namespace tilework::datatype
