#include "mpi/numbers.hpp"

#include <bit>

namespace tilework::mpi {
namespace {

struct NumberFacts {
  std::string_view name;
  Index bytes;
  MPI_Datatype type;
  /// The type supports the operations from `first` to `last`, in the order of the enumeration.
  Operation first, last;
  std::optional<Element> element;
};

std::span<const NumberFacts> all_numbers() {
  using enum Operation;
  static const NumberFacts facts[]{
      {"untyped elements", 1, MPI_BYTE, replace, replace, {}},
      {"bool", 1, MPI_C_BOOL, logical_and, logical_xor, Element::boolean},
      {"i8", 1, MPI_INT8_T, sum, bitwise_xor, Element::i8},
      {"i16", 2, MPI_INT16_T, sum, bitwise_xor, Element::i16},
      {"i32", 4, MPI_INT32_T, sum, bitwise_xor, Element::i32},
      {"i64", 8, MPI_INT64_T, sum, bitwise_xor, Element::i64},
      {"u8", 1, MPI_UINT8_T, sum, bitwise_xor, Element::u8},
      {"u16", 2, MPI_UINT16_T, sum, bitwise_xor, Element::u16},
      {"u32", 4, MPI_UINT32_T, sum, bitwise_xor, Element::u32},
      {"u64", 8, MPI_UINT64_T, sum, bitwise_xor, Element::u64},
      {"f16", 2, MPI_UINT16_T, sum, max, {}},
      {"bf16", 2, MPI_UINT16_T, sum, max, {}},
      {"f32", 4, MPI_FLOAT, sum, max, Element::f32},
      {"f64", 8, MPI_DOUBLE, sum, max, Element::f64},
      {"c64", 8, MPI_C_FLOAT_COMPLEX, sum, product, Element::c64},
      {"c128", 16, MPI_C_DOUBLE_COMPLEX, sum, product, Element::c128},
  };
  return facts;
}

const NumberFacts& facts_of(Number number) { return all_numbers()[static_cast<std::size_t>(number)]; }

/// In the order of Operation.
std::span<const MPI_Op> predefined() {
  static const MPI_Op handles[]{MPI_OP_NULL, MPI_SUM,  MPI_PROD, MPI_MIN, MPI_MAX, MPI_LAND,
                                MPI_LOR,     MPI_LXOR, MPI_BAND, MPI_BOR, MPI_BXOR};
  return handles;
}

std::optional<Operation> operation_of(Reduction reduction) {
  const auto found = std::ranges::find(predefined(), reduction.handle);
  if (found == predefined().end()) return std::nullopt;
  return static_cast<Operation>(found - predefined().begin());
}

/// A minimum or maximum that is bitwise commutative, even for NaNs and signed zeros, since ranks may combine their
/// operands in different orders.
template <Operation Step, class T>
T extreme(T x, T y) {
  const T first = Step == Operation::min ? std::min(x, y) : std::max(x, y);
  if constexpr (std::integral<T>) {
    return first;
  } else {  // With no branch, so that the loop is vectorized. The two differ only as zeros or NaNs.
    using Bits = std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>;
    const auto one = std::bit_cast<Bits>(first);
    const auto other = std::bit_cast<Bits>(Step == Operation::min ? std::min(y, x) : std::max(y, x));
    const auto both = std::bit_cast<T>(Step == Operation::min ? one | other : one & other);
    return std::isunordered(x, y) ? std::numeric_limits<T>::quiet_NaN() : both;
  }
}

/// Each step is done in the type Wide, and rounded or wrapped to T.
template <class T, class Wide, Operation Step>
void combine(void* from, void* into, int* count, MPI_Datatype* /*type*/) {
  const T* const left = static_cast<const T*>(from);
  T* const right = static_cast<T*>(into);
  for (int i = 0, end = *count; i < end; ++i) {
    const auto x = static_cast<Wide>(left[i]), y = static_cast<Wide>(right[i]);
    right[i] = static_cast<T>(Step == Operation::sum       ? x + y
                              : Step == Operation::product ? x * y
                                                           : extreme<Step>(x, y));
  }
}

template <class T, class Wide = T>
MPI_Op own_operation(Operation operation) {
  using enum Operation;
  const auto create = [](MPI_User_function* function) {
    MPI_Op handle = MPI_OP_NULL;
    MPI_Op_create(function, 1, &handle);
    return handle;
  };
  static const MPI_Op handles[]{MPI_OP_NULL, create(combine<T, Wide, sum>), create(combine<T, Wide, product>),
                                create(combine<T, Wide, min>), create(combine<T, Wide, max>)};
  return handles[static_cast<int>(operation)];
}

/// Our own MPI_Op, where the predefined one will not do. MPI has no 16-bit floats, and its min and max drop a NaN.
/// MPICH 4.0 compares unsigned integers as signed, and Open MPI 4.1 saturates narrow sums.
std::optional<MPI_Op> substitute(Number number, Operation operation) {
  using enum Number;
  const bool adds = operation == Operation::sum, compares = operation == Operation::min || operation == Operation::max;
  if (number == f16) return own_operation<Half, float>(operation);
  if (number == bf16) return own_operation<BFloat16, float>(operation);
  if (number == f32 && compares) return own_operation<float>(operation);
  if (number == f64 && compares) return own_operation<double>(operation);
  if ((number == u8 || number == i8) && adds) return own_operation<std::uint8_t, unsigned>(operation);
  if ((number == u16 || number == i16) && adds) return own_operation<std::uint16_t, unsigned>(operation);
  if (number == u8 && compares) return own_operation<std::uint8_t, unsigned>(operation);
  if (number == u16 && compares) return own_operation<std::uint16_t, unsigned>(operation);
  if (number == u32 && compares) return own_operation<std::uint32_t>(operation);
  if (number == u64 && compares) return own_operation<std::uint64_t>(operation);
  return std::nullopt;
}

}  // namespace

std::string_view to_string(Number number) { return facts_of(number).name; }
Index bytes_of(Number number) { return facts_of(number).bytes; }

Number number_from(Element element) {
  const auto found = std::ranges::find(all_numbers(), element, &NumberFacts::element);
  return found == all_numbers().end() ? Number::other : static_cast<Number>(found - all_numbers().begin());
}

Reduction::Reduction(Operation operation) {
  if (to_string(operation) == "replace") throw Error("replace is not a reduction");
  handle = predefined()[static_cast<std::size_t>(operation)];
}

std::string_view to_string(Reduction reduction) {
  const std::optional<Operation> operation = operation_of(reduction);
  return !operation ? "user's operation" : operation == Operation::replace ? "null operation" : to_string(*operation);
}

std::optional<NativeReduction> native_reduction(Number number, Reduction reduction) {
  const NumberFacts& facts = facts_of(number);
  if (number == Number::other) return std::nullopt;
  const std::optional<Operation> operation = operation_of(reduction);
  if (!operation) return NativeReduction{facts.type, reduction.handle, true};
  if (operation < facts.first || operation > facts.last) return std::nullopt;
  const std::optional<MPI_Op> own = substitute(number, *operation);
  return NativeReduction{facts.type, own.value_or(reduction.handle), own.has_value()};
}

}  // namespace tilework::mpi
