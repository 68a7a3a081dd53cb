// Gives a routine its entry points. Each takes its parameters from its declaration in magma_v2.h, and passes them on in
// our own types, from which the routine deduces its precision.
#pragma once

#include "call.hpp"

namespace tilework::magma {

template <class Function>
struct Signature;

template <class Returned, class... Parameters>
struct Signature<Returned(Parameters...)> {
  using Result = Returned;
  template <int K>
  using Parameter = std::tuple_element_t<K, std::tuple<Parameters...>>;
};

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

/// A routine gets neither the count of GPUs nor `info`, which it returns.
template <bool CountsGpus, bool HasInfo, class Routine, class... Arguments>
Int enter(const char* symbol, const Routine& routine, Arguments... arguments) noexcept {
  const std::tuple all{arguments...};
  Call call(symbol);
  if constexpr (CountsGpus)
    call.gpus = static_cast<int>(std::clamp<Index>(std::abs(Index{std::get<0>(all)}), 1, std::max(gpu_count(), 1)));
  const Int info = [&]<std::size_t... K>(std::index_sequence<K...>) {
    return routine(call, ours(std::get<CountsGpus + K>(all))...);
  }(std::make_index_sequence<sizeof...(Arguments) - CountsGpus - HasInfo>());
  if constexpr (HasInfo) *std::get<sizeof...(Arguments) - 1>(all) = info;
  return info;
}

/// All but one of the `_m` routines start with that count.
constexpr bool counts_gpus(std::string_view symbol) { return symbol.ends_with("_m") && !symbol.ends_with("geev_m"); }

}  // namespace tilework::magma

#define TILEWORK_MAGMA_PARAMETER(k, symbol) Signature<decltype(::symbol)>::Parameter<k> argument_##k

/// Defines `symbol`, which has `count` parameters.
#define TILEWORK_MAGMA(symbol, count, ...)                                                                           \
  extern "C" Signature<decltype(::symbol)>::Result symbol(TILEWORK_LIST_##count(TILEWORK_MAGMA_PARAMETER, symbol)) { \
    using Own = Signature<decltype(::symbol)>;                                                                       \
    return static_cast<Own::Result>(enter<counts_gpus(#symbol), std::same_as<Own::Parameter<(count)-1>, Int*>>(      \
        #symbol, [](const Call& call, auto... arguments) { return __VA_ARGS__(call, arguments...); },                \
        TILEWORK_LIST_##count(TILEWORK_ARGUMENT, )));                                                                \
  }

#define TILEWORK_MAGMA_TWO(single, twice, ...) TILEWORK_MAGMA(single, __VA_ARGS__) TILEWORK_MAGMA(twice, __VA_ARGS__)
#define TILEWORK_MAGMA_FOUR(s, d, c, z, ...) TILEWORK_MAGMA_TWO(s, d, __VA_ARGS__) TILEWORK_MAGMA_TWO(c, z, __VA_ARGS__)
