// The GPU's primitives beside CUB, and its packs beside a plain copy, as Markdown tables. It needs nothing but itself,
// since it runs on machines where nothing can be installed.
#include <chrono>
#include <cstdio>

#include <tilework/datatype/pack.hpp>
#include <tilework/parallel.hpp>

#include "gpu/rival.hpp"

namespace tilework::bench {
namespace {

void nothing() {}

/// The least seconds per call in any of five batches. `restore` is queued before each call.
double seconds_of(const Context& context, const Work& work, const Work& restore = nothing) {
  constexpr int calls = 10;
  const auto best = [&](const Work& timed) {
    double least = INFINITY;
    for (int batch = 0; batch < 5; ++batch) {
      context.synchronize();
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls; ++call) restore(), timed();
      context.synchronize();
      least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls);
    }
    return least;
  };
  return best(work) - best(nothing);
}

void print_row(const std::string& name, double amount, double ours, double theirs) {
  std::printf("| %s | %.1f | ", name.c_str(), amount / ours / 1e9);
  theirs > 0 ? std::printf("%.1f | %.2f |\n", amount / theirs / 1e9, theirs / ours) : std::printf("| |\n");
}

/// SplitMix64's finaliser: integers over their whole range, or floats in [−1, 1).
template <class T>
struct Random {
  constexpr T operator()(Index i) const {
    std::uint64_t z = (static_cast<std::uint64_t>(i) + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    const auto bits = static_cast<std::int32_t>((z ^ z >> 27) * 0x94d049bb133111eb >> 32);
    return std::integral<T> ? static_cast<T>(bits) : static_cast<T>(static_cast<float>(bits) * 0x1p-31F);
  }
};

template <class T>
void race_primitives(const Context& c, const std::string& type, int size) {
  auto x = Vector<T>::uninitialized({size}, c.device());
  auto y = Vector<T>::uninitialized({size}, c.device());
  auto spare = Vector<T>::uninitialized({size}, c.device());
  auto count = Vector<Index>::uninitialized({1}, c.device());
  transform(c, counting(size), x, Random<T>());

  std::array<Work, 4> rivals;
  if constexpr (TILEWORK_HAS_CUB) {
    rivals = {Cub<T>::reduce(c, x.data(), size, y.data()), Cub<T>::scan(c, x.data(), size, y.data()),
              Cub<T>::select(c, x.data(), size, y.data(), count.data()), Cub<T>::sort(c, y.data(), size, spare.data())};
  }
  const auto race = [&](const char* name, const Work& ours, const Work& theirs, const Work& restore = nothing) {
    const double rival = theirs ? seconds_of(c, theirs, restore) : 0;
    print_row(type + " " + name, size, seconds_of(c, ours, restore), rival);
  };
  race(
      "reduce", [&] { reduce(c, x, T(), Sum(), y.view().row_range(0, 1)); }, rivals[0]);
  race(
      "scan", [&] { inclusive_scan(c, x, y); }, rivals[1]);
  race(
      "select", [&] { select(c, x, IsPositive(), y, count); }, rivals[2]);
  race(
      "sort", [&] { sort(c, y); }, rivals[3], [&] { copy(c, x, y); });
}

void race_packs(const Context& c, Index bytes) {
  auto items = Vector<std::byte>::zeros({2 * bytes}, c.device());
  auto packed = Vector<std::byte>::zeros({bytes}, c.device());
  const std::span whole(packed.data(), bytes);
  const double plain = seconds_of(c, [&] { copy(c, items.view().row_range(0, bytes), packed); });
  for (const Index block : {8, 32, 64, 256, 4096}) {
    const Datatype type = Datatype::vector(bytes / block, block, 2 * block, Datatype::of<std::byte>());
    const std::string name = std::to_string(block) + " bytes of every " + std::to_string(2 * block);
    print_row("Pack " + name, static_cast<double>(bytes),
              seconds_of(c,
                         [&] {
                           pack(c, {items.data(), 1, type}, whole);
                         }),
              plain);
    print_row("Unpack " + name, static_cast<double>(bytes),
              seconds_of(c,
                         [&] {
                           unpack(c, whole, {items.data(), 1, type});
                         }),
              plain);
  }
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) try {
  using namespace tilework;
  const int exponent = count > 1 ? std::stoi(arguments[1]) : 28;
  if (count > 2 || exponent < 10 || exponent > 30) throw Error("usage: bench_gpu [log₂ of the items, from 10 to 30]");
  const Context context({.device = Device::gpu()});
  std::printf("%s, 2^%d items of 4 bytes\n\n", gpu_info(context.device()).name.c_str(), exponent);
  std::printf("| Billion items/s | Tilework | CUB | Ratio |\n|---|---|---|---|\n");
  bench::race_primitives<float>(context, "f32", 1 << exponent);
  bench::race_primitives<std::int32_t>(context, "i32", 1 << exponent);
  std::printf("\n| GB/s | Tilework | Plain copy | Ratio |\n|---|---|---|---|\n");
  bench::race_packs(context, Index{4} << exponent);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
