// Any records under valid checksums must be refused in one line, or make a datatype that stays within its own bounds.
#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>

#include "../support/fuzzing.hpp"

namespace tilework::test {
namespace {

Index checksum(std::span<const Index> words) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const std::byte byte : std::as_bytes(words))
    hash = (hash ^ std::to_integer<std::uint64_t>(byte)) * 0x100000001b3;
  return static_cast<Index>(hash);
}

/// Each byte is a small word, or else a mark that makes the word before it a large one.
std::vector<Index> flattened(std::span<const std::uint8_t> input) {
  std::vector<Index> words{0x45505954445754, 1, 0, 0};
  for (const std::uint8_t byte : input) {
    if (byte < 192) words.push_back(byte < 128 ? byte : 127 - byte);
    if (byte >= 192) words.back() = static_cast<Index>(static_cast<std::uint64_t>(words.back()) << (byte - 192));
  }
  words[2] = 8 * (std::ssize(words) + 1);
  words[3] = checksum(std::span(words).first(3));
  words.push_back(checksum(words));
  return words;
}

void check(const Datatype& type) {
  require(Datatype::unflatten(type.flatten()).describe() == type.describe());
  const Index low = type.true_lower_bound();
  const SegmentCount all = count_segments(type, 1);
  for (const auto [offset, bytes] : segments(type, 1, all.segments - std::min<Index>(all.segments, 3))) {
    require(low <= offset && offset + bytes <= low + type.true_extent());
  }
  if (type.true_extent() > 1 << 16 || std::abs(low) > 1 << 16) return;

  std::vector<std::byte> memory(type.true_extent() + 1);
  std::vector<std::byte> packed(std::min<Index>(type.size(), 1 << 12));
  std::byte* const base = memory.data() + 1 - low;
  const Operation operation = type.supports(Operation::sum) ? Operation::sum : Operation::replace;
  const Index offset = type.size() - std::ssize(packed);
  require(pack(default_context(), {base, 1, type}, packed, {offset}) == std::ssize(packed));
  unpack(default_context(), packed, {base, 1, type}, {type.element_start(offset), operation});
}

}  // namespace
}  // namespace tilework::test

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tilework;
  test::allow_refusal([&] { Datatype::unflatten(std::as_bytes(std::span(data, size))); });
  const std::vector<Index> words = test::flattened({data, size});
  std::optional<Datatype> type;
  test::allow_refusal([&] { type = Datatype::unflatten(std::as_bytes(std::span(words))); });
  if (type) test::check(*type);
  return 0;
}
