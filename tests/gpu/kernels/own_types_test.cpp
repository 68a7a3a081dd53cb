// The primitives with a user's own types, operators and fused sequences, as a .cu or .hip file has them.
#include <tilework/parallel.hpp>

#include "gpu/kernels/affine.hpp"
#include "parallel/items.hpp"

namespace tilework::test {
namespace {

using GpuOwnTypes = OnGpu;

struct HasBit {
  int bit;
  constexpr bool operator()(const Affine& f) const { return (f.b >> bit & 1) != 0; }
};

struct Quotient {
  Index divisor;
  constexpr Index operator()(Index i) const { return i / divisor; }
};

TEST_F(GpuOwnTypes, AreFoldedInOrder) {
  expect_devices_agree(8, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const auto x = w.put(random_affines(dice, size), any_gap(dice));
    const Index length = dice.pick({1, 7, 5000});
    const auto keys = transformed(counting(size), Quotient{length});
    const Index runs = (size + length - 1) / length;
    w.note(reduce(c, x, affine(3, 4), Then()));
    exclusive_scan_by_key(c, keys, x, w.room<Affine>(size), affine(3, 4), Then());
    segmented_reduce(c, x, counting<Index>(size / length + 1, 0, length), w.room<Affine>(size / length), affine(3, 4),
                     Then());
    w.note(reduce_by_key(c, keys, x, discarded(runs), w.room<Affine>(runs), Then()));
    if (size > 0) w.note(argmax(c, x, ByLowBits()));
    inclusive_scan(c, x, x, Then());
  });
}

TEST_F(GpuOwnTypes, AreSelectedByPredicates) {
  expect_devices_agree(6, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const auto x = w.put(random_affines(dice, size));
    const auto [first, second] =
        partition_three_way(c, x, HasBit{0}, HasBit{5}, w.room<Affine>(size), discarded(size), w.room<Affine>(size));
    w.note(first * 100000 + second);
    w.note(partition(c, x, HasBit{2}, x));
    w.note(select(c, x, HasBit{1}, x));
  });
}

TEST_F(GpuOwnTypes, AreSortedMergedAndSearchedByAComparator) {
  expect_devices_agree(8, [](const Context& c, Workspace& w, Dice& dice) {
    const auto a = w.put(random_affines(dice, gpu_size(dice, 9000)), any_gap(dice));
    const auto b = w.put(random_affines(dice, gpu_size(dice, 9000)));
    top_k(c, a, w.room<Affine>(a.size() / 9), w.room<int>(a.size() / 9), ByLowBits());
    merge_sort(c, a, ByLowBits());
    upper_bound(c, a, b, w.room<Index>(b.size()), ByLowBits());
    merge_sort(c, b, ByLowBits());
    merge(c, a, b, w.room<Affine>(a.size() + b.size()), ByLowBits());
  });
}

struct Digits {
  constexpr auto operator()(Index x) const { return std::tuple(static_cast<float>(x % 5 - 2), x / 5 % 7, x % 2 == 0); }
};

TEST_F(GpuOwnTypes, AreSortedThroughADecomposerAndFoundByAPredicate) {
  expect_devices_agree(3, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice, 3000);
    const auto keys = w.put(random_integers<Index>(dice, size, 0, 9999), any_gap(dice));
    radix_sort_pairs(c, keys, w.put(random_affines(dice, size)), Digits(), dice.one_in(2));
    w.note(search_n(c, keys, 3, 9000, std::greater<>()));
  });
}

void fuse(const Context& c, Workspace& w, Dice& dice) {
  const Index size = gpu_size(dice, 9000);
  const auto x = w.room<int>(size);
  const auto y = w.room<double>(size);
  transform(c, counting<int>(size), reversed(x), [] TILEWORK_HOST_DEVICE(int i) { return i * 7 % 1000; });
  transform(c, constant(size, 0.5), y);
  w.note(reduce(c, transformed(zipped(x, y), Product()), 0.0));
  const auto places = w.room<Index>(size);
  inclusive_scan(c, constant<Index>(size, 1), places);
  sort_pairs(c, x, zipped(y, places));
  histogram_even(c, transformed(x, std::negate<>()), -1000, 0, w.room<Index>(7));
}

TEST_F(GpuOwnTypes, FuseThroughIteratorsAndLambdas) { expect_devices_agree(5, fuse); }

}  // namespace
}  // namespace tilework::test
