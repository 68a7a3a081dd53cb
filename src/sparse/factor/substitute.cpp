// Forward and back substitution, front by front. Only transposes are applied: Aᴴ·x = b is solved as Aᵀ·x̄ = b̄.
#include <tilework/blas/triangular.hpp>
#include <tilework/runtime/parallel.hpp>

#include "blas/vector/kernels.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "sparse/factor/factorization.hpp"
#include "sparse/factor/two_by_two.hpp"

namespace tilework::sparse {
namespace {

/// Right-hand sides that pass through the factors together.
constexpr Index panel_width = 32;
/// With more, the products and triangular solves of level 3 are faster even in a small front.
constexpr Index few_sides = 4;

/// A front's columns of L, or of Uᵀ.
template <Scalar T>
struct Trapezoid {
  Triangular<const T> triangle;
  /// The rows of the delayed pivots, and of the border.
  MatrixView<const T> delayed, border;
  const Id* unknowns;
};

template <Scalar T>
class Substitution {
 public:
  Substitution(const Context& context, const Factorization<T>& factors, Index sides, bool is_transposed)
      : context_(context),
        kernel_(runtime::kernels<blas::VectorKernels<T>>(context)),
        factors_(factors),
        analysis_(*factors.analysis),
        is_transposed_(is_transposed && !analysis_.is_symmetric),
        sides_(sides),
        storage_(context, (analysis_.is_symmetric ? 1 : 2) * analysis_.size() * sides),
        y_(storage_.data()),
        x_(analysis_.is_symmetric ? y_ : y_ + analysis_.size() * sides),
        front_(context, most_rows() * sides) {}

  void run(const MatrixView<T>& b, bool conjugates) {
    const auto& [row_scales, col_scales] = factors_.scales;
    for (Id k = 0; k < analysis_.size(); ++k) {
      const Id source = (is_transposed_ ? analysis_.col_order : analysis_.row_order)[k];
      const int scale = (is_transposed_ ? col_scales : row_scales)[k];
      for (Index j = 0; j < sides_; ++j) y_[k * sides_ + j] = shifted(image_of(b(source, j), conjugates), scale);
    }
    if (analysis_.is_symmetric) {
      solve_symmetric();
    } else {
      solve_by_blocks();
    }
    conjugates = conjugates != factors_.is_hermitian();
    for (Id k = 0; k < analysis_.size(); ++k) {
      const Id target = (is_transposed_ ? analysis_.row_order : analysis_.col_order)[k];
      const int scale = (is_transposed_ ? row_scales : col_scales)[k];
      for (Index j = 0; j < sides_; ++j) b(target, j) = shifted(image_of(x_[k * sides_ + j], conjugates), scale);
    }
  }

 private:
  Index most_rows() const {
    Index most = 0;
    for (std::size_t f = 0; f < factors_.fronts.size(); ++f)
      most = std::max<Index>(most, factors_.fronts[f].pivots + analysis_.fronts[f].border);
    return most;
  }

  /// For a Hermitian matrix this leaves the conjugate of X.
  void solve_symmetric() {
    const auto count = static_cast<Id>(analysis_.fronts.size());
    for (Id f = 0; f < count; ++f) forward(f);
    for (Id i = 0; i < std::ssize(factors_.diagonal); ++i) divide_by_diagonal(i);
    if (ComplexScalar<T> && factors_.is_hermitian())
      std::transform(y_, y_ + analysis_.size() * sides_, y_, conjugate<T>);
    for (Id f = count - 1; f >= 0; --f) backward(f);
  }

  void divide_by_diagonal(Id i) {
    const DiagonalRow<T>& d = factors_.diagonal[i];
    T* const own = y_ + i * sides_;
    for (Index j = 0; j < sides_ && d.partner == none; ++j) own[j] /= d.diagonal;
    if (d.partner < i) return;
    const DiagonalRow<T>& next = factors_.diagonal[d.partner];
    const TwoByTwo<T> block(d.diagonal, d.cross, next.cross, next.diagonal);
    T* const other = y_ + d.partner * sides_;
    for (Index j = 0; j < sides_; ++j) std::tie(own[j], other[j]) = block.solve(own[j], other[j]);
  }

