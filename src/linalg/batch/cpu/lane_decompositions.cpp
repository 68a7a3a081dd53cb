// QR, eigenvalues and the SVD, with one problem in each SIMD lane.
#include "linalg/batch/cpu/lane_eigenvectors.hpp"
#include "linalg/batch/cpu/lane_iterations.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

/// The place of each value when they are sorted by `sign` times their size.
template <Scalar T, class R = Real<T>>
LaneMatrix<R> places_of(LaneWork<T>& work, const LaneMatrix<R>& values, R sign) {
  const LaneMatrix<R> places = work.template matrix<R>(values.rows);
  for (Index i = 0; i < values.rows; ++i) {
    values(i) = values(i).unless(work.doubt, Many<R>::of(0));
    places(i) = Many<R>::of(0);
    for (Index k = 0; k < i; ++k) {
      const Mask<R> is_later = hn::Ge(((values(i) - values(k)) * Many<R>::of(sign)).part[0], zero<R>());
      places(i) = places(i).unless(is_later, places(i) + Many<R>::of(1));
      places(k) = (places(k) + Many<R>::of(1)).unless(is_later, places(k));
    }
  }
  return places;
}

/// The real parts of A's diagonal, and a zero if that is shorter than `count`.
template <Scalar T, class R = Real<T>>
LaneMatrix<R> diagonal_of(LaneWork<T>& work, const LaneMatrix<T>& a, Index count) {
  const LaneMatrix<R> diagonal = work.template matrix<R>(count);
  for (Index i = 0; i < count; ++i)
    diagonal(i) = i < std::min(a.rows, a.cols) ? many<R>(a(i, i).part[0]) : Many<R>::of(0);
  return diagonal;
}

template <Scalar U, RealScalar R>
void multiply_all(const LaneMatrix<U>& a, const Many<R>& factor) {
  for (Index k = 0; k < a.rows * a.cols; ++k) a.data[k] = a.data[k] * factor;
}

template <Scalar T>
unsigned qr(const LaneTask<T>& task, const Batch<T>& r, const Batch<T>& q) {
  LaneWork<T> work(task);
  const LaneMatrix<T> a = work.load(), scales = work.matrix(std::min(a.rows, a.cols));
  const Index inner = extents_of(r, task.group[0])[0];
  const LaneMatrix<T> basis = work.matrix(q.size() > 0 ? a.rows : 0, inner);
  work.normalize(a);
  for (Index k = 0; k < scales.rows; ++k) {
    scales(k) = work.make_reflector(a.from(k, k));
    reflect(a.from(k, k), scales(k).conjugated(), a.from(k, k + 1));
  }
  form_basis(a, scales, 0, basis);
  a.clear_below(0);
  multiply_all(a, work.unit);
  work.store(LaneMatrix<T>{a.data, inner, a.cols, 1, a.rows}, r);
  work.store(basis, q);
  return work.doubted();
}

template <Scalar T, class R = Real<T>>
unsigned hermitian_eigen(const LaneTask<T>& task, Triangle triangle, const Batch<R>& values, const Batch<T>& vectors) {
  LaneWork<T> work(task);
  const LaneMatrix<T> a = work.load(), given = triangle == Triangle::lower ? a : a.transposed();
  const Index n = a.rows;
  for (Index j = 0; j < n; ++j) {
    a(j, j) = many<T>(a(j, j).part[0]);
    for (Index i = j + 1; i < n; ++i) given(j, i) = given(i, j).conjugated();
  }
  work.normalize(a);
  work.doubt_small_columns(a);
  const LaneMatrix<T> z = work.matrix(vectors.size() > 0 ? n : 0, n);
  reduce_to_hessenberg(work, a, z, true);
  const LaneMatrix<R> d = diagonal_of(work, a, n);
  diagonalize_tridiagonal(work, d, diagonal_of(work, a.from(1, 0), n), z);
  const LaneMatrix<R> places = places_of(work, d, R{1});
  multiply_all(d, work.unit);
  work.store(d.transposed(), values, true, places);
  work.store(z, vectors, false, places);
  return work.doubted();
}

