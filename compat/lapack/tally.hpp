// What `tilework run --report` shares with every process that it starts: a file that each maps and adds its calls to.
// So nothing is lost when a process forks, or ends by a signal.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <string_view>

namespace tilework::netlib {

struct Tally {
  /// The environment variable that holds the file's path.
  static constexpr const char* variable = "TILEWORK_REPORT";
  static constexpr std::uint64_t its_mark = 0x796c6c6174'7774;

  struct Row {
    /// The name's hash, or 0 while the row is free.
    std::atomic<std::uint64_t> key;
    std::atomic<std::int64_t> calls;
    std::atomic<std::int64_t> nanoseconds;
    std::array<char, 40> name;
  };

  Row& row_of(std::string_view name) {
    const std::uint64_t key = std::hash<std::string_view>()(name) | 1;
    for (std::uint64_t place = key / 2;; ++place) {
      Row& row = rows[place % rows.size()];
      std::uint64_t found = row.key.load(std::memory_order_relaxed);
      if (found == 0 && row.key.compare_exchange_strong(found, key)) {
        name.copy(row.name.data(), row.name.size() - 1);
        return row;
      }
      if (found == key) return row;
    }
  }

  std::uint64_t mark;
  /// More than there are routines.
  std::array<Row, 4096> rows;
};

}  // namespace tilework::netlib
