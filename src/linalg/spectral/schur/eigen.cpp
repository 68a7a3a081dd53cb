#include <tilework/blas/gemm.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/stages/spectra.hpp>

#include "array/checks.hpp"
#include "linalg/common/offload.hpp"
#include "linalg/spectral/reduction/reductions.hpp"
#include "linalg/spectral/schur/balance.hpp"
#include "linalg/spectral/schur/reorder.hpp"

namespace tilework {

using namespace linalg;

namespace {

void check(const array::CallChecker& call, const array::CallChecker::Operand& a, const detail::AnyView& values,
           std::initializer_list<array::CallChecker::Operand> bases) {
  call.require_square(a);
  call.require(values.rows() == a.view.rows(), a, {"values", values}, "there is one value for each row");
  call.writes(a, bases);
  call.writes({"values", values}, {a});
  for (const array::CallChecker::Operand& basis : bases) {
    call.require(basis.view.cols() == 0 || std::ranges::equal(basis.view.extents, a.view.extents), a, basis,
                 "their shapes must be equal");
    call.writes(basis, {{"values", values}});
  }
}

/// Overwrites a balanced matrix with its Schur form, and fills Z if it has rows. Every operand lies on the host, but
/// `reducer`, the caller's context, may be a GPU's.
template <Scalar T>
bool find_schur_form(const Similarity<T>& s, Range block, const Context& reducer) {
  const auto [first, count] = block;
  const MatrixView<T> middle = s.h.block(first, first, count, count);
  const Work<T> scales(s.context, count);
  run_beside(middle, reducer, linalg::reduce_to_hessenberg<T>, middle, scales.col(0));
  const Reflectors<T> q = below_diagonal(middle, scales.col(0));
  if (s.wants_form) {
    unchecked::apply_q(s.context, q, s.h.block(0, first + 1, first, count - 1), {.side = Side::right});
    unchecked::apply_q(s.context, q, s.h.row_range(first + 1, count - 1).cols_from(block.end()),
                       {.transpose = Transpose::adjoint});
  }
  if (!s.z.empty()) {
    const MatrixView<T> inner = s.z.block(first + 1, first + 1, count - 1, count - 1);
    set_identity(s.context, s.z);
    unchecked::copy(s.context, q.vectors.col_range(0, count - 1), inner);
    unchecked::form_q(s.context, inner, q.scales);
  }
  clear_band(s.context, middle, {.lowest = 2});
  return iterate_to_schur(s, block);
}

/// `scales` says whether balancing may scale the matrix, and is left saying whether it did. `details` may be null.
template <Scalar T>
Outcome find_eigenpairs(const Context& context, const Context& reducer, const MatrixView<T>& matrix,
                        const VectorView<Complex<T>>& values, const MatrixView<T>& right, const MatrixView<T>& left,
                        bool& scales, stages::EigenDetails<Real<T>>* details = nullptr) {
  const Index n = matrix.rows();
  if (n == 0) return {};
  const Staged<T> a(context, matrix);
  const std::optional<int> exponent = bring_into_range<T>(context, a);
  if (!exponent) return Outcome(Status::not_finite);
  Balance<T> balance(a, details == nullptr || details->balancing.permutes);
  scales = scales && balance.even_out(context);
  if (details != nullptr) {
    details->balancing.block = balance.block();
    balance.record(details->balancing.record);
    *details->norm = std::ldexp(one_norm(context, a.view()), *exponent);
  }

  const Staged<T> z(context, right.empty() ? left : right, Staged<T>::discarded);
  const bool wants_form = !z.empty() || (details != nullptr && details->of_vectors != nullptr);
  if (!find_schur_form<T>({context, a, with_columns<T>(z, n), wants_form}, balance.block(), reducer))
    return Outcome(Status::not_converged);
  read_eigenvalues<T>(a, values);
  if (!left.empty()) multiply_by_left_eigenvectors<T>(context, a, z, left);
  if (!right.empty()) multiply_by_eigenvectors<T>(context, a, z);
  if (details != nullptr) {
    if (details->of_values != nullptr) find_value_conditions<T>(context, a, z, left, details->of_values);
    if (details->of_vectors != nullptr) {
      find_vector_conditions<T>(context, a, details->of_vectors);
      shift_exponents(column_major(details->of_vectors, n, 1), *exponent);
    }
    shift_exponents<T>(a, *exponent);
    a.write_back();
  }
  if (!left.empty()) {
    balance.undo(left, true);
    normalize_eigenvectors(context, values, left);
  }
  if (!right.empty()) {
    balance.undo(z, false);
    normalize_eigenvectors<T>(context, values, z);
    z.write_back();
  }
  for (Index i = 0; i < n; ++i) {
    const Real<T> imaginary = values(i).imag();
    shift_exponents(values.row_range(i, 1).as_matrix(), *exponent);
    // A pair must still look like one, or its vectors would be misread.
    if (imaginary != 0 && values(i).imag() == 0)
      values(i).imag(std::copysign(std::numeric_limits<Real<T>>::denorm_min(), imaginary));
  }
  return {};
}

template <Scalar T>
Outcome solve_with_balancing(const Context& context, const Context& reducer, const MatrixView<T>& matrix,
                             const VectorView<Complex<T>>& values, const MatrixView<T>& right,
                             const MatrixView<T>& left) {
  bool scales = true;
  return find_eigenpairs(context, reducer, matrix, values, right, left, scales);
}

template <Scalar T>
Outcome solve_and_check(const Context& context, const Context& reducer, const MatrixView<const T>& a,
                        const VectorView<Complex<T>>& values, const MatrixView<T>& right, const MatrixView<T>& left) {
  const Work<T> copy(context, a);
  bool scales = true;
  Outcome outcome = find_eigenpairs<T>(context, reducer, copy, values, right, left, scales);
  if (!scales || outcome.status() == Status::not_finite) return outcome;
  if (outcome.ok() && has_small_residuals<T>(context, a, {}, values, {}, right, left)) return outcome;
  unchecked::copy(context, a, copy.view());
  scales = false;
  return find_eigenpairs<T>(context, reducer, copy, values, right, left, scales);
}

template <Scalar T>
void unpack(const Context& /*context*/, const VectorView<const Complex<T>>& values, const MatrixView<const T>& packed,
            const MatrixView<Complex<T>>& vectors) {
  for (Index j = 0; j < packed.cols(); ++j) {
    const bool is_pair = RealScalar<T> && values(j).imag() != 0 && j + 1 < packed.cols();
    for (Index i = 0; i < packed.rows(); ++i) {
      vectors(i, j) = packed(i, j);
      if (is_pair) {
        vectors(i, j).imag(std::real(packed(i, j + 1)));
        vectors(i, j + 1) = std::conj(vectors(i, j));
      }
    }
    if (is_pair) ++j;
  }
}

/// Undoes `bring_into_range` on a Schur form, and reads its eigenvalues.
template <Scalar T>
void restore_scale(const Similarity<T>& s, int exponent, const VectorView<Complex<T>>& values) {
  const MatrixView<T>& a = s.h;
  shift_exponents<T>(a, exponent);
  for (Index i = 0; i + 1 < a.rows(); ++i) {
    if (a(i + 1, i) != T{} && a(i, i + 1) == T{}) standardize(s, i);  // Half of a pair's block has underflowed.
  }
  read_eigenvalues<T>(a, values);
}

template <Scalar T>
Outcome factor_schur(const Context& context, const Context& reducer, const MatrixView<T>& matrix,
                     const VectorView<Complex<T>>& values, const MatrixView<T>& basis) {
  if (matrix.empty()) return {};
  const Staged<T> a(context, matrix), z(context, basis, Staged<T>::discarded);
  const std::optional<int> exponent = bring_into_range<T>(context, a);
  if (!exponent) return Outcome(Status::not_finite);
  const Balance<T> balance(a);  // Only permutes: scaling would not be unitary.
  const Similarity<T> s{context, a, with_columns<T>(z, a.rows())};
  if (!find_schur_form(s, balance.block(), reducer)) return Outcome(Status::not_converged);
  restore_scale(s, *exponent, values);
  balance.undo(z, false);
  a.write_back();
  z.write_back();
  return {};
}

template <Scalar T>
CountedOutcome move_selected_up(const Context& context, const MatrixView<T>& matrix,
                                const VectorView<const bool>& selected, const VectorView<Complex<T>>& values,
                                const MatrixView<T>& basis) {
  const Staged<T> t(context, matrix), z(context, basis);
  CountedOutcome outcome = reorder_by_windows<T>(t, selected, [&](Range window, std::span<const char> marks) {
    const auto [first, count] = window;
    const Work<T> q(context, count, count);
    set_identity<T>(context, q);
    const Index stuck = move_marked_up(Similarity<T>{context, t.block(first, first, count, count), q}, marks);
    multiply_on_right<T>(context, t.block(0, first, first, count), q);
    multiply_on_left<T>(context, t.row_range(first, count).cols_from(window.end()), q);
    multiply_on_right<T>(context, with_columns<T>(z, t.rows()).col_range(first, count), q);
    return stuck;
  });
  read_eigenvalues<T>(t, values);
  t.write_back();
  z.write_back();
  return outcome;
}

}  // namespace

template <Scalar T>
Outcome stages::iterate_on_hessenberg(const Context& context, const MatrixView<T>& h, Range block, bool wants_form,
                                      const VectorView<Complex<T>>& values, const MatrixView<T>& z) {
  if (h.empty()) return {};
  const Staged<T> a(context, h);
  for (Index i = 0; i + 1 < a.rows(); ++i) {
    if (i < block.first || i + 1 >= block.end()) a(i + 1, i) = 0;
  }
  const std::optional<int> exponent = bring_into_range<T>(context, a, {.highest = 1});
  if (!exponent) return Outcome(Status::not_finite);
  clear_band<T>(context, a, {.lowest = 2});
  const Staged<T> basis(context, z);
  const Similarity<T> s{context, a, with_columns<T>(basis, a.rows()), wants_form || !z.empty()};
  if (!iterate_to_schur(s, block)) return Outcome(Status::not_converged);
  restore_scale(s, *exponent, values);
  a.write_back();
  basis.write_back();
  return {};
}

template <Scalar T>
Outcome stages::eigen_with_details(const Context& context, const MatrixView<T>& a, const VectorView<Complex<T>>& values,
                                   const MatrixView<T>& right, const MatrixView<T>& left,
                                   EigenDetails<Real<T>>& details) {
  bool scales = details.balancing.scales;
  return find_eigenpairs(context, context, a, values, right, left, scales, &details);
}

template <Scalar T>
Outcome detail::general_eigen(const Context& context, const MatrixView<T>& matrix, const VectorView<Complex<T>>& values,
                              const MatrixView<T>& right, const MatrixView<T>& left) {
  const array::CallChecker call("general_eigen", context);
  check(call, {"a", matrix}, values, {{"right", right}, {"left", left}});
  call.require_apart({"right", right}, {{"left", left}});
  return run_on_host(context, solve_with_balancing<T>, context, matrix, values, right, left);
}

template <Scalar T>
Outcome detail::checked_eigen(const Context& context, const MatrixView<const T>& a,
                              const VectorView<Complex<T>>& values, const MatrixView<T>& right,
                              const MatrixView<T>& left) {
  const array::CallChecker call("eig", context);
  call.require_square({"a", a});
  call.reads({{"a", a}});
  return run_on_host(context, solve_and_check<T>, context, a, values, right, left);
}

template <Scalar T>
void detail::unpack_eigenvectors(const Context& context, const VectorView<const Complex<T>>& values,
                                 const MatrixView<const T>& packed, const MatrixView<Complex<T>>& vectors) {
  const array::CallChecker call("unpack_eigenvectors", context);
  call.require(values.size() == packed.cols(), {"values", values}, {"packed", packed}, "each value needs a column");
  call.require(packed.extents() == vectors.extents(), {"packed", packed}, {"vectors", vectors},
               "their shapes must be equal");
  call.writes({"vectors", vectors}, {{"values", values}, {"packed", packed}});
  run_on_host(context, unpack<T>, values, packed, vectors);
}

template <Scalar T>
Outcome detail::schur_factor(const Context& context, const MatrixView<T>& matrix, const VectorView<Complex<T>>& values,
                             const MatrixView<T>& basis) {
  check(array::CallChecker("schur_factor", context), {"a", matrix}, values, {{"z", basis}});
  return run_on_host(context, factor_schur<T>, context, matrix, values, basis);
}

template <Scalar T>
CountedOutcome detail::reorder_schur(const Context& context, const MatrixView<T>& matrix,
                                     const VectorView<const bool>& selected, const VectorView<Complex<T>>& values,
                                     const MatrixView<T>& basis) {
  const array::CallChecker call("reorder_schur", context);
  check(call, {"a", matrix}, values, {{"z", basis}});
  call.require(selected.size() == values.size(), {"selected", selected}, {"values", values},
               "their lengths must be equal");
  call.reads({{"selected", selected}});
  return run_on_host(context, move_selected_up<T>, matrix, selected, values, basis);
}

template <Scalar T>
Outcome detail::hessenberg_schur(const Context& context, const MatrixView<T>& h, const VectorView<Complex<T>>& values,
                                 const MatrixView<T>& z) {
  const array::CallChecker call("hessenberg_schur", context);
  check(call, {"h", h}, values, {{"z", z}});
  return linalg::run_on_host(context, stages::iterate_on_hessenberg<T>, h, Range{0, h.rows()}, true, values, z);
}

TILEWORK_INSTANTIATE(stages::iterate_on_hessenberg)
TILEWORK_INSTANTIATE(stages::eigen_with_details)
TILEWORK_INSTANTIATE(detail::hessenberg_schur)
TILEWORK_INSTANTIATE(detail::general_eigen)
TILEWORK_INSTANTIATE(detail::checked_eigen)
TILEWORK_INSTANTIATE(detail::unpack_eigenvectors)
TILEWORK_INSTANTIATE(detail::schur_factor)
TILEWORK_INSTANTIATE(detail::reorder_schur)

}  // namespace tilework
