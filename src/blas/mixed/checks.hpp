// The checks of products whose types are run-time values.
#pragma once

#include "array/checks.hpp"
#include "blas/mixed/problems.hpp"

namespace tilework::blas {

/// Lends a direct matrix, or a batch, to code that takes views.
class Geometry {
 public:
  explicit Geometry(const AnyMatrix& x)
      : extents_{x.rows, x.cols, x.count},
        strides_{x.row_stride, x.col_stride, x.batch_stride},
        view_(x.data, element_size(x.format), std::span(extents_).first(x.count == 1 ? 2 : 3),
              std::span(strides_).first(x.count == 1 ? 2 : 3), x.device, x.conjugated) {}
  Geometry(const Geometry&) = delete;
  Geometry& operator=(const Geometry&) = delete;

  operator const detail::AnyView&() const { return view_; }  // NOLINT(google-explicit-constructor)

 private:
  Indices<3> extents_, strides_;
  detail::AnyView view_;
};

/// "3×4", or "3×4×10" for a batch.
inline std::string shape_of(const AnyMatrix& matrix) {
  return array::shape_of(static_cast<const detail::AnyView&>(Geometry(matrix)));
}

/// Returns the type of the sums.
NumberFormat require_multipliable(const array::CallChecker& call, NumberFormat a, NumberFormat b, NumberFormat c);

/// Packed operands serve only contexts of their device and instruction set.
void require_packed_for(const array::CallChecker& call, const Context& context, const char* name, Device device,
                        Isa isa);

/// Makes weights the problem's B, if they suit its A.
void take_weights(const array::CallChecker& call, const Context& context, const Weights::State& weights,
                  Problem& problem);

/// Checks the options against the problem's extents, types and device, and makes them part of it.
void apply_options(const array::CallChecker& call, const Context& context, const GemmOptions& options,
                   Problem& problem);

/// Checks one product. Matrices whose addresses are only on a GPU cannot be checked.
Problem checked_problem(const array::CallChecker& call, const Context& context, const GemmCall& request);

/// No output may share memory with another, nor with any input.
void require_outputs_apart(const array::CallChecker& call, std::span<const Problem> problems);

}  // namespace tilework::blas
