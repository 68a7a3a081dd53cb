// Eigenvectors of a Schur form, by back substitution. A pivot that is too small to be told from zero is replaced, and a
// vector is scaled down before it could overflow.
#include <tilework/blas/vector.hpp>

#include "linalg/common/columns.hpp"
#include "linalg/spectral/qz/qz.hpp"

namespace tilework::linalg {
namespace {

/// One vector: a column of X, or for a pair of a real matrix two columns, with its real and imaginary parts.
template <Scalar T>
class Substitution {
  using C = Complex<T>;
  using R = Real<T>;

 public:
  /// For the diagonal block that ends with X's last row.
  /// It solves (β·T − α·B)·x = 0, where an empty B stands for the identity.
  Substitution(const Similarity<T>& s, const MatrixView<T>& b, const MatrixView<T>& x)
      : s_(s), b_(b), columns_(s.context), x_(x) {}

  void run() {
    const MatrixView<T>& t = s_.h;
    const Index k = x_.rows() - x_.cols();
    for (Index j = 0; j < x_.cols(); ++j) std::fill_n(&x_(0, j), x_.rows(), T{});
    alpha_ = t(k, k);
    if (!b_.empty()) {
      start_for_pencil(k);
    } else if (x_.cols() == 1) {
      settle(k, 1);
    } else {
      const R above = std::sqrt(magnitude(t(k, k + 1))), below = std::sqrt(magnitude(t(k + 1, k))),
              size = std::max(above, below);
      alpha_.imag(above * below);
      settle(k, above / size, k);
      settle(k + 1, C(0, std::copysign(below / size, std::real(t(k, k + 1)))), k);
    }
    least_pivot_ = std::max(2 * unit_roundoff<T> * magnitude(alpha_) * beta_, safe_least);
    for (Index end = k; end > 0; end -= s_.size_before(end)) {
      if (s_.size_before(end) == 1) {
        solve_one(end - 1);
      } else {
        solve_two(end - 2);
      }
    }
  }

 private:
  static constexpr R safe_least = std::numeric_limits<R>::min() / unit_roundoff<T>;
  /// No element exceeds this, so neither its products with T nor the sum of their squares can overflow.
  static constexpr R large = 1 / unit_roundoff<T>;

  C element(Index i) const { return x_.cols() == 1 ? C(x_(i, 0)) : C(std::real(x_(i, 0)), std::real(x_(i, 1))); }

  C shifted_element(Index i, Index j) const {
    if (b_.empty()) return s_.h(i, j) - (i == j ? alpha_ : C{});
    return beta_ * s_.h(i, j) - times<C>(alpha_, b_(i, j));
  }

  void start_for_pencil(Index k) {
    const auto [alpha, beta] = eigenvalue_of_block<T>(s_.h, b_, k);
    const R size = std::max({magnitude(alpha), beta, std::numeric_limits<R>::min()});
    alpha_ = alpha / size;
    beta_ = beta / size;
    if (x_.cols() == 1) return settle(k, 1);
    const auto size_of_row = [&](Index i) {
      return magnitude(shifted_element(i, k)) + magnitude(shifted_element(i, k + 1));
    };
    const Index row = size_of_row(k) > size_of_row(k + 1) ? k : k + 1;
    settle(k, shifted_element(row, k + 1) / size_of_row(row), k);
    settle(k + 1, -shifted_element(row, k) / size_of_row(row), k);
  }

  /// What column j of X holds of a number.
  static T part_of(C value, Index j) {
    if constexpr (ComplexScalar<T>) return value;
    return j == 0 ? value.real() : value.imag();
  }

