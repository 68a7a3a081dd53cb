// The GPU's primitives beside CUB, and its packs beside a plain copy.
#include <tilework/datatype/pack.hpp>
#include <tilework/parallel.hpp>

#include "gpu/functors.hpp"
#include "gpu/rival.hpp"
#include "gpu/table.hpp"

namespace tilework::bench {
namespace {

/// A serial loop's running sum, which a float may miss by the rounding errors of a random walk.
template <class T>
class RunningSum {
 public:
  void add(T x) { total_ += x; }
  bool is_near(T found, Index count) const {
    if constexpr (std::integral<T>) return found == static_cast<T>(total_);
    return std::abs(static_cast<double>(found - total_)) <= 1e-4 * std::sqrt(static_cast<double>(count));
  }

 private:
  std::conditional_t<std::integral<T>, std::int64_t, double> total_ = 0;
};

/// Equal for any order of the same items.
template <class T>
std::uint64_t fingerprint(const Vector<T>& items) {
  std::uint64_t sum = 0;
  for (Index i = 0; i < items.size(); ++i) sum += Random<std::uint32_t>()(std::bit_cast<std::uint32_t>(items(i)));
  return sum;
}

template <class T>
void race_primitives(const Context& c, const std::string& type, int size, Table& table) {
  auto x = Vector<T>::uninitialized({size}, c.device());
  auto y = Vector<T>::uninitialized({size}, c.device());
  auto spare = Vector<T>::uninitialized({size}, c.device());
  auto count = Vector<Index>::uninitialized({1}, c.device());
  fill_randomly(c, x.view());
  const Random<T> item;
  const double billions = 1e-9 * size;

  std::array<Work, 4> rivals;
  if constexpr (TILEWORK_HAS_CUB) {
    rivals = {Cub<T>::reduce(c, x.data(), size, y.data()), Cub<T>::scan(c, x.data(), size, y.data()),
              Cub<T>::select(c, x.data(), size, y.data(), count.data()), Cub<T>::sort(c, y.data(), size, spare.data())};
  }
  // Each result is spoilt and found again, since the rival has left the same one.
  const auto race_and_fetch = [&](const Work& ours, const Work& theirs, Index items) {
    const Times times = race(c, ours, theirs);
    fill(c, y, 0);
    ours();
    return std::pair(times, to_host(c, y.view().row_range(0, items)));
  };

  table.row(type + " reduce", billions, [&] {
    const auto [times, found] =
        race_and_fetch([&] { reduce(c, x, T(), Sum(), y.view().row_range(0, 1)); }, rivals[0], 1);
    RunningSum<T> sum;
    for (Index i = 0; i < size; ++i) sum.add(item(i));
    require(sum.is_near(found(0), size), "the sum is wrong");
    return times;
  });
  table.row(type + " scan", billions, [&] {
    const auto [times, found] = race_and_fetch([&] { inclusive_scan(c, x, y); }, rivals[1], size);
    RunningSum<T> sum;
    for (Index i = 0; i < size; ++i) {
      sum.add(item(i));
      if (!sum.is_near(found(i), i + 1)) throw Error(fmt::format("sum {} is wrong", i));
    }
    return times;
  });
  table.row(type + " select", billions, [&] {
    const auto [times, found] =
        race_and_fetch([&] { select_positive(c, x.view(), y.view(), count.view()); }, rivals[2], size);
    Index kept = 0, wrong = 0;
    for (Index i = 0; i < size; ++i) {
      const bool is_kept = item(i) > 0;
      wrong += is_kept & (found(kept) != item(i));
      kept += is_kept;
    }
    require(wrong == 0 && to_host(c, count)(0) == kept, "the selection is wrong");
    return times;
  });
  table.row(type + " sort", billions, [&] {
    const Work restore = [&] { copy(c, x, y); };
    const auto after_restoring = [&](const Work& work) -> Work {
      if (!work) return nullptr;
      return [&restore, work] {
        restore();
        work();
      };
    };
    const auto [times, found] = race_and_fetch(after_restoring([&] { sort(c, y); }), after_restoring(rivals[3]), size);
    require(std::is_sorted(found.data(), found.data() + size), "the keys are out of order");
    require(fingerprint(found) == fingerprint(to_host(c, x)), "some keys are lost");
    const double copying = race(c, restore).ours;
    return Times{times.ours - copying, std::max(times.theirs - copying, 0.0)};
  });
}

void race_packs(const Context& c, Index words, Table& table) {
  using Word = std::int32_t;
  auto items = Vector<Word>::uninitialized({2 * words}, c.device());
  auto packed = Vector<Word>::uninitialized({words}, c.device());
  const auto bytes = std::as_writable_bytes(std::span(packed.data(), words));
  const Work plain = [&] { copy(c, items.view().row_range(0, words), packed); };
  const Index sample = std::min<Index>(words, 1 << 16);  // The last of them are checked.

  for (const Index run : {2, 8, 16, 64, 1024}) {
    const Datatype type = Datatype::vector(words / run, run, 2 * run, Datatype::of<Word>());
    const std::string name = fmt::format("{} bytes of every {}", 4 * run, 8 * run);
    const Work gather = [&] { pack(c, {items.data(), 1, type}, bytes); };
    const Work scatter = [&] { unpack(c, bytes, {items.data(), 1, type}); };
    table.row("Pack " + name, 4e-9 * static_cast<double>(words), [&] {
      fill_randomly(c, items.view());
      const Times times = race(c, gather, plain);
      const Vector<Word> found = to_host(c, packed.view().rows_from(words - sample));
      for (Index i = words - sample, k = 0; i < words; ++i, ++k)
        require(found(k) == Random<Word>()(i + i / run * run), "the bytes are wrong");
      return times;
    });
    table.row("Unpack " + name, 4e-9 * static_cast<double>(words), [&] {
      const Times times = race(c, scatter, plain);
      fill(c, items, 0);
      fill_randomly(c, packed.view());
      scatter();
      const Vector<Word> found = to_host(c, items.view().rows_from(2 * words - sample));
      for (Index i = 2 * words - sample, k = 0; i < 2 * words; ++i, ++k) {
        const Word expected = i / run % 2 == 0 ? Random<Word>()(i / (2 * run) * run + i % run) : 0;
        require(found(k) == expected, "the bytes are wrong");
      }
      return times;
    });
  }
}

void fill_table(const Context& context, Index exponent, Table& table) {
  require(exponent >= 10 && exponent <= 30, "the size must be from 10 to 30");
  table.start("Billion items/s", "CUB");
  race_primitives<float>(context, "f32", 1 << exponent, table);
  race_primitives<std::int32_t>(context, "i32", 1 << exponent, table);
  table.start("GB/s", "Plain copy");
  race_packs(context, Index{1} << exponent, table);
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) {
  return tilework::bench::tabulate({arguments, arguments + count}, "log₂ of the items", tilework::bench::fill_table);
}
