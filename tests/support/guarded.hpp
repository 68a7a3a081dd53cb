#pragma once

#include <algorithm>
#include <memory>
#include <span>

#include <sys/mman.h>
#include <unistd.h>

namespace tilework::test {

/// Bytes whose first or last one touches a forbidden page. Copies share them.
class Guarded {
 public:
  Guarded() = default;
  Guarded(std::size_t size, bool guards_start, std::byte filler = {}) {
    const std::size_t page = sysconf(_SC_PAGESIZE);
    const std::size_t usable = (size / page + 1) * page;
    const std::size_t mapped = usable + 2 * page;
    mapping_ = {static_cast<std::byte*>(mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
                [mapped](std::byte* start) { munmap(start, mapped); }};
    pages_ = {mapping_.get() + page, usable};
    mprotect(pages_.data(), usable, PROT_READ | PROT_WRITE);
    std::ranges::fill(pages_, filler);
    bytes_ = guards_start ? pages_.first(size) : pages_.last(size);
  }

  std::byte* data() const { return bytes_.data(); }
  std::span<std::byte> bytes() const { return bytes_; }
  /// All that lies between the two forbidden pages.
  std::span<std::byte> pages() const { return pages_; }

 private:
  std::shared_ptr<std::byte> mapping_;
  std::span<std::byte> pages_;
  std::span<std::byte> bytes_;
};

}  // namespace tilework::test
