// The square root and the logarithm: f(Z·T·Zᴴ) = Z·f(T)·Zᴴ, where T is a Schur form or, for a Hermitian matrix,
// diagonal.
#include <tilework/linalg/detail/function_entries.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>

#include "array/checks.hpp"
#include "linalg/common/bandwidth.hpp"
#include "linalg/common/plane_rotation.hpp"
#include "linalg/common/singularity.hpp"
#include "linalg/functions/triangular_functions.hpp"
#include "linalg/functions/widened.hpp"

namespace tilework {

using namespace linalg;
using detail::Function;

namespace {

using C = std::complex<double>;

/// f(A) in double precision. For a real A it has an imaginary part only if A has a negative eigenvalue.
template <Scalar T>
struct Value {
  Outcome outcome;
  Matrix<T> x = {}, imaginary = {};
  /// Whether an eigenvalue is so small that rounding might have decided the result.
  bool is_in_doubt = false;
};

/// Fills the parts of a value with what `assemble(part_of)` makes, where `part_of` takes a complex number to a T.
template <Scalar T, class Assemble>
void assemble_parts(Value<T>& value, bool is_complex, const Assemble& assemble) {
  if constexpr (ComplexScalar<T>) {
    value.x = assemble([](C z) { return z; });
  } else {
    value.x = assemble([](C z) { return z.real(); });
    if (is_complex) value.imaginary = assemble([](C z) { return z.imag(); });
  }
}

/// A negative eigenvalue within rounding of zero is taken for zero, so that a covariance matrix has a real root.
template <Scalar T>
Value<T> of_hermitian(const Context& context, Function function, Matrix<T> a, double roundoff) {
  const Index n = a.rows();
  Vector<double> values(n);
  auto z = Matrix<T>::uninitialized({n, n});
  Value<T> value{hermitian_eigen(context, lower(a), values, z)};
  if (!value.outcome.ok()) return value;
  const double noise = 8 * roundoff * std::max(-values(0), values(n - 1)) * std::sqrt(n);
  std::vector<C> results(n);
  for (Index i = 0; i < n; ++i) {
    const bool is_noise = std::abs(values(i)) <= noise;
    if (function == Function::logarithm && values(i) == 0) return {Outcome(Status::no_logarithm)};
    if (function == Function::logarithm && is_noise) value.is_in_doubt = true;
    results[i] = function == Function::logarithm ? std::log(C(values(i)))
                 : is_noise && values(i) < 0     ? 0
                                                 : std::sqrt(C(values(i)));
  }
  const bool is_complex = results[0].imag() != 0, is_symmetric = RealScalar<T> || !is_complex;
  assemble_parts(value, is_complex, [&](const auto& part_of) {
    auto x = Matrix<T>::uninitialized({n, n});
    for_each_element(OnHost(), a.view(),
                     [&](Index i, Index j, T& element) { element = times<T>(z(i, j), part_of(results[j])); });
    blas::multiply<T>(
        context, {1, a.view(), z.view().adjoint(), 0, x.view(), is_symmetric ? Band::of(Triangle::lower) : Band{}});
    if (is_symmetric) mirror_lower(context, x.view());
    return x;
  });
  return value;
}

/// F = Gᴴ·F·G in rows and columns i and i + 1, where F is zero below them and on their left.
void rotate_block(const MatrixView<C>& f, Index i, const Givens<C>& g) {
  for (Index j = i; j < f.cols(); ++j) g.on_left(f(i, j), f(i + 1, j));
  for (Index k = 0; k < i + 2; ++k) g.on_right(f(k, i), f(k, i + 1));
}

template <Scalar T>
Value<T> of_general(const Context& context, Function function, Matrix<T> t, double roundoff) {
  const Index n = t.rows();
  Vector<C> values(n);
  auto z = Matrix<T>::uninitialized({n, n});
  Value<T> value{schur_factor(context, t, values, z)};
  if (!value.outcome.ok()) return value;
  if (function == Function::root && std::ranges::count(values.elements(), C{}) > 1) {
    Vector<bool> is_nonzero(n);  // Only side by side do the zeros get the principal one of their many roots.
    for (Index i = 0; i < n; ++i) is_nonzero(i) = values(i) != C{};
    value.outcome = reorder_schur(context, t, is_nonzero, values, z);
  }

  // Each pair of a real form is made triangular by a rotation to its eigenvector.
  const Work<C> f(context, n, n);
  for_each_element(OnHost(), f.view(), [&](Index i, Index j, C& element) { element = t(i, j); });
  std::vector<std::pair<Index, Givens<C>>> rotations;
  for (Index i = 0; i + 1 < n; ++i) {
    if (t(i + 1, i) == T{}) continue;
    rotate_block(f, i, rotations.emplace_back(i, Givens<C>(values(i) - f(i + 1, i + 1), f(i + 1, i))).second);
    f(i + 1, i) = 0;
  }
  for (Index i = 0; i < n; ++i)
    f(i, i) = {values(i).real(), values(i).imag() + 0};  // The cut belongs to the upper side.

  const double size = largest_part<C>(f);
  if (!(function == Function::root ? take_square_root(context, f) : take_logarithm(context, f)))
    return {Outcome(function == Function::root ? Status::no_square_root : Status::no_logarithm)};
  // A zero eigenvalue harms the root only if it is defective, and then the root is large.
  const double least = magnitude(std::ranges::min(values.elements(), {}, magnitude<C>));
  value.is_in_doubt = !(largest_part<C>(f) <= 1000 * (function == Function::root ? std::sqrt(size) : 1)) ||
                      (function == Function::logarithm && least <= std::sqrt(roundoff) * size);

  for (const auto& [i, g] : rotations) rotate_block(f, i, Givens<C>::of(std::conj(g.c), -g.s));
  const bool is_complex = std::ranges::any_of(values.elements(), [](C x) { return x.imag() == 0 && x.real() < 0; });
  assemble_parts(value, is_complex, [&](const auto& part_of) {
    auto x = Matrix<T>::uninitialized({n, n});
    for_each_element(OnHost(), x.view(), [&](Index i, Index j, T& element) { element = part_of(f(i, j)); });
    change_bases<T>(context, z.view(), z.view(), false, x.view());
    return x;
  });
  return value;
}

}  // namespace

template <Scalar T>
Outcome detail::principal_function(const Context& context, Function function, const MatrixView<const T>& a,
                                   const MatrixView<T>& x, const MatrixView<T>& imaginary) {
  const array::CallChecker call(function == Function::root ? "sqrtm" : "logm", context);
  call.require_square({"a", a});
  call.writes({"x", x}, {{"a", a}});
  if (a.empty()) return {};
  const Context host = runtime::host_context(context);
  Matrix<Double<T>> wide = widened(context, a);
  const bool takes_eigenvalues = lower_bandwidth<Double<T>>(wide.view()) > 0 && is_hermitian(host, wide);
  const auto value = (takes_eigenvalues ? of_hermitian<Double<T>>
                                        : of_general<Double<T>>)(host, function, std::move(wide), unit_roundoff<T>);
  if (!value.outcome.ok()) return value.outcome;
  Outcome outcome = deliver(context, value.x, x);
  const bool is_complex = !value.imaginary.empty();
  if (is_complex && !imaginary.empty() && outcome.ok()) outcome = deliver(context, value.imaginary, imaginary);
  if (value.is_in_doubt && outcome.ok() && is_nearly_singular<T>(host, to_host(context_for(context, a), a).view()))
    return Outcome(Status::nearly_singular);
  return is_complex && imaginary.empty() ? Outcome(Status::not_real) : outcome;
}

TILEWORK_INSTANTIATE(detail::principal_function)

}  // namespace tilework
