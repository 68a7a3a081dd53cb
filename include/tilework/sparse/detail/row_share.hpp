// The policy of `solve_iteratively`, for a square matrix whose rows may be dealt out among processes.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/sparse/iterative.hpp>

namespace tilework::detail {

/// One process's rows. A process that has the whole matrix needs only the first two members.
template <Scalar T>
struct RowShare {
  LinearOperator<T> a;
  /// The entries in its own columns, from which it builds its preconditioner, and those in the others' columns.
  SparseView<T> own, others = {};
  /// As in KrylovOptions.
  std::function<void(std::span<double>)> add_up = nullptr;
  /// Runs local work. If that throws on any process, it throws on all.
  std::function<void(FunctionRef<void()>)> together = [](FunctionRef<void()> work) { work(); };
  Index first_row = 0;
};

template <Scalar T>
TILEWORK_API IterativeReport solve_row_share(const Context& context, const RowShare<T>& share,
                                             const MatrixView<const T>& b, const MatrixView<T>& x,
                                             const IterativeOptions& options);

}  // namespace tilework::detail
