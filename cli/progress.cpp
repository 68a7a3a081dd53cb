#include "progress.hpp"

#include <chrono>
#include <cstdio>

#include <fmt/format.h>
#include <unistd.h>

namespace tilework::cli {

Progress::Progress() {
  if (isatty(STDERR_FILENO) != 0) display_ = std::jthread([this](const std::stop_token& stop) { show(stop); });
}

void Progress::begin(std::string stage) {
  const std::lock_guard lock(mutex_);
  stage_ = std::move(stage);
  fraction_.reset();
}

void Progress::advance(double fraction) {
  const std::lock_guard lock(mutex_);
  fraction_ = fraction;
}

void Progress::show(const std::stop_token& stop) {
  using namespace std::chrono_literals;
  constexpr const char* erase_line = "\r\x1b[K";
  const auto start = std::chrono::steady_clock::now();
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  bool shown = false;
  while (!alarm.wait_for(lock, stop, shown ? 100ms : 300ms, [&] { return stop.stop_requested(); })) {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    const std::string percent = fraction_ ? fmt::format(" {:.0f}%", 100 * *fraction_) : "";
    std::fprintf(stderr, "%s%s%s  %.1f s", erase_line, stage_.c_str(), percent.c_str(), elapsed.count());
    shown = true;
  }
  if (shown) std::fputs(erase_line, stderr);
}

}  // namespace tilework::cli