  /// Stores element i, and takes its column of β·T − α·B from the first `rows` right-hand sides.
  void settle(Index i, C value, Index rows = -1) const {
    const Index count = rows < 0 ? i : rows;
    for (Index j = 0; j < x_.cols(); ++j) {
      x_(i, j) = part_of(value, j);
      columns_.add_scaled(count, -beta_ * x_(i, j), s_.h.pointer(0, i), &x_(0, j));
      if (!b_.empty()) columns_.add_scaled(count, part_of(times(alpha_, value), j), b_.pointer(0, i), &x_(0, j));
    }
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

  void solve_one(Index i) const {
    const C pivot = prepare(shifted_element(i, i), magnitude(element(i)));
    settle(i, element(i) / pivot);
  }

  /// Solves with a 2x2 block by complete pivoting, so only the second pivot needs the guard against overflow.
  void solve_two(Index i) const {
    const auto a = [&](Index p, Index q) { return shifted_element(i + p, i + q); };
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
  MatrixView<T> b_;
  Columns<T> columns_;
  MatrixView<T> x_;
  C alpha_ = 0;
  R beta_ = 1, least_pivot_ = 0;
};

}  // namespace

template <Scalar T>
void find_eigenvector(const Context& context, const MatrixView<T>& t, const MatrixView<T>& x) {
  Substitution<T>({context, t, {}}, {}, x).run();
}

template <Scalar T>
void multiply_by_eigenvectors(const Context& context, const MatrixView<T>& t, const MatrixView<T>& z,
                              const MatrixView<T>& b) {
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
      Substitution<T>(s, b, x.block(0, j, first + j + size, size)).run();
    });
    blas::multiply<T>(context, {1, z.col_range(0, end), x, 0, product});
    unchecked::copy(context, product, z.col_range(first, end - first));
  }
}

// They are the right ones of Tᴴ, which is upper triangular with both axes reversed.
template <Scalar T>
void multiply_by_left_eigenvectors(const Context& context, const MatrixView<T>& t, const MatrixView<T>& z,
                                   const MatrixView<T>& left, const MatrixView<T>& b) {
  const Work<T> flipped_t(context, t.adjoint().reversed(0).reversed(1)),
      flipped_b(context, b.adjoint().reversed(0).reversed(1));
  const Work<T> y(context, z.reversed(1));
  multiply_by_eigenvectors<T>(context, flipped_t, y, flipped_b);
  unchecked::copy(context, y.reversed(1), left);
}

template <Scalar T>
void normalize_eigenvectors(const Context& context, const VectorView<Complex<T>>& values, const MatrixView<T>& x) {
  for (Index j = 0, size = 0; j < x.cols(); j += size) {
    size = RealScalar<T> && values(j).imag() != 0 ? 2 : 1;
    const VectorView<T> first = x.col(j), last = x.col(j + size - 1);
    const Real<T> length =
        std::hypot(unchecked::two_norm<T>(context, first), size == 2 ? unchecked::two_norm<T>(context, last) : 0);
    const auto element = [&](Index i) {
      return size == 1 ? Complex<T>(first(i)) : Complex<T>(std::real(first(i)), std::real(last(i)));
    };
    Index largest = 0;
    for (Index i = 0; i < x.rows(); ++i) {
      first(i) /= length;
      if (size == 2) last(i) /= length;
      if (std::norm(element(i)) > std::norm(element(largest))) largest = i;
    }
    const Complex<T> phase = element(largest) / std::abs(element(largest));
    if constexpr (ComplexScalar<T>) {
      unchecked::scale(context, std::conj(phase), first);
      first(largest).imag(0);
    } else if (size == 2) {
      unchecked::rotate(context, {phase.real(), phase.imag(), -phase.imag(), phase.real()}, first, last);
      last(largest) = 0;
    }
  }
}

template <Scalar T>
void normalize_by_largest(const MatrixView<T>& x) {
  Real<T> largest = 0;
  for (Index i = 0; i < x.rows(); ++i)
    largest = std::max(largest, magnitude(*x.pointer(i, 0)) + (x.cols() == 2 ? magnitude(*x.pointer(i, 1)) : 0));
  for (Index j = 0; j < x.cols() && largest > 0; ++j) {
    for (Index i = 0; i < x.rows(); ++i) *x.pointer(i, j) /= largest;
  }
}

TILEWORK_INSTANTIATE(find_eigenvector)
TILEWORK_INSTANTIATE(normalize_by_largest)
TILEWORK_INSTANTIATE(multiply_by_eigenvectors)
TILEWORK_INSTANTIATE(multiply_by_left_eigenvectors)
TILEWORK_INSTANTIATE(normalize_eigenvectors)

}  // namespace tilework::linalg
