// Uses of a product of reflectors.
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// The reflectors in blocks, ready to be applied to `cols` columns.
template <Scalar T>
class BlockedProduct {
 public:
  BlockedProduct(const Context& context, const Reflectors<T>& q, Index cols)
      : q_(q),
        width_(std::min(runtime::kernels<QrKernels<T>>(context).block_width(q.vectors.rows(), cols), q.scales.size())),
        storage_(context, 2 * width_, q.scales.size()),
        blocks_(storage_) {
    const int threads = threads_for(context, work(width_), work_per_thread);
    parallel_for(size() >= threads ? threads : 1, size(), [&](Index b) { blocks_.prepare(context, q, range(b)); });
  }

  Index size() const { return divide_up(q_.scales.size(), width_); }
  Range range(Index b) const { return {b * width_, std::min(width_, q_.scales.size() - b * width_)}; }
  BlockReflector<T> operator[](Index b) const { return blocks_.reflector(q_.vectors, range(b)); }

  void apply(const Context& context, bool adjoint, const MatrixView<T>& c) const {
    const auto apply_to = [&](const MatrixView<T>& slab, blas::Cuts cuts) {
      for (Index step = 0; step < size(); ++step) {
        const Index b = adjoint ? step : size() - 1 - step;
        (*this)[b].apply(context, adjoint, slab.rows_from(range(b).first), cuts);
      }
    };
    if (c.rows() >= 16 * c.cols() || !runtime::kernels<QrKernels<T>>(context).splits_problems)
      return apply_to(c, blas::Cuts::by_shape);
    // Each thread takes some columns through every block, and so never waits for another.
    const int threads = threads_for(context, work(c.cols()), work_per_thread);
    parallel_for_blocks(threads, c.cols(), round_up(divide_up(c.cols(), threads), 8),
                        [&](Index first, Index count) { apply_to(c.col_range(first, count), blas::Cuts::fixed); });
  }

 private:
  static constexpr double work_per_thread = 200000;

  double work(Index cols) const {
    return static_cast<double>(q_.vectors.rows() * q_.scales.size()) * static_cast<double>(cols * real_operations<T>);
  }

  Reflectors<T> q_;
  Index width_;
  Work<T> storage_;
  Blocks<T> blocks_;
};

/// Whether forming the blocks would cost more than they save.
template <Scalar T>
bool goes_one_by_one(const Context& context, const MatrixView<T>& c) {
  constexpr Index most_cols = 2, most_elements = 24 * 24;
  return runtime::kernels<QrKernels<T>>(context).small_side > 0 && (c.cols() <= most_cols || c.size() <= most_elements);
}

/// Multiplies a matrix with contiguous columns by one reflector after another.
template <Scalar T>
class SingleReflectors {
 public:
  SingleReflectors(const Context& context, const Reflectors<T>& q, Index cols)
      : columns_(context), q_(q), storage_(context, q.vectors.rows() + cols) {}

  /// C has the rows from j on.
  void apply(Index j, bool adjoint, const MatrixView<T>& c) const {
    T *const v = storage_.data(), *const weights = v + c.rows();
    v[0] = 1;
    if (q_.vectors.row_stride() == 1 && !q_.vectors.is_conjugated()) {
      std::copy_n(q_.vectors.pointer(j + 1, j), c.rows() - 1, v + 1);
    } else {
      for (Index i = 1; i < c.rows(); ++i) v[i] = q_.vectors(j + i, j);
    }
    const T scale = q_.scales(j);
    if (scale == T{} || c.empty()) return;
    columns_.project(c, v, weights);
    columns_.add_outer(-(adjoint ? conjugate(scale) : scale), v, weights, c);
  }

 private:
  Columns<T> columns_;
  const Reflectors<T>& q_;
  Scratch<T> storage_;
};

