#pragma once

#include <algorithm>
#include <array>
#include <cassert>
#include <cstdlib>
#include <type_traits>

#include <tilework/base/scalar.hpp>
#include <tilework/runtime/device.hpp>

namespace tilework {

inline constexpr int max_rank = 8;

/// One number for each axis: extents, strides or a position.
template <int Rank>
using Indices = std::array<Index, static_cast<std::size_t>(Rank)>;

template <class T>
struct Quadrants;

/// A strided array that someone else owns. Strides count elements, and may be negative or, in an input, zero.
///
/// A view of const complex elements may be conjugated: it then stands for the conjugates of what is stored.
/// As with std::span, indices and sub-ranges are checked by assertions only.
template <class T, int Rank>
class View {
  static_assert(1 <= Rank && Rank <= max_rank);

 public:
  using Element = T;
  using Value = std::remove_const_t<T>;
  static constexpr int rank = Rank;

  constexpr View() = default;
  constexpr View(T* data, Indices<Rank> extents, Indices<Rank> strides, Device device = {})
      : data_(data), extents_(extents), strides_(strides), device_(device) {}

  /// A writable view converts to a read-only one.
  template <std::same_as<Value> U>
    requires std::is_const_v<T>
  constexpr View(const View<U, Rank>& other)  // NOLINT(google-explicit-constructor)
      : View(other.data(), other.extents(), other.strides(), other.device()) {}

  constexpr View(const View&) = default;
  /// Assignment makes a view look at other elements, so `a.col(0) = b.col(0)` would do nothing. `copy` copies them.
  constexpr View& operator=(const View&) & = default;

  constexpr T* data() const { return data_; }
  constexpr const Indices<Rank>& extents() const { return extents_; }
  constexpr const Indices<Rank>& strides() const { return strides_; }
  constexpr Index extent(int axis) const { return extents_[static_cast<std::size_t>(axis)]; }
  constexpr Index stride(int axis) const { return strides_[static_cast<std::size_t>(axis)]; }
  constexpr Device device() const { return device_; }
  constexpr bool is_conjugated() const { return ComplexScalar<Value> && conjugated_; }
  constexpr View view() const { return *this; }

  constexpr bool empty() const {
    for (const Index count : extents_) {
      if (count == 0) return true;
    }
    return false;
  }
  constexpr Index size() const {
    Index product = 1;
    for (const Index count : extents_) product *= count;
    return product;
  }

  /// Where an element is stored.
  template <std::integral... I>
    requires(sizeof...(I) == Rank)
  constexpr T* pointer(I... position) const {
    Index offset = 0;
    int axis = 0;
    ((offset += static_cast<Index>(position) * stride(axis++)), ...);
    return data_ + offset;
  }

  /// An element in host memory: a reference from a writable view, a value from a read-only one.
  template <std::integral... I>
    requires(sizeof...(I) == Rank)
  constexpr std::conditional_t<std::is_const_v<T>, Value, T&> operator()(I... position) const {
    assert(device_.is_cpu() && contains({static_cast<Index>(position)...}));
    T& stored = *pointer(position...);
    if constexpr (std::is_const_v<T>) {
      return is_conjugated() ? conjugate(stored) : stored;
    } else {
      return stored;
    }
  }

  /// A view of other memory, with this one's extents and strides.
  constexpr View at(T* data) const { return rearranged<Rank>(data, extents_, strides_); }

  /// `count` consecutive positions of one axis.
  constexpr View slice(int axis, Index first, Index count) const {
    assert(0 <= first && 0 <= count && first + count <= extent(axis));
    View part = *this;
    if (data_ != nullptr) part.data_ += first * stride(axis);
    part.extents_[static_cast<std::size_t>(axis)] = count;
    return part;
  }

  /// One axis from its last position to its first.
  constexpr View reversed(int axis) const {
    View result = *this;
    if (!empty()) result.data_ += (extent(axis) - 1) * stride(axis);
    result.strides_[static_cast<std::size_t>(axis)] = -stride(axis);
    return result;
  }

  /// The axes in reverse order.
  constexpr View transposed() const {
    View result = *this;
    for (std::size_t axis = 0; axis < Rank; ++axis) {
      result.extents_[axis] = extents_[Rank - 1 - axis];
      result.strides_[axis] = strides_[Rank - 1 - axis];
    }
    return result;
  }

  constexpr View<const T, Rank> conjugated(bool condition = true) const {
    View<const T, Rank> result(data_, extents_, strides_, device_);
    result.conjugated_ = conjugated_ != condition;
    return result;
  }

  constexpr View<const T, Rank> adjoint() const { return transposed().conjugated(); }

