// The inputs on which the primitives and their rivals are timed. The tests check the answers.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <random>

#include "measure.hpp"

namespace tilework::bench {

template <class T>
struct Problem {
  std::span<T> items;
  /// These are as long, and free to write.
  std::span<T> out;
  std::span<T> spare;
  std::span<Index> places;
};

template <class T>
struct Job {
  std::function<void(const Problem<T>&)> work;
  bool changes_items = false;
  /// How many halves of the items are sorted first.
  Index sorted_halves = 0;
};

template <class T>
using Jobs = std::map<std::string, Job<T>>;

inline constexpr Index histogram_bins = 256;
inline constexpr Index top_count = 100;
/// Random items lie between minus and plus this.
template <class T>
inline constexpr double item_limit = std::integral<T> ? 0x1p31 : 1;

inline constexpr auto is_positive = [](auto x) { return x > 0; };
inline constexpr auto halved = [](auto x) { return x / 2; };
inline constexpr auto is_less = [](auto a, auto b) { return a < b; };

/// The linear searches look for these, or for four of the first, and do not find them.
template <class T>
inline constexpr std::array<T, 4> absent{3, 5, 7, 9};

/// Keeps a result from being optimised away.
void use(const auto& result) { asm volatile("" : : "r,m"(result) : "memory"); }

template <class T>
void fill_items(std::span<T> items, const std::string& kind, std::mt19937& engine) {
  const auto draw = [&] { return static_cast<T>(static_cast<std::int32_t>(engine()) * (item_limit<T> * 0x1p-31)); };
  std::vector<T> few(kind == "constant" ? 1 : 16);
  std::ranges::generate(few, draw);
  for (T& item : items) item = kind == "constant" || kind == "few" ? few[engine() % few.size()] : draw();
  if (kind == "sorted" || kind == "reversed") std::ranges::sort(items);
  if (kind == "reversed") std::ranges::reverse(items);
}

/// Millions of items a second. A small problem cycles through many inputs, so that no branch predictor can learn them.
template <class T>
double items_rate(const Job<T>& job, const std::string& kind, Index size) {
  const Index inputs = std::max<Index>(128 * 1024 / size, 1);
  Vector<T> pool(inputs * size);
  std::mt19937 engine(1);
  for (Index k = 0; k < inputs; ++k) fill_items(std::span(pool.data() + k * size, size), kind, engine);
  for (Index half = 0; half < 2 * inputs; ++half) {
    if (half % 2 < job.sorted_halves) std::ranges::sort(std::span(pool.data() + half * (size / 2), size / 2));
  }
  Vector<T> items(size);
  Vector<T> out(size);
  Vector<T> spare(size);
  Vector<Index> places(size);
  const auto whole = [](auto& vector) { return std::span(vector.data(), vector.size()); };
  Problem<T> problem{whole(items), whole(out), whole(spare), whole(places)};

  Index turn = 0;
  const auto next_input = [&] {
    return std::span(pool.data() + (turn = turn + 1 < inputs ? turn + 1 : 0) * size, size);
  };
  const auto restore = [&] { std::ranges::copy(next_input(), items.data()); };
  const double seconds = job.changes_items ? best_time_of(restore, [&] { job.work(problem); }) : best_time_of([&] {
    problem.items = next_input();
    job.work(problem);
  });
  return 1e-6 * static_cast<double>(size) / seconds;
}

/// The body of `main`. `jobs_for(T())` gives the jobs for a type.
int race(int argc, char** argv, const auto& jobs_for) {
  return report({argv, argv + argc}, 4, "JOB f32|i32 random|sorted|reversed|constant|few SIZE",
                [&](const Arguments& arguments) {
                  const auto rate = [&](const auto& jobs) {
                    require(jobs.contains(arguments[0]), "no job is called " + arguments[0]);
                    return items_rate(jobs.at(arguments[0]), arguments[2], std::stoll(arguments[3]));
                  };
                  // NOLINTNEXTLINE(bugprone-branch-clone)
                  return arguments[1] == "f32" ? rate(jobs_for(float())) : rate(jobs_for(std::int32_t()));
                });
}

}  // namespace tilework::bench
