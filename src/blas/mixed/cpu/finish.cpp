// The epilogue: from sums to C. It works on a few thousand numbers at a time, in the first-level cache, and makes one
// short pass for each step that is asked for. So every combination of steps and types is compiled once.
#include "blas/gemm/product.hpp"
#include "blas/mixed/cpu/activation.hpp"
#include "blas/mixed/cpu/convert.hpp"
#include "blas/mixed/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

constexpr Index tile_bytes = 12 * kib;

/// Copies a matrix of any type into column-major Values.
template <Scalar Value>
HWY_NOINLINE void read(const AnyMatrix& any, Value* to, Index stride) {
  with_format(any.format, [&]<class From>(From /*zero*/) {
    if constexpr (detail::ConvertsTo<From, Value>) {
      const MatrixView<const From> from = any.as<const From>();
      for (Index j = 0; j < from.cols(); ++j, to += stride) {
        if (RealScalar<Value> && from.row_stride() == 1) {
          convert_run(from.pointer(0, j), from.rows(), to);
        } else {
          for (Index i = 0; i < from.rows(); ++i) to[i] = convert<Value>(from(i, j));
        }
      }
    }
  });
}

/// Writes column-major values into a block of C, and asks for the block beside it, which is written next.
template <class To, class From>
HWY_NOINLINE void write_as(const From* from, Index stride, const MatrixView<To>& to) {
  const Index rows = to.rows();
  for (Index j = 0; j < to.cols(); ++j, from += stride) {
    if (to.row_stride() != 1) {
      for (Index i = 0; i < rows; ++i) to(i, j) = convert<To>(from[i]);
      continue;
    }
    convert_run(from, rows, to.pointer(0, j));
    const Index ahead = to.cols() * to.col_stride() * size_of<To>;
    for (Index offset = 0; offset < rows * size_of<To>; offset += cache_line)
      prefetch_far(to.pointer(0, j), ahead + offset);
  }
}

template <class From>
void write(const From* from, Index stride, const AnyMatrix& c) {
  with_format(c.format, [&]<class To>(To /*zero*/) {
    constexpr bool is_from_integers = std::same_as<From, double> && std::same_as<To, std::int32_t>;
    if constexpr (can_store(format_of<From>, format_of<To>) || is_from_integers) write_as(from, stride, c.as<To>());
  });
}

/// A block of C on its way. Its columns are padded with zeros to whole vectors.
template <Scalar Value>
class Values {
 public:
  Values(const AnyMatrix& sums, Index row, Index col)
      : row_(row), col_(col), rows_(sums.rows), cols_(sums.cols), stride_(round_up(sums.rows, lanes<Value>)) {
    for (Index j = 1; j <= cols_ && stride_ > rows_; ++j) store(zero<Value>(), data() + j * stride_ - lanes<Value>);
    read(sums, data(), stride_);
  }

  Value* data() { return reinterpret_cast<Value*>(storage_); }
  AnyMatrix matrix() { return column_major(data(), rows_, cols_, stride_); }

  /// x = step(x) for whole vectors.
  template <class Step>
  HWY_INLINE void map(const Step& step) {
    for (Value *x = data(), *end = x + stride_ * cols_; x < end; x += lanes<Value>) store(step(load(x)), x);
  }

  /// x = step(x, y), where y is the element at the same place of an operand with C's extents.
  template <class Step>
  HWY_INLINE void combine(const AnyMatrix& whole, const Step& step) {
    if (whole.data == nullptr) return;
    AnyMatrix operand = whole.block(row_, col_, whole.row_stride == 0 ? 1 : rows_, whole.col_stride == 0 ? 1 : cols_);
    HWY_ALIGN std::byte converted[tile_bytes];
    if (operand.format != format_of<Value> || operand.conjugated || (operand.rows > 1 && operand.row_stride != 1)) {
      read(operand, reinterpret_cast<Value*>(converted), operand.rows);
      operand.data = converted;
      operand.col_stride = operand.cols == 1 ? 0 : operand.rows;
    }
    for (Index j = 0; j < cols_; ++j) {
      Value* const __restrict x = data() + j * stride_;
      const Value* const __restrict y = static_cast<const Value*>(operand.data) + j * operand.col_stride;
      if (operand.rows == 1) {
        for (Index i = 0, rows = rows_; i < rows; ++i) x[i] = step(x[i], *y);
      } else {
        for (Index i = 0, rows = rows_; i < rows; ++i) x[i] = step(x[i], y[i]);
      }
    }
  }

