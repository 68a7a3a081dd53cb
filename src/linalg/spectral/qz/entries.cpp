#include <tilework/linalg/stages/spectra.hpp>

#include "array/checks.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/spectral/qz/qz.hpp"
#include "linalg/spectral/schur/reorder.hpp"

namespace tilework {

using namespace linalg;

namespace {

using Operand = array::CallChecker::Operand;

/// `bases` may have no columns.
void check(const char* name, const Context& context, const Operand& a, const Operand& b, const detail::AnyView& alpha,
           const detail::AnyView& beta, const Operand& first_basis, const Operand& second_basis) {
  const array::CallChecker call(name, context);
  call.require_square(a);
  call.require(std::ranges::equal(a.view.extents, b.view.extents), a, b, "their shapes must be equal");
  for (const Operand& values : {Operand{"alpha", alpha}, Operand{"beta", beta}}) {
    call.require(values.view.rows() == a.view.rows(), a, values, "there is one value for each row");
    call.writes(values, {a, b, first_basis, second_basis});
  }
  call.require_apart({"alpha", alpha}, {{"beta", beta}});
  for (const Operand& basis : {first_basis, second_basis}) {
    call.require(basis.view.cols() == 0 || std::ranges::equal(basis.view.extents, a.view.extents), a, basis,
                 "their shapes must be equal");
    call.writes(basis, {a, b});
  }
  call.require_apart(first_basis, {second_basis});
}

/// What becomes of a singular pencil.
enum class Singular { refused, solved };

/// Two finite matrices with contiguous columns, which are divided by powers of two to bring them near 1.
template <Scalar T>
class ScaledPencil {
 public:
  ScaledPencil(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b)
      : context_(context), a_(a), b_(b) {
    rescale();
  }

  /// Scales the rows and columns if they differ much in size, and returns those scales.
  std::optional<Scales> equilibrate() {
    const Work<T> both(context_, a_.rows(), a_.cols());
    add_sizes(both);
    if (!has_small_column<T>(both, grading_ratio<T>) && !has_small_column<T>(both.transposed(), grading_ratio<T>))
      return std::nullopt;
    Scales scales = equilibrating_scales(OnHost(), both.view(), false);
    apply_scales(OnHost(), a_, scales);
    apply_scales(OnHost(), b_, scales);
    rescale();
    return scales;
  }

  Equivalence<T> with_bases(const MatrixView<T>& q, const MatrixView<T>& z) const {
    const Index n = a_.rows();
    Real<T> squares = 0, longest = std::sqrt(std::numeric_limits<Real<T>>::min());
    for (Index j = 0; j < n; ++j) {
      const Real<T> length = unchecked::two_norm<T>(context_, b_.col(j));
      squares += length * length;
      longest = std::max(longest, length);
    }
    return {context_,
            a_,
            b_,
            with_columns(q, n),
            with_columns(z, n),
            2 * unit_roundoff<T> * std::max(std::sqrt(squares), 4 * longest)};
  }

  /// Fills Q and Z, if they have rows.
  Outcome find_schur_form(const MatrixView<T>& q, const MatrixView<T>& z, bool wants_form, Singular singular) const {
    if (singular == Singular::refused && is_singular_pencil<T>(context_, a_, b_))
      return Outcome(Status::singular_pencil);
    Equivalence<T> e = with_bases(q, z);
    Range block = isolate_eigenvalues(e);
    // LAPACK's callers know the order and the accuracy that come of leaving B's columns where they are.
    if (singular == Singular::refused) {
      block = split_off_infinite(e, block);
    } else {
      make_b_triangular(e, block);
    }
    reduce_to_hessenberg_triangular(e, block);
    e.wants_form = wants_form;
    e.prefers_rotations = singular == Singular::solved;
    return block.count < 2 || iterate_to_schur(e, block) ? Outcome() : Outcome(Status::not_converged);
  }

  void read_eigenvalues(const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta) const {
    for (Index i = 0; i < a_.rows(); ++i) {
      const Eigenvalue<T> value = eigenvalue_of_block(a_, b_, i);
      alpha(i) = shifted(value.alpha, exponents_[0]);
      beta(i) = shifted(value.beta, exponents_[1]);
      if (block_size_from(a_, i) == 1) continue;
      // A pair must still look like one, or its vectors would be misread.
      alpha(i).imag(std::max(alpha(i).imag(), std::numeric_limits<Real<T>>::denorm_min()));
      alpha(i + 1) = std::conj(alpha(i));
      beta(i + 1) = beta(i);
      ++i;
    }
  }

