// Pack, unpack and accumulate, with the items and the packed bytes on either device.
#include <fmt/format.h>
#include <yaksa.h>

#include <tilework/datatype/pack.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"
#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using GpuDatatype = OnGpu;
using testing::ElementsAre;

/// As floating-point numbers, bytes below 0x40 stay finite when they are added.
Bytes small_bytes(Dice& dice, Index size) {
  Bytes bytes(size);
  for (std::byte& byte : bytes) byte = static_cast<std::byte>(dice.one_in(3) ? 0 : dice.between(0, 0x3f));
  return bytes;
}

void expect_moves(const Context& gpu, const Datatype& type, Index count, Operation operation, Dice& dice) {
  SCOPED_TRACE(fmt::format("{} over {} of {}", to_string(operation), count, type.describe()));
  const Datatype all = Datatype::contiguous(count, type);
  const Index low = all.true_lower_bound() - (all.true_lower_bound() & 15);
  const Bytes items = small_bytes(dice, all.true_lower_bound() - low + all.true_extent());
  const Index offset = dice.one_in(2) ? 0 : dice.between(0, all.size());
  const PackOptions options{operation == Operation::replace ? offset : type.element_start(offset), operation};
  const Bytes packed = small_bytes(dice, dice.one_in(2) ? all.size() - offset : dice.between(0, all.size() - offset));

  const auto outcome = [&](const Context& context, const Context& for_items, const Context& for_packed) {
    Workspace spaces[]{Workspace(for_items), Workspace(for_packed)};
    const auto bytes_at = [&] { return std::span(spaces[1].put(packed).data(), packed.size()); };
    std::byte* const base = spaces[0].put(items).data() - low;
    spaces[1].note(pack(context, {base, count, type}, bytes_at(), options));
    spaces[1].note(unpack(context, bytes_at(), {base, count, type}, options));
    return std::pair(spaces[0].contents(), spaces[1].contents());
  };
  const Context& cpu = default_context();
  const Index on_host = dice.between(0, 5);
  EXPECT_TRUE(outcome(gpu, on_host == 0 ? cpu : gpu, on_host == 1 ? cpu : gpu) == outcome(cpu, cpu, cpu));
}

TEST_F(GpuDatatype, MovesRandomTypesAsTheCpuDoes) {
  for_each_gpu_trial(300, [](const Context& gpu, Dice& dice) {
    const auto [map, type] =
        random_type(dice, {.elements = dice.one_in(2) ? std::vector{Element::c128} : std::vector<Element>()});
    expect_moves(gpu, type, std::min(random_count(map, dice), 20000 / (type.size() + 1) + 1), Operation::replace, dice);
  });
}

TEST_F(GpuDatatype, AccumulatesRandomTypesAsTheCpuDoes) {
  for_each_gpu_trial(300, [](const Context& gpu, Dice& dice) {
    const auto operation = static_cast<Operation>(dice.between(1, static_cast<Index>(Operation::bitwise_xor)));
    const Element last = operation <= Operation::product ? Element::c128
                         : operation <= Operation::max   ? Element::f64
                                                         : Element::u64;
    TreeOptions options;
    for (Index kinds = dice.pick({1, 3}); std::ssize(options.elements) < kinds;) {
      const auto element =
          static_cast<Element>(dice.between(static_cast<Index>(Element::i8), static_cast<Index>(last)));
      if (element != Element::long_double) options.elements.push_back(element);
    }
    const auto [map, type] = random_type(dice, options);
    const Index count = std::min(random_count(map, dice), 20000 / (type.size() + 1) + 1);
    // Numbers that partly overlap could make a NaN, whose bits differ between devices.
    std::vector<TypeMap::Entry> entries = TypeMap::contiguous(count, map).entries;
    std::ranges::sort(entries, {}, &TypeMap::Entry::offset);
    const auto overlap =
        std::ranges::adjacent_find(entries, [](auto a, auto b) { return a.offset + a.bytes > b.offset; });
    if (overlap == entries.end() || type.supports(Operation::bitwise_or))
      expect_moves(gpu, type, count, operation, dice);
  });
}

TEST_F(GpuDatatype, FollowsDeepLoopsAndLargeMoves) {
  Datatype nested = Datatype::of<float>();
  for (int depth = 0; depth < 9; ++depth) nested = Datatype::hvector(2, 1, nested.extent() + 4 * (depth + 1), nested);
  for_each_gpu_trial(12,
                     [&](const Context& gpu, Dice& dice) { expect_moves(gpu, nested, 3, Operation::replace, dice); });
  const Context gpu = gpu_context();
  const Datatype rows = Datatype::vector(1100, 4096, 4112, Datatype::of<char>());
  std::vector<char> items(rows.extent());
  for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<char>(i % 4112 < 4096 ? i % 127 : 0);
  auto packed = Vector<std::byte>::uninitialized({rows.size()}, gpu.device());
  std::vector<char> restored(items.size());
  pack(gpu, {items.data(), 1, rows}, std::span(packed.data(), packed.size()));
  unpack(gpu, std::span(packed.data(), packed.size()), {restored.data(), 1, rows});
  EXPECT_TRUE(restored == items);
}

