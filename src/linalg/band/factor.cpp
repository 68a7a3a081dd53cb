// Band LU and Cholesky. With a column stride one less than the storage's, the band is an ordinary matrix, of which
// only blocks inside the band may be touched. A panel sticks out of it, so it is factored in a copy.
#include <tilework/linalg/cholesky.hpp>

#include "linalg/band/storage.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/failure.hpp"
#include "linalg/common/placement.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// With so many diagonals below the main one, a column's update uses the vector kernels.
constexpr Index least_for_kernels = 8;
/// With so many, panels beat scalar loops; and with so many, those kernels too.
constexpr Index least_for_panels = 16, least_blocked = 64;

/// A panel's zeros take part in the products, so it is a fraction of the band.
Index panel_width(Index below) { return std::clamp<Index>(round_down(below / 4, 8), 8, 64); }

/// The part of a block that is within `band`, with zeros around it.
template <Scalar T>
class Extract : public Work<T> {
 public:
  Extract(const Context& context, const MatrixView<T>& block, Band band)
      : Work<T>(context, block.rows(), block.cols()), context_(context), block_(block), band_(band) {
    unchecked::fill(context, this->view(), 0);
    copy_band(context, block, this->view(), band);
  }

  void put_back() const { copy_band(context_, this->view(), block_, band_); }

 private:
  const Context& context_;
  MatrixView<T> block_;
  Band band_;
};

template <Scalar T>
void eliminate_columns(const Context& context, const MatrixView<T>& a, Index below, Index above,
                       const VectorView<Index>& pivots, FailureSlot failure) {
  const Columns<T> columns(context);
  std::vector<T> row(below >= least_for_kernels && a.row_stride() == 1 ? std::min(below + above, a.cols()) : 0);
  for (Index k = 0, reach = 0; k < pivots.size(); ++k) {
    const Index end = std::min(k + below + 1, a.rows());
    Index p = k;
    for (Index i = k + 1; i < end; ++i) p = magnitude(a(i, k)) > magnitude(a(p, k)) ? i : p;
    pivots(k) = p;
    if (a(p, k) == T{}) {
      failure.record(k);
      continue;
    }
    reach = std::max(reach, std::min(p + above + 1, a.cols()));
    for (Index j = k; j < reach; ++j) std::swap(a(k, j), a(p, j));
    const T pivot = a(k, k);
    for (Index i = k + 1; i < end; ++i) a(i, k) /= pivot;
    if (!row.empty()) {
      for (Index j = k + 1; j < reach; ++j) row[j - k - 1] = conjugate(a(k, j));
      columns.add_outer(-1, a.pointer(k + 1, k), row.data(), a.block(k + 1, k + 1, end - k - 1, reach - k - 1));
      continue;
    }
    for (Index j = k + 1; j < reach; ++j) {
      const T u = a(k, j);
      for (Index i = k + 1; i < end; ++i) a(i, j) -= times(a(i, k), u);
    }
  }
}

template <Scalar T>
void eliminate_panels(const Context& context, const MatrixView<T>& a, Index below, Index above,
                      const VectorView<Index>& pivots, FailureSlot failure) {
  const Band band{-below - above, below};
  for (Index first = 0, reach = 0; first < pivots.size();) {
    const Index k = std::min(panel_width(below), pivots.size() - first), m = std::min(k + below, a.rows() - first);
    const VectorView<Index> partners = pivots.row_range(first, k);
    const Extract<T> panel(context, a.block(first, first, m, k), band);
    if (const Outcome outcome = unchecked::lu_factor<T>(context, panel, partners); !outcome.ok())
      failure.record(first + outcome.index());
    for (Index i = 0; i < k; ++i) reach = std::max(reach, std::min(first + partners(i) + above + 1, a.cols()));

    const MatrixView<T> right = a.block(first, first + k, m, std::max<Index>(reach - first - k, 0));
    const Extract<T> u(context, right.row_range(0, k), band.from(0, k));
    for (Index j = 0; j < right.cols(); ++j) {
      for (Index i = 0; i < k; ++i) std::swap(u(i, j), partners(i) < k ? u(partners(i), j) : right(partners(i), j));
    }
    unchecked::solve_triangular<T>(context, lower(panel.row_range(0, k), Diagonal::unit), u);
    blas::multiply<T>(context, {-1, panel.rows_from(k), u, 1, right.rows_from(k)});

    for (Index i = k - 1; i >= 0; --i) {  // Without the later exchanges, each column of L fits in the band.
      for (Index j = 0; j < i; ++j) std::swap(panel(i, j), panel(partners(i), j));
      partners(i) += first;
    }
    panel.put_back();
    u.put_back();
    first += k;
  }
}

template <Scalar T>
Outcome factor_by_columns(const MatrixView<T>& a, Index below) {
  for (Index k = 0; k < a.cols(); ++k) {
    if (!(std::real(a(k, k)) > 0)) return {Status::not_positive_definite, k};
    const Real<T> root = std::sqrt(std::real(a(k, k)));
    const Index end = std::min(k + below + 1, a.rows());
    a(k, k) = root;
    for (Index i = k + 1; i < end; ++i) a(i, k) /= root;
    for (Index j = k + 1; j < end; ++j) {
      const T l = conjugate(a(j, k));
      for (Index i = j; i < end; ++i) a(i, j) -= times(a(i, k), l);
    }
  }
  return {};
}