void check_apply_q(const Context& context, const detail::AnyView& vectors, const detail::AnyView& scales,
                   const detail::AnyView& c, Side side) {
  const array::CallChecker call("apply_q", context);
  call.require(scales.rows() <= std::min(vectors.rows(), vectors.cols()), {"vectors", vectors}, {"scales", scales},
               "each scale needs a column and a row");
  call.require(vectors.rows() == (side == Side::left ? c.rows() : c.cols()), {"vectors", vectors}, {"c", c},
               side == Side::left ? "their rows must be equal" : "the vectors' rows must equal c's columns");
  call.writes({"c", c}, {{"vectors", vectors}, {"scales", scales}});
}

void check_form_q(const Context& context, const detail::AnyView& a, const detail::AnyView& scales) {
  const array::CallChecker call("form_q", context);
  if (a.cols() > a.rows()) call.refuse("a is {}, but Q has no more columns than rows", array::shape_of(a));
  call.require(scales.rows() <= a.cols(), {"a", a}, {"scales", scales}, "each scale needs a column");
  call.writes({"a", a}, {{"scales", scales}});
}

template <Scalar T>
void apply_reflectors(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                      const ApplyOptions& options) {
  // C·Q = (Qᵀ·Cᵀ)ᵀ, and Qᵀ is the adjoint of the product of the conjugate reflectors.
  const bool right = options.side == Side::right;
  const bool conjugated = right != (options.transpose == Transpose::transpose);
  const bool adjoint = right != (options.transpose != Transpose::none);
  const MatrixView<T> target = right ? c.transposed() : c;
  const Reflectors<T> seen{q.vectors.conjugated(conjugated), q.scales.conjugated(conjugated)};
  if (!goes_one_by_one(context, target))
    return BlockedProduct<T>(context, seen, target.cols()).apply(context, adjoint, target);
  const Staged<T> staged(context, target);
  const SingleReflectors<T> single(context, seen, target.cols());
  for (Index step = 0; step < q.scales.size(); ++step) {
    const Index j = adjoint ? step : q.scales.size() - 1 - step;
    single.apply(j, adjoint, staged.rows_from(j));
  }
  staged.write_back();
}

template <Scalar T>
void accumulate_reflectors(const Context& context, const MatrixView<T>& a, const detail::VectorInput<T>& scales) {
  const Index k = scales.size();
  if (goes_one_by_one(context, a)) {
    const Staged<T> q(context, a);
    const Reflectors<T> reflectors{q, scales};
    const SingleReflectors<T> single(context, reflectors, a.cols());
    for (Index j = a.cols() - 1; j >= 0; --j) {
      const T scale = j < k ? scales(j) : T{};
      if (j < k) single.apply(j, false, q.rows_from(j).cols_from(j + 1));
      T* const column = q.pointer(0, j);
      std::fill_n(column, j < k ? j : a.rows(), T{});
      for (Index i = j + 1; i < a.rows() && j < k; ++i) column[i] = -times(scale, column[i]);
      column[j] = T{1} - scale;
    }
    return q.write_back();
  }
  unchecked::fill(context, a.row_range(0, k).cols_from(k), 0);
  set_identity(context, a.split(k).bottom_right);
  if (k == 0) return;

  // From the last block back, each meets columns of the identity, which can take the place of its vectors.
  const BlockedProduct<T> q(context, {a, scales}, a.cols());
  for (Index b = q.size() - 1; b >= 0; --b) {
    const auto [first, count] = q.range(b);
    const BlockReflector<T> block = q[b];
    const MatrixView<T> rest = a.split(first).bottom_right;
    const auto [a11, a12, a21, a22] = rest.split(count);
    block.apply(context, false, rest.cols_from(count));

    const Work<T> m(context, count, count);  // [A11; A21] = [I; 0] − V·M, where M = T·V1ᴴ
    blas::multiply<T>(context, {1, block.t, block.top.adjoint(), 0, m});
    unchecked::multiply_triangular<T>(context, upper(m), a21, {.side = Side::right, .alpha = -1});
    set_identity(context, a11);
    blas::multiply<T>(context, {-1, block.top, m, 1, a11});
    unchecked::fill(context, a.block(0, first, first, count), 0);
  }
}

