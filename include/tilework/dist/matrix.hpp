// Block-cyclic matrices. A rank keeps the elements of its rows and columns in their order, as one local matrix.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/array/triangular.hpp>
#include <tilework/dist/detail/axes.hpp>
#include <tilework/dist/grid.hpp>

namespace tilework::dist {

/// A distributed matrix whose memory someone else owns. Making a view or a sub-view is not collective.
template <class T>
class View {
 public:
  using Value = std::remove_const_t<T>;

  View(const Grid& grid, const Axis& rows, const Axis& cols, const MatrixView<T>& local)
      : grid_(grid), rows_(rows), cols_(cols), local_(local) {
    detail::check_local(grid, rows, cols, local);
  }

  template <std::same_as<Value> U>
    requires std::is_const_v<T>
  View(const View<U>& other)  // NOLINT(google-explicit-constructor)
      : View(other.grid(), other.row_axis(), other.col_axis(), other.local()) {}

  View(const View&) = default;
  /// As for any view, this copies no elements.
  View& operator=(const View&) & = default;

  Index rows() const { return rows_.extent; }
  Index cols() const { return cols_.extent; }
  Indices<2> extents() const { return {rows(), cols()}; }
  const Grid& grid() const { return grid_; }
  const Axis& row_axis() const { return rows_; }
  const Axis& col_axis() const { return cols_; }
  const MatrixView<T>& local() const { return local_; }

  View row_range(Index first, Index count) const {
    const Axis part = rows_.part(first, count);
    return {grid_, part, cols_, local_.row_range(rows_.count_before(grid_.row(), first), part.count(grid_.row()))};
  }
  View rows_from(Index first) const { return row_range(first, rows() - first); }
  View col_range(Index first, Index count) const {
    const Axis part = cols_.part(first, count);
    return {grid_, rows_, part, local_.col_range(cols_.count_before(grid_.col(), first), part.count(grid_.col()))};
  }

  /// No data moves: the result lies on the transposed grid.
  View transposed() const { return {grid_.transposed(), cols_, rows_, local_.transposed()}; }
  View<const T> conjugated(bool condition = true) const { return {grid_, rows_, cols_, local_.conjugated(condition)}; }
  View<const T> adjoint() const { return transposed().conjugated(); }

  /// Calls `visit(block, origin)` on each of this rank's blocks, with the row and column at which it starts.
  template <class Visit>
  void for_each_block(const Visit& visit) const {
    const std::vector<Run> down = rows_.runs(grid_.row());
    for (const Run& j : cols_.runs(grid_.col())) {
      for (const Run& i : down) visit(local_.block(i.local, j.local, i.count, j.count), Indices<2>{i.first, j.first});
    }
  }

 private:
  Grid grid_;
  Axis rows_, cols_;
  MatrixView<T> local_;
};

/// A ScaLAPACK program's local array, on a grid with the shape and order of its BLACS context.
template <class T>
View<T> from_descriptor(const Grid& grid, T* local, std::span<const int, 9> descriptor) {
  const auto [rows, cols] = detail::axes_of(grid, descriptor);
  return {grid, rows, cols,
          column_major(local, rows.count(grid.row()), cols.count(grid.col()), descriptor[8], grid.context().device())};
}

/// A view that owns its memory, which starts as zeros. It moves, but does not copy.
template <Scalar T>
class Matrix : public View<T> {
 public:
  /// With square blocks, by default of `block_for`.
  Matrix(const Grid& grid, Indices<2> extents, std::optional<Index> block = std::nullopt)
      : Matrix(
            grid,
            Axis{extents[0], block.value_or(block_for(grid.shape(), extents, grid.context().device())), grid.rows()},
            Axis{extents[1], block.value_or(block_for(grid.shape(), extents, grid.context().device())), grid.cols()}) {}
  Matrix(const Grid& grid, const Axis& rows, const Axis& cols) : Matrix(grid, rows, cols, allocate(grid, rows, cols)) {}

 private:
  Matrix(const Grid& grid, const Axis& rows, const Axis& cols, tilework::Matrix<T> memory)
      : View<T>(grid, rows, cols, memory.view()), memory_(std::move(memory)) {}

  static tilework::Matrix<T> allocate(const Grid& grid, const Axis& rows, const Axis& cols) {
    detail::check_axes(grid, rows, cols);
    tilework::Matrix<T> memory;
    together(grid.everyone(), [&] {
      memory = tilework::Matrix<T>::zeros({rows.count(grid.row()), cols.count(grid.col())}, grid.context().device());
    });
    return memory;
  }

  tilework::Matrix<T> memory_;
};

/// A matrix that is only read, whose type follows from another argument's.
template <class T>
using Input = std::type_identity_t<View<const T>>;

/// One triangle of a matrix, with its diagonal.
template <class T>
struct Triangular {
  View<T> matrix;
  Triangle triangle = Triangle::lower;
  Diagonal diagonal = Diagonal::stored;

  Triangular transposed() const { return {matrix.transposed(), opposite(triangle), diagonal}; }
  Triangular<const T> adjoint() const { return {matrix.adjoint(), opposite(triangle), diagonal}; }

  template <std::same_as<const T> U>
  operator Triangular<U>() const {  // NOLINT(google-explicit-constructor)
    return {matrix, triangle, diagonal};
  }
};

template <class T>
using TriangularInput = std::type_identity_t<Triangular<const T>>;

template <class T>
Triangular<T> lower(const View<T>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::lower, diagonal};
}

template <class T>
Triangular<T> upper(const View<T>& a, Diagonal diagonal = Diagonal::stored) {
  return {a, Triangle::upper, diagonal};
}

/// Copies between matrices of one shape, whatever their blocks, grids and devices. They must have the same ranks, and
/// no element in common.
template <Scalar T>
TILEWORK_API void redistribute(const Input<T>& from, const View<T>& to);

/// Distributes a matrix that the root holds whole; `gather` is the reverse. Other ranks pass `{}` for `whole`.
template <Scalar T>
TILEWORK_API void scatter(const std::type_identity_t<MatrixView<const T>>& whole, const View<T>& to, int root = 0);
template <Scalar T>
TILEWORK_API void gather(const Input<T>& from, const MatrixView<T>& whole, int root = 0);

/// A copy with the same distribution, on the grid's device or on that of `context`.
template <class T>
Matrix<std::remove_const_t<T>> to_array(const View<T>& a, const std::optional<Context>& context = std::nullopt) {
  Matrix<std::remove_const_t<T>> result(a.grid().on(context.value_or(a.grid().context())), a.row_axis(), a.col_axis());
  redistribute(a, result);
  return result;
}

/// The values that `tilework::fill_random` would give the whole matrix.
template <Scalar T>
TILEWORK_API void fill_random(const View<T>& a, std::uint64_t seed);

}  // namespace tilework::dist
