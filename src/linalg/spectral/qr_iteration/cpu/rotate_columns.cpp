// Sequences of plane rotations, on a strip of rows.
#include "array/cpu/copy_block.hpp"
#include "linalg/spectral/qr_iteration/rotated_columns.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// A rotation depends on the one before, so it takes this many vectors to keep the multipliers busy.
constexpr int strip_vectors = 4;
template <RealScalar R>
constexpr Index strip_rows = strip_vectors * lanes<R>;

/// Along a sweep, a rotation's second column stays in registers as the next one's first.
template <RealScalar R>
void rotate(std::span<const ColumnRotation<R>> rotations, const MatrixView<R>& a, R* strip) {
  const MatrixView<R> staged = column_major(strip, a.rows(), a.cols(), strip_rows<R>);
  if (a.rows() < strip_rows<R>) std::fill_n(strip, strip_rows<R> * a.cols(), R{});
  copy_block<R>(a, staged);
  for (auto next = rotations.begin(); next != rotations.end();) {
    Index held = next->i;
    Vec<R> x[strip_vectors];
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < strip_vectors; ++v) x[v] = load(strip + held * strip_rows<R> + v * lanes<R>);
    for (; next != rotations.end() && next->i == held; ++next) {
      const Vec<R> c = broadcast(next->c), s = broadcast(next->s);
      R* const first = strip + held * strip_rows<R>;
      held = next->j;
      TILEWORK_UNROLL_FULLY
      for (int v = 0; v < strip_vectors; ++v) {
        const Vec<R> y = load(strip + held * strip_rows<R> + v * lanes<R>);
        store(hn::MulAdd(c, x[v], hn::Mul(s, y)), first + v * lanes<R>);
        x[v] = hn::NegMulAdd(s, x[v], hn::Mul(c, y));
      }
    }
    TILEWORK_UNROLL_FULLY
    for (int v = 0; v < strip_vectors; ++v) store(x[v], strip + held * strip_rows<R> + v * lanes<R>);
  }
  copy_block<R>(staged, a);
}

template <RealScalar R>
constexpr RotationKernels<R> rotation_kernels{strip_rows<R>, rotate<R>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(linalg::RotationKernels<float>, HWY_NAMESPACE::rotation_kernels<float>);
TILEWORK_PROVIDE_KERNELS(linalg::RotationKernels<double>, HWY_NAMESPACE::rotation_kernels<double>);
