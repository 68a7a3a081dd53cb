#include "runtime/staging.hpp"

#include <cstring>
#include <map>
#include <mutex>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>

#include "runtime/driver.hpp"

namespace tilework {

using namespace runtime;

namespace {

/// About 80 µs on PCIe 4, which hides the 10 µs that it takes to start a copy.
constexpr Index piece_bytes = 2 * mib;

/// Pinning takes milliseconds, so the largest few blocks are kept for the next move.
struct BlockCache {
  static constexpr std::size_t capacity = 8;

  std::mutex lock;
  std::multimap<Index, std::byte*> idle;
};

BlockCache& shelf() {
  static auto* const shelf = new BlockCache;  // Never destroyed: other objects' destructors may still call us.
  return *shelf;
}

/// A double buffer of pinned memory.
class Stage {
 public:
  explicit Stage(const Context& context)
      : scope_(context.device()), context_(context), memory_(checked_size(context)) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage() {
    for (const Event& copy : copies_) attempt_on(context_.device(), [&] { copy.wait(); });
  }

  /// The piece for the bytes from `first` on, once its last copy is over.
  std::byte* await_piece(Index first) const {
    copies_[half(first)].wait();
    return memory_.data() + half(first) * piece_bytes;
  }

  void start_copy(Index first, const void* from, Index bytes, void* to) {
    driver().copy(from, bytes, to, context_.stream());
    copies_[half(first)] = Event(context_);
  }

 private:
  static Index checked_size(const Context& context) {
    require_able_to_wait(context);
    return 2 * piece_bytes;
  }

  static Index half(Index first) { return first / piece_bytes % 2; }

  detail::CurrentGpu scope_;
  const Context& context_;
  PinnedBytes memory_;
  Event copies_[2];
};

}  // namespace

runtime::PinnedBytes::PinnedBytes(Index bytes) : bytes_(bytes) {
  const std::lock_guard lock(shelf().lock);
  if (const auto kept = shelf().idle.lower_bound(bytes); kept != shelf().idle.end()) {
    std::tie(bytes_, data_) = *kept;
    shelf().idle.erase(kept);
  } else {
    data_ = static_cast<std::byte*>(pinned_memory()->allocate(bytes));
  }
}

runtime::PinnedBytes::~PinnedBytes() {
  const std::lock_guard lock(shelf().lock);
  shelf().idle.emplace(bytes_, data_);
  if (shelf().idle.size() <= BlockCache::capacity) return;
  pinned_memory()->deallocate(shelf().idle.begin()->second, shelf().idle.begin()->first);
  shelf().idle.erase(shelf().idle.begin());
}

void runtime::queue_copy(const Context& context, const void* from, Device source, Index bytes, void* to,
                         Device target) {
  const detail::CurrentGpu scope(context.device());
  if (source.is_cpu() || target.is_cpu() || source == target) {
    driver().copy(from, bytes, to, context.stream());
  } else {
    driver().copy_between(from, source.index(), bytes, to, target.index(), context.stream());
  }
  detail::note_queued_work(context);
}

void runtime::require_able_to_wait(const Context& context) {
  if (!is_recording(context)) return;
  throw Error("a graph is being recorded, so nothing can wait for the GPU; keep results and data in its memory");
}

void runtime::upload(const Context& context, PieceWork produce, Index bytes, void* to) {
  Stage stage(context);
  for (Index first = 0; first < bytes; first += piece_bytes) {
    const Index count = std::min(piece_bytes, bytes - first);
    std::byte* const piece = stage.await_piece(first);
    produce(first, count, piece);
    stage.start_copy(first, piece, count, static_cast<std::byte*>(to) + first);
  }
  context.synchronize();
}

void runtime::download(const Context& context, const void* from, Index bytes, PieceWork consume) {
  Stage stage(context);
  const auto count_at = [&](Index first) { return std::min(piece_bytes, bytes - first); };
  const auto fetch = [&](Index first) {
    if (first >= bytes) return;
    stage.start_copy(first, static_cast<const std::byte*>(from) + first, count_at(first), stage.await_piece(first));
  };
  fetch(0);
  for (Index first = 0; first < bytes; first += piece_bytes) {
    fetch(first + piece_bytes);
    consume(first, count_at(first), stage.await_piece(first));
  }
}

void detail::copy_bytes(const Context& context, const void* from, Index bytes, void* to) {
  if (bytes == 0) return;
  const CurrentGpu scope(context.device());
  const Location source = driver().locate(from);
  const Location target = driver().locate(to);
  if (source.kind == Location::Kind::pageable) {
    const auto read = [&](Index first, Index count, std::byte* piece) {
      std::memcpy(piece, static_cast<const std::byte*>(from) + first, count);
    };
    upload(context, read, bytes, to);
  } else if (target.kind == Location::Kind::pageable) {
    download(context, from, bytes, [&](Index first, Index count, std::byte* piece) {
      std::memcpy(static_cast<std::byte*>(to) + first, piece, count);
    });
  } else if (source.device() == target.device() && !source.is_host()) {
    copy_within(context, from, bytes, to);
  } else {
    require_able_to_wait(context);
    queue_copy(context, from, source.device(), bytes, to, target.device());
    context.synchronize();
  }
}

}  // namespace tilework
