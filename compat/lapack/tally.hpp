// What `tilework run --report` shares with every process that it starts: a file that each maps and adds its calls to.
// So nothing is lost when a process forks, or ends by a signal.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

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

/// That of the command that started this process, or null. A process may outlive the command. The path then names
/// nothing, or some other file, which must be left alone.
inline Tally* inherited_tally() {
  const char* const path = std::getenv(Tally::variable);
  struct stat status {};
  if (path == nullptr || stat(path, &status) != 0 || status.st_size != sizeof(Tally)) return nullptr;
  const int file = open(path, O_RDWR | O_CLOEXEC);
  void* const memory = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  auto* const mapped = static_cast<Tally*>(memory);
  return mapped->mark == Tally::its_mark ? mapped : nullptr;
}

}  // namespace tilework::netlib