void check_t_factor(const array::CallChecker& call, const detail::AnyView& scales, const detail::AnyView& t,
                    const array::CallChecker::Operand& source) {
  call.require_square({"t", t});
  call.require(t.rows() == scales.rows(), {"scales", scales}, {"t", t}, "each scale needs a row");
  call.writes({"t", t}, {source, {"scales", scales}});
}

}  // namespace

template <Scalar T>
void unchecked::apply_q(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                        const ApplyOptions& options) {
  if (c.empty() || q.scales.empty()) return;
  run_on(q.vectors.device(), context, apply_reflectors<T>, q, c, options);
}

template <Scalar T>
void unchecked::form_q(const Context& context, const MatrixView<T>& a, const detail::VectorInput<T>& scales) {
  run_on_device(context, accumulate_reflectors<T>, a, scales);
}

template <Scalar T>
Matrix<T> detail::columns_of_q(const Context& context, const Reflectors<T>& q, Index cols) {
  auto result = Matrix<T>::uninitialized({q.vectors.rows(), cols}, context.device());
  const Index k = q.scales.size();
  unchecked::copy(context, q.vectors.col_range(0, k), result.view().col_range(0, k));
  unchecked::form_q(context, result.view(), q.scales);
  return result;
}

template <Scalar T>
void detail::apply_q(const Context& context, const Reflectors<T>& q, const MatrixView<T>& c,
                     const ApplyOptions& options) {
  check_apply_q(context, q.vectors, q.scales, c, options.side);
  unchecked::apply_q<T>(context, q, c, options);
}

template <Scalar T>
void detail::form_q(const Context& context, const MatrixView<T>& a, const VectorInput<T>& scales) {
  check_form_q(context, a, scales);
  unchecked::form_q<T>(context, a, scales);
}

template <Scalar T>
void form_t_factor(const Context& context, const Reflectors<T>& q, const MatrixArgument<T>& t) {
  const array::CallChecker call("form_t_factor", context);
  const Index k = q.scales.size();
  call.require(k <= std::min(q.vectors.rows(), q.vectors.cols()), {"vectors", q.vectors}, {"scales", q.scales},
               "each scale needs a column and a row");
  check_t_factor(call, q.scales, t, {"vectors", q.vectors});
  const auto form = [k](const Context& worker, const Reflectors<T>& reflectors, const MatrixView<T>& result) {
    const Work<T> top(worker, k, k);
    set_identity<T>(worker, top);
    copy_band<T>(worker, reflectors.vectors.block(0, 0, k, k), top, strictly_lower);
    find_t<T>(worker, top, reflectors.vectors.col_range(0, k).rows_from(k), reflectors.scales, result);
  };
  run_on(q.vectors.device(), context, form, q, t.view());
}

template <Scalar T>
void detail::t_factor_from_gram(const Context& context, const MatrixView<const T>& gram,
                                const VectorView<const T>& scales, const MatrixView<T>& t) {
  const array::CallChecker call("form_t_factor", context);
  call.require(gram.extents() == t.extents(), {"gram", gram}, {"t", t}, "their shapes must be equal");
  check_t_factor(call, scales, t, {"gram", gram});
  const auto form = [](const Context& worker, const MatrixView<const T>& products, const VectorView<const T>& taus,
                       const MatrixView<T>& result) {
    const Work<T> above(worker, products.rows(), products.cols());
    unchecked::fill(worker, above.view(), 0);
    copy_band<T>(worker, products, above, strictly_upper);
    t_from_gram<T>(worker, above, taus, result);
  };
  run_on(gram.device(), context, form, gram, scales, t);
}

#define INSTANTIATE(T) template void form_t_factor<T>(const Context&, const Reflectors<T>&, const MatrixArgument<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(detail::t_factor_from_gram)
TILEWORK_INSTANTIATE(detail::form_q)
TILEWORK_INSTANTIATE(detail::apply_q)
TILEWORK_INSTANTIATE(unchecked::apply_q)
TILEWORK_INSTANTIATE(unchecked::form_q)
TILEWORK_INSTANTIATE(detail::columns_of_q)

}  // namespace tilework