 private:
  Index row_, col_, rows_, cols_, stride_;
  HWY_ALIGN std::byte storage_[tile_bytes];
};

template <RealScalar R>
HWY_INLINE void activate(const Problem& problem, Values<R>& values) {
  if (problem.activation == Activation::relu) values.map([](Vec<R> x) { return relu<R>(x); });
  if (problem.activation == Activation::gelu) values.map([](Vec<R> x) { return gelu<R>(x); });
  if (problem.activation == Activation::silu) values.map([](Vec<R> x) { return silu<R>(x); });
}

template <RealScalar R>
HWY_INLINE void clamp(const Problem& problem, Values<R>& values) {
  if (!problem.clamps) return;
  const Vec<R> lowest = broadcast(static_cast<R>(problem.lowest));
  const Vec<R> highest = broadcast(static_cast<R>(problem.highest));
  values.map([=](Vec<R> x) {
    return hn::IfThenElse(hn::Lt(x, lowest), lowest, hn::IfThenElse(hn::Gt(x, highest), highest, x));
  });
}

template <Scalar Value>
HWY_NOINLINE void finish_tile(const Problem& problem, const AnyMatrix& sums, Index row, Index col,
                              const CustomEpilogue* custom) {
  Values<Value> values(sums, row, col);
  if (problem.alpha != 1.0)
    values.map([alpha = Factor<Value>(narrowed<Value>(problem.alpha))](Vec<Value> x) { return alpha.times(x); });
  for (const AnyMatrix* scales : {&problem.row_scales, &problem.col_scales}) {
    values.combine(*scales, [](Value x, Value scale) { return times(x, scale); });
  }
  if (problem.beta != 0.0) {
    values.combine(problem.old(),
                   [beta = narrowed<Value>(problem.beta)](Value x, Value old) { return x + times(beta, old); });
  }
  values.combine(problem.bias, [](Value x, Value bias) { return x + bias; });
  const AnyMatrix done = values.matrix();
  if (const AnyMatrix& second = problem.before_activation; second.data != nullptr) {
    write(values.data(), done.col_stride, second.block(row, col, sums.rows, sums.cols));
  }
  if constexpr (RealScalar<Value>) activate(problem, values);
  values.combine(problem.multiplier, [](Value x, Value factor) { return times(x, factor); });
  if constexpr (RealScalar<Value>) clamp(problem, values);
  if (custom != nullptr) custom->on_tile(custom->functor, done, row, col, problem.is_transposed);
  write(values.data(), done.col_stride, problem.c.block(row, col, sums.rows, sums.cols));
}

template <Scalar Value>
void finish_in(const Problem& problem, const AnyMatrix& sums, Index row, Index col, const CustomEpilogue* custom) {
  constexpr Index capacity = tile_bytes / size_of<Value>;
  const Index rows = std::min(round_up(sums.rows, lanes<Value>), capacity / 6);
  for_each_block({0, sums.cols}, capacity / rows, [&](Range j) {
    for_each_block({0, sums.rows}, rows, [&](Range i) {
      finish_tile<Value>(problem, sums.block(i.first, j.first, i.count, j.count), row + i.first, col + j.first, custom);
    });
  });
}

void finish(const Problem& problem, const AnyMatrix& sums, Index row, Index col, const CustomEpilogue* custom) {
  const bool only_stores = problem.alpha == 1.0 && problem.beta == 0.0 && !problem.has_epilogue() && custom == nullptr;
  if (only_stores && (sums.format == NumberFormat::f32 || problem.c.format == NumberFormat::i32)) {
    const AnyMatrix c = problem.c.block(row, col, sums.rows, sums.cols);
    if (sums.format == NumberFormat::f32) return write(static_cast<const float*>(sums.data), sums.col_stride, c);
    return write_as(static_cast<const std::int32_t*>(sums.data), sums.col_stride, c.as<std::int32_t>());
  }
  with_format(detail::epilogue_format(sums.format, problem.c.format), [&]<class Value>(Value /*zero*/) {
    if constexpr (Scalar<Value>) finish_in<Value>(problem, sums, row, col, custom);
  });
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::EpilogueKernels, blas::EpilogueKernels{HWY_NAMESPACE::finish});
