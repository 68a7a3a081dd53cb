// From a caller's request to a checked Problem, and from there to a device.
#pragma once

#include <tilework/blas/any_tensor.hpp>
#include <tilework/blas/detail/dispatch.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::blas {

using detail::Coding;
using detail::CustomEpilogue;
using detail::narrowed;
using detail::Operand;
using detail::Problem;

/// What all the problems of one call have in common.
struct KernelChoice {
  /// Empty, or one that suits them.
  std::string_view name = {};
  bool tf32 = false;
  bool tf32x3 = false;
  const CustomEpilogue* custom = nullptr;

  static KernelChoice of(const GemmOptions& options, const CustomEpilogue* custom = nullptr) {
    return {options.kernel, options.tf32, options.tf32x3, custom};
  }
  bool operator==(const KernelChoice&) const = default;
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

/// Lends a tensor to code that takes views.
inline detail::AnyView view_of(const AnyTensor& x) {
  return {x.data, element_size(x.format), x.shape(), std::span(x.strides).first(x.rank), x.device, x.conjugated};
}

inline NumberFormat sums_of(const Problem& problem) {
  return *sum_format(problem.a.matrix.format, problem.b.matrix.format);
}

/// Runs problems whose inputs have the same types, and may rearrange them.
void run_problems(const Context& context, std::span<Problem> problems, const KernelChoice& choice = {});
inline void run_problem(const Context& context, Problem problem, const KernelChoice& choice = {}) {
  run_problems(context, {&problem, 1}, choice);
}

/// to = from + β·to, for real or complex matrices of any types that a product's bias and output may have.
void convert_matrix(const Context& context, const AnyMatrix& from, const AnyMatrix& to, std::complex<double> beta = 0);

struct ProblemKernels {
  /// No problem is empty.
  void (*run)(const Context& context, std::span<Problem> problems, const KernelChoice& choice);
  /// The names of the kernels that can multiply these types, starting with the best for large matrices.
  std::vector<std::string_view> (*names)(const Context& context, NumberFormat a, NumberFormat b,
                                         const KernelChoice& choice);
  /// Whether weights of this type with 2:4 sparsity can be multiplied as they are stored.
  bool (*takes_two_of_four)(const Context& context, NumberFormat format);

  static const ProblemKernels on_cpu, on_gpu;
};

}  // namespace tilework::blas
