#include "sparse/eigen/basis.hpp"

#include <tilework/blas/vector.hpp>

namespace tilework::sparse {

template <Scalar T>
KrylovBasis<T>::KrylovBasis(const Context& host, const Transformation<T>& op, const MatrixView<const T>& locked,
                            Index capacity, const MatrixView<const T>& start, std::uint64_t seed)
    : space_(host),
      op_(op),
      locked_(locked.cols()),
      capacity_(capacity),
      seed_(seed),
      v_(host, op.size, locked_ + capacity + op.block_size + 1),
      own_mv_(host, op.size, op.m ? v_.cols() : 0),
      h_(host, v_.cols(), capacity),
      block_(host, op.size, op.block_size),
      mv_(op.m ? own_mv_.view() : v_.view()) {
  space_.clear(h_);
  unchecked::copy(host, locked, v_.col_range(0, locked_));
  if (op.m && locked_ > 0) op.m.apply(v_.col_range(0, locked_), mv_.col_range(0, locked_));
  for (Index j = 0; j < op.block_size; ++j) {
    if (j >= start.cols() || !append_new(start.col_range(j, 1))) append_random();
  }
}

template <Scalar T>
std::vector<double> KrylovBasis<T>::project(Index first, Index last, const MatrixView<T>& y,
                                            const MatrixView<T>& coefficients) const {
  const Context& host = space_.context();
  std::vector<double> lengths(y.cols());
  if (first == last) return lengths;
  const Work<T> parts(host, last - first, y.cols());
  blas::multiply<T>(host, {1, mv_.col_range(first, last - first).adjoint(), y, 0, parts});
  blas::multiply<T>(host, {-1, v_.col_range(first, last - first), parts, 1, y});
  for (Index j = 0; j < y.cols(); ++j) {
    for (Index i = first; i < last; ++i) coefficients(i, j) += parts(i - first, j);
    lengths[j] = space_.norm(parts.col(j));
  }
  return lengths;
}

template <Scalar T>
double KrylovBasis<T>::measure() const {
  const VectorView<T> y = v_.col(end()), my = mv_.col(end());
  const double plain_length = space_.norm(y);
  if (!std::isfinite(plain_length)) throw NumericalError(Outcome(Status::not_a_number));
  if (!op_.m || plain_length == 0) return plain_length;
  apply(op_.m, y, my);
  // Relative to the plain length, the square stays in range.
  const Work<T> unit(space_.context(), op_.size, 2);
  space_.set(unit.col(0), {{1 / plain_length, y}});
  const double square = std::real(space_.dot(unit.col(0), my)) / plain_length;
  if (!std::isfinite(square)) throw NumericalError(Outcome(Status::not_a_number));
  double size_of_terms = space_.norm(my) / plain_length;
  if (!op_.m_diagonal.empty()) {
    space_.weigh(vector_view(op_.m_diagonal.data(), op_.size), unit.col(0), unit.col(1));
    size_of_terms = std::real(space_.dot(unit.col(0), unit.col(1)));
  }
  if (square < -std::sqrt(unit_roundoff<T>) * size_of_terms && op_.m_diagonal.empty())
    throw NumericalError(Outcome(Status::indefinite), "M");
  return square > 8 * unit_roundoff<T> * size_of_terms ? plain_length * std::sqrt(square) : 0;
}

// A projection is repeated until it takes less than it leaves (Daniel, Gragg, Kaufman and Stewart, 1976).
template <Scalar T>
bool KrylovBasis<T>::append(const MatrixView<T>& y, double removed, const MatrixView<T>& coefficients) {
  constexpr int most_repeats = 3;
  if (end() == op_.size) return false;
  const MatrixView<T> place = v_.col_range(end(), 1);
  unchecked::copy(space_.context(), y, place);
  // No inner product sees these elements, so they would grow without bound.
  for (Index i = 0; i < std::ssize(op_.m_diagonal); ++i) place(i, 0) = op_.m_diagonal[i] == T{} ? T{} : place(i, 0);
  double length = measure();
  for (int repeat = 0; repeat < most_repeats && length <= removed && length > 0; ++repeat) {
    removed = project(0, end(), place, coefficients)[0];
    length = measure();
  }
  const double whole = space_.norm(coefficients.row_range(0, end()).col(0));
  if (length <= std::max({removed, 16 * unit_roundoff<T> * whole, double{std::numeric_limits<Real<T>>::min()}}))
    return false;
  space_.set(place.col(0), {{1 / length, place.col(0)}});
  if (op_.m) space_.set(mv_.col(end()), {{1 / length, mv_.col(end())}});
  coefficients(end(), 0) = static_cast<Real<T>>(length);
  ++pending_;
  return true;
}

template <Scalar T>
bool KrylovBasis<T>::append_new(const MatrixView<const T>& x) {
  const Work<T> y(space_.context(), x), unused(space_.context(), v_.cols());
  space_.clear(unused);
  return append(y, project(0, end(), y, unused)[0], unused);
}

template <Scalar T>
void KrylovBasis<T>::append_random() {
  const Work<T> x(space_.context(), op_.size);
  space_.randomize(x, seed_++);
  for (Index i = 0; i < std::ssize(op_.m_diagonal); ++i)
    x(i, 0) = op_.m_diagonal[i] == T{} ? T{} : x(i, 0) / std::sqrt(std::real(op_.m_diagonal[i]));
  append_new(x);
}

template <Scalar T>
Index KrylovBasis<T>::extend() {
  const Index count = pending_, first = locked_ + size_, last = end();
  const MatrixView<T> y = block_.col_range(0, count), coefficients = h_.col_range(size_, count);
  op_.apply(v_.col_range(first, count), mv_.col_range(first, count), y);
  size_ += count;
  pending_ = 0;
  // Lanczos's recurrence takes nearly all, so that one pass over the whole basis is usually enough.
  if (op_.is_hermitian) project(std::max(locked_, first - op_.block_size), last, y, coefficients);
  const std::vector<double> removed = project(0, last, y, coefficients);
  for (Index j = 0; j < count; ++j) {
    const MatrixView<T> column = y.col_range(j, 1), own = coefficients.col_range(j, 1);
    if (!append(column, std::hypot(removed[j], project(last, end(), column, own)[0]), own)) append_random();
  }
  return count;
}

template <Scalar T>
void KrylovBasis<T>::restart(const MatrixView<const T>& z, const MatrixView<const T>& s) {
  const Context& host = space_.context();
  const Index kept = z.cols();
  const auto rotate = [&](const MatrixView<T>& columns) {
    transform_columns<T>(host, columns.cols_from(locked_), z);
    for (Index j = 0; j < pending_; ++j)
      unchecked::copy(host, columns.col(locked_ + size_ + j), columns.col(locked_ + kept + j));
  };
  rotate(v_);
  if (op_.m) rotate(mv_);
  const Matrix<T> new_coupling = matmul(host, coupling(), z);
  space_.clear(h_);
  unchecked::copy(host, s, h_.block(locked_, 0, kept, kept));
  unchecked::copy(host, new_coupling.view(), h_.block(locked_ + kept, 0, pending_, kept));
  size_ = kept;
}

#define INSTANTIATE(T) template class KrylovBasis<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::sparse
