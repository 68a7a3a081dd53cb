// Products with, and rank updates of, a symmetric or Hermitian matrix (BLAS: symm, hemm, syrk, herk, syr2k, her2k).
#include <tilework/blas/symmetric.hpp>

#include "array/checks.hpp"
#include "blas/triangular/diagonal_blocks.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

/// C = α·A·B + β·C, where the lower triangle of A stands for all of it.
template <Scalar T>
void multiply_left(const Context& context, const Product<T>& product, bool hermitian) {
  const auto& [alpha, a, b, beta, c, band] = product;
  const Index leaf_size = runtime::kernels<DiagonalBlockKernels<T>>(context).hermitian_size(b.cols());
  if (a.rows() <= leaf_size) {
    const FullMatrix<T> full(context, lower(a), hermitian ? Mirror::adjoint : Mirror::transpose);
    return multiply<T>(context, {alpha, full.view(), b, beta, c});
  }
  const Index half = round_up(a.rows() / 2, leaf_size);
  const auto [a11, a12, a21, a22] = a.split(half);
  const MatrixView<const T> b1 = b.row_range(0, half), b2 = b.rows_from(half);
  const MatrixView<T> c1 = c.row_range(0, half), c2 = c.rows_from(half);
  multiply_left<T>(context, {alpha, a11, b1, beta, c1}, hermitian);
  multiply<T>(context, {alpha, a21.transposed().conjugated(hermitian), b2, 1, c1});  // C1 += α·A21ᴴ·B2
  multiply<T>(context, {alpha, a21, b1, beta, c2});
  multiply_left<T>(context, {alpha, a22, b2, 1, c2}, hermitian);
}

/// Adds one or two products to a triangle. A tiny one goes through a whole square, for which there is a quicker kernel.
template <Scalar T>
void update_triangle(const Context& context, std::initializer_list<Product<T>> products, bool is_hermitian) {
  constexpr Index tiny = 16;
  const Product<T>& first = *products.begin();
  const Index n = first.rows();
  if (n > tiny || first.depth() > 4 * tiny || !context.device().is_cpu()) {
    for (const Product<T>& product : products) multiply<T>(context, product);
    if (is_hermitian) make_diagonal_real(context, first.c);
    return;
  }
  alignas(cache_line) std::byte storage[tiny * tiny * sizeof(T)];
  const MatrixView<T> square = column_major(reinterpret_cast<T*>(storage), n, n);
  const auto for_each_stored = [&](const auto& visit) {
    for (Index j = 0; j < n; ++j) {
      const Range rows = first.band.rows_met(n, {j, 1});
      for (Index i = rows.first; i < rows.end(); ++i) visit(first.c(i, j), square(i, j));
    }
  };
  if (first.beta != T{}) {
    std::fill_n(square.data(), n * n, T{});
    for_each_stored([](const T& stored, T& copy) { copy = stored; });
  }
  for (const Product<T>& product : products)
    multiply<T>(context, {product.alpha, product.a, product.b, product.beta, square});
  for (Index j = 0; j < n && is_hermitian; ++j) square(j, j) = std::real(square(j, j));
  for_each_stored([](T& stored, const T& copy) { stored = copy; });
}

/// Whether C stays as it is, to the last imaginary part of its diagonal.
template <Scalar T>
bool changes_nothing(const MatrixView<const T>& a, const RankUpdateOptions<T>& options) {
  return (options.alpha == T{} || a.cols() == 0) && options.beta == T{1};
}

void check_multiply_symmetric(const Context& context, const detail::AnyView& a, Diagonal diagonal,
                              const detail::AnyView& b, const detail::AnyView& c, Side side) {
  const array::CallChecker call("multiply_symmetric", context);
  call.require_hermitian({"a", a}, diagonal);
  if (side == Side::left) call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  if (side == Side::right) call.require(a.cols() == b.cols(), {"a", a}, {"b", b}, "their columns must be equal");
  call.require(std::ranges::equal(b.extents, c.extents), {"b", b}, {"c", c}, "their shapes must be equal");
  call.writes_on_device({"c", c}, {{"a", a}, {"b", b}});
}

