// Checked attention, as both devices run it.
#pragma once

#include <tilework/blas/attention.hpp>

#include "blas/mixed/problems.hpp"

namespace tilework::blas {

struct Attention {
  AnyTensor queries, keys, values, output;
  float scale;
  /// Query i sees the keys before i + `reach`.
  Index reach;

  constexpr Index features() const { return queries.extents[0]; }
  constexpr Index query_count() const { return queries.extents[1]; }
  constexpr Index key_count() const { return keys.extents[1]; }
  /// The heads of queries that share one of keys and values.
  constexpr Index group_size() const { return queries.extents[2] / keys.extents[2]; }
  constexpr Index keys_seen_by(Index query) const { return std::clamp<Index>(query + reach, 0, key_count()); }
};

/// One head, with a row for each position and a column for each feature.
TILEWORK_HOST_DEVICE inline AnyMatrix head_of(const AnyTensor& x, Index head, Index batch) {
  AnyMatrix matrix;
  matrix.format = x.format;
  matrix.device = x.device;
  matrix.rows = x.extents[1];
  matrix.cols = x.extents[0];
  matrix.row_stride = x.strides[1];
  matrix.col_stride = x.strides[0];
  const Index offset = (head * x.strides[2] + batch * x.strides[3]) * element_size(x.format);
  matrix.data = x.data == nullptr ? nullptr : static_cast<char*>(x.data) + offset;
  return matrix;
}

struct AttentionKernels {
  /// The output is not empty.
  void (*attend)(const Context& context, const Attention& problem);

  static const AttentionKernels on_gpu;
};

void attend_on_gpu(const Context& context, const Attention& problem);

}  // namespace tilework::blas
