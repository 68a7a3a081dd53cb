// The Markdown tables of the GPU's benchmarks, and how their rows are timed.
#pragma once

#include <algorithm>
#include <functional>

#include <tilework/runtime/gpu.hpp>

#include "measure.hpp"

namespace tilework::bench {

using Work = std::function<void()>;

/// Seconds for one call. A rival that is absent has 0.
struct Times {
  double ours, theirs;
};

/// Seconds for each of `calls` calls, queued one after another.
inline double time_calls(const Context& context, const Work& work, Index calls = 1) {
  return timing::time_calls(context, work, calls) / static_cast<double>(calls);
}

/// The median of five batches of about 10 ms. The two sides take turns, because a GPU slows down as it heats up. Ours
/// runs last, so that its result can be checked.
inline Times race(const Context& context, const Work& ours, const Work& theirs = nullptr) {
  constexpr double batch_seconds = 0.01;
  constexpr int batches = 5;
  const Work* const sides[]{&theirs, &ours};
  std::array<double, batches> seconds[2]{};
  Index calls[2]{};
  for (int batch = 0; batch < batches; ++batch) {
    for (int side = theirs ? 0 : 1; side < 2; ++side) {
      if (batch == 0) {
        time_calls(context, *sides[side]);  // Loads the kernels.
        calls[side] = 1 + static_cast<Index>(batch_seconds / time_calls(context, *sides[side]));
      }
      seconds[side][batch] = time_calls(context, *sides[side], calls[side]);
    }
  }
  for (auto& side : seconds) std::ranges::sort(side);
  return {seconds[1][batches / 2], seconds[0][batches / 2]};
}

/// A row that fails says so, and the next is still measured.
class Table {
 public:
  /// Only rows whose titles start with `filter` are measured.
  explicit Table(std::string filter) : filter_(std::move(filter)) {}

  /// Starts a table whose rates are amounts per second. It is printed with its first row.
  void start(const std::string& unit, const std::string& rival) {
    heading_ = fmt::format("\n| {} | Tilework | {} | Ratio | Tilework, ms |\n|---|---|---|---|---|\n", unit, rival);
  }

  void row(const std::string& title, double amount, const std::function<Times()>& measure) {
    if (!title.starts_with(filter_)) return;
    ++rows_;
    fmt::print("{}| {} | ", std::exchange(heading_, {}), title);
    std::fflush(stdout);  // A row that hangs has its name in the log.
    try {
      const auto [ours, theirs] = measure();
      const std::string rival = theirs > 0 ? fmt::format("{:.4g} | {:.2f}", amount / theirs, theirs / ours) : "|";
      fmt::print("{:.4g} | {} | {:.4g} |\n", amount / ours, rival, 1e3 * ours);
    } catch (const std::exception& error) {
      fmt::print("FAILED: {} | | | |\n", error.what());
      ++failures_;
    }
    std::fflush(stdout);
  }

  void require_success() const {
    require(rows_ > 0, fmt::format("no row starts with '{}'", filter_));
    require(failures_ == 0, fmt::format("{} of {} rows failed", failures_, rows_));
  }

 private:
  std::string filter_, heading_;
  int rows_ = 0, failures_ = 0;
};

/// The body of `main`, for the command line `SIZE [FILTER]`.
inline int tabulate(std::span<char*> command, const char* size_means,
                    const std::function<void(const Context&, Index size, Table&)>& fill) {
  try {
    require(command.size() == 2 || command.size() == 3,
            fmt::format("usage: {} SIZE [START OF THE ROWS' TITLES], where SIZE is {}", command[0], size_means));
    Table table(command.size() == 3 ? command[2] : "");
    fill(Context({.device = Device::gpu()}), std::stol(command[1]), table);
    table.require_success();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}

}  // namespace tilework::bench
