// A square sparse matrix whose rows are dealt out among the ranks, in host memory, and its iterative solver.
#pragma once

#include <tilework/dist/grid.hpp>
#include <tilework/sparse/iterative.hpp>

namespace tilework::dist {

/// Each rank has a range of consecutive rows, and the same rows of every vector. It serves one call at a time.
template <Scalar T>
class TILEWORK_API SparseMatrix {
 public:
  /// Each rank gives its own rows, with all the columns. They follow those of the rank before it, and are copied.
  SparseMatrix(const mpi::Communicator& ranks, const SparseView<T>& rows);
  SparseMatrix(SparseMatrix&&) noexcept;
  SparseMatrix& operator=(SparseMatrix&&) noexcept;
  ~SparseMatrix();

  // These are not collective.
  Index size() const;
  Index entries() const;
  Index first_row() const;
  Index local_rows() const;

  double infinity_norm() const;

  /// Y = A·X, on this rank's rows of both. Only the elements that a rank needs travel to it.
  void multiply(const MatrixArgument<const T>& x, const MatrixArgument<T>& y) const;

  /// As `solve_iteratively`, on this rank's rows of B and X, but without LSQR. Each rank makes the preconditioner from
  /// its diagonal block: by default its sparse factors, if they fit. A callback that throws ends the job.
  IterativeReport solve(const MatrixArgument<const T>& b, const MatrixArgument<T>& x,
                        const IterativeOptions& options = {}) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

/// The rows that `MatrixReader::read_sparse` gives each rank. With it on a grid of one column, a dense matrix has the
/// same.
constexpr Axis row_ranges(Index rows, int ranks) {
  return {rows, std::max<Index>((rows + ranks - 1) / ranks, 1), ranks};
}

}  // namespace tilework::dist