  // Matrices. A vector counts as one column.

  constexpr Index rows() const { return extent(0); }
  constexpr Index cols() const { return Rank == 1 ? 1 : extent(Rank - 1); }
  /// The distance from one row to the next, and from one column to the next.
  constexpr Index row_stride() const { return stride(0); }
  constexpr Index col_stride() const { return Rank == 1 ? 0 : stride(Rank - 1); }

  constexpr View row_range(Index first, Index count) const { return slice(0, first, count); }
  constexpr View rows_from(Index first) const { return slice(0, first, rows() - first); }

  constexpr View<T, 2> as_matrix() const
    requires(Rank <= 2)
  {
    return rearranged<2>(data_, {rows(), cols()}, {row_stride(), col_stride()});
  }
  constexpr View col_range(Index first, Index count) const
    requires(Rank == 2)
  {
    return slice(1, first, count);
  }
  constexpr View cols_from(Index first) const
    requires(Rank == 2)
  {
    return slice(1, first, cols() - first);
  }
  constexpr View block(Index first_row, Index first_col, Index row_count, Index col_count) const
    requires(Rank == 2)
  {
    return row_range(first_row, row_count).col_range(first_col, col_count);
  }
  constexpr View<T, 1> col(Index j) const
    requires(Rank == 2)
  {
    return rearranged<1>(col_range(j, 1).data(), {rows()}, {row_stride()});
  }
  constexpr View<T, 1> row(Index i) const
    requires(Rank == 2)
  {
    return transposed().col(i);
  }
  constexpr View<T, 1> diagonal() const
    requires(Rank == 2)
  {
    return rearranged<1>(data_, {std::min(rows(), cols())}, {row_stride() + col_stride()});
  }
  /// The four blocks around a leading n×n one: `auto [a11, a12, a21, a22] = a.split(n)`.
  constexpr Quadrants<T> split(Index n) const
    requires(Rank == 2)
  {
    const View top = row_range(0, n);
    const View bottom = rows_from(n);
    return {top.col_range(0, n), top.cols_from(n), bottom.col_range(0, n), bottom.cols_from(n)};
  }

 private:
  template <class, int>
  friend class View;

  template <int NewRank>
  constexpr View<T, NewRank> rearranged(T* data, Indices<NewRank> extents, Indices<NewRank> strides) const {
    View<T, NewRank> result(data, extents, strides, device_);
    result.conjugated_ = conjugated_;
    return result;
  }

  constexpr bool contains(const Indices<Rank>& position) const {
    return std::ranges::equal(position, extents_, [](Index i, Index count) { return 0 <= i && i < count; });
  }

  T* data_ = nullptr;
  Indices<Rank> extents_{};
  Indices<Rank> strides_{};
  Device device_;
  bool conjugated_ = false;
};

template <class T>
using VectorView = View<T, 1>;
template <class T>
using MatrixView = View<T, 2>;

template <class T>
struct Quadrants {
  MatrixView<T> top_left, top_right, bottom_left, bottom_right;
};

// Views of memory that you already have. `leading` is BLAS's leading dimension; by default there is no padding.

template <class T>
constexpr MatrixView<T> column_major(T* data, Index rows, Index cols, Index leading = -1, Device device = {}) {
  return {data, {rows, cols}, {1, leading < 0 ? rows : leading}, device};
}
template <class T>
constexpr MatrixView<T> row_major(T* data, Index rows, Index cols, Index leading = -1, Device device = {}) {
  return {data, {rows, cols}, {leading < 0 ? cols : leading, 1}, device};
}
template <class T>
constexpr VectorView<T> vector_view(T* data, Index size, Index stride = 1, Device device = {}) {
  return {data, {size}, {stride}, device};
}

// Operations accept anything with a view(): views and owning arrays alike.

template <class A>
using ViewOf = decltype(std::declval<A&>().view());
template <class A>
using ValueOf = typename ViewOf<A>::Value;

template <class A>
concept ArrayLike = requires { typename ValueOf<A>; };
template <class A>
concept WritableArray = ArrayLike<A> && !std::is_const_v<typename ViewOf<A>::Element>;

/// A matrix of scalars, or a vector as one column.
template <class A>
concept MatrixLike = ArrayLike<A> && Scalar<ValueOf<A>> && (ViewOf<A>::rank <= 2);
template <class A>
concept WritableMatrix = MatrixLike<A> && WritableArray<A>;
template <class A, class T>
concept MatrixOf = MatrixLike<A> && std::same_as<ValueOf<A>, T>;

template <MatrixLike A>
constexpr auto as_matrix(A&& a) {
  return a.view().as_matrix();
}

}  // namespace tilework
