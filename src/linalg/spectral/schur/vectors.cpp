// Eigenvectors of a Schur form, by back substitution. A pivot that is too small to be told from zero is replaced, and a
// vector is scaled down before it could overflow.
#include "blas/gemm/product.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/spectral/schur/schur.hpp"

namespace tilework::linalg {
namespace {

/// One vector: a column of X, or for a pair of a real matrix two columns, with its real and imaginary parts.
template <Scalar T>
class Substitution {
  using C = Complex<T>;
  using R = Real<T>;

 public:
  /// For the diagonal block that ends with X's last row.
  Substitution(const Similarity<T>& s, const MatrixView<T>& x) : s_(s), columns_(s.context), x_(x) {}

  void run() {
    const MatrixView<T>& t = s_.h;
    const Index k = x_.rows() - x_.cols();
    for (Index j = 0; j < x_.cols(); ++j) std::fill_n(&x_(0, j), x_.rows(), T{});
    C value = t(k, k);
    if (x_.cols() == 1) {
      settle(k, 1);
    } else {
      const R above = std::sqrt(magnitude(t(k, k + 1))), below = std::sqrt(magnitude(t(k + 1, k))),
              size = std::max(above, below);
      value.imag(above * below);
      settle(k, above / size, k);
      settle(k + 1, C(0, std::copysign(below / size, std::real(t(k, k + 1)))), k);
    }
    least_pivot_ = std::max(2 * unit_roundoff<T> * magnitude(value), safe_least);
    for (Index end = k; end > 0; end -= s_.size_before(end)) {
      if (s_.size_before(end) == 1) {
        solve_one(end - 1, value);
      } else {
        solve_two(end - 2, value);
      }
    }
  }

 private:
  static constexpr R safe_least = std::numeric_limits<R>::min() / unit_roundoff<T>;
  /// No element exceeds this, so neither its products with T nor the sum of their squares can overflow.
  static constexpr R large = 1 / unit_roundoff<T>;

  C element(Index i) const { return x_.cols() == 1 ? C(x_(i, 0)) : C(std::real(x_(i, 0)), std::real(x_(i, 1))); }

  /// Stores element i, and takes its column of T from the first `rows` right-hand sides.
  void settle(Index i, C value, Index rows = -1) const {
    if constexpr (ComplexScalar<T>) {
      x_(i, 0) = value;
    } else {
      for (Index j = 0; j < x_.cols(); ++j) x_(i, j) = j == 0 ? value.real() : value.imag();
    }
    for (Index j = 0; j < x_.cols(); ++j)
      columns_.add_scaled(rows < 0 ? i : rows, -x_(i, j), s_.h.pointer(0, i), &x_(0, j));
  }

  /// Returns the pivot, raised if it is tiny. Scales the vector down first if `dividend` over it would exceed `large`.
  C prepare(C pivot, R dividend) const {
    if (magnitude(pivot) < least_pivot_) pivot = least_pivot_;
    if (dividend <= large * magnitude(pivot)) return pivot;
    for (Index j = 0; j < x_.cols(); ++j) {
      for (Index i = 0; i < x_.rows(); ++i)
        x_(i, j) = x_(i, j) / std::max<R>(dividend, 1) *
                   (magnitude(pivot) / std::min<R>(dividend, 1));  // Their ratio may underflow.
    }
    return pivot;
  }

  void solve_one(Index i, C value) const {
    const C pivot = prepare(s_.h(i, i) - value, magnitude(element(i)));
    settle(i, element(i) / pivot);
  }

  /// Solves with a 2x2 block by complete pivoting, so only the second pivot needs the guard against overflow.
  void solve_two(Index i, C value) const {
    const auto a = [&](Index p, Index q) { return s_.h(i + p, i + q) - (p == q ? value : C{}); };
    const Index best = std::ranges::max({0, 1, 2, 3}, {}, [&](Index k) { return magnitude(a(k % 2, k / 2)); });
    const Index p = best % 2, q = best / 2;
    const C first = magnitude(a(p, q)) < least_pivot_ ? least_pivot_ : a(p, q), multiplier = a(1 - p, q) / first;
    const C second =
        prepare(a(1 - p, 1 - q) - times(multiplier, a(p, 1 - q)), magnitude(element(i)) + magnitude(element(i + 1)));
    const C y = (element(i + 1 - p) - times(multiplier, element(i + p))) / second;
    const C x = (element(i + p) - times(a(p, 1 - q), y)) / first;
    settle(i + q, x, i);
    settle(i + 1 - q, y, i);
  }

  const Similarity<T>& s_;
  Columns<T> columns_;
  MatrixView<T> x_;
  R least_pivot_ = 0;
};

}  // namespace

template <Scalar T>
void multiply_by_eigenvectors(const Context& context, const MatrixView<T>& t, const MatrixView<T>& z) {
  constexpr Index width = 128;
  const Similarity<T> s{context, t, {}};
  const int threads = threads_for(context, static_cast<double>(t.size()), 5000);
  // Vector j needs the columns of Z up to j only, so from the last back they can take those columns' places.
  for (Index end = t.rows(), first = 0; end > 0; end = first) {
    first = std::max<Index>(end - width, 0);
    if (s.size_before(first + 1) == 2) --first;
    const Work<T> x(context, end, end - first), product(context, z.rows(), end - first);
    unchecked::fill(context, x.rows_from(first), 0);
    parallel_for(threads, x.cols(), [&](Index j) {
      if (s.size_before(first + j + 1) == 2) return;
      const Index size = s.size_from(first + j);
      Substitution<T>(s, x.block(0, j, first + j + size, size)).run();
    });
    blas::multiply<T>(context, {1, z.col_range(0, end), x, 0, product});
    unchecked::copy(context, product, z.col_range(first, end - first));
  }
}

TILEWORK_INSTANTIATE(multiply_by_eigenvectors)

}  // namespace tilework::linalg
