// Running one piece of test code on any device.
#pragma once

#include <cstdlib>
#include <cstring>
#include <list>
#include <vector>

#include <tilework/array/array.hpp>
#include <tilework/runtime/gpu.hpp>

#include "support/checks.hpp"

#if TILEWORK_EMULATED
#include "emulator/emulator.hpp"
#endif

namespace tilework::test {

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (gpu_count() == 0) GTEST_SKIP() << "there is no GPU";
  }

#if TILEWORK_EMULATED
  void TearDown() override { emulator::settings() = saved_; }

 private:
  emulator::Settings saved_ = emulator::settings();
#endif
};

/// A real GPU has time for larger problems.
inline Index emulated_or_real(Index emulated, Index real) { return gpu_back_end() == "emulated" ? emulated : real; }

/// Within its scope the library uses the simple kernel of each kind.
struct SimpleKernels {
  SimpleKernels() { setenv("TILEWORK_GPU_KERNELS", "simple", 1); }
  ~SimpleKernels() { unsetenv("TILEWORK_GPU_KERNELS"); }
  SimpleKernels(const SimpleKernels&) = delete;
  SimpleKernels& operator=(const SimpleKernels&) = delete;
};

inline Context gpu_context(std::uint16_t index = 0) { return Context({.device = Device::gpu(index)}); }

/// Runs `trial(context, dice)` on a GPU this many times. The emulator takes another schedule each time.
template <class Trial>
void for_each_gpu_trial(unsigned count, const Trial& trial) {
  const Context context = gpu_context();
  for_each_seed(count, [&](Dice& dice) {
#if TILEWORK_EMULATED
    const auto seed = static_cast<unsigned>(Dice(dice).between(0, 1 << 30));
    emulator::seed(seed);
    emulator::settings().stream_order = seed % 3 == 0 ? 0 : seed;
#endif
    trial(context, dice);
  });
}

/// Arrays on one device, and the numbers that a test has noted beside them.
class Workspace {
 public:
  explicit Workspace(const Context& context) : context_(context) {}

  /// With a `gap`, the items are that far apart, and start off every boundary of 16 bytes.
  template <class T>
  VectorView<T> put(const std::vector<T>& items, Index gap = 0) {
    const Index stride = std::max<Index>(gap, 1);
    const Index start = std::min<Index>(gap, 1);
    const Index bytes = (std::ssize(items) * stride + start) * Index{sizeof(T)};
    T* const data =
        reinterpret_cast<T*>(arrays_.emplace_back(Vector<std::byte>::zeros({bytes}, context_.device())).data());
    const VectorView<T> view = vector_view(data + start, std::ssize(items), stride, context_.device());
    copy(context_, vector_view(items.data(), std::ssize(items)), view);
    return view;
  }

  template <class T>
  VectorView<T> room(Index size, Index gap = 0) {
    return put(std::vector<T>(size), gap);
  }

  template <class T>
  std::vector<T> get(const VectorView<T>& view) const {
    std::vector<T> items(view.size());
    copy(context_, view, vector_view(items.data(), view.size()));
    return items;
  }

  template <class T>
  void note(const T& value) {
    put(std::vector<std::conditional_t<std::same_as<T, bool>, int, T>>{value});
  }

  std::vector<std::vector<std::byte>> contents() {
    std::vector<std::vector<std::byte>> all;
    for (Vector<std::byte>& array : arrays_) all.push_back(get(array.view()));
    return all;
  }

 private:
  Context context_;
  std::list<Vector<std::byte>> arrays_;
};

/// Runs `work(context, workspace, dice)` on the CPU and on the GPU, which share no kernel, and compares every byte.
template <class Work>
void expect_devices_agree(unsigned trials, const Work& work) {
  for_each_gpu_trial(trials, [&](const Context& gpu, const Dice& dice) {
    const auto outcome = [&](const Context& context) {
      Workspace workspace(context);
      Dice own = dice;
      work(context, workspace, own);
      return workspace.contents();
    };
    const auto expected = outcome(default_context());
    const auto found = outcome(gpu);
    ASSERT_EQ(found.size(), expected.size());
    for (std::size_t k = 0; k < found.size(); ++k) {
      const auto differs =
          std::mismatch(found[k].begin(), found[k].end(), expected[k].begin(), expected[k].end()).first;
      ASSERT_TRUE(found[k] == expected[k])
          << "array " << k << " differs at byte " << differs - found[k].begin() << " of " << found[k].size();
    }
  });
}

/// Often tiny, and often a multiple of a block's threads or beside one.
inline Index gpu_size(Dice& dice, Index most = 30000) {
  if (dice.one_in(3)) return dice.between(1, 3) * dice.pick({11, 15, 23, 30, 31}) * 256 + dice.between(-1, 1);
  return dice.extent(dice.pick<Index>({70, most, most}));
}

inline Index any_gap(Dice& dice) { return dice.pick({0, 0, 1, 3}); }

}  // namespace tilework::test
