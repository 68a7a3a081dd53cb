// The checks of products whose types are run-time values.
#pragma once

#include "array/checks.hpp"
#include "blas/problems.hpp"

namespace tilework {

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
  return shape_of(static_cast<const detail::AnyView&>(Geometry(matrix)));
}

/// Returns the type of the sums.
NumberFormat require_multipliable(const Call& call, NumberFormat a, NumberFormat b, NumberFormat c);

/// Checks the options against the problem's extents, types and device, and makes them part of it.
void apply_options(const Call& call, const Context& context, const GemmOptions& options, Problem& problem);

/// Of one product. Matrices that only a GPU has the addresses of are taken on trust.
Problem checked_problem(const Call& call, const Context& context, const GemmCall& request);

/// No output may share memory with another, nor with any input.
void require_outputs_apart(const Call& call, std::span<const Problem> problems);

}  // namespace tilework
