#include "datatype/description/elements.hpp"

#include <array>

#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>

namespace tilework {
namespace datatype {
namespace {

constexpr unsigned bits_of(auto... operations) { return ((1U << static_cast<unsigned>(operations)) | ...); }

constexpr unsigned copied = bits_of(Operation::replace);
constexpr unsigned arithmetic = copied | bits_of(Operation::sum, Operation::product);
constexpr unsigned ordered = arithmetic | bits_of(Operation::min, Operation::max);
constexpr unsigned logical = copied | bits_of(Operation::logical_and, Operation::logical_or, Operation::logical_xor);
constexpr unsigned bitwise = copied | bits_of(Operation::bitwise_and, Operation::bitwise_or, Operation::bitwise_xor);
constexpr unsigned all = ordered | logical | bitwise;

template <class T>
constexpr ElementFacts single(std::string_view name, unsigned operations) {
  return {name, sizeof(T), alignof(T), 0, operations};
}

template <class T>
constexpr ElementFacts pair(std::string_view name) {
  return {name, sizeof(T), std::max(alignof(T), alignof(int)), round_up(sizeof(T), alignof(int)), copied};
}

constexpr std::array<ElementFacts, element_count> elements{
    single<std::byte>("byte", bitwise),
    single<bool>("boolean", logical),
    single<std::int8_t>("i8", all),
    single<std::int16_t>("i16", all),
    single<std::int32_t>("i32", all),
    single<std::int64_t>("i64", all),
    single<std::uint8_t>("u8", all),
    single<std::uint16_t>("u16", all),
    single<std::uint32_t>("u32", all),
    single<std::uint64_t>("u64", all),
    single<float>("f32", ordered),
    single<double>("f64", ordered),
    single<long double>("long_double", ordered),
    single<std::complex<float>>("c64", arithmetic),
    single<std::complex<double>>("c128", arithmetic),
    single<std::complex<long double>>("complex_long_double", arithmetic),
    pair<std::int16_t>("i16_int"),
    pair<std::int32_t>("i32_int"),
    pair<std::int64_t>("i64_int"),
    pair<float>("f32_int"),
    pair<double>("f64_int"),
    pair<long double>("long_double_int"),
};

}  // namespace

const ElementFacts& facts_of(Element element) {
  const auto number = static_cast<std::size_t>(element);
  if (number >= elements.size()) throw Error(fmt::format("no element has the number {}", static_cast<int>(element)));
  return elements[number];
}

void require_valid(Operation operation) { static_cast<void>(to_string(operation)); }

}  // namespace datatype

std::string_view to_string(Element element) { return datatype::facts_of(element).name; }

}  // namespace tilework
