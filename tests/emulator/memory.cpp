#include "memory.hpp"

#include <cstring>

#include <fmt/format.h>
#include <sanitizer/asan_interface.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>

#include "emulator.hpp"

namespace tilework::emulator {
namespace {

/// What a real allocator promises.
constexpr Index alignment = 256;

Index page() { return sysconf(_SC_PAGESIZE); }

/// Tells whether a margin still holds its poison, and restores it. The address sanitizer then watches it for reads.
bool renew_margin(char* margin, Index bytes) {
  static const std::vector<char> intact(page(), static_cast<char>(poison));
  ASAN_UNPOISON_MEMORY_REGION(margin, bytes);
  const bool is_intact = std::memcmp(margin, intact.data(), bytes) == 0;
  std::memset(margin, poison, bytes);
  ASAN_POISON_MEMORY_REGION(margin, bytes);
  return is_intact;
}

}  // namespace

void* Memory::allocate(Index bytes, runtime::Location location) {
  if (!location.is_host()) {
    if (bytes > settings().memory_bytes - used_[location.gpu]) return nullptr;
    used_[location.gpu] += bytes;
  }
  const Index page_bytes = round_up(bytes, page());
  void* const mapped =
      mmap(nullptr, page_bytes + 2 * page(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  char* const pages = static_cast<char*>(mapped) + page();
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  if (!settings().only_counts) std::memset(pages, poison, page_bytes);
  char* const data = pages + page_bytes - round_up(bytes, alignment);
  renew_margin(pages, data - pages);
  renew_margin(data + bytes, round_up(bytes, alignment) - bytes);
  if (!location.is_host()) mprotect(pages, page_bytes, PROT_NONE);
  regions_.emplace(data, Region{location, bytes, pages, page_bytes});
  return data;
}

std::shared_ptr<void> Memory::release(void* memory) {
  const Region region = regions_.at(static_cast<char*>(memory));
  if (!region.location.is_host()) used_[region.location.gpu] -= region.bytes;
  return {memory, [this, region](void* data) {
            regions_.erase(static_cast<char*>(data));
            char* const end = static_cast<char*>(data) + region.bytes;
            ASAN_UNPOISON_MEMORY_REGION(region.pages, static_cast<char*>(data) - region.pages);
            ASAN_UNPOISON_MEMORY_REGION(end, region.pages + region.page_bytes - end);
            munmap(region.pages - page(), region.page_bytes + 2 * page());
          }};
}

runtime::Location Memory::locate(const void* pointer) const {
  const auto* const address = static_cast<const char*>(pointer);
  auto found = regions_.upper_bound(address);
  if (found == regions_.begin()) return {};
  --found;
  return std::less()(address, found->first + found->second.bytes) ? found->second.location : runtime::Location();
}

void Memory::expose(std::optional<int> gpu, FunctionRef<void()> work) {
  const auto for_each_exposed = [&](const auto& visit) {
    for (const auto& [data, region] : regions_) {
      if (!region.location.is_host() && (!gpu || region.location.gpu == gpu)) visit(data - region.pages, region);
    }
  };
  for_each_exposed(
      [](Index /*start*/, const Region& region) { mprotect(region.pages, region.page_bytes, PROT_READ | PROT_WRITE); });
  std::exception_ptr fault;
  try {
    work();
  } catch (const Error&) {
    fault = std::current_exception();
  }
  for_each_exposed([&](Index start, const Region& region) {
    const Index end = start + region.bytes;
    const bool margins[]{renew_margin(region.pages, start), renew_margin(region.pages + end, region.page_bytes - end)};
    mprotect(region.pages, region.page_bytes, PROT_NONE);
    if (margins[0] && margins[1]) return;
    fault = std::make_exception_ptr(
        Error(fmt::format("the GPU failed: a write is out of the bounds of {} bytes", region.bytes)));
  });
  if (fault) std::rethrow_exception(fault);
}

}  // namespace tilework::emulator