TEST_F(GpuDatatype, CopiesBetweenTypesAndReportsByARequest) {
  const Context gpu = gpu_context();
  Workspace w(gpu);
  const auto x = w.put(std::vector{1, 2, 3, 4, 5, 6});
  const Datatype odd = Datatype::vector(3, 1, 2, Datatype::of<int>());
  copy(gpu, {x.data(), 3, Datatype::of<int>()}, {x.data() + 1, 1, odd}, Operation::sum);
  const auto packed = w.room<int>(3);
  const Request request = pack_async(gpu, {x.data() + 1, 1, odd}, std::as_writable_bytes(std::span(packed.data(), 3)));
  EXPECT_EQ(request.wait(), 12);
  EXPECT_TRUE(request.is_done());
  EXPECT_THAT(Workspace(gpu_context()).get(packed), ElementsAre(3, 6, 9));
}

TEST_F(GpuDatatype, QueuesAMoveToPinnedMemoryAndWaitsForOneToAnotherGpu) {
  const Context gpu = gpu_context();
  Workspace w(gpu);
  const auto x = w.put(std::vector{1, 2, 3, 4, 5, 6});
  const Datatype odd = Datatype::vector(3, 1, 2, Datatype::of<int>());
  std::pmr::vector<int> pinned(3, pinned_memory());
  const Graph graph(gpu, [&] { pack(gpu, {x.data(), 1, odd}, std::as_writable_bytes(std::span(pinned))); });
  graph.launch();
  gpu.synchronize();
  EXPECT_THAT(pinned, ElementsAre(1, 3, 5));

  if (gpu_count() < 2) return;
  Workspace other(gpu_context(1));
  const auto far = other.room<int>(3);
  pack(gpu, {x.data() + 1, 1, odd}, std::as_writable_bytes(std::span(far.data(), 3)));
  EXPECT_THAT(other.get(far), ElementsAre(2, 4, 6));
}

TEST_F(GpuDatatype, RefusesWhatItCannotReachOrCompute) {
  const Context gpu = gpu_context();
  Workspace w(gpu);
  const auto x = w.room<long double>(1);
  Bytes packed(sizeof(long double));
  const Datatype type = Datatype::of<long double>();
  EXPECT_THAT(
      [&] {
        pack(default_context(), {x.data(), 1, type}, packed);
      },
      refuses("is in gpu:0's memory, which cpu cannot"));
  EXPECT_THAT(
      [&] {
        unpack(gpu, packed, {x.data(), 1, type}, {0, Operation::sum});
      },
      refuses("no arithmetic on long_double"));
  if (gpu_count() < 2) return;
  EXPECT_THAT([&] { pack(gpu_context(1), {x.data(), 1, type}, packed); }, refuses("which gpu:1 cannot reach"));
}

TEST_F(GpuDatatype, ServesYaksasRequestsAndStreams) {
  const Context gpu = gpu_context();
  Workspace w(gpu);
  const auto x = w.put(std::vector{1, 2, 3, 4, 5, 6});
  const auto packed = w.room<int>(3);
  yaksa_type_t odd = 0;
  ASSERT_EQ(yaksa_type_create_vector(3, 1, 2, YAKSA_TYPE__INT, nullptr, &odd), YAKSA_SUCCESS);
  uintptr_t done = 0;

  yaksa_request_t request = YAKSA_REQUEST__NULL;
  ASSERT_EQ(yaksa_ipack(x.data(), 1, odd, 0, packed.data(), 12, &done, nullptr, YAKSA_OP__REPLACE, &request), 0);
  for (int is_done = 0; is_done == 0;) ASSERT_EQ(yaksa_request_test(request, &is_done), 0);
  EXPECT_THAT(w.get(packed), ElementsAre(1, 3, 5));
  ASSERT_EQ(yaksa_iunpack(packed.data(), 12, x.data() + 1, 1, odd, 0, &done, nullptr, YAKSA_OP__SUM, &request), 0);
  ASSERT_EQ(yaksa_request_wait(request), 0);
  EXPECT_THAT(w.get(x), ElementsAre(1, 3, 3, 7, 5, 11));

  void* stream = gpu.stream();
  fill(gpu, packed, 10);
  ASSERT_EQ(yaksa_unpack_stream(packed.data(), 12, x.data(), 1, odd, 0, &done, nullptr, YAKSA_OP__PROD, &stream), 0);
  std::array<int, 3> host{};
  ASSERT_EQ(yaksa_pack_stream(x.data(), 1, odd, 0, host.data(), 12, &done, nullptr, YAKSA_OP__REPLACE, &stream), 0);
  EXPECT_THAT(host, ElementsAre(10, 30, 50));
  ASSERT_EQ(yaksa_pack(x.data() + 1, 1, odd, 0, packed.data(), 12, &done, nullptr, YAKSA_OP__REPLACE), 0);
  EXPECT_THAT(w.get(packed), ElementsAre(3, 7, 11));
  EXPECT_EQ(yaksa_type_free(odd), 0);
}

}  // namespace
}  // namespace tilework::test
