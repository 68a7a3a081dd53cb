#pragma once

#include <initializer_list>
#include <span>
#include <utility>

#include <tilework/array/copy.hpp>
#include <tilework/array/detail/entries.hpp>
#include <tilework/array/view.hpp>
#include <tilework/base/error.hpp>
#include <tilework/runtime/memory.hpp>

namespace tilework {

/// An array that owns its elements, stored without gaps and with the first axis fastest: column-major.
/// It moves but does not copy implicitly; `to_array` makes a copy.
template <class T, int Rank>
class Array {
  static_assert(std::is_trivially_copyable_v<T> && !std::is_const_v<T> && alignof(T) <= 64);

 public:
  Array() = default;

  /// Zeros: `Matrix<double> a(rows, cols)`.
  template <std::integral... I>
    requires(sizeof...(I) == Rank)
  explicit Array(I... extents) : Array(zeros({static_cast<Index>(extents)...})) {}

  static Array zeros(Indices<Rank> extents, Device device = {}) { return {detail::Contents::zero, extents, device}; }
  static Array uninitialized(Indices<Rank> extents, Device device = {}) {
    return {detail::Contents::unspecified, extents, device};
  }

  static Array from_values(std::initializer_list<T> values)
    requires(Rank == 1)
  {
    Array result(values.size());
    std::ranges::copy(values, result.data());
    return result;
  }

  /// `Matrix<double>::from_rows({{1, 2}, {3, 4}})`
  static Array from_rows(std::initializer_list<std::initializer_list<T>> rows)
    requires(Rank == 2)
  {
    Array result(rows.size(), rows.size() == 0 ? 0 : rows.begin()->size());
    for (Index i = 0; const auto& row : rows) {
      if (std::ssize(row) != result.cols()) throw Error("from_rows: the rows must all have one length");
      for (Index j = 0; const T& value : row) result(i, j++) = value;
      ++i;
    }
    return result;
  }

  Array(Array&& other) noexcept : memory_(std::move(other.memory_)), view_(std::exchange(other.view_, {})) {}
  Array& operator=(Array&& other) noexcept {
    memory_ = std::move(other.memory_);
    view_ = std::exchange(other.view_, {});
    return *this;
  }
  ~Array() = default;

  View<T, Rank> view() { return view_; }
  View<const T, Rank> view() const { return view_; }

  T* data() { return view_.data(); }
  const T* data() const { return view_.data(); }
  const Indices<Rank>& extents() const { return view_.extents(); }
  Index rows() const { return view_.rows(); }
  Index cols() const { return view_.cols(); }
  Index size() const { return view_.size(); }
  bool empty() const { return view_.empty(); }
  Device device() const { return view_.device(); }

  T& operator()(std::integral auto... position) { return view_(position...); }
  const T& operator()(std::integral auto... position) const { return view_(position...); }

  /// All the elements, which must be in host memory.
  std::span<T> elements() & { return {data(), static_cast<std::size_t>(size())}; }
  std::span<const T> elements() const& { return {data(), static_cast<std::size_t>(size())}; }
  void elements() const&& = delete;  // A loop over a temporary's would outlive them.

  // The commonest of a view's functions. `view()` has the rest. A temporary has none, since they would outlive it.

  auto col(Index j) & { return view().col(j); }
  auto col(Index j) const& { return view().col(j); }
  void col(Index) const&& = delete;
  auto row(Index i) & { return view().row(i); }
  auto row(Index i) const& { return view().row(i); }
  void row(Index) const&& = delete;
  auto diagonal() & { return view().diagonal(); }
  auto diagonal() const& { return view().diagonal(); }
  void diagonal() const&& = delete;
  auto block(Index first_row, Index first_col, Index row_count, Index col_count) & {
    return view().block(first_row, first_col, row_count, col_count);
  }
  auto block(Index first_row, Index first_col, Index row_count, Index col_count) const& {
    return view().block(first_row, first_col, row_count, col_count);
  }
  void block(Index, Index, Index, Index) const&& = delete;
  View<T, Rank> transposed() & { return view().transposed(); }
  View<const T, Rank> transposed() const& { return view().transposed(); }
  void transposed() const&& = delete;
  View<const T, Rank> conjugated() const& { return view().conjugated(); }
  void conjugated() const&& = delete;
  View<const T, Rank> adjoint() const& { return view().adjoint(); }
  void adjoint() const&& = delete;

 private:
  Array(detail::Contents contents, Indices<Rank> extents, Device device)
      : memory_(detail::allocate(device, detail::array_bytes(extents, sizeof(T)), contents)) {
    Indices<Rank> strides{1};
    for (std::size_t axis = 1; axis < Rank; ++axis) strides[axis] = strides[axis - 1] * extents[axis - 1];
    view_ = {reinterpret_cast<T*>(memory_.get()), extents, strides, device};
  }

  detail::Allocation memory_;
  View<T, Rank> view_;
};

template <class T>
using Vector = Array<T, 1>;
template <class T>
using Matrix = Array<T, 2>;

/// The owning array with the element type and rank of A.
template <ArrayLike A>
using ArrayFor = Array<ValueOf<A>, ViewOf<A>::rank>;

/// A new array with the elements of `source`, on the context's device.
template <ArrayLike A>
ArrayFor<A> to_array(const Context& context, const A& source) {
  auto result = ArrayFor<A>::uninitialized(source.view().extents(), context.device());
  copy(context, source, result);
  return result;
}

/// A new array in host memory, with the elements of a `source` on the context's device.
template <ArrayLike A>
ArrayFor<A> to_host(const Context& context, const A& source) {
  auto result = ArrayFor<A>::uninitialized(source.view().extents());
  copy(context, source, result);
  return result;
}

template <ArrayLike A>
ArrayFor<A> to_array(const A& source) {
  return to_array(default_context(), source);
}

}  // namespace tilework
