// The emulated GPUs' memory. Each allocation has pages of its own between guard pages, and can be touched only while
// its GPU works.
#pragma once

#include <map>

#include "runtime/driver.hpp"

namespace tilework::emulator {

/// Fills memory that nothing has written. As a floating-point number it is huge, and as an integer negative.
inline constexpr int poison = 0xfe;

class Memory {
 public:
  /// Null if the GPU's limit does not allow it. Pinned memory has no limit.
  void* allocate(Index bytes, runtime::Location location);
  /// Stops counting it toward the limit. It stays usable until the last copy of the result has gone.
  std::shared_ptr<void> release(void* memory);

  runtime::Location locate(const void* pointer) const;

  /// Runs work that may touch the memory of one GPU, or of any. Throws Error if it wrote beside an allocation.
  void expose(std::optional<int> gpu, FunctionRef<void()> work);

 private:
  struct Region {
    runtime::Location location;
    Index bytes;
    char* pages;
    Index page_bytes;
  };

  /// By their first bytes.
  std::map<const char*, Region> regions_;
  std::map<int, Index> used_;
};

}  // namespace tilework::emulator
