// A real matrix prepared for many products on the CPU. Where a slice of consecutive rows has its entries on a few
// diagonals, as on a structured mesh, it is stored by those. That needs no gather, and one index for each diagonal.
#pragma once

#include "sparse/matrix/kernels.hpp"
#include "sparse/matrix/rows.hpp"

namespace tilework::sparse {

template <RealScalar R>
class SlicedRows {
 public:
  SlicedRows(const Context& host, Rows<R> a);

  void update(const Context& host, const RowUpdate<R>& update) const;

 private:
  /// The slices of one task.
  struct Chunk {
    std::vector<DiagonalSlice> slices;
    std::vector<Id> offsets;
    std::vector<R> values;
  };

  Chunk prepare(detail::Range rows) const;

  Rows<R> a_;
  /// Empty if too few slices suit.
  std::vector<Chunk> chunks_;
};

}  // namespace tilework::sparse
