#include "lapack/abi/watch.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "lapack/tally.hpp"

namespace tilework::netlib {
namespace {

bool asks_for_log() {
  const char* const setting = std::getenv("TILEWORK_VERBOSE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

/// A process may outlive the command. The path then names nothing, or some other file, which must be left alone.
Tally* map_tally() {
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

const bool is_verbose = asks_for_log();
Tally* const tally = map_tally();

std::int64_t now() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

void log_call(const Caller& caller, std::initializer_list<Shown> arguments) {
  char line[512] = "";  // One write, so that threads do not mix their lines.
  char* end = line;
  for (const Shown& argument : arguments) {
    if (argument.number) end += std::sprintf(end, " %lld", static_cast<long long>(*argument.number));
    if (argument.letter != 0) end += std::sprintf(end, " %c", argument.letter);
  }
  std::fprintf(stderr, "tilework: %s%s%s\n", caller.symbol(), caller.is_row_major() ? " row-major" : "", line);
}

}  // namespace

const bool is_watched = is_verbose || tally != nullptr;

std::int64_t begin_call(const Caller& caller, std::initializer_list<Shown> arguments) {
  if (is_verbose) log_call(caller, arguments);
  if (tally == nullptr) return 0;
  tally->row_of(caller.symbol()).calls.fetch_add(1, std::memory_order_relaxed);
  return now();
}

void end_call(const char* symbol, std::int64_t start) {
  const std::int64_t elapsed = now() - start;
  tally->row_of(symbol).nanoseconds.fetch_add(elapsed, std::memory_order_relaxed);
}

}  // namespace tilework::netlib
