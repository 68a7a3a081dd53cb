#include "huge_pages.hpp"

#include <bit>
#include <cstdint>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string_view>

#include <sys/mman.h>

namespace tilework::python {
namespace {

constexpr std::size_t huge_page = 2 << 20;

/// MADV_COLLAPSE. A kernel before 6.1 refuses it, which does no harm.
constexpr int collapse = 25;

/// Moving an array costs about as much as this many uses gain.
constexpr std::size_t least_uses = 8;

/// A program whose arrays do not recur must not make the table grow.
constexpr std::size_t most_arrays = 1024;

/// The memory is XLA's.
bool is_asked_for() {
  static const char* const setting = std::getenv("TILEWORK_MPI_HUGE_PAGES");
  static const bool is_on = setting != nullptr && std::string_view(setting) == "1";
  return is_on;
}

std::size_t count_use(const std::byte* address) {
  static std::mutex lock;
  static auto* const uses = new std::map<const std::byte*, std::size_t>;  // Programs may still be running at exit.
  const std::lock_guard guard(lock);
  if (uses->size() == most_arrays) uses->clear();
  return ++(*uses)[address];
}

}  // namespace

void note_use(std::span<const std::byte> array) {
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(array.data()) % huge_page;
  if (array.size() < skipped + huge_page || !is_asked_for()) return;
  // An address may have been mapped anew since, and may be so before every use. So the advice is repeated, ever more
  // rarely.
  if (const std::size_t uses = count_use(array.data()); uses < least_uses || !std::has_single_bit(uses)) return;
  madvise(const_cast<std::byte*>(array.data()) + skipped, (array.size() - skipped) / huge_page * huge_page, collapse);
}

}  // namespace tilework::python
