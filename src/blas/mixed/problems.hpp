// From a caller's request to a checked Problem, and from there to a device.
#pragma once

#include <tilework/blas/detail/dispatch.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::blas {

using detail::CustomEpilogue;
using detail::narrowed;
using detail::Operand;
using detail::Problem;

/// What all the problems of one call have in common.
struct KernelChoice {
  /// Empty, or one that suits them.
  std::string_view name = {};
  bool tf32 = false;
  const CustomEpilogue* custom = nullptr;
};

template <Scalar T>
Problem problem_of(const Product<T>& product) {
  return {.a = {product.a},
          .b = {product.b.transposed()},
          .c = product.c,
          .alpha = product.alpha,
          .beta = product.beta,
          .band = product.band};
}

inline NumberFormat sums_of(const Problem& problem) {
  return *sum_format(problem.a.matrix.format, problem.b.matrix.format);
}

/// Runs problems whose inputs have the same types, and may rearrange them.
void run_problems(const Context& context, std::span<Problem> problems, const KernelChoice& choice = {});
inline void run_problem(const Context& context, Problem problem, const KernelChoice& choice = {}) {
  run_problems(context, {&problem, 1}, choice);
}

struct ProblemKernels {
  /// No problem is empty.
  void (*run)(const Context& context, std::span<Problem> problems, const KernelChoice& choice);
  /// The names of the kernels that can multiply these types, starting with the best for large matrices.
  std::vector<std::string_view> (*names)(const Context& context, NumberFormat a, NumberFormat b, bool tf32);

  static const ProblemKernels on_cpu, on_gpu;
};

}  // namespace tilework::blas
