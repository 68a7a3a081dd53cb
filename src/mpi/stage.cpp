#include "mpi/stage.hpp"

#include <bit>
#include <mutex>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/datatype/pack.hpp>

namespace tilework::mpi {
namespace {

using Block = StagingMemory::Block;

/// Idle blocks, the most recently used last.
class Cache {
 public:
  static Cache& instance() {
    static auto* const cache = new Cache;  // Never destroyed: the GPU's driver may be gone by then.
    return *cache;
  }

  Block take(StagingMemory::Place place, Index bytes) {
    // Eight size classes for each power of two waste little, and let similar messages reuse a block.
    bytes = round_up(bytes, std::max<Index>(std::bit_floor<std::uint64_t>(bytes) / 8, 4 * kib));
    {
      const std::lock_guard guard(lock_);
      const auto fits = [&](const Block& block) { return block.place == place && block.bytes == bytes; };
      if (const auto latest = std::find_if(idle_.rbegin(), idle_.rend(), fits); latest != idle_.rend()) {
        const Block found = *latest;
        idle_.erase(std::next(latest).base());
        idle_bytes_ -= bytes;
        return found;
      }
    }
    return {place, bytes,
            place.is_pinned ? static_cast<std::byte*>(pinned_memory()->allocate(bytes))
                            : detail::allocate(place.device, bytes, detail::Contents::unspecified).release()};
  }

  void give_back(const Block& block) {
    if (block.bytes > most_bytes) return release(block);
    const std::lock_guard guard(lock_);
    idle_.push_back(block);
    for (idle_bytes_ += block.bytes; idle_bytes_ > most_bytes; idle_.erase(idle_.begin())) {
      idle_bytes_ -= idle_.front().bytes;
      release(idle_.front());
    }
  }

 private:
  static constexpr Index most_bytes = 512 * mib;

  static void release(const Block& block) {
    if (block.place.is_pinned) {
      pinned_memory()->deallocate(block.data, block.bytes);
    } else {
      detail::Release{block.place.device, block.bytes}(block.data);
    }
  }

  std::mutex lock_;
  std::vector<Block> idle_;
  Index idle_bytes_ = 0;
};

template <class T>
Items<T> items_of(const Buffer& buffer) {
  static const Datatype byte(Element::byte);
  return buffer.type ? Items<T>{buffer.base, buffer.repeats, *buffer.type} : Items<T>{buffer.base, buffer.bytes, byte};
}

}  // namespace

StagingMemory::StagingMemory(Place place, Index bytes) : block_(Cache::instance().take(place, bytes)) {}
StagingMemory::~StagingMemory() { Cache::instance().give_back(block_); }

Stage::Stage(const Context& context, const Buffer& buffer, Needs needs)
    : context_(buffer.device == context.device() ? context : default_context()), buffer_(buffer) {
  const bool leaves_gpu = buffer.device.is_gpu() && (needs.host_memory || buffer.conjugated);
  if (buffer.bytes == 0 || (buffer.contiguous_from && !buffer.conjugated && !leaves_gpu && !needs.copy)) return;
  std::optional<detail::CurrentGpu> scope;  // Or pinning memory would start the first GPU too.
  if (leaves_gpu) scope.emplace(buffer.device);
  memory_.emplace(StagingMemory::Place{leaves_gpu ? Device::cpu() : buffer.device, leaves_gpu}, buffer.bytes);
}

Event Stage::fill(Chunk piece) const {
  if (is_copy())
    pack(context_, items_of<const void>(buffer_), std::span(data() + piece.first, piece.bytes), {piece.first});
  if (is_copy() && buffer_.conjugated) {
    settle();
    // The sign of an imaginary part is the last bit of its element.
    for (Index end = buffer_.unit; end <= piece.bytes; end += buffer_.unit)
      data()[piece.first + end - 1] ^= std::byte{0x80};
  }
  return buffer_.device.is_gpu() ? Event(context_) : Event();
}

void Stage::drain(Chunk piece, Operation arrival) const {
  if (!is_copy() || piece.bytes == 0) return;
  unpack(context_, std::span(data() + piece.first, piece.bytes), items_of<void>(buffer_), {piece.first, arrival});
}

void Stage::settle() const {
  if (buffer_.device.is_gpu()) context_.synchronize();
}

}  // namespace tilework::mpi
