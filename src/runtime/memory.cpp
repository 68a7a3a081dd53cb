#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>
#include <tilework/runtime/memory.hpp>

#include "runtime/driver.hpp"
#include "runtime/pending_work.hpp"
#include "runtime/system_limits.hpp"

namespace tilework {

using namespace runtime;

namespace {

constexpr Index huge_page = 2 * mib;

// A matrix's columns lie pages apart, so kernels on small pages run out of TLB entries. Blocks from this size up are
// mapped on huge pages, except under the address sanitizer, which watches only the heap.
#if TILEWORK_ADDRESS_SANITIZER
constexpr Index least_mapped = std::numeric_limits<Index>::max();
#else
constexpr Index least_mapped = huge_page / 2;
#endif

/// Zeroed memory that starts on a huge page, and costs nothing until it is touched.
void* map_huge_pages(Index bytes) {
  if (bytes > std::numeric_limits<Index>::max() / 2) return nullptr;
  const auto size = static_cast<std::size_t>(round_up(bytes, huge_page));
  void* const mapped = mmap(nullptr, size + huge_page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(mapped) % huge_page;
  std::byte* const start = static_cast<std::byte*>(mapped) + skipped;
  if (skipped != 0) munmap(mapped, skipped);
  munmap(start + size, huge_page - skipped);
  madvise(start, size, MADV_HUGEPAGE);
  return start;
}

detail::Allocation allocate_on_gpu(Device device, Index bytes, detail::Contents contents) {
  const detail::CurrentGpu scope(device);
  detail::Allocation memory(static_cast<std::byte*>(driver().allocate(bytes)), {device, bytes});
  if (!memory) detail::refuse_allocation(device, bytes);
  if (contents == detail::Contents::zero) {  // The default stream would spoil any graph that is being captured.
    const std::shared_ptr<void> stream = driver().create_stream(StreamKind::independent);
    driver().zero(memory.get(), bytes, stream.get());
    driver().synchronize(stream.get());
  }
  return memory;
}

}  // namespace

Index available_memory() {
  const Index page = sysconf(_SC_PAGESIZE);
  Index bytes = free_memory("/").value_or(sysconf(_SC_PHYS_PAGES) * page);
  if (rlimit limit{}; getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
    Index mapped_pages = 0;
    std::ifstream("/proc/self/statm") >> mapped_pages;
    bytes = std::clamp<Index>(static_cast<Index>(limit.rlim_cur) - mapped_pages * page, 0, bytes);
  }
  return bytes;
}

void require_memory(std::string_view subject, double bytes) {
  if (bytes < mib) return;  // Asking the system would take longer than using so little.
  if (const auto available = static_cast<double>(available_memory()); bytes > available) {
    throw OutOfMemory(fmt::format("{} needs {} of memory, but {} is available", subject, detail::format_bytes(bytes),
                                  detail::format_bytes(available)));
  }
}

std::string detail::format_bytes(double bytes) {
  if (bytes < 1024) return fmt::format("{:.0f} B", bytes);
  for (const char* unit : {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"}) {
    bytes /= 1024;
    if (bytes < 1024) return fmt::format("{:.1f} {}", bytes, unit);
  }
  return fmt::format("{:.3g} EiB", bytes);
}

void detail::refuse_allocation(Device device, Index bytes) {
  const std::string message = "out of memory: cannot allocate " + detail::format_bytes(static_cast<double>(bytes));
  if (device.is_gpu()) throw OutOfGpuMemory(message + " on " + to_string(device));
  throw OutOfMemory(message);
}

detail::Allocation detail::allocate(Device device, Index bytes, Contents contents) {
  require_device(device);
  if (bytes == 0) return {};
  if (device.is_gpu()) return allocate_on_gpu(device, bytes, contents);
  void* memory = nullptr;
  if (bytes >= least_mapped) {
    memory = map_huge_pages(bytes);
  } else if (posix_memalign(&memory, cache_line, bytes) == 0 && contents == Contents::zero) {
    std::memset(memory, 0, bytes);
  }
  if (memory == nullptr) refuse_allocation(device, bytes);
  return {static_cast<std::byte*>(memory), Release{device, bytes}};
}

void detail::Release::operator()(std::byte* memory) const noexcept {
  if (device.is_gpu()) {
    wait_for_pending_work(device);
    attempt_on(device, [&] { driver().release(memory); });
  } else if (bytes >= least_mapped) {
    munmap(memory, round_up(bytes, huge_page));
  } else {
    std::free(memory);
  }
}

}  // namespace tilework