  void solve_by_blocks() {
    const auto count = static_cast<Id>(analysis_.fronts.size());
    for (Id step = 0; step < count; ++step) {
      const Id root = is_transposed_ ? step : count - 1 - step;
      const Front& front = analysis_.fronts[root];
      if (front.parent != none) continue;
      if (is_transposed_) apply_coupling(front);
      for (Id f = front.first_descendant; f <= root; ++f) forward(f);
      for (Id f = root; f >= front.first_descendant; --f) backward(f);
      if (!is_transposed_) apply_coupling(front);
    }
  }

  /// Subtracts the entries above a block, times the unknowns that are known.
  void apply_coupling(const Front& root) {
    const EntryLists& coupling = analysis_.coupling;
    for (Id col = analysis_.fronts[root.first_descendant].first; col < root.first + root.pivots; ++col) {
      for (Index k = coupling.starts[col]; k < coupling.starts[col + 1]; ++k) {
        const T* const known = x_ + (is_transposed_ ? coupling.others[k] : col) * sides_;
        T* const side = y_ + (is_transposed_ ? col : coupling.others[k]) * sides_;
        for (Index j = 0; j < sides_; ++j) side[j] -= times(factors_.coupling[k], known[j]);
      }
    }
  }

  Trapezoid<T> trapezoid(Id f, bool is_upper) const {
    const DenseFront<T> front = factors_.dense(f);
    const Index p = front.pivots();
    const Index count = factors_.fronts[f].eliminated;
    const bool is_u = is_upper && !analysis_.is_symmetric;
    const MatrixView<T> square = is_u ? front.panel.row_range(0, p).transposed() : front.panel.row_range(0, p);
    const bool has_ones = !is_u && factors_.method != SparseMethod::cholesky;
    return {lower(square.block(0, 0, count, count), has_ones ? Diagonal::unit : Diagonal::stored),
            square.block(count, 0, p - count, count),
            (is_u ? front.upper : front.panel.rows_from(p)).col_range(0, count), is_u ? front.cols : front.rows};
  }

  void forward(Id f) {
    const Trapezoid<T> l = trapezoid(f, is_transposed_);
    const Index count = l.border.cols();
    if (count == 0) return;
    const MatrixView<T> own = part(0, count);
    gather<1>(y_, l.unknowns, own);
    divide(l.triangle, own);
    scatter(own, l.unknowns, y_);
    const auto update = [&](const MatrixView<const T>& rows, const Id* unknowns) {
      if (rows.empty()) return;
      const MatrixView<T> product = part(count, rows.rows());
      std::fill_n(product.data(), product.size(), T{});
      add_product(rows, own, product);
      for_each_place(product, unknowns, [&](T value, Index place) { y_[place] -= value; });
    };
    update(l.delayed, l.unknowns + count);
    update(l.border, analysis_.border_of(analysis_.fronts[f]).data());
  }

  void backward(Id f) {
    const Trapezoid<T> u = trapezoid(f, !is_transposed_);
    const Index count = u.border.cols();
    if (count == 0) return;
    const MatrixView<T> own = part(0, count);
    gather<1>(y_, is_transposed_ ? factors_.fronts[f].cols : factors_.fronts[f].rows, own);
    const auto update = [&](const MatrixView<const T>& rows, const Id* unknowns) {
      if (rows.empty()) return;
      const MatrixView<T> known = part(count, rows.rows());
      gather<-1>(x_, unknowns, known);
      add_product(rows.transposed(), known, own);
    };
    update(u.delayed, u.unknowns + count);
    update(u.border, analysis_.border_of(analysis_.fronts[f]).data());
    divide(u.triangle.transposed(), own);
    scatter(own, u.unknowns, x_);
  }

  /// Workspace for some rows of a front. Vectors run down a few sides, and across many.
  MatrixView<T> part(Index first, Index rows) const {
    T* const data = front_.data() + first * sides_;
    return sides_ <= few_sides ? column_major(data, rows, sides_) : row_major(data, rows, sides_);
  }

