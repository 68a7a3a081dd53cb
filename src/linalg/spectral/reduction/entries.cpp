// The reductions as users call them: for any strides, device and scale.
#include <tilework/linalg/condensed.hpp>

#include "array/checks.hpp"
#include "linalg/common/offload.hpp"
#include "linalg/spectral/reduction/reductions.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// One of the outputs, and its length.
struct Output {
  array::CallChecker::Operand operand;
  Index length;
};

void check_outputs(const array::CallChecker& call, const detail::AnyView& a, std::initializer_list<Output> outputs) {
  call.writes({"a", a});
  for (const Output& output : outputs) {
    const Index length = std::max<Index>(output.length, 0);
    if (output.operand.view.rows() != length)
      call.refuse("a is {}, so {} must have {} elements, but has {}", array::shape_of(a), output.operand.name, length,
                  output.operand.view.rows());
    call.writes(output.operand, {{"a", a}});
    for (const Output* earlier = outputs.begin(); earlier != &output; ++earlier)
      call.require_apart(output.operand, {earlier->operand});
  }
}

template <RealScalar R>
void deliver(const Context& context, const std::vector<double>& found, int exponent, const VectorView<R>& to) {
  std::vector<R> rounded(to.size());
  for (Index i = 0; i < to.size(); ++i) rounded[i] = static_cast<R>(std::ldexp(found[i], exponent));
  unchecked::copy(context, vector_view(rounded.data(), to.size()), to);
}

template <Scalar T>
Outcome reduce_hermitian(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                         const VectorView<Real<T>>& off_diagonal, const VectorView<T>& scales) {
  constexpr Band lower_band = Band::of(Triangle::lower);
  const Work<T> copy(context, a.rows(), a.cols());
  copy_band<T>(context, a, copy, lower_band);
  blas::make_diagonal_real<T>(context, copy);
  const std::optional<int> exponent = bring_into_range<T>(context, copy, lower_band);
  if (!exponent) return Outcome(Status::not_finite);
  const Work<T> taus(context, a.rows());
  const TwoDiagonals t = linalg::tridiagonalize<T>(context, copy, taus.col(0));
  shift_exponents<T>(context, copy, *exponent, {0, 1});
  copy_band<T>(context, copy, a, lower_band);
  deliver(context, t.main, *exponent, diagonal);
  deliver(context, t.off, *exponent, off_diagonal);
  unchecked::copy(context, taus.col(0).row_range(0, scales.size()), scales);
  return {};
}

template <Scalar T>
Outcome reduce_tall(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                    const VectorView<Real<T>>& off_diagonal, const VectorView<T>& left_scales,
                    const VectorView<T>& right_scales) {
  const Staged<T> staged(context, a);
  const std::optional<int> exponent = bring_into_range<T>(context, staged);
  if (!exponent) return Outcome(Status::not_finite);
  const TwoDiagonals b = linalg::bidiagonalize<T>(context, staged, left_scales, right_scales);
  shift_exponents<T>(context, staged, *exponent, {-1, 0});
  staged.write_back();
  deliver(context, b.main, *exponent, diagonal);
  deliver(context, b.off, *exponent, off_diagonal);
  return {};
}

template <Scalar T>
Outcome reduce_square(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  const Staged<T> staged(context, a);
  const std::optional<int> exponent = bring_into_range<T>(context, staged);
  if (!exponent) return Outcome(Status::not_finite);
  linalg::reduce_to_hessenberg<T>(context, staged, scales);
  shift_exponents<T>(context, staged, *exponent, {.highest = 1});
  staged.write_back();
  return {};
}

}  // namespace

template <Scalar T>
Outcome detail::tridiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                               const VectorView<Real<T>>& off_diagonal, const VectorView<T>& scales) {
  const array::CallChecker call("tridiagonalize", context);
  call.require_square({"a", a});
  const Index n = a.cols();
  check_outputs(call, a,
                {{{"diagonal", diagonal}, n}, {{"off_diagonal", off_diagonal}, n - 1}, {{"scales", scales}, n - 1}});
  if (n == 0) return {};
  return linalg::run_on_device(context, reduce_hermitian<T>, a, diagonal, off_diagonal, scales);
}

template <Scalar T>
Outcome detail::bidiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& diagonal,
                              const VectorView<Real<T>>& off_diagonal, const VectorView<T>& left_scales,
                              const VectorView<T>& right_scales) {
  const array::CallChecker call("bidiagonalize", context);
  const Index n = a.cols();
  if (a.rows() < n) call.refuse("a is {}, but may not be wide: reduce its adjoint", array::shape_of(a));
  check_outputs(call, a,
                {{{"diagonal", diagonal}, n},
                 {{"off_diagonal", off_diagonal}, n - 1},
                 {{"left_scales", left_scales}, n},
                 {{"right_scales", right_scales}, n - 1}});
  return linalg::run_beside(a, context, reduce_tall<T>, a, diagonal, off_diagonal, left_scales, right_scales);
}

template <Scalar T>
Outcome detail::reduce_to_hessenberg(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  const array::CallChecker call("reduce_to_hessenberg", context);
  call.require_square({"a", a});
  check_outputs(call, a, {{{"scales", scales}, a.cols() - 1}});
  return linalg::run_beside(a, context, reduce_square<T>, a, scales);
}

template <Scalar T>
Outcome detail::hessenberg(const Context& context, const MatrixView<T>& a, const MatrixView<T>& q) {
  array::CallChecker("hessenberg", context).require_square({"a", a});
  if (a.empty()) return {};
  const Work<T> scales(context, a.rows() - 1);
  if (Outcome outcome = detail::reduce_to_hessenberg<T>(context, a, scales.col(0)); !outcome.ok()) return outcome;
  if (!q.empty()) {
    const MatrixView<T> inner = q.split(1).bottom_right;
    set_identity(context, q);
    unchecked::copy(context, a.block(1, 0, inner.rows(), inner.cols()), inner);
    unchecked::form_q(context, inner, scales.col(0));
  }
  clear_band(context, a, {.lowest = 2});
  return {};
}

TILEWORK_INSTANTIATE(detail::tridiagonalize)
TILEWORK_INSTANTIATE(detail::bidiagonalize)
TILEWORK_INSTANTIATE(detail::reduce_to_hessenberg)
TILEWORK_INSTANTIATE(detail::hessenberg)

}  // namespace tilework
