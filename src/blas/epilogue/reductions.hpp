// Reductions of the rows and columns of a product. They are a pass of their own, over the unrounded result.
#pragma once

#include "blas/mixed/problems.hpp"

namespace tilework::array {
class CallChecker;
}

namespace tilework::blas {

inline bool has_reductions(const GemmOptions& options) { return options.row_reduction || options.col_reduction; }

/// For the calls that take `GemmOptions` but have no reductions.
void refuse_reductions(const array::CallChecker& call, const GemmOptions& options);

/// Checks the reductions, and then runs them with a product that is checked already.
void run_with_reductions(const array::CallChecker& call, const Context& context, Problem problem,
                         const GemmOptions& options, const KernelChoice& choice);

/// For a direct batch of f32 or f64. `result` has that type, and a column for each member.
void reduce_rows(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result);

/// A reducer as a map of each element, and an operator. Sums of floats are kept in double.
struct Folding {
  Reducer reducer;

  constexpr bool adds() const { return reducer == Reducer::sum || reducer == Reducer::sum_of_squares; }
  constexpr double identity() const {
    constexpr double infinity = std::numeric_limits<double>::infinity();
    return reducer == Reducer::max ? -infinity : reducer == Reducer::min ? infinity : 0;
  }
  constexpr double term(double x) const {
    return reducer == Reducer::sum_of_squares ? x * x : reducer == Reducer::max_magnitude && x < 0 ? -x : x;
  }
  constexpr double operator()(double x, double y) const {
    if (adds()) return x + y;
    return (reducer == Reducer::min ? y < x : y > x) || y != y ? y : x;
  }
};

struct RowReductionKernels {
  void (*reduce)(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result);

  static const RowReductionKernels on_gpu;
};

void reduce_rows_on_gpu(const Context& context, const AnyMatrix& x, Reducer reducer, const AnyMatrix& result);

}  // namespace tilework::blas
