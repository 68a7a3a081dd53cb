// Gives a routine its Fortran and C entry points. A routine is written once, as a function of a Caller and plain
// values, and the signature of each entry point follows from that function's.
#pragma once

#include <optional>
#include <tuple>

#include "caller.hpp"

namespace tilework::netlib {

template <class T>
concept IsOption = requires(T option) { option.letter; };

/// Fortran passes everything by address, and options as text.
template <class T>
using FromFortran = std::conditional_t<std::is_pointer_v<T>, T, std::conditional_t<IsOption<T>, const char*, const T*>>;
/// C passes only complex numbers by address, and options as enumerators.
template <class T>
using FromC = std::conditional_t<ComplexScalar<T>, const T*, std::conditional_t<IsOption<T>, int, T>>;

/// Whether TILEWORK_VERBOSE asks for a line about each call.
extern const bool is_verbose;

/// An argument as that line shows it: only sizes and options are.
struct Shown {
  template <class T>
  Shown(const T& argument) {  // NOLINT(google-explicit-constructor)
    if constexpr (IsOption<T>) letter = argument.letter;
    if constexpr (std::same_as<T, Int>) number = argument;
  }
  char letter = 0;
  std::optional<Int> number;
};

void log_call(const Caller& caller, std::initializer_list<Shown> arguments);

template <auto Routine>
struct Entry;

template <class Returned, class... Parameters, Returned (*Routine)(const Caller&, Parameters...)>
struct Entry<Routine> {
  using Result = Returned;
  template <int K>
  using Parameter = std::tuple_element_t<K, std::tuple<Parameters...>>;

  template <class... Passed>
  [[gnu::always_inline]] static Result call(const Caller& caller, Passed... passed) {
    if (is_verbose) log(caller, receive<Parameters>(passed)...);
    return Routine(caller, receive<Parameters>(passed)...);
  }

 private:
  template <class T, class Passed>
  static T receive(Passed passed) {
    if constexpr (std::same_as<Passed, const T*>) {
      return *passed;
    } else {
      return T(passed);
    }
  }
  [[gnu::cold, gnu::noinline]] static void log(const Caller& caller, Parameters... arguments) {
    log_call(caller, {arguments...});
  }
};

}  // namespace tilework::netlib

#if defined(__clang__)
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"  // std::complex is returned as C's complex numbers are.
#endif