/// Each column gets all its updates in one product with the columns before it, as far as those reach. That needs zeros
/// beyond the band, so the latest columns are kept in a copy that has them.
template <Scalar T>
Outcome factor_by_products(const Context& context, const MatrixView<T>& a, Index below) {
  constexpr Index together = 8, stretch = 128;
  const Columns<T> columns(context);
  const Index n = a.cols(), height = round_up(below + 1, together) + 2 * together;
  const Work<T> storage(context, height, below + stretch);
  const MatrixView<T> l(storage.data(), {storage.cols() + height, storage.cols()}, {1, storage.col_stride() - 1});
  unchecked::fill<T>(context, storage, 0);
  std::vector<T> weights(below);
  for (Index k = 0, j = below; k < n; ++k, ++j) {
    if (j == storage.cols()) {
      std::copy(storage.pointer(0, stretch), storage.pointer(0, j), storage.data());
      j = below;
    }
    const Index count = std::min(below + 1, n - k);
    T* const column = &l(j, j);
    for (Index i = 0; i <= below; ++i) column[i] = i < count ? a(k + i, k) : T{};
    for (Index c = 0; c < below; ++c) weights[c] = conjugate(l(j, j - below + c));
    for_each_block({0, below}, together, [&](Range cols) {
      columns.subtract(l.block(j, j - below + cols.first, round_up(cols.end(), together), cols.count),
                       &weights[cols.first], column);
    });
    if (!(std::real(column[0]) > 0)) return {Status::not_positive_definite, k};
    const Real<T> root = std::sqrt(std::real(column[0]));
    columns.scale(below + 1, 1 / root, column);
    column[0] = root;
    for (Index i = 0; i < count; ++i) a(k + i, k) = column[i];
  }
  return {};
}

template <Scalar T>
Outcome factor_by_panels(const Context& context, const MatrixView<T>& a, Index below) {
  for (Index first = 0; first < a.cols();) {
    const Index k = std::min(panel_width(below), a.cols() - first), m = std::min(k + below, a.rows() - first);
    const Extract<T> panel(context, a.block(first, first, m, k), {0, below});
    const MatrixView<T> l11 = panel.row_range(0, k), l21 = panel.rows_from(k);
    if (const Outcome outcome = unchecked::cholesky_factor(context, lower(l11)); !outcome.ok()) {
      return {outcome.status(), first + outcome.index()};
    }
    unchecked::solve_triangular(context, lower(l11).adjoint(), l21, {.side = Side::right});
    first += k;
    blas::multiply<T>(context,
                      {-1, l21, l21.adjoint(), 1, a.block(first, first, m - k, m - k), Band::of(Triangle::lower)});
    panel.put_back();
  }
  return {};
}

template <Scalar T>
Outcome factor_band_lu(const Context& context, const BandMatrix<T>& band, const VectorView<Index>& pivots) {
  const auto& [storage, below, above, rows] = band;
  if (pivots.empty()) return {};

  const MatrixView<T> a = as_dense(storage, below + above, rows);
  for (Index j = above + 1; j < a.cols(); ++j) {
    for (Index i = std::max<Index>(j - above - below, 0); i < std::min(j - above, rows); ++i) a(i, j) = 0;
  }
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  if (below < (a.row_stride() == 1 ? least_blocked : least_for_panels)) {
    eliminate_columns(context, a, below, above, pivots, failure);
  } else {
    eliminate_panels(context, a, below, above, pivots, failure);
  }
  return failure.outcome(Status::singular);
}

template <Scalar T>
Outcome factor_band_cholesky(const Context& context, const HermitianBand<T>& band) {
  const Index below = band.storage.rows() - 1, n = band.storage.cols();
  const MatrixView<T> a =
      band.triangle == Triangle::lower ? as_dense(band.storage, 0, n) : as_dense(band.storage, below, n).transposed();
  if (below < least_for_kernels) return factor_by_columns(a, below);
  return below < least_blocked ? factor_by_products(context, a, below) : factor_by_panels(context, a, below);
}

}  // namespace

void linalg::check_band(const array::CallChecker& call, const detail::AnyView& storage, Index below, Index above,
                        Index rows, const detail::AnyView& pivots) {
  if (std::min({below, above, rows}) < 0) call.refuse("the counts of diagonals and rows may not be negative");
  if (std::max(below, above) >= storage.rows() || storage.rows() != 2 * below + above + 1) {
    call.refuse("the storage is {}, but needs 2·{} + {} + 1 rows", array::shape_of(storage), below, above);
  }
  call.require(pivots.rows() == std::min(rows, storage.cols()), {"the storage", storage}, {"pivots", pivots},
               "there must be one pivot for each element of the diagonal");
  call.reads({{"the storage", storage}, {"pivots", pivots}});
}

void linalg::check_hermitian_band(const array::CallChecker& call, const detail::AnyView& storage) {
  if (storage.rows() < 1) call.refuse("the storage is {}, but needs a row for the diagonal", array::shape_of(storage));
  call.reads({{"the storage", storage}});
}

template <Scalar T>
Outcome band_lu_factor(const Context& context, const BandMatrix<T>& band, const VectorArgument<Index>& pivots) {
  const auto& [storage, below, above, rows] = band;
  const array::CallChecker call("band_lu_factor", context);
  check_band(call, storage, below, above, rows, pivots);
  call.writes({"the storage", storage});
  call.writes({"pivots", pivots}, {{"the storage", storage}});
  return run_on_host(context, factor_band_lu<T>, band, pivots.view());
}

template <Scalar T>
Outcome band_cholesky_factor(const Context& context, const HermitianBand<T>& band) {
  const array::CallChecker call("band_cholesky_factor", context);
  check_hermitian_band(call, band.storage);
  call.writes({"the storage", band.storage});
  return run_on_host(context, factor_band_cholesky<T>, band);
}

TILEWORK_INSTANTIATE(band_lu_factor)
TILEWORK_INSTANTIATE(band_cholesky_factor)

}  // namespace tilework
