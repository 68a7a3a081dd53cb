// Gives a routine its entry points. A routine is written once, as a function of a Caller and of the types in
// arrays.hpp. The signature of each entry point follows from that function's, by one of the conventions.
#pragma once

#include <numeric>
#include <optional>

#include "lapack/abi/conventions.hpp"
#include "lapack/abi/define.hpp"

namespace tilework::netlib {

/// Whether TILEWORK_VERBOSE asks for a line about each call.
extern const bool is_verbose;

/// An argument as the TILEWORK_VERBOSE line prints it. Only sizes and options are printed.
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

template <class Convention, auto Routine>
struct Invoker;

template <class Convention, class Returned, class... Parameters, Returned (*Routine)(const Caller&, Parameters...)>
struct Invoker<Convention, Routine> {
  template <class P>
  using PassedFor = decltype(Convention::template passed<P>());
  using Passed = decltype((Types<>() + ... + PassedFor<Parameters>()));
  using Result = AbiType<Returned, typename Convention::Word>;

  [[gnu::always_inline]] static Result invoke(const Caller& caller, const auto&... passed) {
    const void* const addresses[]{&passed...};
    return with_addresses(caller, addresses, std::index_sequence_for<Parameters...>());
  }

 private:
  /// Where each parameter's arguments start.
  static constexpr std::size_t start_of(std::size_t parameter) {
    constexpr std::array counts{PassedFor<Parameters>::count...};
    return std::accumulate(counts.begin(), counts.begin() + parameter, std::size_t{0});
  }

  template <std::size_t... K>
  [[gnu::always_inline]] static Result with_addresses(const Caller& caller, const void* const* addresses,
                                                      std::index_sequence<K...> /*all*/) {
    return with_values(caller, receive<Parameters>(PassedFor<Parameters>(),
                                                   addresses + std::integral_constant<std::size_t, start_of(K)>())...);
  }

  [[gnu::always_inline]] static Result with_values(const Caller& caller, Parameters... arguments) {
    if (is_verbose) log(caller, arguments...);
    return static_cast<Result>(Routine(caller, arguments...));
  }

  template <class P>
  static P receive(Types<> /*none*/, const void* const* /*at*/) {
    return Convention::template receive<P>();
  }
  template <class P, class First, class... Second>
  static P receive(Types<First, Second...> /*types*/, const void* const* at) {
    return Convention::template receive<P>(*static_cast<const First*>(at[0]), *static_cast<const Second*>(at[1])...);
  }

  [[gnu::cold, gnu::noinline]] static void log(Caller caller, Parameters... arguments) {
    log_call(caller, {arguments...});
  }
};

/// What an entry point has beside its routine's arguments.
enum class Extra { none, layout_first, info_last };

template <class Convention, auto Routine, Extra Has = Extra::none,
          class Passed = typename Invoker<Convention, Routine>::Passed>
struct Entry;

template <class Convention, auto Routine, class... Passed>
struct Entry<Convention, Routine, Extra::none, Types<Passed...>> : Invoker<Convention, Routine> {
  using Signature = typename Entry::Result(Passed...);
  [[gnu::always_inline]] static auto call(const char* symbol, Passed... passed) {
    return Entry::invoke(Caller(Convention::abi, symbol), passed...);
  }
};

template <class Convention, auto Routine, class... Passed>
struct Entry<Convention, Routine, Extra::layout_first, Types<Passed...>> : Invoker<Convention, Routine> {
  using Signature = typename Entry::Result(int, Passed...);
  [[gnu::always_inline]] static auto call(const char* symbol, int layout, Passed... passed) {
    return Entry::invoke(Caller(Convention::abi, symbol, Order(layout)), passed...);
  }
};

template <class Convention, auto Routine, class... Passed>
struct Entry<Convention, Routine, Extra::info_last, Types<Passed...>> : Invoker<Convention, Routine> {
  using Signature = void(Passed..., typename Convention::Word*);
  static void call(const char* symbol, Passed... passed, typename Convention::Word* info) {
    *info = Entry::invoke(Caller(Convention::abi, symbol), passed...);
  }
};

}  // namespace tilework::netlib

// Each macro defines entry points whose integers have the type `Word`, which must be declared where it is used.

#define TILEWORK_FORTRAN(symbol, ...) TILEWORK_DEFINE(symbol, Entry<Fortran<Word>, __VA_ARGS__>)
#define TILEWORK_C(symbol, ...) TILEWORK_DEFINE(symbol, Entry<Cblas<Word>, __VA_ARGS__>)
#define TILEWORK_VECTOR_ROUTINE(symbol, c_symbol, ...) \
  TILEWORK_FORTRAN(symbol, __VA_ARGS__) TILEWORK_C(c_symbol, __VA_ARGS__)
#define TILEWORK_MATRIX_ROUTINE(symbol, c_symbol, ...) \
  TILEWORK_FORTRAN(symbol, __VA_ARGS__) TILEWORK_DEFINE(c_symbol, Entry<Cblas<Word>, __VA_ARGS__, Extra::layout_first>)

#define TILEWORK_LAPACK(symbol, ...) TILEWORK_DEFINE(symbol, Entry<Fortran<Word>, __VA_ARGS__, Extra::info_last>)
#define TILEWORK_LAPACKE(symbol, ...) TILEWORK_DEFINE(symbol, Entry<Lapacke<Word>, __VA_ARGS__, Extra::layout_first>)

// These apply one of the macros above in two precisions, or in four. Further template arguments follow the type.

#define TILEWORK_REAL(Define, s, d, routine, ...) \
  Define(s, routine<float __VA_OPT__(, ) __VA_ARGS__>) Define(d, routine<double __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_COMPLEX(Define, c, z, routine, ...) \
  Define(c, routine<C64 __VA_OPT__(, ) __VA_ARGS__>) Define(z, routine<C128 __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_FOUR(Define, s, d, c, z, ...) \
  TILEWORK_REAL(Define, s, d, __VA_ARGS__) TILEWORK_COMPLEX(Define, c, z, __VA_ARGS__)
