// Copies the problems of a grouped product to a GPU as kernel arguments, so that a graph can record the copy.
#include <tilework/simt/launch.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {
namespace {

struct Send {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  static constexpr std::size_t capacity = simt::most_kernel_bytes / 8 - 2;  // Beside the two other members.

  std::uint64_t words[capacity];
  std::uint64_t* to;
  int count;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    if (block.thread() < count) to[block.thread()] = words[block.thread()];
  }
};

}  // namespace

void send_problems(const Context& context, std::span<const Problem> problems, Problem* to) {
  const std::span<const std::byte> bytes = std::as_bytes(problems);
  for (std::size_t first = 0; first < bytes.size() / 8; first += Send::capacity) {
    Send send{{},
              reinterpret_cast<std::uint64_t*>(to) + first,
              static_cast<int>(std::min(Send::capacity, bytes.size() / 8 - first))};
    std::memcpy(send.words, &bytes[8 * first], 8 * send.count);
    simt::launch(context, 1, send);
  }
}

}  // namespace tilework::blas
