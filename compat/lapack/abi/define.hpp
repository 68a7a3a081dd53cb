#pragma once

#include <tilework/base/api.hpp>

#if defined(__clang__)
#pragma clang diagnostic ignored "-Wreturn-type-c-linkage"  // std::complex is returned as C's complex numbers are.
#endif

/// Defines the C function `symbol`, of the type `Entry::Signature`, as a call of `Entry::call(name, arguments...)`. A C
/// function cannot be a template, but it can be the friend of one, and so get its parameters from a pack. Taking its
/// address makes the compiler emit it.
#define TILEWORK_DEFINE(symbol, ...) TILEWORK_DEFINE_AS(symbol, #symbol, __VA_ARGS__)
#define TILEWORK_DEFINE_AS(symbol, name, ...)                                                \
  using Entry_##symbol = __VA_ARGS__;                                                        \
  extern "C" TILEWORK_API Entry_##symbol::Signature symbol;                                  \
  template <class Signature>                                                                 \
  struct Definition_##symbol;                                                                \
  template <class Result, class... Passed>                                                   \
  struct Definition_##symbol<Result(Passed...)> {                                            \
    friend Result symbol(Passed... passed) { return Entry_##symbol::call(name, passed...); } \
  };                                                                                         \
  template struct Definition_##symbol<Entry_##symbol::Signature>;                            \
  [[gnu::used]] constexpr auto* address_of_##symbol = &symbol;