// Lists of `Item(k, ...)` for k from 0.
#define TILEWORK_LIST_1(Item, ...) Item(0, __VA_ARGS__)
#define TILEWORK_LIST_2(Item, ...) TILEWORK_LIST_1(Item, __VA_ARGS__), Item(1, __VA_ARGS__)
#define TILEWORK_LIST_3(Item, ...) TILEWORK_LIST_2(Item, __VA_ARGS__), Item(2, __VA_ARGS__)
#define TILEWORK_LIST_4(Item, ...) TILEWORK_LIST_3(Item, __VA_ARGS__), Item(3, __VA_ARGS__)
#define TILEWORK_LIST_5(Item, ...) TILEWORK_LIST_4(Item, __VA_ARGS__), Item(4, __VA_ARGS__)
#define TILEWORK_LIST_6(Item, ...) TILEWORK_LIST_5(Item, __VA_ARGS__), Item(5, __VA_ARGS__)
#define TILEWORK_LIST_7(Item, ...) TILEWORK_LIST_6(Item, __VA_ARGS__), Item(6, __VA_ARGS__)
#define TILEWORK_LIST_8(Item, ...) TILEWORK_LIST_7(Item, __VA_ARGS__), Item(7, __VA_ARGS__)
#define TILEWORK_LIST_9(Item, ...) TILEWORK_LIST_8(Item, __VA_ARGS__), Item(8, __VA_ARGS__)
#define TILEWORK_LIST_10(Item, ...) TILEWORK_LIST_9(Item, __VA_ARGS__), Item(9, __VA_ARGS__)
#define TILEWORK_LIST_11(Item, ...) TILEWORK_LIST_10(Item, __VA_ARGS__), Item(10, __VA_ARGS__)
#define TILEWORK_LIST_12(Item, ...) TILEWORK_LIST_11(Item, __VA_ARGS__), Item(11, __VA_ARGS__)
#define TILEWORK_LIST_13(Item, ...) TILEWORK_LIST_12(Item, __VA_ARGS__), Item(12, __VA_ARGS__)
#define TILEWORK_LIST_14(Item, ...) TILEWORK_LIST_13(Item, __VA_ARGS__), Item(13, __VA_ARGS__)
#define TILEWORK_LIST_15(Item, ...) TILEWORK_LIST_14(Item, __VA_ARGS__), Item(14, __VA_ARGS__)
#define TILEWORK_LIST_16(Item, ...) TILEWORK_LIST_15(Item, __VA_ARGS__), Item(15, __VA_ARGS__)
#define TILEWORK_LIST_17(Item, ...) TILEWORK_LIST_16(Item, __VA_ARGS__), Item(16, __VA_ARGS__)
#define TILEWORK_LIST_18(Item, ...) TILEWORK_LIST_17(Item, __VA_ARGS__), Item(17, __VA_ARGS__)
#define TILEWORK_LIST_19(Item, ...) TILEWORK_LIST_18(Item, __VA_ARGS__), Item(18, __VA_ARGS__)
#define TILEWORK_LIST_20(Item, ...) TILEWORK_LIST_19(Item, __VA_ARGS__), Item(19, __VA_ARGS__)
#define TILEWORK_LIST_21(Item, ...) TILEWORK_LIST_20(Item, __VA_ARGS__), Item(20, __VA_ARGS__)
#define TILEWORK_LIST_22(Item, ...) TILEWORK_LIST_21(Item, __VA_ARGS__), Item(21, __VA_ARGS__)
#define TILEWORK_LIST_23(Item, ...) TILEWORK_LIST_22(Item, __VA_ARGS__), Item(22, __VA_ARGS__)

#define TILEWORK_PARAMETER(k, From, ...) From<Entry<__VA_ARGS__>::Parameter<k>> argument_##k
#define TILEWORK_ARGUMENT(k, ...) argument_##k

// Each of these defines `symbol`, for a routine with `count` arguments after its Caller.

#define TILEWORK_FORTRAN(symbol, count, ...)                                                      \
  extern "C" TILEWORK_API Entry<__VA_ARGS__>::Result symbol(                                      \
      TILEWORK_LIST_##count(TILEWORK_PARAMETER, FromFortran, __VA_ARGS__)) {                      \
    return Entry<__VA_ARGS__>::call(Caller(#symbol), TILEWORK_LIST_##count(TILEWORK_ARGUMENT, )); \
  }

#define TILEWORK_C(symbol, count, ...)                                                                  \
  extern "C" TILEWORK_API Entry<__VA_ARGS__>::Result symbol(                                            \
      TILEWORK_LIST_##count(TILEWORK_PARAMETER, FromC, __VA_ARGS__)) {                                  \
    return Entry<__VA_ARGS__>::call(Caller(#symbol, true), TILEWORK_LIST_##count(TILEWORK_ARGUMENT, )); \
  }

#define TILEWORK_VECTOR_ROUTINE(symbol, c_symbol, count, ...) \
  TILEWORK_FORTRAN(symbol, count, __VA_ARGS__) TILEWORK_C(c_symbol, count, __VA_ARGS__)

/// In C, the layout of the matrices comes first.
#define TILEWORK_MATRIX_ROUTINE(symbol, c_symbol, count, ...)                                                       \
  TILEWORK_FORTRAN(symbol, count, __VA_ARGS__)                                                                      \
  extern "C" TILEWORK_API void c_symbol(int order, TILEWORK_LIST_##count(TILEWORK_PARAMETER, FromC, __VA_ARGS__)) { \
    Entry<__VA_ARGS__>::call(Caller(#c_symbol, true, Order(order)), TILEWORK_LIST_##count(TILEWORK_ARGUMENT, ));    \
  }
