// mbarrier, TMA and wgmma. A copy poisons its destination when it starts, and lands only while its barrier is waited
// for. A product or a store reads shared memory only at its wait. So a stage that is used early or refilled early gives
// a wrong answer.
#include <tilework/base/error.hpp>
#include <tilework/simt/matrix_atoms.hpp>

#include "lane.hpp"
#include "memory.hpp"
#include "numbers.hpp"

namespace tilework::simt::experimental {
namespace {

using emulator::TransactionBarrier;

/// The driver keeps the first bytes of a block's shared memory.
constexpr std::uint32_t first_address = 1024;
constexpr int line_bytes = 128;

void require(bool holds, const char* complaint) {
  if (!holds) throw Error(complaint);
}

/// The 128-byte swizzle acts on addresses, and not on offsets within a tile.
constexpr std::uint32_t swizzled(std::uint32_t address) { return address ^ (address >> 7 & 7) << 4; }

TransactionBarrier& barrier_at(const std::uint64_t* barrier, emulator::BlockMemory& block = emulator::this_block()) {
  const auto found = block.barriers.find(shared_address(barrier));
  require(found != block.barriers.end(), "a barrier has not been initialised");
  return found->second;
}

void end_phase_if_complete(TransactionBarrier& barrier) {
  emulator::note_progress();
  if (barrier.pending == 0 && barrier.bytes == 0) {
    barrier.pending = barrier.arrivals;
    barrier.parity ^= 1;
  }
}

/// One row's 32 bytes of terms, by the manual's canonical layouts in units of 16 bytes: ((8,m),(1,2)):((8,SBO),(1,1)),
/// and transposed ((1,8,m),(8,k)):((1,1,LBO),(8,SBO)).
[[gnu::no_sanitize("address", "undefined")]] void read_row(const model::Factor& factor, int row, int size,
                                                           double* terms) {
  const auto field = [&](int bit) { return static_cast<std::uint32_t>(factor.descriptor >> bit & 0x3fff) << 4; };
  const std::uint32_t start = field(0), leading = field(16), stride = field(32);
  const std::span<std::byte> memory = emulator::shared_memory();
  const std::byte* const base = memory.data();
  const std::size_t bytes = memory.size();
  for (int p = 0; p < 32 / size; ++p) {
    const std::uint32_t offset = factor.is_transposed ? row % 64 * 2 + row / 64 * leading + p % 8 * 128 + p / 8 * stride
                                                      : row % 8 * 128 + row / 8 * stride + p * size;
    const std::uint32_t place = swizzled(start + offset) - first_address;
    if (place >= bytes) throw Error("a descriptor leads outside shared memory");
    if (factor.format == NumberFormat::f32) {  // As tf32, it loses its last 13 bits.
      std::uint32_t bits = 0;
      std::memcpy(&bits, base + place, sizeof(bits));
      terms[p] = std::bit_cast<float>(bits & ~0x1fffU);
    } else {
      terms[p] = emulator::number_at(factor.format, base + place, 0);
    }
  }
}

/// Thread t holds rows 16·(t / 32) + t % 32 / 4 and 8 further, and of each 8 columns 2·(t % 4) and the next.
[[gnu::no_sanitize("address", "undefined")]] void multiply(const model::Factor& a, const model::Factor& b, int t,
                                                           void* d, int count, bool adds) {
  const auto size = static_cast<int>(element_size(a.format));
  double left[2][32], right[32];
  for (int i = 0; i < 2; ++i) read_row(a, t / 32 * 16 + t % 32 / 4 + 8 * i, size, left[i]);
  for (int j = 0; j < count / 2; ++j) {
    read_row(b, j / 2 * 8 + t % 4 * 2 + j % 2, size, right);
    for (int i = 0; i < 2; ++i) {
      const int k = j / 2 * 4 + 2 * i + j % 2;
      double sum = 0;
      for (int p = 0; p < 32 / size; ++p) sum += left[i][p] * right[p];
      if (a.format == NumberFormat::i8) {
        std::uint32_t& result = static_cast<std::uint32_t*>(d)[k];
        result = (adds ? result : 0) + static_cast<std::int32_t>(sum);
      } else {
        float& result = static_cast<float*>(d)[k];
        result = static_cast<float>(adds ? result + sum : sum);
      }
    }
  }
}

void arrive_at(TransactionBarrier& barrier, int bytes) {
  require(--barrier.pending >= 0, "a barrier has had more arrivals than it counts");
  barrier.bytes += bytes;
  end_phase_if_complete(barrier);
}

/// The part of a line of a box that lies within the matrix.
std::span<std::byte> line_in_matrix(const TensorMap& map, int x, Index y, int z) {
  if (x >= map.extents[0] || y >= map.extents[1] || z >= map.extents[2]) return {};
  const Index offset = Index{x} * map.element_bytes + y * map.stride_bytes[0] + z * map.stride_bytes[1];
  const Index bytes = std::min<Index>((map.extents[0] - x) * map.element_bytes, line_bytes);
  return {static_cast<std::byte*>(const_cast<void*>(map.data)) + offset, static_cast<std::size_t>(bytes)};
}

void start_copy_to(emulator::BlockMemory& block, const TensorMap& map, int x, int y, int z, const void* shared,
                   const std::uint64_t* barrier) {
  const std::uint32_t address = shared_address(shared);
  const int bytes = map.box.lines * line_bytes;
  std::byte* const base = block.shared.data();
  require(address % 128 == 0, "a box is misaligned");
  std::memset(base + (address - first_address), emulator::poison, bytes);
  TransactionBarrier& state = barrier_at(barrier, block);
  emulator::note_progress();
  state.copies.emplace_back([=, &state] {
    for (int line = 0; line < map.box.lines; ++line) {
      std::array<std::uint32_t, line_bytes / 4> run{};
      std::ranges::copy(line_in_matrix(map, x, Index{y} + line, z), reinterpret_cast<std::byte*>(run.data()));
      if (map.box.rounds_to_tf32) std::ranges::transform(run, run.begin(), round_to_tf32);
      for (int k = 0; k < line_bytes; k += 16)
        std::memcpy(base + (swizzled(address + line * line_bytes + k) - first_address), &run[k / 4], 16);
    }
    state.bytes -= bytes;
  });
}

}  // namespace

std::uint32_t shared_address(const void* pointer) {
  const std::span<std::byte> memory = emulator::shared_memory();
  const std::uintptr_t offset =
      reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(memory.data());
  require(offset < memory.size(), "an address is outside shared memory");
  return first_address + offset;
}

void initialize_barrier(std::uint64_t* barrier, int arrivals) {
  emulator::this_block().barriers[shared_address(barrier)] = {arrivals, arrivals};
}

void arrive_expecting(std::uint64_t* barrier, int bytes) { arrive_at(barrier_at(barrier), bytes); }
void arrive_in_block(std::uint64_t* barrier, int rank) {
  arrive_at(barrier_at(barrier, emulator::block_of_rank(rank)), 0);
}

void wait_for_phase(std::uint64_t* barrier, int parity) {
  for (TransactionBarrier& state = barrier_at(barrier); state.parity == parity;) {
    if (state.copies.empty()) {
      emulator::wait_a_while();
      continue;
    }
    state.copies.front()();
    state.copies.pop_front();
    end_phase_if_complete(state);
  }
}

TensorMap make_tensor_map(const void* data, int element_bytes, std::array<Index, 3> extents,
                          std::array<Index, 2> stride_bytes, Box shape) {
  const bool is_valid =
      reinterpret_cast<std::uintptr_t>(data) % 16 == 0 &&
      std::ranges::all_of(extents, [](Index n) { return 0 < n && n <= Index{1} << 32; }) &&
      std::ranges::all_of(stride_bytes, [](Index n) { return 0 < n && n < Index{1} << 40 && n % 16 == 0; });
  require(is_valid, "make_tensor_map: the driver refuses this matrix");
  return {data, element_bytes, extents, stride_bytes, shape};
}

void start_box_copy(const TensorMap& map, int x, int y, int z, void* shared, std::uint64_t* barrier) {
  start_copy_to(emulator::this_block(), map, x, y, z, shared, barrier);
}

void start_box_multicast(const TensorMap& map, int x, int y, int z, void* shared, std::uint64_t* barrier, int cluster) {
  for (int rank = 0; rank < cluster; ++rank)
    start_copy_to(emulator::block_of_rank(rank), map, x, y, z, shared, barrier);
}

void fence_for_boxes() { emulator::this_lane().has_fenced_for_store = true; }

void start_box_store(const TensorMap& map, int x, int y, int z, const void* shared) {
  const std::uint32_t address = shared_address(shared);
  require(address % 128 == 0, "a box is misaligned");
  require(std::exchange(emulator::this_lane().has_fenced_for_store, false), "a box store has no fence before it");
  emulator::this_lane().stores.add([=, base = emulator::shared_memory().data()] {
    for (int line = 0; line < map.box.lines; ++line) {
      std::array<std::byte, line_bytes> run{};
      for (int k = 0; k < line_bytes; k += 16)
        std::memcpy(&run[k], base + (swizzled(address + line * line_bytes + k) - first_address), 16);
      const std::span<std::byte> to = line_in_matrix(map, x, Index{y} + line, z);
      std::copy_n(run.begin(), (to.size() + 15) / 16 * 16, to.data());  // A store is cut off only between chunks.
    }
  });
  emulator::this_lane().stores.close();
}

void model::wait_for_box_stores(int pending) { emulator::this_lane().stores.run_all_but(pending); }

void model::set_registers(int count) {
  require(24 <= count && count <= 256 && count % 8 == 0, "that is no number of registers");
  Atoms().warp_barrier();
}

void wgmma_fence() {
  Atoms().warp_barrier();
  emulator::this_lane().has_fenced = true;
}

void model::wgmma(Factor a, Factor b, void* d, int count, bool adds) {
  require(Atoms().lanes() == 32, "this GPU does not have that matrix instruction");
  require(emulator::this_lane().has_fenced, "a wgmma has no fence before it");
  for (const Factor& factor : {a, b}) {
    require(factor.descriptor >> 46 == std::uint64_t{1} << 16,
            "only descriptors with the 128-byte swizzle are modelled");
    require(!factor.is_transposed || element_size(factor.format) == 2, "only 16-bit operands can be transposed");
  }
  emulator::this_lane().products.add([=, thread = Atoms().thread() % 128] { multiply(a, b, thread, d, count, adds); });
}

void wgmma_commit() { emulator::this_lane().products.close(); }

void model::wgmma_wait(int pending) {
  emulator::this_lane().products.run_all_but(pending);
  if (pending == 0) emulator::this_lane().has_fenced = false;
  Atoms().warp_barrier();
}

}  // namespace tilework::simt::experimental
