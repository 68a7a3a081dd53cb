// Gives a routine its entry points. Each takes its parameters from its declaration in magma_v2.h, and passes them on in
// our own types, from which the routine deduces its precision.
#pragma once

#include "caller.hpp"
#include "lapack/abi/define.hpp"

namespace tilework::magma {

/// The same type with std::complex in the place of MAGMA's, behind any pointers.
template <class T>
struct Ours : std::type_identity<T> {};
template <>
struct Ours<magmaFloatComplex> : std::type_identity<C64> {};
template <>
struct Ours<magmaDoubleComplex> : std::type_identity<C128> {};
template <class T>
struct Ours<const T> : std::type_identity<const typename Ours<T>::type> {};
template <class T>
struct Ours<T*> : std::type_identity<typename Ours<T>::type*> {};

/// Becomes whichever option the routine takes.
struct Letter {
  template <netlib::IsOption Option>
  operator Option() const {  // NOLINT(google-explicit-constructor)
    return Option(&letter);
  }
  char letter;
};

template <class T>
auto ours(T argument) {
  if constexpr (std::is_enum_v<T>) {
    return Letter{letter_of(argument)};
  } else if constexpr (std::is_pointer_v<T>) {
    return reinterpret_cast<typename Ours<T>::type>(argument);
  } else {
    return std::bit_cast<typename Ours<T>::type>(argument);
  }
}

template <class Declared, auto Routine, bool CountsGpus>
struct Entry;

/// A routine gets neither the count of GPUs nor `info`, which it returns.
template <class Result, class... Passed, auto Routine, bool CountsGpus>
struct Entry<Result(Passed...), Routine, CountsGpus> {
  using Signature = Result(Passed...);

  static Result call(const char* symbol, Passed... passed) noexcept {
    constexpr std::size_t last = sizeof...(Passed) - 1;
    constexpr bool has_info = std::same_as<std::tuple_element_t<last, std::tuple<Passed...>>, Int*>;
    const std::tuple all{passed...};
    MagmaCaller caller(symbol);
    if constexpr (CountsGpus)
      caller.gpus = static_cast<int>(std::clamp<Index>(std::abs(Index{std::get<0>(all)}), 1, std::max(gpu_count(), 1)));
    const auto info = static_cast<Int>([&]<std::size_t... K>(std::index_sequence<K...>) {
      return Routine(caller, ours(std::get<CountsGpus + K>(all))...);
    }(std::make_index_sequence<sizeof...(Passed) - CountsGpus - has_info>()));
    if constexpr (has_info) *std::get<last>(all) = info;
    return static_cast<Result>(info);
  }
};

/// Whether a routine's first argument is the number of GPUs, as in every `_m` routine but geev_m.
constexpr bool counts_gpus(std::string_view symbol) { return symbol.ends_with("_m") && !symbol.ends_with("geev_m"); }

}  // namespace tilework::magma

/// Defines `symbol` as a call of a function template.
#define TILEWORK_MAGMA(symbol, ...)                                                       \
  constexpr auto routine_of_##symbol = [](const MagmaCaller& caller, auto... arguments) { \
    return __VA_ARGS__(caller, arguments...);                                             \
  };                                                                                      \
  TILEWORK_DEFINE(symbol, Entry<decltype(::symbol), routine_of_##symbol, counts_gpus(#symbol)>)

#define TILEWORK_MAGMA_TWO(s, d, ...) TILEWORK_MAGMA(s, __VA_ARGS__) TILEWORK_MAGMA(d, __VA_ARGS__)
#define TILEWORK_MAGMA_FOUR(s, d, c, z, ...) TILEWORK_MAGMA_TWO(s, d, __VA_ARGS__) TILEWORK_MAGMA_TWO(c, z, __VA_ARGS__)
