// In LAPACK's format an exchange leaves the earlier columns alone. So each column of L has the rows in the order of its
// own step.
#include <numeric>

#include "linalg/common/placement.hpp"
#include "linalg/ldl/format.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <Scalar T>
void write_out(const Context& context, const LdlFactors<T>& factors, const MatrixView<T>& l, const MatrixView<T>& d,
               const VectorView<Index>& order) {
  constexpr Index together = 32;  // Columns that are gathered in cache, so that rows of L too get whole cache lines.
  const Index n = l.rows();
  const bool is_upper = factors.triangle.triangle == Triangle::upper;
  const auto oriented = [&](const MatrixView<T>& x) {
    return in_order_of_elimination(Triangular<T>{x, factors.triangle.triangle});
  };
  const MatrixView<const T> a = in_order_of_elimination(factors.triangle);
  const MatrixView<T> blocks = oriented(d);
  unchecked::fill(context, d, 0);
  std::vector<Index> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<PivotBlock> steps = checked_blocks(array::CallChecker("unpack_ldl", context), factors);
  auto next = steps.begin();
  const Work<T> columns(context, n, together + 1);
  for (Index first = 0, k = 0; first < n; first = k) {
    while (k < std::min(first + together, n)) {
      const PivotBlock block = *next++;
      std::swap(rows[block.last], rows[block.partner]);
      if (block.size == 2) {
        blocks(k + 1, k) = a(k + 1, k);
        blocks(k, k + 1) = mirrored(a(k + 1, k), factors.symmetry);
      }
      for (; k <= block.last; ++k) {
        T* const column = columns.pointer(0, k - first);
        std::fill_n(column, n, T{});
        column[rows[k]] = 1;
        for (Index i = block.last + 1; i < n; ++i) column[rows[i]] = a(i, k);
        blocks(k, k) = a(k, k);
      }
    }
    unchecked::copy(context, columns.col_range(0, k - first), oriented(l).col_range(first, k - first));
  }
  for (Index i = 0; i < n; ++i) order(i) = is_upper ? n - 1 - rows[n - 1 - i] : rows[i];
}

}  // namespace

template <Scalar T>
void unpack_ldl(const Context& context, const LdlFactors<T>& factors, const MatrixArgument<T>& l,
                const MatrixArgument<T>& d, const VectorArgument<Index>& order) {
  const array::CallChecker call("unpack_ldl", context);
  const MatrixView<const T> a = factors.triangle.matrix;
  check_ldl_factors(call, factors);
  call.require(l.extents() == a.extents(), {"the factored matrix", a}, {"l", l}, "their shapes must be equal");
  call.require(d.extents() == a.extents(), {"the factored matrix", a}, {"d", d}, "their shapes must be equal");
  call.require(order.size() == a.rows(), {"the factored matrix", a}, {"order", order},
               "there must be one place for each row");
  call.writes({"l", l}, {{"the factored matrix", a}, {"d", d}, {"order", order}});
  call.writes({"d", d}, {{"the factored matrix", a}, {"order", order}});
  call.writes({"order", order}, {{"pivots", factors.pivots}});
  run_on_host(context, write_out<T>, factors, l.view(), d.view(), order.view());
}

TILEWORK_INSTANTIATE(unpack_ldl)

}  // namespace tilework
