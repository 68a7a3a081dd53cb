// A rank's factors are the n pivots, and then its local matrix. The first pivot is −1 if the matrix is singular.
#include "solve_steps.hpp"

#include <tilework/dist/linalg.hpp>

namespace tilework::python {
namespace {

/// It keeps the matrix as aligned as XLA's memory.
Index pivot_bytes(Index n) { return (n + 7) / 8 * 64; }

std::array<dist::Axis, 2> axes_of_factors(int ranks, Index n) {
  const dist::GridShape shape = dist::grid_shape_for(ranks);
  const Index block = dist::block_for(shape, {n, n});
  return {{{n, block, shape.rows}, {n, block, shape.cols}}};
}

/// Views of a step's memory. Making the first of these is collective.
template <Scalar T>
class Memory {
 public:
  Memory(Ranks& ranks, const Operands& operands, Index n) : context_(operands.context), n_(n) {
    const mpi::Communicator all = communicator_for(ranks, operands);
    if (!ranks.grids) ranks.grids.emplace(dist::Grid(all), dist::Grid(all, {all.size(), 1}));
    grids_.emplace(ranks.grids->first.on(context_), ranks.grids->second.on(context_));
  }

  template <class Byte>
  auto rows(std::span<Byte> bytes, Index cols) const {
    const dist::Grid& grid = grids_->second;
    const dist::Axis rows{n_, (n_ + grid.rows() - 1) / grid.rows(), grid.rows()};
    return dist::View(grid, rows, {cols}, matrix<T>(bytes, cols, rows.count(grid.row())).transposed());
  }

  template <class Byte>
  auto factors(std::span<Byte> bytes) const {
    const dist::Grid& grid = grids_->first;
    const auto [rows, cols] = axes_of_factors(grid.everyone().size(), n_);
    return dist::View(grid, rows, cols,
                      matrix<T>(bytes.subspan(pivot_bytes(n_)), rows.count(grid.row()), cols.count(grid.col())));
  }

  template <class Byte>
  auto pivots(std::span<Byte> bytes) const {
    return matrix<Index>(bytes, n_, 1).col(0);
  }

 private:
  template <class Value, class Byte>
  auto matrix(std::span<Byte> bytes, Index rows, Index cols) const {
    using Element = std::conditional_t<std::is_const_v<Byte>, const Value, Value>;
    return column_major(reinterpret_cast<Element*>(bytes.data()), rows, cols, rows, context_.device());
  }

  const Context& context_;
  Index n_;
  std::optional<std::pair<dist::Grid, dist::Grid>> grids_;
};

template <class Work>
Step step_in(SharedRanks ranks, Cells cells, Index n, Work work) {
  return [=, ranks = std::move(ranks)](const Operands& operands) {
    const auto run_if = [&]<Scalar T>(mpi::Number number, T) {
      if (cells.number == number) work(Memory<T>(*ranks, operands, n), operands);
    };
    run_if(mpi::Number::f32, float());
    run_if(mpi::Number::c64, std::complex<float>());
    run_if(mpi::Number::f64, double());
    run_if(mpi::Number::c128, std::complex<double>());
  };
}

}  // namespace

Index factor_bytes(const Ranks& ranks, Cells cells, Index n) {
  const auto [rows, cols] = axes_of_factors(ranks.communicator.size(), n);
  const int rank = ranks.communicator.rank();
  return pivot_bytes(n) + cells.bytes * rows.count(rank / cols.ranks) * cols.count(rank % cols.ranks);
}

Step factor_step(SharedRanks ranks, Cells cells, Index n) {
  return step_in(std::move(ranks), cells, n, [=]<class T>(const Memory<T>& memory, const Operands& operands) {
    const dist::View<T> factors = memory.factors(operands.output);
    dist::redistribute(memory.rows(operands.input, n), factors);
    Vector<Index> pivots(n);
    if (!dist::lu_factor(factors, pivots).ok()) pivots(0) = -1;
    copy(operands.context, pivots, memory.pivots(operands.output));
  });
}

Step solve_step(SharedRanks ranks, Cells cells, Index n, Index sides, bool is_transposed) {
  return step_in(std::move(ranks), cells, n, [=]<class T>(const Memory<T>& memory, const Operands& operands) {
    const Vector<Index> pivots = to_host(operands.context, memory.pivots(operands.second_input));
    const dist::View<T> result = memory.rows(operands.output, sides);
    if (pivots(0) < 0) return fill(operands.context, result.local(), std::numeric_limits<Real<T>>::quiet_NaN());
    const dist::View<const T> factors = memory.factors(operands.second_input);
    const dist::Matrix<T> x(factors.grid(), {n, sides}, factors.row_axis().block);
    dist::redistribute(memory.rows(operands.input, sides), x);
    dist::lu_solve(factors, pivots, x, is_transposed ? Transpose::transpose : Transpose::none);
    dist::redistribute(x, result);
  });
}

}  // namespace tilework::python
