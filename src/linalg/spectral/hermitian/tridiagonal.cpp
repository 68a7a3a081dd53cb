// All or some of the eigenvalues of a matrix that is tridiagonal already.
#include <tilework/linalg/condensed.hpp>

#include "linalg/common/placement.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/spectral/hermitian/subset.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <RealScalar R>
HermitianEigen<R> first_of(const Context& context, HermitianEigen<R> all, Range places) {
  if (places.count == all.values.size()) return all;
  const Range cols = all.vectors.cols() > 0 ? places : Range{};
  return {to_array(context, all.values.view().row_range(0, places.count)),
          to_array(context, all.vectors.view().col_range(cols.first, cols.count))};
}

/// `band` has the diagonal in its first row, and the off-diagonal in its second.
template <RealScalar R>
HermitianEigen<R> solve_on_host(const Context& context, const MatrixView<R>& band,
                                const HermitianEigenOptions& options) {
  const Index n = band.cols();
  const auto room_for = [&](Index count) -> HermitianEigen<R> {
    return {Vector<R>(count), Matrix<R>::uninitialized({n, options.vectors ? count : 0})};
  };
  const std::optional<int> exponent = bring_into_range(context, band);
  if (!exponent) throw NumericalError(Outcome(Status::not_finite));
  if (n == 0) return room_for(0);
  TwoDiagonals t(n);
  for (Index i = 0; i < n; ++i) std::tie(t.main[i], t.off[i]) = std::pair(band(0, i), band(1, i));

  if (may_be_few(options.subset, n)) {
    HermitianEigen<R> few = room_for(Bisection(t).places_of(options.subset, *exponent, 4 * unit_roundoff<R>).count);
    const MatrixView<const R> dense(band.data(), {n, n}, {1, band.col_stride() - 1});
    if (const auto count =
            solve_for_few<R>(context, dense, 1, t, *exponent, options.subset, few.values.view(), few.vectors.view()))
      return first_of(context, std::move(few), {0, *count});
  }
  HermitianEigen<R> all = room_for(n);
  const Accuracy accuracy = !options.vectors && is_graded<R>(t) ? Accuracy::relative : Accuracy::absolute;
  if (!decompose_tridiagonal<R>(context, t, options.vectors ? all.vectors.view() : MatrixView<R>(), accuracy))
    throw NumericalError(Outcome(Status::not_converged));
  const Range places = deliver_values(context, t.main, *exponent, options.subset, all.values.view());
  return first_of(context, std::move(all), places);
}

}  // namespace

template <RealScalar R>
HermitianEigen<R> detail::eigh_tridiagonal(const Context& context, const VectorView<const R>& diagonal,
                                           const VectorView<const R>& off_diagonal,
                                           const HermitianEigenOptions& options) {
  const array::CallChecker call("eigh_tridiagonal", context);
  call.require(off_diagonal.size() == std::max<Index>(diagonal.size() - 1, 0), {"diagonal", diagonal},
               {"off_diagonal", off_diagonal}, "the second must be one shorter");
  call.reads({{"diagonal", diagonal}, {"off_diagonal", off_diagonal}});
  check_subset(call, options.subset);
  Matrix<R> band(2, diagonal.size());
  const Context host = runtime::host_context(context);
  Relocation on_host(context, Device::cpu());
  unchecked::copy(host, on_host(diagonal), band.row(0));
  unchecked::copy(host, on_host(off_diagonal), band.row(1).row_range(0, off_diagonal.size()));
  HermitianEigen<R> found = solve_on_host(host, band.view(), options);
  if (context.device().is_cpu()) return found;
  return {to_array(context, found.values), to_array(context, found.vectors)};
}

TILEWORK_INSTANTIATE_REAL(detail::eigh_tridiagonal)

}  // namespace tilework
