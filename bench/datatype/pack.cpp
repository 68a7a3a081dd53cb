// A pattern moved by our engine, by its own loop, or by a memcpy of as many bytes. Prints packed GB/s.
#include <tilework/datatype/pack.hpp>

#include "datatype/race.hpp"
#include "support/yaksa_type.hpp"

namespace tilework::bench {
namespace {

double run(const Arguments& arguments) {
  const std::string& mover = arguments[0];
  const bool packs = arguments[1] == "pack";
  if (mover == "yaksa") return rate_of_library<test::YaksaType>(arguments[2], packs);

  const Pattern<Datatype> pattern = find_pattern<Datatype>(arguments[2]);
  if (mover == "loop") {
    const Loop& loop = packs ? pattern.pack : pattern.unpack;
    return rate_of(pattern, packs,
                   [&](std::byte* memory, std::span<std::byte> packed) { loop(memory, packed.data()); });
  }
  if (mover == "memcpy") {
    const auto copy_all = [&](std::byte* memory, std::span<std::byte> packed) {
      std::memcpy(packed.data(), memory, packed.size());
    };
    return rate_of(pattern, packs, copy_all, false);
  }

  const Context& context = default_context();
  const Index piece = mover == "pieces" ? 8192 : pattern.packed_bytes;
  return rate_of(pattern, packs, [&](std::byte* memory, std::span<std::byte> packed) {
    for (Index offset = 0; offset < std::ssize(packed); offset += piece) {
      const auto part = packed.subspan(offset, std::min(piece, std::ssize(packed) - offset));
      if (packs) {
        pack(context, {memory, pattern.count, pattern.type}, part, {offset});
      } else {
        unpack(context, part, {memory, pattern.count, pattern.type}, {offset});
      }
    }
  });
}

}  // namespace
}  // namespace tilework::bench

int main(int argc, char** argv) {
  return tilework::bench::report({argv, argv + argc}, 3, "whole|pieces|yaksa|loop|memcpy pack|unpack PATTERN",
                                 tilework::bench::run);
}