  /// Calls `visit(element, place)`, with the element's place in X or Y.
  template <class Visit>
  void for_each_place(const MatrixView<T>& rows, const Id* unknowns, const Visit& visit) const {
    T* element = rows.data();
    const Index sides = sides_;
    const Index count = rows.rows();
    for (Index j = 0; j < sides && sides <= few_sides; ++j) {
      for (Index i = 0; i < count; ++i) visit(*element++, unknowns[i] * sides + j);
    }
    for (Index i = 0; i < count && sides > few_sides; ++i) {
      for (Index j = 0; j < sides; ++j) visit(*element++, unknowns[i] * sides + j);
    }
  }

  template <int Sign>
  void gather(const T* from, const Id* unknowns, const MatrixView<T>& rows) const {
    for_each_place(rows, unknowns, [&](T& element, Index place) { element = Sign > 0 ? from[place] : -from[place]; });
  }

  void scatter(const MatrixView<T>& rows, const Id* unknowns, T* to) const {
    for_each_place(rows, unknowns, [&](T element, Index place) { to[place] = element; });
  }

  /// Y += A·X
  void add_product(const MatrixView<const T>& a, const MatrixView<T>& x, const MatrixView<T>& y) const {
    constexpr Index cached_bytes = 256 * kib;
    if (sides_ > few_sides || (a.size() * size_of<T> > cached_bytes && a.row_stride() == 1))
      return blas::multiply<T>(context_, {1, a, x, 1, y});
    if (a.row_stride() == 1 && (a.rows() > 1 || a.col_stride() != 1)) {
      for (Index j = 0; j < sides_; ++j) kernel_.add_columns(a, 1, x.pointer(0, j), y.pointer(0, j));
      return;
    }
    // A few rows at a time, so that each is read from memory once.
    constexpr Index rows_per_pass = 16;
    const int threads = threads_for(context_, static_cast<double>(a.size() * size_of<T>), cached_bytes);
    parallel_for_blocks(threads, a.rows(), rows_per_pass, [&](Index first, Index count) {
      const MatrixView<const T> columns = a.row_range(first, count).transposed();
      for (Index j = 0; j < sides_; ++j) kernel_.dot_columns(columns, false, x.pointer(0, j), y.pointer(first, j));
    });
  }

  void divide(const Triangular<const T>& t, const MatrixView<T>& x) const {
    constexpr Index most_rows_in_loops = 16;
    const Index n = x.rows();
    if (n > most_rows_in_loops || (sides_ > few_sides && n > 1)) return unchecked::solve_triangular<T>(context_, t, x);
    const bool is_lower = t.triangle == Triangle::lower;
    const MatrixView<const T> l = is_lower ? t.matrix : t.matrix.reversed(0).reversed(1);
    const MatrixView<T> z = is_lower ? x : x.reversed(0);
    for (Index j = 0; j < sides_; ++j) {
      for (Index i = 0; i < n; ++i) {
        T sum = z(i, j);
        for (Index k = 0; k < i; ++k) sum -= times(*l.pointer(i, k), z(k, j));
        z(i, j) = t.diagonal == Diagonal::unit ? sum : sum / *l.pointer(i, i);
      }
    }
  }

  const Context& context_;
  const blas::VectorKernels<T>& kernel_;
  const Factorization<T>& factors_;
  const Analysis& analysis_;
  const bool is_transposed_;
  const Index sides_;
  const Scratch<T> storage_;
  /// The right-hand sides, by the unknowns of the rows, and the solutions, by those of the columns. Both are row-major.
  T *const y_, *const x_;
  const Scratch<T> front_;
};

}  // namespace

template <Scalar T>
void substitute(const Context& context, const Factorization<T>& factors, const MatrixView<T>& b, Transpose transpose) {
  if (b.empty()) return;
  // For a Hermitian matrix it is the transpose that differs from A.
  const bool conjugates = transpose == (factors.is_hermitian() ? Transpose::transpose : Transpose::adjoint);
  constexpr double work_per_thread = 1e6;
  const int threads = threads_for(context, static_cast<double>(factors.analysis->storage * b.cols()), work_per_thread);
  parallel_for_blocks(threads, b.cols(), even_block(b.cols(), panel_width), [&](Index first, Index count) {
    runtime::poll(context);
    Substitution<T>(context, factors, count, transpose != Transpose::none).run(b.col_range(first, count), conjugates);
  });
}

TILEWORK_INSTANTIATE(substitute)

}  // namespace tilework::sparse
