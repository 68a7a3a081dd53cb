// The eigenvectors of a tridiagonal matrix on the CPU.
#include "linalg/spectral/divide_and_conquer/tree.hpp"
#include "linalg/spectral/divide_and_conquer/tridiagonal.hpp"
#include "linalg/spectral/qr_iteration/iterations.hpp"

namespace tilework::linalg {
namespace {

template <RealScalar R>
bool decompose_on_cpu(const Context& context, TwoDiagonals& t, const MatrixView<R>& z) {
  const auto leaf = [&](Range rows) {
    const LeafBasis basis(rows.count);
    if (!iterate_on_tridiagonal(context, tear(t, rows), part_of(t.off, rows), basis.view)) return false;
    basis.store(z, rows.first);
    return true;
  };
  const auto join = [&](Range rows, Index half) {
    const MatrixView<R> v = z.block(rows.first, rows.first, rows.count, rows.count);
    merge_tridiagonal(context, t, rows, half, v, v.row_range(half - 1, 2));
  };
  if (!divide_and_conquer(context, t.size(), 0, leaf, join)) return false;
  sort_with_vectors<R>(context, t.main, std::less(), {z});
  return true;
}

template <RealScalar R>
void combine_on_cpu(const Context& context, const MatrixView<R>& v, Index top, const SecularSolution& solution) {
  combine_on_host(context, v, top, solution, false);
}

}  // namespace

template <RealScalar R>
constinit const EigenvectorKernels<R> EigenvectorKernels<R>::on_cpu{
    .largest_for_host = std::numeric_limits<Index>::max(),
    .decompose = decompose_on_cpu<R>,
    .rotate = rotate_on_host<R>,
    .combine = combine_on_cpu<R>};

TILEWORK_INSTANTIATE_REAL_TABLE(EigenvectorKernels, on_cpu)

}  // namespace tilework::linalg
