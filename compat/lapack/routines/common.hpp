// What LAPACK's routines share. Each checks its arguments, by their places in Fortran's list, and returns `info`.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/array/validate.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/linalg/stages/systems.hpp>
#include <tilework/runtime/scratch.hpp>

#include "lapack/abi/arrays.hpp"

namespace tilework::netlib {

using Job = Option<0, 'N', 'V'>;

/// Whether vectors are not wanted, start from the identity, or multiply those that are given.
using Compz = Option<0, 'N', 'I', 'V'>;
using OneOrInfinity = Option<0, '1', 'O', 'I'>;

using stages::Range;

/// The rows from `low` to `high`, counted from 1, outside which a matrix of n rows is triangular.
struct Bounds {
  Int n, low, high;

  bool low_fits() const { return 1 <= low && low <= std::max<Int>(n, 1); }
  bool high_fits() const { return std::min(low, n) <= high && high <= n; }
  Range range() const { return {low - 1, high - low + 1}; }
};

/// The last work array of many routines: iwork if T is real, and rwork if it is complex.
template <Scalar T>
using SecondWork = WorkArray<std::conditional_t<RealScalar<T>, Int, Real<T>>>;

/// Whether the option asks for A or for its adjoint, which is spelled T if it is real.
template <Scalar T>
bool is_plain_or_adjoint(Trans trans) {
  return trans == 'N' || trans == (RealScalar<T> ? 'T' : 'C');
}

/// The solve whose 1-norm is that of A⁻¹, or of A⁻ᴴ, in the given norm.
inline Transpose for_norm(OneOrInfinity norm, Transpose transpose) {
  return (transpose == Transpose::none) == (norm == 'I') ? Transpose::adjoint : Transpose::none;
}

inline Int info_of(const Outcome& outcome) { return outcome.index() + 1; }

inline Transpose transpose_of(Trans trans) {
  return trans == 'N' ? Transpose::none : trans == 'T' ? Transpose::transpose : Transpose::adjoint;
}

/// LAPACK's pivots count from 1, and ours from 0. The mark of a 2×2 block, −(row + 1), is the same in both.
inline Vector<Index> import_pivots(Integers ipiv, Index count) {
  auto pivots = Vector<Index>::uninitialized({count});
  for (Index i = 0; i < count; ++i) pivots(i) = ipiv[i] > 0 ? ipiv[i] - 1 : ipiv[i];
  return pivots;
}

/// Calls `factor(pivots)`, and returns its `info`.
template <class Factor>
Int export_pivots(Integers ipiv, Index count, const Factor& factor) {
  const Scratch<Index> storage(default_context(), count);
  const VectorView<Index> pivots = vector_view(storage.data(), count);
  const Outcome outcome = factor(pivots);
  for (Index i = 0; i < count; ++i) ipiv.set(i, pivots(i) >= 0 ? pivots(i) + 1 : pivots(i));
  return info_of(outcome);
}

/// A routine's view of where it computes, and of its caller's matrices.
struct Execution : Placement {
  const Caller& caller;

  template <class T>
  MatrixView<T> matrix(T* a, Int rows, Int cols, Int lda) const {
    const MatrixView<T> view(a, {rows, cols}, caller.matrix(a, rows, cols, lda).strides(), device);
    if (checks_memory) require_valid(context, view);
    return view;
  }
  FactorOptions factoring() const { return {.gpus = gpus}; }
};

/// What LAPACK asks of a workspace. Callers must hear of one that it would refuse.
struct WorkspaceRule {
  /// `advised` is LAPACK's documented minimum, where that is more than it insists on.
  template <class W>
  WorkspaceRule(int its_position, const Workspace<W>& work, Index its_least, Index its_advised = 0)
      : position(its_position), array(work.array), size(work.size), least(its_least), advised(its_advised) {}

  int position;
  AnyWorkArray array;
  Index size, least, advised;
};

/// Where LAPACK's own arithmetic overflows, any size will do. The margin leaves room to round a float up.
inline Index fitted(const Caller& caller, Index size) {
  return size > caller.abi().largest - 128 ? 1 : std::max<Index>(size, 1);
}

/// Passed to `run` as the `size` of a routine that is never sent to a GPU.
inline constexpr Int on_cpu = -1;

/// Runs `body(on)` to its end if every rule holds, unless the call only asks for the sizes of its workspaces. `size` is
/// the matrix's shorter side.
template <class Body>
Int run(const Caller& caller, Int size, std::initializer_list<Rule> rules, std::initializer_list<WorkspaceRule> spaces,
        const Body& body) {
  return caller.run(rules, [&](const Context& cpu) {
    const Execution on{caller.abi().place != nullptr ? caller.abi().place(caller, size) : Placement{cpu}, caller};
    const bool is_query = std::ranges::count(spaces, -1, &WorkspaceRule::size) > 0;
    for (const WorkspaceRule& space : spaces) {
      if (!is_query && space.size < fitted(caller, space.least)) return caller.reject({space.position, false});
    }
    const Int info = is_query ? 0 : body(on);
    if (&on.context != &cpu) on.context.synchronize();
    for (const WorkspaceRule& space : spaces)
      space.array.report(std::max(fitted(caller, space.least), fitted(caller, space.advised)));
    return info;
  });
}

template <class Body>
Int run(const Caller& caller, Int size, std::initializer_list<Rule> rules, const Body& body) {
  return run(caller, size, rules, {}, body);
}

template <class... Views>
void fill_with_nan(const Views&... views) {
  (unchecked::fill(default_context(), views, std::numeric_limits<Real<ValueOf<Views>>>::quiet_NaN()), ...);
}

/// For an iteration that failed, or was not started. Some callers ignore `info`, so no output may pass for a result.
template <class... Views>
Int invalidate(Int info, const Views&... outputs) {
  fill_with_nan(outputs...);
  return info;
}

template <Scalar T>
void conjugate_elements(const MatrixView<T>& a) {
  for (Index j = 0; j < a.cols() && ComplexScalar<T>; ++j) {
    for (Index i = 0; i < a.rows(); ++i) a(i, j) = conjugate(a(i, j));
  }
}

}  // namespace tilework::netlib
