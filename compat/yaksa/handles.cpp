#include "handles.hpp"

#include <map>

namespace tilework::yaksa {
namespace {

constexpr yaksa_type_t builtin_count = YAKSA_TYPE__LONG_DOUBLE_INT + 1;

template <class... T>
void append(std::vector<Element>& elements) {
  (elements.push_back(element_of<T>), ...);
}

/// In the order of their handles. Names for one element share a type, since a struct of them is not padded.
std::vector<Datatype> make_builtins() {
  std::vector<Element> elements;
  append<bool, char, signed char, unsigned char, wchar_t>(elements);
  append<int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t>(elements);
  append<int, unsigned, short, unsigned short, long, unsigned long, long long, unsigned long long>(elements);
  append<int_fast8_t, int_fast16_t, int_fast32_t, int_fast64_t>(elements);
  append<uint_fast8_t, uint_fast16_t, uint_fast32_t, uint_fast64_t>(elements);
  append<int_least8_t, int_least16_t, int_least32_t, int_least64_t>(elements);
  append<uint_least8_t, uint_least16_t, uint_least32_t, uint_least64_t>(elements);
  append<uint8_t, intmax_t, uintmax_t, size_t, intptr_t, uintptr_t, ptrdiff_t>(elements);
  append<float, double, long double, std::complex<float>, std::complex<double>, std::complex<long double>>(elements);
  using enum Element;
  elements.insert(elements.end(), {f32_int, f64_int, i64_int, i32_int, i16_int, long_double_int});

  std::vector<Datatype> types{Datatype().resized(0, 0)};
  std::map<Element, Datatype> shared;
  for (const Element element : elements) {
    const Datatype plain(element);
    types.push_back(shared.try_emplace(element, plain.resized(0, plain.extent())).first->second);
  }
  return types;
}

}  // namespace

const Datatype& builtin_type(yaksa_type_t handle) {
  if (handle >= builtin_count) throw Error("no type has the handle " + std::to_string(handle));
  static const auto* const builtins = new std::vector(make_builtins());  // Never destroyed: exit handlers may pack.
  return (*builtins)[handle];
}

yaksa_type_t new_handle(const Datatype& type) {
  if (&type.node() == &builtin_type(YAKSA_TYPE__NULL).node()) return YAKSA_TYPE__NULL;
  return reinterpret_cast<yaksa_type_t>(new Datatype(type));
}

void free_handle(yaksa_type_t handle) {
  if (handle >= builtin_count) delete &type_of(handle);
}

int report(const char* function, const std::exception& error) {
  std::fprintf(stderr, "tilework: %s: %s\n", function, error.what());
  if (dynamic_cast<const NotSupported*>(&error) != nullptr) return YAKSA_ERR__NOT_SUPPORTED;
  const bool lacks_memory =
      dynamic_cast<const OutOfMemory*>(&error) != nullptr || dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  return lacks_memory ? YAKSA_ERR__OUT_OF_MEM : YAKSA_ERR__INTERNAL;
}

}  // namespace tilework::yaksa
