// Sequences of plane rotations, on a strip of rows.
#include "array/cpu/copy_block.hpp"
#include "blas/vector/cpu/dot.hpp"
#include "linalg/spectral/qr_iteration/rotated_columns.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// A rotation depends on the one before, so it takes this many vectors to keep the multipliers busy.
constexpr int strip_vectors = 4;
template <Scalar T>
constexpr Index strip_rows = strip_vectors * lanes<T>;

template <Scalar T>
class WideRotation {
 public:
  WideRotation() = default;
  HWY_INLINE explicit WideRotation(const ColumnRotation<T>& g)
      : c_(g.c), minus_s_(-g.s), c_bar_(conjugate(g.c)), s_bar_(conjugate(g.s)) {}

  /// Returns the new x, and leaves the new y in x.
  HWY_INLINE Vec<T> pass(Vec<T>& x, Vec<T> y) const {
    const Vec<T> finished = minus_s_.subtract_times(y, c_.times(x));
    x = s_bar_.subtract_times(x, c_bar_.times(y));
    return finished;
  }

 private:
  Factor<T> c_, minus_s_, c_bar_, s_bar_;
};

/// Along a sweep, a rotation's second column stays in registers as the next one's first.
template <Scalar T>
void rotate(std::span<const ColumnRotation<T>> rotations, const MatrixView<T>& a, T* strip) {
  const MatrixView<T> staged = column_major(strip, a.rows(), a.cols(), strip_rows<T>);
  if (a.rows() < strip_rows<T>) std::fill_n(strip, strip_rows<T> * a.cols(), T{});
  copy_block<T>(a, staged);
  for (auto next = rotations.begin(); next != rotations.end();) {
    Index held = next->i;
    Vec<T> x[strip_vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < strip_vectors; ++v) x[v] = load(strip + held * strip_rows<T> + v * lanes<T>);
    for (; next != rotations.end() && next->i == held; ++next) {
      const WideRotation<T> g(*next);
      T* const first = strip + held * strip_rows<T>;
      held = next->j;
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < strip_vectors; ++v) {
        const Vec<T> y = load(strip + held * strip_rows<T> + v * lanes<T>);
        store(g.pass(x[v], y), first + v * lanes<T>);
      }
    }
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < strip_vectors; ++v) store(x[v], strip + held * strip_rows<T> + v * lanes<T>);
  }
  copy_block<T>(staged, a);
}

/// A few rotations at a time go down their columns, which the hardware prefetches.
template <Scalar T, int Count = 4 / parts<T>>
void rotate_in_place(std::span<const ColumnRotation<T>> rotations, const MatrixView<T>& a) {
  for (; rotations.size() >= Count; rotations = rotations.subspan(Count)) {
    WideRotation<T> g[Count];
    T* columns[Count + 1]{a.pointer(0, rotations[0].i)};
    for (int k = 0; k < Count; ++k) {
      g[k] = WideRotation<T>(rotations[k]);
      columns[k + 1] = a.pointer(0, rotations[k].j);
    }
    for_each_row<T>(a.rows(), [&](Index i, Index count) TILEWORK_INLINED {
      Vec<T> x = load_up_to(columns[0] + i, count);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Count; ++k)
        store_up_to(g[k].pass(x, load_up_to(columns[k + 1] + i, count)), columns[k] + i, count);
      store_up_to(x, columns[Count] + i, count);
    });
  }
  if constexpr (Count > 1) rotate_in_place<T, 1>(rotations, a);
}

template <Scalar T>
constexpr RotationKernels<T> rotation_kernels{strip_rows<T>, rotate<T>, rotate_in_place<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::RotationKernels<T>, HWY_NAMESPACE::rotation_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
