// Full to band by matrix products, and band to tridiagonal by chasing bulges in cache (Bischof, Lang and Sun, 2000;
// Haidar, Ltaief and Dongarra, 2011). Unlike the one-stage reduction, neither reads the whole matrix for each column.
#include <tilework/blas/symmetric.hpp>

#include "blas/gemm/product.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/qr/panel.hpp"
#include "linalg/spectral/reduction/reductions.hpp"
#include "runtime/spin.hpp"

namespace tilework::linalg {
namespace {

/// The first stage gains from a wider band, and the second costs in proportion to it.
constexpr Index bandwidth = 48;

template <Scalar T>
void reduce_to_band(const Context& context, const MatrixView<T>& a) {
  for (Index first = 0; first + bandwidth < a.rows(); first += bandwidth) {
    const auto [a11, a12, panel, rest] = a.split(first).bottom_right.split(bandwidth);
    const Index m = rest.rows();
    const Range block{0, std::min(m, bandwidth)};
    const Index k = block.count;
    const Work<T> notes(context, 2 * k, k);
    const Blocks<T> blocks(notes);
    const Work<T> scales(context, k), vwv(context, m, 3 * k), vt(context, m, k), middle(context, k, k);
    factor_qr_panel(context, panel, scales.col(0), block, blocks, true);
    const BlockReflector<T> q = blocks.reflector(panel, block);
    q.apply(context, true, panel.cols_from(k));

    // Qᴴ·A·Q = A − V·Wᴴ − W·Vᴴ, where X = A·V·T and W = X − ½·V·(V·T)ᴴ·X.
    const MatrixView<T> v = vwv.col_range(0, k), w = vwv.col_range(k, k);
    unchecked::copy(context, q.top, v.row_range(0, k));
    unchecked::copy(context, q.rest, v.rows_from(k));
    unchecked::copy(context, v, vwv.cols_from(2 * k));
    blas::multiply<T>(context, {1, v, q.t, 0, vt});
    unchecked::multiply_symmetric<T>(context, lower(rest), vt, w, {});
    blas::multiply<T>(context, {1, vt.adjoint(), w, 0, middle});
    blas::multiply<T>(context, {-0.5, v, middle, 1, w});
    blas::multiply<T>(context,
                      {-1, vwv.col_range(0, 2 * k), vwv.cols_from(k).adjoint(), 1, rest, Band::of(Triangle::lower)});
  }
}

/// One column's reflector, and those that it makes necessary further down.
template <Scalar T>
class Bulge {
 public:
  Bulge(const Context& context, const MatrixView<T>& a) : context_(context), columns_(context), a_(a) {}

  /// Applies the last reflector, which acted on `cols`, to the block below them, and zeros that block's first column.
  /// The rest of the bulge is left for later sweeps.
  void step(Range cols, bool is_first) {
    const Index m = std::min(bandwidth, a_.rows() - cols.end());
    const MatrixView<T> block = a_.block(cols.end(), cols.first, m, cols.count);
    if (!is_first) {
      w_.fill(0);
      columns_.add(block, v_.data(), w_.data());
      columns_.add_outer(-tau_, w_.data(), v_.data(), block);
    }
    tau_ = make_reflector(context_, m, block.data());
    v_[0] = 1;
    for (Index i = 1; i < m; ++i) v_[i] = std::exchange(block(i, 0), 0);
    columns_.project(block.cols_from(1), v_.data(), w_.data());
    columns_.add_outer(-conjugate(tau_), v_.data(), w_.data(), block.cols_from(1));
    reflect_both_sides(a_.block(cols.end(), cols.end(), m, m));
  }

 private:
  void reflect_both_sides(const MatrixView<T>& a) {
    const Index m = a.rows();
    w_.fill(0);
    runtime::kernels<FusedKernels<T>>(context_).add_hermitian(a, v_.data(), w_.data());
    columns_.scale(m, tau_, w_.data());
    columns_.add_scaled(m, times(tau_, columns_.inner(m, w_.data(), v_.data())) / Real<T>{-2}, v_.data(), w_.data());
    for (Index j = 0; j < m; ++j) {
      columns_.add_scaled(m - j, -conjugate(w_[j]), &v_[j], &a(j, j));
      columns_.add_scaled(m - j, -conjugate(v_[j]), &w_[j], &a(j, j));
    }
  }

  const Context& context_;
  Columns<T> columns_;
  MatrixView<T> a_;
  std::array<T, bandwidth> v_, w_;
  T tau_ = 0;
};

}  // namespace

template <Scalar T>
TwoDiagonals tridiagonalize_in_two_stages(const Context& context, const MatrixView<T>& a) {
  reduce_to_band(context, a);
  const Index n = a.rows();
  const Work<T> storage(context, 2 * bandwidth, n);  // Each column from its diagonal down, with room for bulges.
  const MatrixView<T> band(storage.data(), {n, n}, {1, storage.col_stride() - 1});
  unchecked::fill<T>(context, storage, 0);
  copy_band(context, a, band, {0, bandwidth});

  // Sweeps follow each other down the band. They are claimed in order, so the one that another waits for is running.
  std::vector<std::atomic<Index>> reached(n);
  const auto chase = [&](Index sweep) {
    Bulge<T> bulge(context, band);
    for (Range cols{sweep, 1}; cols.end() < n; cols = {cols.end(), bandwidth}) {
      if (sweep > 0) runtime::wait_until([&] { return reached[sweep - 1] >= std::min(cols.end() + bandwidth, n); });
      bulge.step(cols, cols.first == sweep);
      reached[sweep].store(cols.end(), std::memory_order_release);
    }
    reached[sweep] = n;
  };
  constexpr Index sweeps_per_poll = 256;  // A sweep that threw would leave the next one waiting.
  for_each_block({0, n - 1}, sweeps_per_poll, [&](Range sweeps) {
    runtime::poll(context);
    parallel_for(detail::usable_threads(context), sweeps.count, [&](Index k) { chase(sweeps.first + k); });
  });

  TwoDiagonals result(n);
  for (Index j = 0; j < n; ++j) {
    result.main[j] = std::real(storage(0, j));
    result.off[j] = std::real(storage(1, j));
  }
  return result;
}

TILEWORK_INSTANTIATE(tridiagonalize_in_two_stages)

}  // namespace tilework::linalg