template <Scalar T, class R = Real<T>>
unsigned svd(const LaneTask<T>& task, const Batch<R>& values, const Batch<T>& left, const Batch<T>& right) {
  LaneWork<T> work(task);
  const Indices<2> extents = extents_of(task.a, task.group[0]);
  const bool is_wide = extents[0] < extents[1];  // Then Aᵀ is decomposed.
  const Batch<T>&of_u = is_wide ? right : left, &of_v = is_wide ? left : right;
  const LaneMatrix<T> a = work.load(is_wide);
  const Index m = a.rows, n = a.cols, kept = of_u.size() > 0 ? extents_of(of_u, task.group[0])[is_wide ? 0 : 1] : n;
  const LaneMatrix<T> u = work.matrix(of_u.size() > 0 ? m : 0, kept), v = work.matrix(of_v.size() > 0 ? n : 0, n);
  const LaneMatrix<T> left_scales = work.matrix(n), right_scales = work.matrix(n - 1);
  work.normalize(a);
  work.doubt_small_columns(a);
  work.doubt_small_columns(a.transposed());
  const Mask<T> may_be_bidiagonal = hn::Or(is_within(a(m - 1, 0)), is_within(a(0, n - 1)));
  for (Index k = 0; k < n; ++k) {
    left_scales(k) = work.make_reflector(a.from(k, k));
    reflect(a.from(k, k), left_scales(k).conjugated(), a.from(k, k + 1));
    if (k + 1 == n) break;
    const LaneMatrix<T> row = a.from(k, k + 1).transposed();  // Its reflectors are the conjugates of V's.
    right_scales(k) = work.make_reflector(row);
    reflect(row, right_scales(k).conjugated(), row.from(0, 1));
  }
  form_basis(a, left_scales, 0, u);
  form_basis(a.transposed(), right_scales, 1, v);
  const LaneMatrix<R> d = diagonal_of(work, a, n);
  diagonalize_bidiagonal(work, d, diagonal_of(work, a.from(0, 1), n), u, v);
  for (Index j = 0; j < n; ++j) {
    const Many<R> sign = root_of(Many<R>::of(1), d(j));
    d(j) = d(j) * sign;
    for (Index i = 0; i < v.rows; ++i) v(i, j) = v(i, j) * sign;
    work.doubt_where(hn::And(may_be_bidiagonal, is_within(d(j), grading_ratio<T>)));  // It determines that value too.
  }
  const LaneMatrix<R> places = places_of(work, d, R{-1});
  multiply_all(d, work.unit);
  work.store(d.transposed(), values, true, places);
  work.store(u, of_u, is_wide, places);
  work.store(v, of_v, !is_wide, places);
  return work.doubted();
}

/// Doubts the lanes that balancing would permute or scale.
template <Scalar T>
void doubt_unbalanced(LaneWork<T>& work, const LaneMatrix<T>& a) {
  const Vec<T> most_ratio = broadcast(Real<T>{32});
  for (Index k = 0; k < a.rows; ++k) {
    Vec<T> row = zero<T>(), col = zero<T>();
    for (Index i = 0; i < a.rows; ++i) {
      if (i == k) continue;
      row = hn::Add(row, a(k, i).magnitude());
      col = hn::Add(col, a(i, k).magnitude());
    }
    const Vec<T> less = hn::Min(row, col), more = hn::Max(row, col);
    work.doubt_where(hn::And(hn::Eq(less, zero<T>()), hn::Gt(more, zero<T>())));
    work.doubt_where(hn::Gt(more, hn::Mul(hn::Add(less, a(k, k).magnitude()), most_ratio)));
  }
}

template <Scalar T, class C = Complex<T>>
unsigned general_eigen(const LaneTask<T>& task, const Batch<C>& values, const Batch<C>& right) {
  LaneWork<T> work(task);
  const LaneMatrix<T> h = work.load(), q = work.matrix(right.size() > 0 ? h.rows : 0, h.rows);
  work.normalize(h);
  work.doubt_small_columns(h);
  doubt_unbalanced(work, h);
  reduce_to_hessenberg(work, h, q, false);
  h.clear_below(1);
  split_hessenberg(work, h, q);

  const auto as_complex = [&](const LaneMatrix<T>& x) TILEWORK_INLINED {
    if constexpr (ComplexScalar<T>) {
      return x;
    } else {
      const LaneMatrix<C> copy = work.template matrix<C>(x.rows, x.cols);
      for (Index k = 0; k < x.rows * x.cols; ++k) copy.data[k] = many<C>(x.data[k].part[0]);
      return copy;
    }
  };
  const LaneMatrix<C> t = as_complex(h), z = as_complex(q), column = work.template matrix<C>(h.rows);
  triangularize_blocks(t, z, RealScalar<T>);
  find_eigenvectors(t, z, column, RealScalar<T>);
  for (Index i = 0; i < t.rows; ++i) column(i) = t(i, i) * work.unit;
  work.store(column, values);
  work.store(z, right);
  return work.doubted();
}

template <Scalar T>
constexpr LaneDecompositions<T> lane_decompositions{width<T>, qr<T>, hermitian_eigen<T>, svd<T>, general_eigen<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::LaneDecompositions<T>, HWY_NAMESPACE::lane_decompositions<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
