// The engine for products of one scalar type, whose operands are read as they are stored. It follows plan.hpp.
#include <tilework/array/copy.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/plan.hpp"
#include "blas/gemm/small_product.hpp"
#include "blas/mixed/problems.hpp"

namespace tilework::blas {
namespace {

template <Scalar T>
double vector_work(const GemmKernels<T>& kernel, const Product<T>& product) {
  return static_cast<double>(product.c.size()) * static_cast<double>(product.depth()) * (ComplexScalar<T> ? 2 : 1) /
         static_cast<double>(kernel.tile.lanes);
}

template <Scalar T>
Packing choose_packing(const GemmKernels<T>& kernel, const Product<T>& block) {
  const MatrixView<const T>& a = block.a;
  if (a.row_stride() != 1) return Packing::before;
  const bool read_once = block.cols() <= kernel.tile.cols;
  if ((read_once || stays_in_cache(a)) && (a.rows() & (kernel.tile.lanes - 1)) == 0) return Packing::none;
  return Packing::during;
}

template <Scalar T>
void multiply_block(const Context& context, const GemmKernels<T>& kernel, const Product<T>& whole,
                    BlockOptions<T> options = {}) {
  const auto& [alpha, a, b, beta, c, band] = whole;
  const bool b_is_near = b.size() * size_of<T> <= tuning_for(context).a_block_bytes / 2;
  const Index done = b_is_near && band.covers(c.rows(), c.cols())
                         ? runtime::kernels<SmallGemmKernels<T>>(context).multiply_spare_rows({a, b, c, {alpha, beta}})
                         : 0;
  const Product<T> block = whole.block({0, c.rows() - done}, {0, c.cols()});
  options.packing = choose_packing(kernel, block);
  if (options.packing == Packing::none) return kernel.multiply_block(block, options);
  const Scratch<T> packed(context, (block.rows() + kernel.tile.rows) * block.depth());
  options.packed_a = packed.data();
  kernel.multiply_block(block, options);
}

template <Scalar T>
Index choose_depth_block(const Product<T>& product) {
  // A skinny product streams this many columns of A at once: few enough for the hardware to prefetch them all.
  constexpr Index vector_depth = 16;
  constexpr Index skinny_depth = 64;
  // Otherwise a strip of B takes up to 24 KiB of the first-level cache.
  constexpr Index depth = sizeof(T) == 4 ? 512 : 256;
  if (product.depth() <= uncut_depth) return product.depth();
  if (product.a.row_stride() != 1 || !is_skinny(product.cols(), real_operations<T>))
    return even_block(product.depth(), depth, 8);
  return product.cols() <= 2 ? vector_depth : even_block(product.depth(), skinny_depth, 8);
}

/// B is read where it lies, unless that would miss the cache or it is read so often that a compact copy pays.
template <Scalar T>
bool should_copy_b(const Product<T>& share, Index row_block, Index depth_block) {
  constexpr Index passes_that_pay = 4;
  if (share.b.row_stride() == 1) return share.rows() > passes_that_pay * row_block && share.cols() > small_extent;
  if (depth_block > small_extent) return true;
  return share.rows() > small_extent && collide_in_cache(share.b.row_stride() * size_of<T>, depth_block);
}

/// Whether a panel of A stays in the first-level cache while B passes it from the second, so that no copy would pay.
template <Scalar T>
bool is_best_unpacked(const Product<T>& share) {
  constexpr Index most_depth = 100;
  constexpr Index most_side = 128;
  const auto& [alpha, a, b, beta, c, band] = share;
  if (a.cols() > most_depth || std::max(c.rows(), c.cols()) > most_side) return false;
  if (a.row_stride() != 1 || c.row_stride() != 1 || !band.covers(c.rows(), c.cols())) return false;
  return !collide_in_cache(a.col_stride() * size_of<T>, a.cols()) &&
         !collide_in_cache(b.row_stride() * size_of<T>, a.cols());
}

/// The blocked loops on one thread.
template <Scalar T>
void multiply_share(const Context& context, const GemmKernels<T>& kernel, const Product<T>& share, Index depth_block,
                    int threads) {
  if (is_best_unpacked(share))
    return runtime::kernels<SmallGemmKernels<T>>(context).multiply(
        {share.a, share.b, share.c, {share.alpha, share.beta}});
  const Index m = share.rows();
  const Index n = share.cols();
  const Index k = share.depth();
  const Blocking blocking(tuning_for(context), {m, n}, kernel.tile, real_operations<T>, depth_block * size_of<T>);
  const Index row_block = blocking.rows();
  const bool copy_b = should_copy_b(share, row_block, depth_block);
  const Index col_block = m <= row_block && copy_b ? blocking.cols_beside_a() : blocking.cols(threads);
  const Index b_stride = padded_stride<T>(depth_block);
  const Scratch<T> b_copy(context, copy_b ? b_stride * col_block : 0);

  for (Index j = 0; j < n; j += col_block) {
    const Range cols{j, std::min(col_block, n - j)};
    const Product<T> slab = share.block(share.band.rows_met(m, cols), cols);
    const auto layer_at = [&](Index p) {
      return slab.terms({std::min(p, k), std::clamp<Index>(k - p, 0, depth_block)});
    };
    for (Index p = 0; p < k && slab.rows() > 0; p += depth_block) {
      Product<T> layer = layer_at(p);
      if (copy_b) {
        const auto compact = column_major(b_copy.data(), layer.depth(), layer.cols(), b_stride);
        const bool conjugated = layer.b.is_conjugated();
        unchecked::copy(context, layer.b.conjugated(conjugated), compact);
        layer.b = compact.conjugated(conjugated);
      }
      for (Index i = 0; i < layer.rows(); i += row_block) {
        const Range rows{i, std::min(row_block, layer.rows() - i)};
        const Product<T> next = rows.end() < layer.rows()
                                    ? layer.block({rows.end(), layer.rows() - rows.end()}, {0, cols.count})
                                    : layer_at(p + depth_block);
        const auto next_a = next.a.row_range(0, std::min(row_block, next.rows()));
        const Range met = layer.band.transposed().rows_met(cols.count, rows);
        runtime::poll(context);
        multiply_block(context, kernel, layer.block(rows, met), {.next_a = &next_a, .next_b = &next.b});
      }
    }
  }
}

template <Scalar T>
void scale_band(T beta, const MatrixView<T>& c, Band band) {
  if (beta == T{1}) return;
  for (Index j = 0; j < c.cols(); ++j) {
    const Range rows = band.rows_met(c.rows(), {j, 1});
    for (Index i = rows.first; i < rows.end(); ++i) {
      c(i, j) = beta == T{} ? T{} : std::imag(beta) == 0 ? std::real(beta) * c(i, j) : times(beta, c(i, j));
    }
  }
}

template <Scalar T>
void add_band(const MatrixView<T>& partial, const MatrixView<T>& c, Band band) {
  for (Index j = 0; j < c.cols(); ++j) {
    const Range rows = band.rows_met(c.rows(), {j, 1});
    for (Index i = rows.first; i < rows.end(); ++i) c(i, j) += partial(i, j);
  }
}

/// Adding block after block to C would lose digits in proportion to the depth. So a deep share is a tree of sums.
template <Scalar T>
void multiply_in_runs(const Context& context, const GemmKernels<T>& kernel, const Product<T>& share, Index depth_block,
                      int threads) {
  constexpr Index most_blocks = 1024, most_runs = 32;
  const Index blocks = divide_up(share.depth(), depth_block);
  if (blocks <= most_blocks) return multiply_share(context, kernel, share, depth_block, threads);
  const Index run = divide_up(blocks, std::min(divide_up(blocks, most_blocks), most_runs)) * depth_block;
  const Scratch<T> storage(context, share.c.size());
  for_each_block({0, share.depth()}, run, [&](Range terms) {
    Product<T> part = share.terms(terms);
    if (terms.first > 0) {
      part.beta = 0;
      part.c = column_major(storage.data(), share.rows(), share.cols());
    }
    multiply_in_runs(context, kernel, part, depth_block, threads);
    if (terms.first > 0) add_band(part.c, share.c, share.band);
  });
}

template <Scalar T>
void multiply_in_shares(const Context& context, const GemmKernels<T>& kernel, const Product<T>& product, int threads) {
  const Index depth_block = choose_depth_block(product);
  if (threads == 1) return multiply_in_runs(context, kernel, product, depth_block, 1);
  share_product(context, product.c.extents(), product.band, kernel.tile, 1, threads, [&](const Share& share) {
    multiply_in_runs(context, kernel, product.block(share.rows, share.cols), depth_block, threads);
  });
}

/// Vectors run down the columns of C, so those should be contiguous; a single row is better taken as a column.
template <Scalar T>
bool prefers_transposed(const MatrixView<T>& c) {
  if (c.rows() == 1 || c.cols() == 1) return c.cols() > 1;
  return std::abs(c.row_stride()) > std::abs(c.col_stride());
}

template <Scalar T>
void multiply_by_partial_sums(const Context& context, const GemmKernels<T>& kernel, const Product<T>& product,
                              Index count, int threads) {
  const Index m = product.rows();
  const Index n = product.cols();
  const Index depth = round_up(divide_up(product.depth(), count), 16);
  const Index stride = round_up(m * n, cache_line);
  const Scratch<T> storage(context, stride * count);
  const auto partial = [&](Index number) { return column_major(storage.data() + number * stride, m, n); };
  const Index sums = divide_up(product.depth(), depth);
  // Each sum is one share, because a share's shape decides where its depth is cut.
  const int sharing = static_cast<int>(std::min<Index>(threads, sums));
  share_product(context, {m, n}, product.band, kernel.tile, sums, sharing, [&](const Share& share) {
    const Index first = share.sum * depth;
    Product<T> part = product.terms({first, std::min(depth, product.depth() - first)});
    part.beta = 0;
    part.c = partial(share.sum);
    multiply_in_runs(context, kernel, part, choose_depth_block(part), threads);
  });

  scale_band(product.beta, product.c, product.band);
  for (Index number = 0; number < sums; ++number) add_band(partial(number), product.c, product.band);
}

}  // namespace

template <Scalar T>
void multiply(const Context& context, const Product<T>& product) {
  if (product.c.empty()) return;
  if (context.state().device.is_gpu()) return run_problem(context, problem_of(product));
  if (prefers_transposed(product.c)) return multiply(context, product.transposed());
  if (product.depth() == 0 || product.alpha == T{}) return scale_band(product.beta, product.c, product.band);

  const auto& kernel = runtime::kernels<GemmKernels<T>>(context);
  const int threads = threads_for_product(context, vector_work(kernel, product));
  if (std::max({product.rows(), product.cols(), product.depth()}) <= small_extent) {
    const auto& [alpha, a, b, beta, c, band] = product;
    if (band.covers(c.rows(), c.cols()) && multiply_if_small<T>(context, {a, b, c, {alpha, beta}})) return;
    if (threads == 1 && !is_best_unpacked(product)) return multiply_block(context, kernel, product);
  }
  if (const Index count = count_partial_sums(product.c.size() * size_of<T>, product.depth()); count > 1) {
    return multiply_by_partial_sums(context, kernel, product, count, threads);
  }
  multiply_in_shares(context, kernel, product, threads);
}

#define INSTANTIATE(T) template void multiply(const Context&, const Product<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::blas
