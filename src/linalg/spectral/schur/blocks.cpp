// The blocks on the diagonal of a Schur form: their standard shape, their eigenvalues, and exchanging neighbours.
#include "linalg/common/small_system.hpp"
#include "linalg/spectral/schur/reorder.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

/// A copy of up to four rows of the diagonal, and the product of the rotations that it has been through.
template <Scalar T>
class Corner {
 public:
  Corner(const MatrixView<T>& h, Range rows) : rows_(rows) {
    for (Index j = 0; j < rows.count; ++j) {
      for (Index i = 0; i < rows.count; ++i) (*this)(i, j) = h(rows.first + i, rows.first + j);
      q_[5 * j] = 1;
    }
  }

  T& operator()(Index i, Index j) { return a_[i + 4 * j]; }

  Real<T> largest() const { return magnitude(std::ranges::max(a_, {}, magnitude<T>)); }

  /// The similarity in rows and columns i and i + 1.
  void rotate(Index i, const Givens<T>& g) {
    for (Index k = 0; k < rows_.count; ++k) g.on_left((*this)(i, k), (*this)(i + 1, k));
    for (Index k = 0; k < rows_.count; ++k) {
      g.on_right((*this)(k, i), (*this)(k, i + 1));
      g.on_right(q_[k + 4 * i], q_[k + 4 * i + 4]);
    }
  }

  void standardize(Index i) {
    T &a = (*this)(i, i), &b = (*this)(i, i + 1), &c = (*this)(i + 1, i), &d = (*this)(i + 1, i + 1);
    if (c == T{}) return;
    const Quadratic<T> quadratic(a, b, c, d);
    if constexpr (RealScalar<T>) {
      if (quadratic.has_pair()) {
        if (a == d) return;
        const T sum = b + c, mean = a / 2 + d / 2;
        const Givens<T> twice(std::abs(sum), std::signbit(sum) ? a - d : d - a);
        rotate(i, Givens<T>(1 + twice.c, twice.s));
        a = d = mean;
        return standardize(i);  // Rounding may have made the eigenvalues real.
      }
    }
    const auto [far, near] = quadratic.offsets();
    const T first = d + far, second = d + near;
    rotate(i, Givens<T>(far, c));  // That is the first's eigenvector.
    a = first;
    c = 0;
    d = second;
  }

  void apply(const Similarity<T>& s) {
    const auto [first, n] = rows_;
    for (Index j = 0; j < n; ++j) std::copy_n(&(*this)(0, j), n, &s.h(first, first + j));
    const auto multiply = runtime::kernels<SchurKernels<T>>(s.context).multiply;
    const MatrixView<const T> q = column_major(q_.data(), n, n, 4);
    if (s.wants_form) {
      multiply(s.h.block(0, first, first, n), q);
      multiply(s.h.row_range(first, n).cols_from(first + n).transposed(), q.conjugated());
    }
    if (!s.z.empty()) multiply(s.z.col_range(first, n), q);
  }

 private:
  Range rows_;
  std::array<T, 16> a_{}, q_{};
};

/// X, where A11·X − X·A22 = A12, in column order.
template <RealScalar R>
std::array<double, 4> solve_sylvester(Corner<R>& a, Index m, Index n) {
  const double scale = 1 / static_cast<double>(std::max(a.largest(), std::numeric_limits<R>::min()));
  SmallSystem<double, 4> system(m * n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) {
      for (Index k = 0; k < m; ++k) system(i + m * j, k + m * j) += scale * a(i, k);
      for (Index k = 0; k < n; ++k) system(i + m * j, i + m * k) -= scale * a(m + k, m + j);
      system.side(i + m * j) = scale * a(i, m + j);
    }
  }
  constexpr double least = unit_roundoff<double> * unit_roundoff<R>;
  return system.solve(least, least);
}

/// The columns of [−X; I] span the invariant subspace of A22, so the Q of their QR brings that to the top (Bai and
/// Demmel, 1993).
template <RealScalar R>
bool exchange_blocks(Corner<R>& a, Index m, Index n) {
  const R tolerance = std::max(20 * unit_roundoff<R> * a.largest(), std::numeric_limits<R>::min());
  const R sinking = a(0, 0), rising = a(m, m);
  const std::array<double, 4> x = solve_sylvester(a, m, n);
  rotate_graph_up<R>(x.data(), m, n, [&](Index i, const Givens<R>& g) { a.rotate(i, g); });
  for (Index j = 0; j < n; ++j) {
    for (Index i = n; i < m + n; ++i) {
      if (std::abs(std::exchange(a(i, j), 0)) > tolerance) return false;
    }
  }
  // A real eigenvalue keeps its bits, so that one at rounding level stays on its side of a selection.
  if (n == 1 && std::abs(a(0, 0) - rising) <= tolerance) a(0, 0) = rising;
  if (m == 1 && std::abs(a(n, n) - sinking) <= tolerance) a(n, n) = sinking;
  if (n == 2) a.standardize(0);
  if (m == 2) a.standardize(n);
  return true;
}

}  // namespace

template <Scalar T>
void standardize(const Similarity<T>& s, Index i) {
  Corner<T> corner(s.h, {i, 2});
  corner.standardize(0);
  corner.apply(s);
}

template <Scalar T>
bool move_up(const Similarity<T>& s, Range block, Index to) {
  while (block.first > to) {
    const Index passed = s.size_before(block.first);
    block.first -= passed;
    Corner<T> a(s.h, {block.first, passed + block.count});
    if (passed + block.count == 2) {
      const T first = a(0, 0), second = a(1, 1);
      a.rotate(0, Givens<T>(a(0, 1), second - first));
      a(0, 0) = second;
      a(1, 0) = 0;
      a(1, 1) = first;
    } else if constexpr (RealScalar<T>) {
      if (!exchange_blocks(a, passed, block.count)) return false;
    }
    a.apply(s);
  }
  return true;
}

template <Scalar T>
void read_eigenvalues(const MatrixView<T>& t, const VectorView<Complex<T>>& values) {
  for (Index i = 0; i < t.rows(); ++i) {
    values(i) = t(i, i);
    if (ComplexScalar<T> || i + 1 == t.rows() || t(i + 1, i) == T{}) continue;
    values(i).imag(std::sqrt(magnitude(t(i + 1, i))) * std::sqrt(magnitude(t(i, i + 1))));
    values(i + 1) = std::conj(values(i));
    ++i;
  }
}

TILEWORK_INSTANTIATE(standardize)
TILEWORK_INSTANTIATE(move_up)
TILEWORK_INSTANTIATE(read_eigenvalues)

}  // namespace tilework::linalg
