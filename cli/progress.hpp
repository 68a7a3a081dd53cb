#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>
#include <string>
#include <thread>

namespace tilework::cli {

/// A status line on standard error, if that is a terminal. It appears once the work has lasted long enough to wonder
/// about, and is erased at the end.
class Progress {
 public:
  Progress();

  void begin(std::string stage);
  void advance(double fraction);

 private:
  void show(const std::stop_token& stop);

  std::mutex mutex_;
  std::string stage_;
  std::optional<double> fraction_;
  std::jthread display_;
};

}  // namespace tilework::cli
