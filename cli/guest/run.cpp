// `tilework run`. Without a report, the program takes the command's place. With one, the command waits for it.
#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include "commands.hpp"
#include "guest/library.hpp"
#include "guest/supervise.hpp"
#include "lapack/tally.hpp"

namespace tilework::cli {
namespace {

using netlib::Tally;

void append_to(const char* variable, const std::string& item) {
  const char* const earlier = std::getenv(variable);
  const std::string items = earlier != nullptr && *earlier != '\0' ? fmt::format("{}:{}", earlier, item) : item;
  setenv(variable, items.c_str(), 1);
}

void preload(const std::filesystem::path& library) {
  if (library.native().find_first_of(":;") != std::string::npos)
    throw Error(fmt::format("the loader cannot preload {}, whose path has a colon or semicolon", library.native()));
  if (library.native().find(' ') == std::string::npos) return append_to("LD_PRELOAD", library);
  // A space ends an item of LD_PRELOAD, but not one of the search path.
  append_to("LD_LIBRARY_PATH", library.parent_path());
  append_to("LD_PRELOAD", library.filename());
}

/// The file has no name of its own, so it goes when the command does, however that ends.
const Tally& share_tally() {
  const int file = memfd_create("tilework-report", MFD_CLOEXEC);
  require(file >= 0 && ftruncate(file, sizeof(Tally)) == 0, "make the report's file");
  void* const memory = mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  require(memory != MAP_FAILED, "map the report's file");
  setenv(Tally::variable, fmt::format("/proc/{}/fd/{}", getpid(), file).c_str(), 1);
  auto& tally = *static_cast<Tally*>(memory);
  tally.mark = Tally::its_mark;
  return tally;
}

void print_report(const Tally& tally) {
  std::vector<const Tally::Row*> rows;
  for (const Tally::Row& row : tally.rows) {
    if (row.calls > 0) rows.push_back(&row);
  }
  if (rows.empty()) {
    std::fputs(
        "tilework: nothing was served. The program called none of our routines, or has its BLAS linked in or "
        "under other names.\n",
        stderr);
    return;
  }
  // Processes that the program left behind may still be counting.
  std::vector<std::tuple<std::int64_t, std::int64_t, std::string_view>> lines;
  lines.reserve(rows.size());
  for (const Tally::Row* row : rows) lines.emplace_back(row->nanoseconds, row->calls, row->name.data());
  std::ranges::sort(lines, std::greater());
  std::string text = fmt::format("{:<20}{:>12}{:>12}\n", "tilework served", "calls", "seconds");
  const auto add_line = [&](std::string_view name, std::int64_t calls, std::int64_t nanoseconds) {
    text += fmt::format("  {:<18}{:>12}{:>12.6f}\n", name, calls, static_cast<double>(nanoseconds) * 1e-9);
  };
  std::int64_t all_calls = 0, all_nanoseconds = 0;
  for (const auto& [nanoseconds, calls, symbol] : lines) {
    add_line(symbol.substr(0, symbol.find_last_not_of('_') + 1), calls, nanoseconds);
    all_calls += calls;
    all_nanoseconds += nanoseconds;
  }
  add_line("total", all_calls, all_nanoseconds);
  std::fputs(text.c_str(), stderr);
}

void add_to(Tally& outer, const Tally& inner) {
  for (const Tally::Row& row : inner.rows) {
    if (row.calls == 0) continue;
    Tally::Row& sum = outer.row_of(row.name.data());
    sum.calls += row.calls;
    sum.nanoseconds += row.nanoseconds;
  }
}

}  // namespace

void run_program(const RunOptions& options) {
  static_cast<void>(Context().threads());  // A bad TILEWORK_ variable is refused here, and not by each call of BLAS.
  preload(guest_library());
  if (!options.report) become(options.command);
  Tally* const outer = netlib::inherited_tally();
  const Tally& tally = share_tally();
  const int status = supervise(options.command);
  if (outer != nullptr) add_to(*outer, tally);
  print_report(tally);
  end_as(status);
}

}  // namespace tilework::cli
