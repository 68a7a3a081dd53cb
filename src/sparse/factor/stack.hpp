#pragma once

#include <vector>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/memory.hpp>

namespace tilework::sparse {

/// Memory that is given back in the reverse order of its taking. It grows by chunks, so nothing moves.
class Stack {
 public:
  struct Mark {
    std::uint32_t chunk = 0, used = 0;
  };

  Mark mark() const { return top_; }
  void pop_to(Mark mark) { top_ = mark; }

  /// Gives the chunks that are not in use back to the system.
  void trim() { chunks_.resize(std::min<std::size_t>(chunks_.size(), top_.chunk + (top_.used > 0 ? 1 : 0))); }

  std::byte* push(Index bytes) {
    bytes = round_up(bytes, 16);
    while (true) {
      if (top_.chunk == chunks_.size()) {
        // Small chunks stay off huge pages, of which they would use little.
        constexpr Index small_chunk = 768 * kib;
        const Index size =
            bytes > small_chunk ? std::max(bytes, 4 * mib) : std::clamp<Index>(4 * bytes, 64 * kib, small_chunk);
        chunks_.push_back(detail::allocate(Device::cpu(), size, detail::Contents::unspecified));
      }
      if (top_.used + bytes <= chunks_[top_.chunk].get_deleter().bytes) break;
      top_ = {top_.chunk + 1, 0};
    }
    return chunks_[top_.chunk].get() + std::exchange(top_.used, top_.used + bytes);
  }

 private:
  std::vector<detail::Allocation> chunks_;
  Mark top_;
};

}  // namespace tilework::sparse
