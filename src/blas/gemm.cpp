#include <tilework/blas/gemm.hpp>

#include "array/checks.hpp"
#include "blas/small_product.hpp"

namespace tilework {
namespace {

void require_inner_extents(const Call& call, const detail::AnyView& a, const detail::AnyView& b) {
  call.require(a.cols() == b.rows(), {"a", a}, {"b", b}, "a's columns must equal b's rows");
}

}  // namespace

void detail::check_product_shapes(const Context& context, const AnyView& a, const AnyView& b) {
  const Call call("matmul", context);
  require_inner_extents(call, a, b);
  call.reads({{"a", a}, {"b", b}});
}

void detail::check_gemm(const Context& context, const AnyView& a, const AnyView& b, const AnyView& c) {
  const Call call("gemm", context);
  require_inner_extents(call, a, b);
  call.require(a.rows() == c.rows(), {"a", a}, {"c", c}, "their rows must be equal");
  call.require(b.cols() == c.cols(), {"b", b}, {"c", c}, "their columns must be equal");
  call.writes({"c", c}, {{"a", a}, {"b", b}});
}

void detail::check_rank_k_update(const Context& context, const AnyView& a, const AnyView& c, Diagonal diagonal) {
  const Call call("rank_k_update", context);
  call.require_hermitian({"c", c}, diagonal);
  call.require(a.rows() == c.rows(), {"a", a}, {"c", c}, "their rows must be equal");
  call.writes({"c", c}, {{"a", a}});
}

template <Scalar T>
void unchecked::gemm(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                     const MatrixView<T>& c, const GemmOptions<T>& options) {
  if (multiply_if_small<T>(context, {a, b, c, options})) return;
  multiply<T>(context, {options.alpha, a, b, options.beta, c});
}

template <Scalar T>
void unchecked::rank_k_update(const Context& context, const detail::Input<T>& a, const Triangular<T>& c,
                              const RankUpdateOptions<T>& options) {
  multiply<T>(context, {options.alpha, a, a.adjoint(), options.beta, c.matrix, Band::of(c.triangle)});
  make_diagonal_real(context, c.matrix);
}

#define INSTANTIATE(T)                                                                                  \
  template void unchecked::gemm(const Context&, const detail::Input<T>&, const detail::Input<T>&,       \
                                const MatrixView<T>&, const GemmOptions<T>&);                           \
  template void unchecked::rank_k_update(const Context&, const detail::Input<T>&, const Triangular<T>&, \
                                         const RankUpdateOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
