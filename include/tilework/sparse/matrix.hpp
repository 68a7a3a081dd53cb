// Sparse matrices in compressed columns (CSC) or rows (CSR), in host memory.
#pragma once

#include <ranges>
#include <span>
#include <vector>

#include <tilework/linalg/arguments.hpp>

namespace tilework {

/// Integers of 32 or 64 bits that someone else owns.
class IndexView {
 public:
  IndexView() = default;
  template <std::ranges::contiguous_range Range, std::signed_integral I = std::ranges::range_value_t<Range>>
    requires(sizeof(I) == 4 || sizeof(I) == 8)
  IndexView(const Range& range)  // NOLINT(google-explicit-constructor)
      : data_(std::ranges::data(range)), size_(std::ranges::ssize(range)), is_wide_(sizeof(I) == 8) {}

  Index size() const { return size_; }
  bool is_wide() const { return is_wide_; }
  const void* data() const { return data_; }
  Index operator[](Index k) const {
    return visit([k](const auto* values) -> Index { return values[k]; });
  }

  /// Calls `work` with a pointer to the integers in their own type.
  template <class Work>
  std::invoke_result_t<Work, const std::int64_t*> visit(const Work& work) const {
    if (is_wide_) return work(static_cast<const std::int64_t*>(data_));
    return work(static_cast<const std::int32_t*>(data_));
  }

 private:
  const void* data_ = nullptr;
  Index size_ = 0;
  bool is_wide_ = false;
};

enum class Compression { columns, rows };

/// The most rows or columns of a sparse matrix that is owned or factored.
inline constexpr Index max_sparse_extent = (Index{1} << 30) - 1;

/// A sparse matrix in arrays that someone else owns. A line is a column or a row, whichever is compressed. Line k has
/// the entries from pointers[k] up to pointers[k + 1], counted from 0. They may come in any order, and those at the
/// same position are summed. The values may change between calls; the pointers and indices may not.
template <Scalar T>
class TILEWORK_API SparseView {
 public:
  SparseView() = default;
  /// Throws Error if the pointers decrease or an index is out of range.
  SparseView(Compression compression, Indices<2> extents, IndexView pointers, IndexView indices,
             std::span<const T> values);

  Index rows() const { return extents_[0]; }
  Index cols() const { return extents_[1]; }
  const Indices<2>& extents() const { return extents_; }
  Index entries() const { return indices_.size() == 0 ? 0 : pointers_[lines()]; }
  Compression compression() const { return compression_; }
  Index lines() const { return compression_ == Compression::columns ? cols() : rows(); }
  IndexView pointers() const { return pointers_; }
  IndexView indices() const { return indices_; }
  /// As they are stored, even in a conjugated view.
  std::span<const T> values() const { return values_; }
  bool is_conjugated() const { return ComplexScalar<T> && is_conjugated_; }
  /// Whether the indices rise strictly along each line.
  bool is_canonical() const { return is_canonical_; }

  SparseView transposed() const {
    SparseView result = *this;
    result.extents_ = {cols(), rows()};
    result.compression_ = compression_ == Compression::columns ? Compression::rows : Compression::columns;
    return result;
  }
  SparseView conjugated() const {
    SparseView result = *this;
    result.is_conjugated_ = !is_conjugated_;
    return result;
  }
  SparseView adjoint() const { return transposed().conjugated(); }

  /// Calls `visit(row, col, value)` on each entry, in the order of storage.
  template <class Visit>
  void for_each_entry(const Visit& visit) const {
    const bool by_columns = compression_ == Compression::columns;
    for (Index line = 0; line < lines(); ++line) {
      const Index end = pointers_[line + 1];
      for (Index k = pointers_[line]; k < end; ++k) {
        const Index other = indices_[k];
        visit(by_columns ? other : line, by_columns ? line : other,
              is_conjugated() ? conjugate(values_[k]) : values_[k]);
      }
    }
  }

 private:
  Compression compression_ = Compression::columns;
  Indices<2> extents_{};
  IndexView pointers_, indices_;
  std::span<const T> values_;
  bool is_conjugated_ = false, is_canonical_ = true;
};

template <std::ranges::contiguous_range Values>
SparseView<std::ranges::range_value_t<Values>> compressed_columns(Indices<2> extents, IndexView pointers,
                                                                  IndexView rows, const Values& values) {
  return {Compression::columns, extents, pointers, rows, values};
}

template <std::ranges::contiguous_range Values>
SparseView<std::ranges::range_value_t<Values>> compressed_rows(Indices<2> extents, IndexView pointers, IndexView cols,
                                                               const Values& values) {
  return {Compression::rows, extents, pointers, cols, values};
}

template <Scalar T>
struct Triplet {
  Index row, col;
  T value;
};

/// A sparse matrix that owns its arrays. It moves but does not copy implicitly; `to_sparse` makes a copy.
template <Scalar T>
class TILEWORK_API SparseMatrix : public SparseView<T> {
 public:
  SparseMatrix() = default;
  SparseMatrix(Compression compression, Indices<2> extents, std::vector<Index> pointers,
               std::vector<std::int32_t> indices, std::vector<T> values);
  SparseMatrix(SparseMatrix&& other) noexcept { *this = std::move(other); }
  SparseMatrix& operator=(SparseMatrix&& other) noexcept {
    std::swap<SparseView<T>>(*this, other);
    own_pointers_.swap(other.own_pointers_);
    own_indices_.swap(other.own_indices_);
    own_values_.swap(other.own_values_);
    return *this;
  }
  ~SparseMatrix() = default;

  /// Sums the triplets at each position in their order. The result is canonical, and keeps explicit zeros.
  static SparseMatrix from_triplets(Indices<2> extents, std::span<const Triplet<T>> triplets,
                                    Compression compression = Compression::columns);
  /// Keeps the elements that are not zero.
  static SparseMatrix from_dense(const MatrixArgument<const T>& a, Compression compression = Compression::columns);

  using SparseView<T>::values;
  std::span<T> values() { return own_values_; }

 private:
  std::vector<Index> own_pointers_;
  std::vector<std::int32_t> own_indices_;
  std::vector<T> own_values_;
};

/// A canonical copy. With `a.transposed()` or `a.adjoint()` it transposes.
template <Scalar T>
TILEWORK_API SparseMatrix<T> to_sparse(const SparseView<T>& a, Compression compression = Compression::columns);

template <Scalar T>
TILEWORK_API Matrix<T> to_dense(const SparseView<T>& a);

/// The matrix whose element (i, j) is a(rows[i], cols[j]). Each list must be a permutation.
template <Scalar T>
TILEWORK_API SparseMatrix<T> permuted(const SparseView<T>& a, IndexView rows, IndexView cols);

/// The Hermitian matrix that has the lower triangle of `a`.
template <Scalar T>
TILEWORK_API SparseMatrix<T> hermitian_from_lower(const SparseView<T>& a);

}  // namespace tilework
