// The algorithms on offsets, lengths, edges and buffers, which involve no type of the caller's.
#include <tilework/parallel/batched_copy.hpp>
#include <tilework/parallel/detail/offsets.hpp>
#include <tilework/parallel/gpu/folds.hpp>
#include <tilework/parallel/gpu/kernels/map.hpp>
#include <tilework/parallel/histogram.hpp>

#include "parallel/precompiled.hpp"
#include "runtime/context_state.hpp"

namespace tilework::detail::gpu {

struct FindBadOffset {
  static void run(const CheckedCall& call, const Segments& segments, Index size) {
    const Array<bool> scratch(call, 1);
    bool* const is_bad = scratch.data();
    zero_bytes(call.context(), is_bad, 1);
    simt::for_each(call.context(), segments.count + 1, [segments, size, is_bad] TILEWORK_DEVICE(Index k) {
      if (segments.offsets[k] < (k > 0 ? segments.offsets[k - 1] : 0) || segments.offsets[k] > size) *is_bad = true;
    });
    if (read_back(call, is_bad))
      check_offsets(call, as_sequence(download(call, segments.offsets, segments.count + 1)), size);
  }
};

struct MarkSegments {
  static void run(const CheckedCall& call, const Segments& segments, Index size, std::uint8_t* heads) {
    zero_bytes(call.context(), heads, size + 1);
    simt::for_each(call.context(), segments.count + 1, [segments, size, heads] TILEWORK_DEVICE(Index k) {
      if (k == 0) heads[0] = heads[size] = 1;
      heads[std::clamp<Index>(segments.offsets[k], 0, size)] = 1;
    });
  }
};

/// A length out of range makes the total negative, and the total stays so.
struct AddLengths {
  using Value = Index;

  constexpr Index operator()(Index a, Index b) const { return (a | b) < 0 || a > INT64_MAX - b ? -1 : a + b; }
};

/// Turns lengths, with room for one more, into offsets.
struct SumLengths {
  static void run(const CheckedCall& call, Index* lengths, Index count) {
    const Plain<Index> all{lengths, count + 1};
    zero_bytes(call.context(), lengths + count, sizeof(Index));
    gpu::scan_items(call.context(), all, all, count + 1, {0}, AddLengths());
  }
};

struct SpaceEvenly {
  static void run(const CheckedCall& call, double low, double high, Index bins, double* edges) {
    const double step = (high - low) / static_cast<double>(bins);
    simt::for_each(call.context(), bins + 1, [=] TILEWORK_DEVICE(Index k) {
      edges[k] = k < bins ? std::min(static_cast<double>(k) * step + low, high) : high;
    });
  }
};

/// The buffers are cut into chunks, which warps take in turn. So a large one is shared, and small ones waste no block.
struct CopyBuffersKernel {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  /// Repays the search for its buffer.
  static constexpr Index chunk_bytes = Index{16} * 1024;
  /// As many as fit.
  static constexpr Index blocks_per_multiprocessor = 8;

  const BufferCopy* copies;
  Segments chunks;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index warps = block.grid_size() * block.warps();
    for (Index chunk = block.index() * block.warps() + block.warp().index(); chunks.contain(chunk); chunk += warps) {
      const Index k = chunks.find(chunk);
      const Index first = (chunk - chunks.offsets[k]) * chunk_bytes;
      const char* const from = static_cast<const char*>(copies[k].source) + first;
      char* const to = static_cast<char*>(copies[k].destination) + first;
      const auto bytes = static_cast<int>(std::min(Index{chunk_bytes}, copies[k].bytes - first));
      const auto skew = reinterpret_cast<std::uintptr_t>(from) ^ reinterpret_cast<std::uintptr_t>(to);
      if (skew % 16 == 0) {
        copy<16>(block, from, bytes, to);
      } else {
        if (skew % 4 == 0) {
          copy<4>(block, from, bytes, to);
        } else {
          copy<1>(block, from, bytes, to);
        }
      }
    }
  }

  template <int Width>
  TILEWORK_DEVICE static void copy(Block block, const char* from, int bytes, char* to) {
    const int lane = block.warp().lane();
    const int head = std::min(bytes, static_cast<int>(-reinterpret_cast<std::uintptr_t>(to) % Width));
    const int tail = bytes - (bytes - head) % Width;
    if (lane < head) to[lane] = from[lane];
    for (int at = head + lane * Width; at < tail; at += block.lanes() * Width)
      block.store_word(block.load_word<Width>(from + at), to + at);
    if (tail + lane < bytes) to[tail + lane] = from[tail + lane];
  }
};

struct CopyBuffers {
  static void run(const CheckedCall& call, const BufferCopy* copies, Index count) {
    const Context& context = call.context();
    if (!is_recording(context)) check_buffers(call, runtime::host_context(context), download(call, copies, count));
    const Array<Index> scratch(call, count + 1);
    Index* const chunks = scratch.data();
    simt::for_each(context, count, [copies, chunks] TILEWORK_DEVICE(Index k) {
      chunks[k] = copies[k].source == copies[k].destination
                      ? 0
                      : simt::blocks_for(copies[k].bytes, CopyBuffersKernel::chunk_bytes);
    });
    SumLengths::run(call, chunks, count);
    simt::launch(context, CopyBuffersKernel::blocks_per_multiprocessor * gpu_info(context.device()).multiprocessors,
                 CopyBuffersKernel{copies, {chunks, count}});
  }
};

void add_tables(Catalogue& catalogue) {
  catalogue.add<FindBadOffset, Segments, Index>();
  catalogue.add<MarkSegments, Segments, Index, std::uint8_t*>();
  catalogue.add<SumLengths, Index*, Index>();
  catalogue.add<SpaceEvenly, double, double, Index, double*>();
  catalogue.add<CopyBuffers, const BufferCopy*, Index>();
  catalogue.add<Copy, Stored<BufferCopy>, Stored<BufferCopy>>();
}

}  // namespace tilework::detail::gpu
