#include "lapack/abi/watch.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#include "lapack/tally.hpp"

namespace tilework::netlib {
namespace {

bool asks_for_log() {
  const char* const setting = std::getenv("TILEWORK_VERBOSE");
  return setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
}

const bool is_verbose = asks_for_log();
Tally* const tally = inherited_tally();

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