  /// Makes B's diagonal real and not negative, and undoes the scaling.
  void finish_form(const MatrixView<T>& z) const {
    for (Index j = 0; j < a_.cols(); ++j) {
      const Givens<T> polar(b_(j, j), 0);
      for (const MatrixView<T>& matrix : {a_, b_, with_columns(z, a_.cols())})
        unchecked::scale(context_, conjugate(polar.c), matrix.col(j));
      b_(j, j) = polar.r;
    }
    shift_exponents(a_, exponents_[0]);
    shift_exponents(b_, exponents_[1]);
  }

 private:
  void rescale() {
    for (Index k = 0; const MatrixView<T>& matrix : {a_, b_}) {
      const Real<T> largest = largest_part<T>(matrix);
      const int exponent = largest == 0 ? 0 : std::ilogb(largest);
      shift_exponents(matrix, -exponent);
      exponents_[k++] += exponent;
    }
  }

  void add_sizes(const MatrixView<T>& both) const {
    for_each_element(OnHost(), both, [&](Index i, Index j, T& x) { x = magnitude(a_(i, j)) + magnitude(b_(i, j)); });
  }

  const Context& context_;
  MatrixView<T> a_, b_;
  std::array<int, 2> exponents_{};
};

template <Scalar T>
bool are_finite(const MatrixView<const T>& a, const MatrixView<const T>& b) {
  return std::isfinite(largest_part(a)) && std::isfinite(largest_part(b));
}

/// Calls `work(pencil, q, z)` with all four in contiguous columns, and then reads and finishes the form.
template <Scalar T, class Change>
CountedOutcome work_on_form(const Context& context, const MatrixView<T>& first, const MatrixView<T>& second,
                            const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                            const MatrixView<T>& left, const MatrixView<T>& right, const Change& work) {
  if (first.empty()) return {};
  if (!are_finite<T>(first, second)) return {Outcome(Status::not_finite)};
  const Staged<T> a(context, first), b(context, second), q(context, left), z(context, right);
  const ScaledPencil<T> pencil(context, a, b);
  CountedOutcome outcome = work(pencil, q.view(), z.view());
  if (!outcome.ok() && outcome.status() != Status::inseparable) return outcome;
  pencil.read_eigenvalues(alpha, beta);
  pencil.finish_form(z);
  for (const Staged<T>* matrix : {&a, &b, &q, &z}) matrix->write_back();
  return outcome;
}

template <Scalar T>
CountedOutcome move_selected_up(const Equivalence<T>& e, const VectorView<const bool>& selected) {
  return reorder_by_windows(e.a, selected, [&](Range window, std::span<const char> marks) {
    const auto [first, count] = window;
    const Work<T> q(e.context, count, count), z(e.context, count, count);
    set_identity<T>(e.context, q);
    set_identity<T>(e.context, z);
    const Equivalence<T> inner{
        e.context, e.a.block(first, first, count, count), e.b.block(first, first, count, count), q, z, e.negligible};
    const Index stuck = move_marked_up(inner, marks);
    e.transform_outside(window, window, q, z);
    return stuck;
  });
}

/// If scaling spoils the vectors, it starts again without.
template <Scalar T>
Outcome find_eigenpairs(const Context& context, const MatrixView<const T>& first, const MatrixView<const T>& second,
                        const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                        const MatrixView<T>& right, const MatrixView<T>& left, bool may_scale, Singular singular) {
  if (first.empty()) return {};
  if (!are_finite(first, second)) return Outcome(Status::not_finite);
  const Work<T> a(context, first), b(context, second);
  const Staged<T> q(context, left, Staged<T>::discarded), z(context, right, Staged<T>::discarded);
  ScaledPencil<T> pencil(context, a, b);
  const std::optional<Scales> scales = may_scale ? pencil.equilibrate() : std::nullopt;
  if (Outcome outcome = pencil.find_schur_form(q, z, !(q.empty() && z.empty()), singular); !outcome.ok())
    return outcome;
  pencil.read_eigenvalues(alpha, beta);
  const auto finish = [&](const Staged<T>& x, const std::vector<int> Scales::*exponents) {
    if (scales)
      apply_scales(OnHost(), x.view(),
                   Scales((*scales).*exponents, std::vector<int>(x.cols(), -std::ranges::max((*scales).*exponents))));
    normalize_eigenvectors<T>(context, alpha, x);
    x.write_back();
  };
  if (!q.empty()) {
    multiply_by_left_eigenvectors<T>(context, a, q, q, b);
    finish(q, &Scales::rows);
  }
  if (!z.empty()) {
    multiply_by_eigenvectors<T>(context, a, z, b);
    finish(z, &Scales::cols);
  }
  if (!scales || has_small_residuals<T>(context, first, second, alpha, beta, right, left)) return {};
  return find_eigenpairs(context, first, second, alpha, beta, right, left, false, singular);
}

}  // namespace

template <Scalar T>
Outcome detail::qz_factor(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                          const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta, const MatrixView<T>& q,
                          const MatrixView<T>& z) {
  check("qz_factor", context, {"a", a}, {"b", b}, alpha, beta, {"q", q}, {"z", z});
  array::CallChecker("qz_factor", context).writes({"a", a}, {{"b", b}});
  const auto factor = [](const ScaledPencil<T>& pencil, const MatrixView<T>& left, const MatrixView<T>& right) {
    return CountedOutcome{pencil.find_schur_form(left, right, true, Singular::refused)};
  };
  return run_on_host(context, work_on_form<T, decltype(factor)>, a, b, alpha, beta, q, z, factor);
}

template <Scalar T>
CountedOutcome detail::reorder_qz(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                  const VectorView<const bool>& selected, const VectorView<Complex<T>>& alpha,
                                  const VectorView<Real<T>>& beta, const MatrixView<T>& q, const MatrixView<T>& z) {
  check("reorder_qz", context, {"s", a}, {"t", b}, alpha, beta, {"q", q}, {"z", z});
  const array::CallChecker call("reorder_qz", context);
  call.writes({"s", a}, {{"t", b}, {"selected", selected}});
  call.require(selected.size() == alpha.size(), {"selected", selected}, {"alpha", alpha},
               "their lengths must be equal");
  Relocation on_host(context, Device::cpu());
  const auto reorder = [marks = on_host(selected)](const ScaledPencil<T>& pencil, const MatrixView<T>& left,
                                                   const MatrixView<T>& right) {
    return move_selected_up(pencil.with_bases(left, right), marks);
  };
  return run_on_host(context, work_on_form<T, decltype(reorder)>, a, b, alpha, beta, q, z, reorder);
}

template <Scalar T>
Outcome detail::pencil_eigen(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                             const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                             const MatrixView<T>& right, const MatrixView<T>& left) {
  check("pencil_eigen", context, {"a", a}, {"b", b}, alpha, beta, {"right", right}, {"left", left});
  return run_on_host(context, find_eigenpairs<T>, a, b, alpha, beta, right, left, true, Singular::refused);
}

template <Scalar T>
Outcome stages::factor_any_pencil(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                  const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                                  const MatrixView<T>& q, const MatrixView<T>& z) {
  const auto factor = [](const ScaledPencil<T>& pencil, const MatrixView<T>& left, const MatrixView<T>& right) {
    return CountedOutcome{pencil.find_schur_form(left, right, true, Singular::solved)};
  };
  return work_on_form<T>(context, a, b, alpha, beta, q, z, factor);
}

template <Scalar T>
Outcome stages::eigen_of_any_pencil(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                    const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                                    const MatrixView<T>& right, const MatrixView<T>& left) {
  Outcome outcome = find_eigenpairs<T>(context, a, b, alpha, beta, right, left, false, Singular::solved);
  for (const MatrixView<T>& x : {right, left}) {
    for (Index j = 0, size = 0; j < x.cols() && outcome.ok(); j += size) {
      size = RealScalar<T> && alpha(j).imag() != 0 ? 2 : 1;
      normalize_by_largest(x.col_range(j, size));
    }
  }
  return outcome;
}

TILEWORK_INSTANTIATE(stages::factor_any_pencil)
TILEWORK_INSTANTIATE(stages::eigen_of_any_pencil)
TILEWORK_INSTANTIATE(detail::qz_factor)
TILEWORK_INSTANTIATE(detail::reorder_qz)
TILEWORK_INSTANTIATE(detail::pencil_eigen)

}  // namespace tilework
