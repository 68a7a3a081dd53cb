// A matrix in each lane, and the reflectors and rotations that act on it.
#pragma once

#include <tilework/linalg/detail/scaling.hpp>

#include "linalg/batch/cpu/many.hpp"
#include "linalg/batch/lane_decompositions.hpp"
#include "linalg/qr/householder.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

using namespace linalg;

template <Scalar T>
struct LaneMatrix {
  HWY_INLINE Many<T>& operator()(Index i, Index j = 0) const { return data[i * row_stride + j * col_stride]; }
  HWY_INLINE LaneMatrix from(Index i, Index j) const {
    return {&(*this)(i, j), rows - i, cols - j, row_stride, col_stride};
  }
  HWY_INLINE LaneMatrix transposed() const { return {data, cols, rows, col_stride, row_stride}; }

  void set_identity() const {
    for (Index j = 0; j < cols; ++j) {
      for (Index i = 0; i < rows; ++i) (*this)(i, j) = Many<T>::of(i == j ? 1 : 0);
    }
  }

  /// Keeps the elements up to so many rows below the diagonal.
  void clear_below(Index diagonals) const {
    for (Index j = 0; j < cols; ++j) {
      for (Index i = j + diagonals + 1; i < rows; ++i) (*this)(i, j) = Many<T>::of(0);
    }
  }

  Many<T>* data;
  Index rows, cols, row_stride, col_stride;
};

/// A task's memory, its traffic with the batches, and the lanes that must be done again.
template <Scalar T>
class LaneWork {
  using R = Real<T>;

 public:
  HWY_INLINE explicit LaneWork(const LaneTask<T>& task)
      : unit(Many<R>::of(1)), doubt(first<R>(0)), task_(task), free_(reinterpret_cast<Many<R>*>(task.work)) {}

  template <Scalar U = T>
  LaneMatrix<U> matrix(Index rows, Index cols = 1) {
    return {reinterpret_cast<Many<U>*>(std::exchange(free_, free_ + rows * cols * parts<U>)), rows, cols, 1, rows};
  }

  /// Spare lanes repeat the last member.
  LaneMatrix<T> load(bool transposed = false) {
    const auto [m, n] = extents_of(task_.a, task_.group[0]);
    const LaneMatrix<T> a = transposed ? matrix(n, m) : matrix(m, n), target = transposed ? a.transposed() : a;
    for (Index lane = 0; lane < width<T>; ++lane) {
      const MatrixView<const T> member = task_.a[task_.group[std::min(lane, task_.group.count - 1)]];
      for (Index i = 0; i < m; ++i) {
        for (Index j = 0; j < n; ++j) {
          const T element = member(i, j);
          for (int p = 0; p < parts<T>; ++p) lanes_of(target(i, j))[p * width<T> + lane] = as_real(&element)[p];
        }
      }
    }
    return a;
  }

  /// If there are `places`, column j of X goes to column places(j), and its further columns stay where they are.
  template <Scalar U>
  void store(const LaneMatrix<U>& x, const Batch<U>& batch, bool transposed = false,
             const LaneMatrix<R>& places = {}) const {
    for (Index lane = 0; lane < task_.group.count && batch.size() > 0; ++lane) {
      const MatrixView<U> whole = batch[task_.group[lane]], member = transposed ? whole.transposed() : whole;
      for (Index j = 0; j < x.cols; ++j) {
        const Index place = j < places.rows ? static_cast<Index>(lanes_of(places(j))[lane]) : j;
        for (Index i = 0; i < x.rows; ++i) {
          for (int p = 0; p < parts<U>; ++p)
            as_real(member.pointer(i, place))[p] = lanes_of(x(i, j))[p * width<T> + lane];
        }
      }
    }
  }

  /// Divides each lane by `unit`, a power of two that brings it near 1. A lane that is out of range becomes zeros.
  void normalize(const LaneMatrix<T>& a) {
    Vec<R> sum = zero<R>(), largest = zero<R>();
    for (Index k = 0; k < a.rows * a.cols; ++k) {
      sum = hn::Add(sum, a.data[k].magnitude());
      largest = hn::Max(largest, a.data[k].magnitude());
    }
    const Mask<T> fits = hn::And(hn::Gt(sum, broadcast(safe_least<T>)), hn::Lt(sum, broadcast(1 / safe_least<T>)));
    doubt_where(hn::Not(hn::Or(fits, hn::Eq(sum, zero<R>()))));
    unit = unit.unless(fits, many<R>(hn::And(largest, broadcast(std::numeric_limits<R>::infinity()))));
    const Many<R> factor = Many<R>::of(1) / unit;
    for (Index k = 0; k < a.rows * a.cols; ++k) a.data[k] = Many<T>::of(0).unless(fits, a.data[k] * factor);
  }

  /// Of a normalised matrix, as `has_small_column`.
  void doubt_small_columns(const LaneMatrix<T>& a) {
    for (Index j = 0; j < a.cols; ++j) {
      Vec<R> largest = zero<R>();
      for (Index i = 0; i < a.rows; ++i) largest = hn::Max(largest, a(i, j).magnitude());
      doubt_where(hn::And(hn::Gt(largest, zero<R>()), hn::Le(largest, broadcast(2 * grading_ratio<T>))));
    }
  }

  HWY_INLINE void doubt_where(Mask<T> mask) { doubt = hn::Or(doubt, mask); }

  unsigned doubted() const {
    std::array<std::uint8_t, 8> bits{};
    hn::StoreMaskBits(Tag<T>(), doubt, bits.data());
    return bits[0] | unsigned{bits[1]} << 8;
  }

