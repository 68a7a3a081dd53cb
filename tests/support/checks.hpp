// Seeded random trials, and expecting a refusal.
#pragma once

#include <random>

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <tilework/base/error.hpp>
#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  Index between(Index least, Index most) { return least + static_cast<Index>(engine_() % (most - least + 1)); }
  bool one_in(Index count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  /// Up to `most`, and often tiny.
  Index extent(Index most) { return between(0, one_in(4) ? std::min<Index>(most, 4) : most); }

 private:
  std::mt19937 engine_;
};

/// Runs `trial(dice)` this many times, or until it fails.
template <class Trial>
void for_each_seed(unsigned count, const Trial& trial) {
  for (unsigned seed = 0; seed < count && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    Dice dice(seed);
    trial(dice);
  }
}

/// Runs `trial(context, dice)` this many times on each instruction set, with one to three threads.
template <class Trial>
void for_each_trial(unsigned count, const Trial& trial) {
  for (const Isa isa : available_isas()) {
    SCOPED_TRACE(to_string(isa));
    int runs = 0;
    for_each_seed(count, [&](Dice& dice) { trial(Context({.threads = 1 + runs++ % 3, .isa = isa}), dice); });
  }
}

/// Matches a function that throws an error with this text in its message.
template <class Exception = Error>
auto refuses(const std::string& text) {
  return testing::ThrowsMessage<Exception>(testing::HasSubstr(text));
}

}  // namespace tilework::test
