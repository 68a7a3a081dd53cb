// Each vector is iterated by itself, and then all are made orthonormal at once. That adds to a vector a multiple of a
// neighbour in inverse proportion to their gap, so its residual stays small.
#include <tilework/array/random.hpp>
#include <tilework/linalg/band.hpp>

#include "linalg/common/columns.hpp"
#include "linalg/spectral/hermitian/subset.hpp"

namespace tilework::linalg {
namespace {

/// Runs of values in which each is within `gap` of the next.
std::vector<Range> clusters_of(std::span<const double> values, double gap) {
  std::vector<Range> clusters;
  for (Index i = 0; i < std::ssize(values); ++i) {
    if (i == 0 || values[i] - values[i - 1] > gap) clusters.push_back({i, 0});
    ++clusters.back().count;
  }
  return clusters;
}

/// Multiplies X twice by (B − shift)⁻¹, and normalises its columns. A smaller pivot than `least` is replaced.
template <Scalar T>
void solve_shifted(const Context& context, const MatrixView<const T>& b, Index width, double shift, Real<T> least,
                   const MatrixView<T>& x) {
  const Index n = b.rows();
  const Work<T> storage(context, 3 * width + 1, n);
  const Work<Index> pivots(context, n);
  const BandMatrix<T> shifted{storage, width, width};
  for (Index j = 0; j < n; ++j) {
    shifted(j, j) = static_cast<Real<T>>(std::real(b(j, j)) - shift);
    for (Index i = j + 1; i < std::min(j + width + 1, n); ++i) {
      shifted(i, j) = b(i, j);
      shifted(j, i) = conjugate(b(i, j));
    }
  }
  std::ignore = band_lu_factor(context, shifted, pivots.col(0));
  for (Index j = 0; j < n; ++j) {
    if (magnitude(shifted(j, j)) < least) shifted(j, j) = least;
  }
  for (int step = 0; step < 2; ++step) {
    band_lu_solve(context, shifted, pivots.col(0), x);
    for (Index j = 0; j < x.cols(); ++j)
      unchecked::scale<T>(context, 1 / unchecked::two_norm<T>(context, x.col(j)), x.col(j));
  }
}

/// ‖B·x − λ·x‖₂
template <Scalar T>
double residual_of(const Context& context, const MatrixView<const T>& b, Index width, double value, const T* x) {
  const auto& kernel = runtime::kernels<blas::VectorKernels<T>>(context);
  const Index n = b.rows();
  Vector<T> r(n + 1);
  for (Index j = 0; j < n; ++j) {
    const T from_below =
        kernel.add_scaled_and_dot(std::min(width, n - j - 1), x[j], b.pointer(j + 1, j), x + j + 1, &r(j + 1));
    r(j) += from_below + static_cast<Real<T>>(std::real(b(j, j)) - value) * x[j];
  }
  return unchecked::two_norm<T>(context, r.view());
}

}  // namespace

template <Scalar T>
bool iterate_inversely(const Context& context, const MatrixView<const T>& band, Index bandwidth, double norm,
                       std::span<const double> values, const MatrixView<T>& x) {
  constexpr int most_rounds = 3;
  const double rounding = unit_roundoff<T> * (norm > 0 ? norm : 1), gap = 8 * rounding;
  const double allowed = (24 + std::sqrt(static_cast<double>(x.rows())) / 2) * rounding;
  const std::vector<Range> clusters = clusters_of(values, gap);
  const int threads = threads_for(context, static_cast<double>(x.size() * bandwidth), 1000);
  const Work<T> scales(context, x.cols());
  fill_random(context, x, 1);
  for (int round = 0; round < most_rounds; ++round) {
    parallel_for(threads, std::ssize(clusters), [&](Index k) {
      // A shift inside a cluster would favour one of its vectors by any factor, and so lose the others.
      const auto [first, count] = clusters[k];
      const double distance = count == 1 ? 0 : std::max(values[first + count - 1] - values[first], gap / 2);
      runtime::poll(context);
      solve_shifted(context, band, bandwidth, values[first] - distance, static_cast<Real<T>>(rounding),
                    x.col_range(first, count));
    });
    unchecked::qr_factor(context, x, scales.col(0));
    unchecked::form_q(context, x, scales.col(0));
    std::atomic<bool> has_converged = true;
    parallel_for(threads, x.cols(), [&](Index j) {
      if (!(residual_of(context, band, bandwidth, values[j], x.pointer(0, j)) <= allowed)) has_converged = false;
    });
    if (has_converged) return true;
  }
  return false;
}

TILEWORK_INSTANTIATE(iterate_inversely)

}  // namespace tilework::linalg
