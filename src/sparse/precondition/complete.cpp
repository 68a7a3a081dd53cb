// Complete factors as a preconditioner.
#include <tilework/base/detail/shifted.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/iteration/space.hpp"
#include "sparse/precondition/diagonal.hpp"

namespace tilework {

using namespace sparse;

namespace {

template <Scalar T>
using Single = std::conditional_t<ComplexScalar<T>, std::complex<float>, float>;

/// Overwrites a vector on the host with its solution by narrower factors. It is first brought into their range.
template <Scalar T, Scalar F>
void substitute_narrow(const Context& host, const SparseFactors<F>& factors, const MatrixView<T>& x) {
  const Real<T> largest = linalg::largest_part<T>(x);
  const int exponent = std::isnormal(largest) ? std::ilogb(largest) : 0;
  const Work<F> narrow(host, x.rows());
  for (Index i = 0; i < x.rows(); ++i) narrow(i, 0) = static_cast<F>(shifted(x(i, 0), -exponent));
  factors.substitute(narrow.view());
  for (Index i = 0; i < x.rows(); ++i) x(i, 0) = shifted(static_cast<T>(narrow(i, 0)), exponent);
}

/// An operator that keeps its factors alive.
template <Scalar T, Scalar F>
LinearOperator<T> owning(const Context& context, SparseFactors<F> factors) {
  const auto kept = std::make_shared<const SparseFactors<F>>(std::move(factors));
  LinearOperator<T> result = substitution_with<T>(context, *kept);
  result.apply = [kept, apply = std::move(result.apply)](const auto& x, const auto& y) { apply(x, y); };
  return result;
}

/// A⁻¹ ≈ S·(S·A·S)⁻¹·S, where the scaled matrix fits single precision.
template <Scalar T>
LinearOperator<T> single_factors(const Context& context, const SparseView<T>& a) {
  const Rows<T> rows = square_rows("complete_factors", a);
  const Index n = rows.rows();
  const std::vector<Real<T>> scales = unit_diagonal_scales(rows);
  RowBuilder<Single<T>> narrow;
  narrow.reserve(rows.entries());
  for (Index i = 0; i < n; ++i) {
    // Powers of two keep a Hermitian matrix so.
    rows.for_each_in_row(i, [&](Id j, T value) {
      narrow.add(j, static_cast<Single<T>>(shifted(value, std::ilogb(scales[i]) + std::ilogb(scales[j]))));
    });
    narrow.end_row();
  }
  std::vector<T> powers(n);
  std::ranges::transform(scales, powers.begin(), [](Real<T> scale) { return shifted(T{1}, std::ilogb(scale)); });
  const LinearOperator<T> inverse = owning<T>(context, factorize(context, std::move(narrow).finish(n).view()));
  return {n, n, [inverse, scale = diagonal_operator(context, powers)](const auto& x, const auto& y) {
            scale.apply(x, y);
            inverse.apply(y, y);
            scale.apply(y, y);
          }};
}

}  // namespace

template <Scalar T, Scalar F>
  requires(ComplexScalar<T> == ComplexScalar<F> && sizeof(F) <= sizeof(T))
LinearOperator<T> substitution_with(const Context& context, const SparseFactors<F>& factors) {
  factors.outcome().require_ok();
  const auto apply = [context, &factors](const MatrixView<const T>& x, const MatrixView<T>& y) {
    const Context host = runtime::host_context(context);
    const Work<T> here(host, x.rows(), x.cols());
    copy(context, x, here.view());
    if constexpr (std::same_as<T, F>) {
      factors.substitute(here.view());
    } else {
      for (Index j = 0; j < x.cols(); ++j) substitute_narrow(host, factors, here.col_range(j, 1));
    }
    copy(context, here.view(), y);
  };
  return {factors.size(), factors.size(), apply};
}

template <Scalar T>
LinearOperator<T> complete_factors(const Context& context, const SparseView<T>& a, bool in_single) {
  if (in_single && !std::same_as<T, Single<T>>) return single_factors(context, a);
  return owning<T>(context, factorize(context, a));
}

#define INSTANTIATE(T, F) template LinearOperator<T> substitution_with<T, F>(const Context&, const SparseFactors<F>&);
#define INSTANTIATE_ALIKE(T) INSTANTIATE(T, T)
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE_ALIKE)
INSTANTIATE(double, float)
INSTANTIATE(std::complex<double>, std::complex<float>)
TILEWORK_INSTANTIATE(complete_factors)

}  // namespace tilework
