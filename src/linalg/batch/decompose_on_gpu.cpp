#include "linalg/batch/gpu/jacobi.hpp"
#include "linalg/batch/lane_decompositions.hpp"
#include "linalg/batch/table_on_gpu.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

using gpu::MemberTable;

/// Calls `queue(doubts)`, and lists the members that it marks.
std::vector<Index> doubted_by(const Context& context, Index count, FunctionRef<void(std::uint8_t*)> queue) {
  const Scratch<std::uint8_t> marks(context, count);
  queue(marks.data());
  const Vector<std::uint8_t> fetched = to_host(context, vector_view(marks.data(), count, 1, context.device()));
  std::vector<Index> doubted;
  for (Index k = 0; k < count; ++k) {
    if (fetched(k) != 0) doubted.push_back(k);
  }
  return doubted;
}

template <Scalar T>
std::vector<Index> hermitian_eigen_each(const Context& context, const Batch<const T>& a, Triangle triangle,
                                        const Batch<Real<T>>& values, const Batch<T>& vectors) {
  const MemberTable matrices(context, a);
  const MemberTable lambda(context, values);
  const MemberTable v(context, vectors.size() > 0 ? vectors : Batch<T>());
  const bool is_upper = triangle == Triangle::upper;
  return doubted_by(context, a.size(), [&](std::uint8_t* doubts) {
    gpu::rotate_to_diagonal<T>(context, a.size(),
                               {matrices.transposed(is_upper).conjugated(is_upper), lambda, {}, v, doubts});
  });
}

template <Scalar T>
std::vector<Index> svd_each(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                            const Batch<T>& u, const Batch<T>& vh) {
  const MemberTable matrices(context, a);
  const MemberTable sigma(context, values);
  const MemberTable left(context, u.size() > 0 ? u : Batch<T>()), right(context, vh.size() > 0 ? vh : Batch<T>());
  return doubted_by(context, a.size(), [&](std::uint8_t* doubts) {
    gpu::rotate_to_orthogonal<T>(context, a.size(), {matrices, sigma, left, right, doubts});
  });
}

}  // namespace

template <Scalar T>
constinit const BlockDecompositions<T> BlockDecompositions<T>::on_gpu{
    .most_rows = gpu::most_rows_to_rotate, .hermitian_eigen = hermitian_eigen_each<T>, .svd = svd_each<T>};

TILEWORK_INSTANTIATE_TABLE(BlockDecompositions, on_gpu)

}  // namespace tilework::linalg
