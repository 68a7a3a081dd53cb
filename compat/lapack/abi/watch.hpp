// The log that TILEWORK_VERBOSE asks for, and the counts of `tilework run --report`.
#pragma once

#include <optional>

#include "lapack/abi/caller.hpp"

namespace tilework::netlib {

/// Whether either is asked for.
extern const bool is_watched;

/// An argument as the log prints it. Only sizes and options are printed.
struct Shown {
  template <class T>
  Shown(const T& argument) {  // NOLINT(google-explicit-constructor)
    if constexpr (IsOption<T>) letter = argument.letter;
    if constexpr (std::same_as<T, Int>) number = argument;
  }
  char letter = 0;
  std::optional<Int> number;
};

/// Returns the time, or 0 if there is no report.
std::int64_t begin_call(const Caller& caller, std::initializer_list<Shown> arguments);
void end_call(const char* symbol, std::int64_t start);

/// Lasts as long as one call.
class Watch {
 public:
  Watch(const char* symbol, std::int64_t start) : symbol_(symbol), start_(start) {}
  Watch(const Watch&) = delete;
  Watch& operator=(const Watch&) = delete;
  [[gnu::always_inline]] ~Watch() {
    if (start_ != 0) end_call(symbol_, start_);
  }

 private:
  const char* symbol_;
  std::int64_t start_;
};

}  // namespace tilework::netlib
