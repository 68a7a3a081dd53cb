// The form of a sparse matrix that the iterative methods read: canonical compressed rows.
#pragma once

#include <tilework/base/function_ref.hpp>

#include "sparse/matrix/columns.hpp"

namespace tilework::sparse {

/// Copies share their arrays.
template <Scalar T>
class Rows {
 public:
  Rows() = default;
  /// `a` must be canonical compressed rows.
  explicit Rows(SparseMatrix<T> a)
      : matrix_(std::make_shared<const SparseMatrix<T>>(std::move(a))),
        starts(static_cast<const Index*>(matrix_->pointers().data()), matrix_->rows() + 1),
        indices(static_cast<const Id*>(matrix_->indices().data()), matrix_->entries()),
        values(matrix_->values()) {}

  static Rows copy_of(const SparseView<T>& a) { return Rows(to_sparse(a, Compression::rows)); }

  const SparseView<T>& view() const { return *matrix_; }
  Index rows() const { return matrix_->rows(); }
  Index cols() const { return matrix_->cols(); }
  Index entries() const { return std::ssize(indices); }
  std::span<const Id> row(Index i) const { return indices.subspan(starts[i], starts[i + 1] - starts[i]); }

  /// Calls `visit(col, value)`.
  template <class Visit>
  void for_each_in_row(Index i, const Visit& visit) const {
    for (Index k = starts[i]; k < starts[i + 1]; ++k) visit(indices[k], values[k]);
  }

 private:
  std::shared_ptr<const SparseMatrix<T>> matrix_;

 public:
  std::span<const Index> starts;
  std::span<const Id> indices;
  std::span<const T> values;
};

/// Takes rows in turn, each with rising indices.
template <Scalar T>
struct RowBuilder {
  void add(Index col, T value) {
    indices.push_back(static_cast<Id>(col));
    values.push_back(value);
  }
  void end_row() { starts.push_back(std::ssize(indices)); }
  void reserve(Index entries) {
    indices.reserve(entries);
    values.reserve(entries);
  }
  Rows<T> finish(Index cols) && {
    const Indices<2> extents{std::ssize(starts) - 1, cols};
    return Rows<T>({Compression::rows, extents, std::move(starts), std::move(indices), std::move(values)});
  }

  std::vector<Index> starts{0};
  std::vector<Id> indices;
  std::vector<T> values;
};

/// Sums the terms of one sparse row in a dense array (Gustavson, 1978).
template <Scalar T>
class RowAccumulator {
 public:
  explicit RowAccumulator(Index cols) : sums_(cols), is_used_(cols) {}

  /// Returns whether the column is new to this row.
  bool add(Id col, T term) {
    sums_[col] += term;
    if (is_used_[col] != 0) return false;
    is_used_[col] = 1;
    used_.push_back(col);
    return true;
  }
  T& operator[](Id col) { return sums_[col]; }
  std::span<const Id> columns() const { return used_; }

  void clear() {
    for (const Id col : used_) {
      sums_[col] = T{};
      is_used_[col] = 0;
    }
    used_.clear();
  }
  /// Ends a row of `builder` with these entries, and starts again.
  void move_to(RowBuilder<T>& builder) {
    std::ranges::sort(used_);
    for (const Id col : used_) builder.add(col, sums_[col]);
    builder.end_row();
    clear();
  }

 private:
  std::vector<T> sums_;
  std::vector<std::uint8_t> is_used_;
  std::vector<Id> used_;
};

/// The matrix whose row i is what `fill(i, accumulator)` adds. Threads share the rows, by the `work` of all.
template <Scalar T>
Rows<T> accumulate_rows(const Context& context, Indices<2> extents, double work,
                        FunctionRef<void(Index, RowAccumulator<T>&)> fill);

template <Scalar T>
Rows<T> multiply(const Context& context, const Rows<T>& a, const Rows<T>& b);

template <Scalar T>
std::vector<T> diagonal_of(const Rows<T>& a);

/// A copy, for `operation`. Throws Error unless A is square, and NumericalError unless it is finite.
template <Scalar T>
Rows<T> square_rows(const char* operation, const SparseView<T>& a);

}  // namespace tilework::sparse
