// How every benchmark is timed, and what they share.
#pragma once

#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include <fmt/format.h>

#include <tilework/array/random.hpp>

#include "../cli/profile/timing.hpp"

namespace tilework::bench {

using timing::best_time;
using timing::time_once;

using Arguments = std::vector<std::string>;

/// How long each figure is measured for.
inline double budget_seconds = 0.25;

template <class Work>
double best_time_of(const Work& work) {
  return best_time(budget_seconds, [&](Index count) {
    return time_once([&] {
      for (Index i = 0; i < count; ++i) work();
    });
  });
}

/// For work that destroys its input: `restore` runs before each call, off the clock.
template <class Restore, class Work>
double best_time_of(const Restore& restore, const Work& work) {
  return best_time(budget_seconds, [&](Index count) {
    double seconds = 0;
    for (Index i = 0; i < count; ++i) {
      restore();
      seconds += time_once(work);
    }
    return seconds;
  });
}

/// Prepares inputs without starting our thread pool, which would spin beside a rival's.
inline const Context& one_thread() {
  static const Context context({.threads = 1});
  return context;
}

template <Scalar T>
Matrix<T> random_input(Index rows, Index cols, std::uint64_t seed) {
  auto a = Matrix<T>::uninitialized({rows, cols});
  fill_random(one_thread(), a, seed);
  return a;
}

/// A random Hermitian matrix, made positive definite by its diagonal.
template <Scalar T>
Matrix<T> positive_definite_input(Index n) {
  Matrix<T> a = random_input<T>(n, n, 1);
  for (Index j = 0; j < n; ++j) {
    a(j, j) = static_cast<Real<T>>(2 * n);
    for (Index i = 0; i < j; ++i) a(i, j) = conjugate(a(j, i));
  }
  return a;
}

inline void require(bool holds, const std::string& complaint) {
  if (!holds) throw Error(complaint);
}

/// The body of `main`: prints the one number that `benchmark` returns.
template <class Benchmark>
int report(std::span<char*> command, std::size_t arguments, const char* usage, const Benchmark& benchmark) {
  try {
    require(command.size() == arguments + 1, fmt::format("usage: {} {}", command[0], usage));
    fmt::print("{}\n", benchmark(Arguments(command.begin() + 1, command.end())));
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace tilework::bench