/// `b` is null for a rank-k update.
template <Scalar T>
void check_rank_update(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>* b,
                       const MatrixView<T>& c, Diagonal diagonal, const RankUpdateOptions<T>& options) {
  const array::CallChecker call(b == nullptr ? "rank_k_update" : "rank_2k_update", context);
  call.require_hermitian({"c", c}, diagonal);
  call.require(a.rows() == c.rows(), {"a", a}, {"c", c}, "their rows must be equal");
  if (b != nullptr) call.require(a.extents() == b->extents(), {"a", a}, {"b", *b}, "their shapes must be equal");
  const bool hermitian = options.symmetry == Symmetry::hermitian;
  if (hermitian && std::imag(options.beta) != 0) call.refuse("c is Hermitian, so beta must be real");
  if (hermitian && b == nullptr && std::imag(options.alpha) != 0) call.refuse("c is Hermitian, so alpha must be real");
  call.writes_on_device({"c", c}, {{"a", a}, {"b", b != nullptr ? *b : a}});
}

}  // namespace

template <Scalar T>
void unchecked::multiply_symmetric(const Context& context, const detail::TriangularInput<T>& a,
                                   const detail::Input<T>& b, const MatrixView<T>& c,
                                   const SymmetricOptions<T>& options) {
  if (c.empty() || options.alpha == T{}) return scale_matrix(context, options.beta, c);
  const bool left = options.side == Side::left, hermitian = options.symmetry == Symmetry::hermitian;
  const Triangular<const T> factor = left ? a : a.transposed();  // Cᵀ = Aᵀ·Bᵀ
  const MatrixView<const T> l = factor.as_lower().matrix.conjugated(hermitian && factor.triangle == Triangle::upper);
  multiply_left<T>(context, {options.alpha, l, left ? b : b.transposed(), options.beta, left ? c : c.transposed()},
                   hermitian);
}

template <Scalar T>
void unchecked::rank_k_update(const Context& context, const detail::Input<T>& a, const Triangular<T>& c,
                              const RankUpdateOptions<T>& options) {
  const auto [alpha, beta, symmetry] = options;
  const bool hermitian = symmetry == Symmetry::hermitian;
  if (changes_nothing(a, options)) return;
  update_triangle<T>(context, {{alpha, a, a.transposed().conjugated(hermitian), beta, c.matrix, Band::of(c.triangle)}},
                     hermitian);
}

template <Scalar T>
void unchecked::multiply_into_triangle(const Context& context, T alpha, const detail::Input<T>& a,
                                       const detail::Input<T>& b, T beta, const Triangular<T>& c) {
  update_triangle<T>(context, {{alpha, a, b, beta, c.matrix, Band::of(c.triangle)}}, false);
}

template <Scalar T>
void unchecked::rank_2k_update(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                               const Triangular<T>& c, const RankUpdateOptions<T>& options) {
  const auto [alpha, beta, symmetry] = options;
  const bool hermitian = symmetry == Symmetry::hermitian;
  if (changes_nothing(a, options)) return;
  const Band band = Band::of(c.triangle);
  update_triangle<T>(
      context,
      {{alpha, a, b.transposed().conjugated(hermitian), beta, c.matrix, band},
       {hermitian ? conjugate(alpha) : alpha, b, a.transposed().conjugated(hermitian), 1, c.matrix, band}},
      hermitian);
}

template <Scalar T>
void detail::multiply_symmetric(const Context& context, const TriangularInput<T>& a, const Input<T>& b,
                                const MatrixView<T>& c, const SymmetricOptions<T>& options) {
  check_multiply_symmetric(context, a.matrix, a.diagonal, b, c, options.side);
  unchecked::multiply_symmetric<T>(context, a, b, c, options);
}

template <Scalar T>
void detail::rank_k_update(const Context& context, const Input<T>& a, const Triangular<T>& c,
                           const RankUpdateOptions<T>& options) {
  check_rank_update<T>(context, a, nullptr, c.matrix, c.diagonal, options);
  unchecked::rank_k_update<T>(context, a, c, options);
}

template <Scalar T>
void detail::rank_2k_update(const Context& context, const Input<T>& a, const Input<T>& b, const Triangular<T>& c,
                            const RankUpdateOptions<T>& options) {
  check_rank_update<T>(context, a, &b, c.matrix, c.diagonal, options);
  unchecked::rank_2k_update<T>(context, a, b, c, options);
}

TILEWORK_INSTANTIATE(detail::rank_2k_update)
TILEWORK_INSTANTIATE(detail::rank_k_update)
TILEWORK_INSTANTIATE(detail::multiply_symmetric)
TILEWORK_INSTANTIATE(unchecked::multiply_symmetric)
TILEWORK_INSTANTIATE(unchecked::rank_k_update)
TILEWORK_INSTANTIATE(unchecked::rank_2k_update)
TILEWORK_INSTANTIATE(unchecked::multiply_into_triangle)

}  // namespace tilework
