// Operands for the solvers: on any device, and with any strides.
#pragma once

#include "gpu/devices.hpp"
#include "linalg/matrices.hpp"

namespace tilework::test {

/// Declares a suite that runs on a GPU for each of these types.
#define GPU_SUITE(Name, ...)                       \
  template <class T>                               \
  class Name : public OnGpu {};                    \
  using Name##Types = testing::Types<__VA_ARGS__>; \
  TYPED_TEST_SUITE(Name, Name##Types)

/// A copy of a matrix, with NaNs in its gaps.
template <class T>
class Placed {
 public:
  Placed(const Context& context, const Matrix<T>& values, Dice& dice, Device device)
      : context_(device.is_cpu() ? default_context() : context) {
    const bool row_major = dice.one_in(4);
    const Index step = dice.one_in(8) ? 2 : 1, run = values.extents()[row_major], runs = values.extents()[!row_major];
    const Index leading = run * step + dice.pick({0, 0, 3});
    memory_ = Vector<std::uint8_t>::uninitialized({leading * runs * Index{sizeof(T)}}, device);
    fill(context_, memory_, filler);
    view_ = {reinterpret_cast<T*>(memory_.data()), {run, runs}, {step, leading}, device};
    if (row_major) view_ = view_.transposed();
    copy(context_, values, view_);
  }
  /// Usually on the context's GPU, and otherwise on the host.
  Placed(const Context& context, const Matrix<T>& values, Dice& dice)
      : Placed(context, values, dice, dice.one_in(3) ? Device::cpu() : context.device()) {}

  MatrixView<T> view() const { return view_; }
  VectorView<T> column() const { return view_.col(0); }

  /// The values on the host. It also expects that the gaps are untouched.
  Matrix<T> get() const {
    Vector<std::uint8_t> bytes = to_host(context_, memory_);
    const MatrixView<T> there(reinterpret_cast<T*>(bytes.data()), view_.extents(), view_.strides());
    Matrix<T> values = copy_of(there);
    for (Index j = 0; j < there.cols(); ++j) {
      for (Index i = 0; i < there.rows(); ++i) std::memset(static_cast<void*>(there.pointer(i, j)), filler, sizeof(T));
    }
    EXPECT_EQ(std::count(bytes.data(), bytes.data() + bytes.size(), filler), bytes.size());
    return values;
  }

 private:
  static constexpr std::uint8_t filler = 0xff;

  Context context_;
  Vector<std::uint8_t> memory_;
  MatrixView<T> view_;
};

/// Every way to schedule a factorization, with panels so narrow that a small matrix has several.
inline FactorOptions any_schedule(Dice& dice) {
  return {.hybrid = dice.one_in(3),
          .gpus = dice.one_in(2) ? 1 : static_cast<int>(dice.between(1, gpu_count())),
          .panel_width = dice.pick({5, 8, 16, 40, 0}),
          .slab_bytes = dice.pick<Index>({1, 12000, std::numeric_limits<Index>::max()})};
}

inline std::string describe(const FactorOptions& how) {
  return fmt::format("hybrid {}, {} GPUs, panels of {}, slabs of {} bytes", how.hybrid, how.gpus, how.panel_width,
                     how.slab_bytes);
}

}  // namespace tilework::test