  /// As `make_reflector`, for the first column of X.
  Many<T> make_reflector(const LaneMatrix<T>& x) {
    Many<R> squares = square_of(x(0));
    Vec<R> rest = ComplexScalar<T> ? hn::Abs(x(0).part[parts<T> - 1]) : zero<R>();
    for (Index i = 1; i < x.rows; ++i) {
      squares = squares + square_of(x(i));
      rest = hn::Add(rest, x(i).magnitude());
    }
    const Mask<T> is_done = hn::Eq(rest, zero<R>()), is_left = hn::Or(is_done, is_within(squares, safe_least<T>));
    doubt_where(hn::AndNot(is_done, is_left));
    const Many<R> beta = -root_of(squares.unless(is_left, Many<R>::of(1)), many<R>(x(0).part[0]));
    const Many<T> difference = x(0) - many<T>(beta.part[0]), factor = difference.conjugated() / square_of(difference);
    for (Index i = 1; i < x.rows; ++i) x(i) = x(i) * factor;
    x(0) = many<T>(beta.part[0]).unless(is_left, x(0));
    return (-difference / beta).unless(is_left, Many<T>::of(0));
  }

  Many<R> unit;
  Mask<T> doubt;

 private:
  template <Scalar U>
  static HWY_INLINE R* lanes_of(Many<U>& x) {
    return reinterpret_cast<R*>(&x);
  }

  const LaneTask<T>& task_;
  Many<R>* free_;
};

/// A = (I − τ·v·vᴴ)·A, where v is 1 and then the rest of the first column of `vector`, or its conjugate.
template <Scalar T, int Cols = 4 / parts<T>>
void reflect(const LaneMatrix<T>& vector, const Many<T>& tau, const LaneMatrix<T>& a, bool conjugated = false) {
  const auto v = [&](Index i)
                     TILEWORK_INLINED { return ComplexScalar<T> && conjugated ? vector(i).conjugated() : vector(i); };
  Index j = 0;
  for (; j + Cols <= a.cols; j += Cols) {
    Many<T> w[Cols];
    for (int k = 0; k < Cols; ++k) w[k] = -a(0, j + k);
    for (Index i = 1; i < a.rows; ++i) {
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) w[k].subtract_product(v(i).conjugated(), a(i, j + k));
    }
    for (int k = 0; k < Cols; ++k) {
      w[k] = -(w[k] * tau);
      a(0, j + k) = a(0, j + k) - w[k];
    }
    for (Index i = 1; i < a.rows; ++i) {
      const Many<T> element = v(i);
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < Cols; ++k) a(i, j + k).subtract_product(element, w[k]);
    }
  }
  if constexpr (Cols > 1) reflect<T, 1>(vector, tau, a.from(0, j), conjugated);
}

/// Fills Q with the product of the reflectors whose vectors start `offset` below the diagonal of A.
template <Scalar T>
void form_basis(const LaneMatrix<T>& a, const LaneMatrix<T>& scales, Index offset, const LaneMatrix<T>& q) {
  q.set_identity();
  for (Index k = scales.rows - 1; k >= 0 && q.rows > 0; --k)
    reflect(a.from(k + offset, k), scales(k), q.from(k + offset, k + offset));
}

/// A = Q·H·Qᴴ, where H has a real subdiagonal. Q may have no rows.
template <Scalar T>
void reduce_to_hessenberg(LaneWork<T>& work, const LaneMatrix<T>& a, const LaneMatrix<T>& q, bool is_hermitian) {
  const LaneMatrix<T> scales = work.matrix(a.rows - 1);
  for (Index k = 0; k < scales.rows; ++k) {
    const LaneMatrix<T> v = a.from(k + 1, k);
    scales(k) = work.make_reflector(v);
    reflect(v, scales(k), a.from(is_hermitian ? k + 1 : 0, k + 1).transposed(), true);
    reflect(v, scales(k).conjugated(), a.from(k + 1, k + 1));
  }
  form_basis(a, scales, 1, q);
}

/// Takes [f; g] to [r; 0]. Where g is zero, or both are far below rounding, it is the identity.
template <RealScalar R>
struct LaneRotation {
  HWY_INLINE LaneRotation(const Many<R>& f, const Many<R>& g) {
    const Many<R> squares = square_of(f) + square_of(g), one = Many<R>::of(1);
    const Mask<R> is_identity = hn::Or(is_within(g), is_within(squares, safe_least<R>));
    const Many<R> length = root_of(squares.unless(is_identity, one));
    c = (f / length).unless(is_identity, one);
    s = (g / length).unless(is_identity, Many<R>::of(0));
    r = length.unless(is_identity, f);
  }

  /// Columns i and j become c·xᵢ + s·xⱼ and c·xⱼ − s·xᵢ.
  template <Scalar T>
  HWY_INLINE void apply(const LaneMatrix<T>& z, Index i, Index j) const {
    Many<R>*const x = reinterpret_cast<Many<R>*>(&z(0, i)), *const y = reinterpret_cast<Many<R>*>(&z(0, j));
    const Many<R> cosine = c, sine = s, negated = -s;
    for (Index k = 0; k < z.rows * parts<T>; ++k) {
      Many<R> first = x[k] * cosine, second = y[k] * cosine;
      first.subtract_product(negated, y[k]);
      second.subtract_product(sine, x[k]);
      x[k] = first;
      y[k] = second;
    }
  }

  Many<R> c, s, r;
};

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
