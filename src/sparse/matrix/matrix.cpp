// Checking, assembling and converting sparse matrices.
#include <numeric>

#include <fmt/format.h>

#include "sparse/matrix/columns.hpp"

namespace tilework {

using namespace sparse;

namespace {

void check_pointers(IndexView pointers, Index lines, Index entries) {
  if (pointers.size() != lines + 1) {
    throw Error(fmt::format("SparseView: there are {} pointers, but {} compressed lines need one more than that",
                            pointers.size(), lines));
  }
  if (pointers[0] != 0) throw Error(fmt::format("SparseView: the first pointer is {}, but must be 0", pointers[0]));
  for (Index k = 0; k < lines; ++k) {
    if (pointers[k + 1] >= pointers[k]) continue;
    throw Error(fmt::format("SparseView: pointers[{}] is {} and the next is {}, but they may not decrease", k,
                            pointers[k], pointers[k + 1]));
  }
  if (pointers[lines] > entries) {
    throw Error(fmt::format("SparseView: the last pointer is {}, but the indices and values hold only {} entries",
                            pointers[lines], entries));
  }
}

/// Returns whether the indices rise strictly along each line.
template <class I>
bool check_indices(IndexView pointers, const I* indices, Index extent) {
  const Index entries = pointers[pointers.size() - 1];
  I least = 0;
  I most = -1;
  Index descents = 0;
  for (Index k = 0; k < entries; ++k) {
    least = std::min(least, indices[k]);
    most = std::max(most, indices[k]);
  }
  if (least < 0 || most >= extent) {
    throw Error(
        fmt::format("SparseView: an index is {}, but must be from 0 to {}", least < 0 ? least : most, extent - 1));
  }
  for (Index k = 1; k < entries; ++k) descents += indices[k] <= indices[k - 1] ? 1 : 0;
  for (Index line = 1; line + 1 < pointers.size(); ++line) {  // A descent between two lines is none.
    const Index k = pointers[line];
    if (k > pointers[line - 1] && k < entries && indices[k] <= indices[k - 1]) --descents;
  }
  return descents == 0;
}

template <class I>
std::vector<I> converted(IndexView integers, Index count) {
  return integers.visit([&](const auto* first) { return std::vector<I>(first, first + count); });
}

/// Makes each line canonical, in place.
template <Scalar T>
void sort_and_sum(std::vector<Index>& starts, std::vector<Id>& indices, std::vector<T>& values) {
  std::vector<std::uint64_t> keys;  // An index above its place in the line, so that the sort is stable.
  std::vector<T> unsorted;
  Index kept = 0;
  for (std::size_t line = 0; line + 1 < starts.size(); ++line) {
    const Index first = std::exchange(starts[line], kept);
    const Index end = starts[line + 1];
    if (!std::is_sorted(indices.begin() + first, indices.begin() + end)) {
      constexpr int place_bits = 34;
      keys.clear();
      for (Index k = first; k < end; ++k) keys.push_back(std::uint64_t(indices[k]) << place_bits | (k - first));
      std::ranges::sort(keys);
      unsorted.assign(values.begin() + first, values.begin() + end);
      for (Index k = first; k < end; ++k) {
        indices[k] = static_cast<Id>(keys[k - first] >> place_bits);
        values[k] = unsorted[keys[k - first] % (std::uint64_t{1} << place_bits)];
      }
    }
    for (Index k = first; k < end; ++k) {
      if (kept > starts[line] && indices[kept - 1] == indices[k]) {
        values[kept - 1] += values[k];
      } else {
        indices[kept] = indices[k];
        values[kept++] = values[k];
      }
    }
  }
  starts.back() = kept;
  indices.resize(kept);
  values.resize(kept);
}

/// `for_each(visit)` calls `visit(row, col, value)` on the entries, in the same order each time.
template <Scalar T, class ForEach>
SparseMatrix<T> assemble(Indices<2> extents, Compression compression, const ForEach& for_each) {
  require_extents("SparseMatrix", extents);
  const bool by_columns = compression == Compression::columns;
  std::vector<Index> starts(extents[by_columns ? 1 : 0] + 1);
  for_each([&](Index i, Index j, T /*value*/) { ++starts[(by_columns ? j : i) + 1]; });
  accumulate_starts(starts);
  std::vector<Id> indices(starts.back());
  std::vector<T> values(starts.back());
  std::vector<Index> ends = starts;
  for_each([&](Index i, Index j, T value) {
    const Index k = ends[by_columns ? j : i]++;
    indices[k] = static_cast<Id>(by_columns ? i : j);
    values[k] = value;
  });
  sort_and_sum(starts, indices, values);
  return {compression, extents, std::move(starts), std::move(indices), std::move(values)};
}

std::vector<Id> checked_inverse(const char* name, IndexView permutation, Index extent) {
  if (permutation.size() != extent)
    throw Error(fmt::format("permuted: {} has {} elements, but a has {} {}", name, permutation.size(), extent, name));
  std::vector<Id> inverse(extent, none);
  for (Id k = 0; k < extent; ++k) {
    const Index source = permutation[k];
    if (source < 0 || source >= extent || inverse[source] != none)
      throw Error(fmt::format("permuted: {}[{}] is {}, which is out of range or repeated", name, k, source));
    inverse[source] = k;
  }
  return inverse;
}

}  // namespace

void sparse::require_extents(std::string_view operation, Indices<2> extents) {
  const auto [least, most] = std::minmax(extents[0], extents[1]);
  if (least < 0 || most > max_sparse_extent) {
    throw Error(fmt::format("{}: the matrix is {}×{}, but a sparse one has from 0 to {} rows and columns", operation,
                            extents[0], extents[1], max_sparse_extent));
  }
  constexpr Index always_fits = 1 << 22;
  if (most <= always_fits) return;
  require_memory(fmt::format("{}: a sparse {}×{} matrix", operation, extents[0], extents[1]),
                 2.0 * sizeof(Index) * static_cast<double>(most));
}

template <Scalar T>
SparseView<T>::SparseView(Compression compression, Indices<2> extents, IndexView pointers, IndexView indices,
                          std::span<const T> values)
    : compression_(compression), extents_(extents), pointers_(pointers), indices_(indices), values_(values) {
  if (rows() < 0 || cols() < 0)
    throw Error(fmt::format("SparseView: the matrix is {}×{}, but no extent may be negative", rows(), cols()));
  check_pointers(pointers, lines(), std::min<Index>(indices.size(), std::ssize(values)));
  const Index extent = compression == Compression::columns ? rows() : cols();
  is_canonical_ = indices.visit([&](const auto* typed) { return check_indices(pointers, typed, extent); });
}

template <Scalar T>
SparseMatrix<T>::SparseMatrix(Compression compression, Indices<2> extents, std::vector<Index> pointers,
                              std::vector<std::int32_t> indices, std::vector<T> values)
    : SparseView<T>(compression, extents, pointers, indices, values),
      own_pointers_(std::move(pointers)),
      own_indices_(std::move(indices)),
      own_values_(std::move(values)) {}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_triplets(Indices<2> extents, std::span<const Triplet<T>> triplets,
                                               Compression compression) {
  for (const auto& [row, col, value] : triplets) {
    if (0 <= row && row < extents[0] && 0 <= col && col < extents[1]) continue;
    throw Error(fmt::format("from_triplets: ({}, {}) is outside the {}×{} matrix, whose indices start at 0", row, col,
                            extents[0], extents[1]));
  }
  return assemble<T>(extents, compression, [&](const auto& visit) {
    for (const auto& [row, col, value] : triplets) visit(row, col, value);
  });
}

template <Scalar T>
SparseMatrix<T> SparseMatrix<T>::from_dense(const MatrixArgument<const T>& a, Compression compression) {
  if (!a.device().is_cpu()) throw Error("from_dense: a must be in host memory");
  return assemble<T>(a.extents(), compression, [&](const auto& visit) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        if (a(i, j) != T{}) visit(i, j, a(i, j));
      }
    }
  });
}

template <Scalar T>
SparseMatrix<T> to_sparse(const SparseView<T>& a, Compression compression) {
  if (a.compression() != compression || !a.is_canonical() || a.is_conjugated() || a.entries() == 0)
    return assemble<T>(a.extents(), compression, [&](const auto& visit) { a.for_each_entry(visit); });
  require_extents("to_sparse", a.extents());
  return {compression, a.extents(), converted<Index>(a.pointers(), a.lines() + 1),
          converted<Id>(a.indices(), a.entries()), std::vector<T>(a.values().data(), a.values().data() + a.entries())};
}

template <Scalar T>
Matrix<T> to_dense(const SparseView<T>& a) {
  require_memory(fmt::format("to_dense: a {}×{} {} matrix", a.rows(), a.cols(), scalar_name<T>),
                 static_cast<double>(a.rows()) * static_cast<double>(a.cols()) * sizeof(T));
  Matrix<T> dense(a.rows(), a.cols());
  a.for_each_entry([&](Index i, Index j, T value) { dense(i, j) += value; });
  return dense;
}

template <Scalar T>
SparseMatrix<T> permuted(const SparseView<T>& a, IndexView rows, IndexView cols) {
  require_extents("permuted", a.extents());
  const std::vector<Id> new_rows = checked_inverse("rows", rows, a.rows());
  const std::vector<Id> new_cols = checked_inverse("cols", cols, a.cols());
  return assemble<T>(a.extents(), a.compression(), [&](const auto& visit) {
    a.for_each_entry([&](Index i, Index j, T value) { visit(new_rows[i], new_cols[j], value); });
  });
}

template <Scalar T>
SparseMatrix<T> hermitian_from_lower(const SparseView<T>& a) {
  if (a.rows() != a.cols())
    throw Error(fmt::format("hermitian_from_lower: a is {}×{}, but must be square", a.rows(), a.cols()));
  return assemble<T>(a.extents(), Compression::columns, [&](const auto& visit) {
    a.for_each_entry([&](Index i, Index j, T value) {
      if (i == j) visit(i, j, std::real(value));
      if (i <= j) return;
      visit(i, j, value);
      visit(j, i, conjugate(value));
    });
  });
}

template <Scalar T>
Columns<T> sparse::own_columns(SparseMatrix<T> a) {
  const auto owner = std::make_shared<const SparseMatrix<T>>(std::move(a));
  const std::span starts(static_cast<const Index*>(owner->pointers().data()), owner->cols() + 1);
  const std::span indices(static_cast<const Id*>(owner->indices().data()), owner->entries());
  return {{owner->extents(), starts, indices}, *owner, owner->values(), owner};
}

template <Scalar T>
Columns<T> sparse::borrow_columns(const SparseView<T>& a) {
  if (a.compression() != Compression::columns || !a.is_canonical() || a.is_conjugated() || a.entries() == 0)
    return own_columns(to_sparse(a));
  require_extents("solve", a.extents());
  const auto owner = std::make_shared<std::pair<std::vector<Index>, std::vector<Id>>>();
  std::span starts(static_cast<const Index*>(a.pointers().data()), a.cols() + 1);
  std::span indices(static_cast<const Id*>(a.indices().data()), a.entries());
  if (!a.pointers().is_wide()) starts = owner->first = converted<Index>(a.pointers(), a.cols() + 1);
  if (a.indices().is_wide()) indices = owner->second = converted<Id>(a.indices(), a.entries());
  return {{a.extents(), starts, indices}, a, a.values().first(a.entries()), owner};
}

#define INSTANTIATE(T)          \
  template class SparseView<T>; \
  template class SparseMatrix<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(to_sparse)
TILEWORK_INSTANTIATE(to_dense)
TILEWORK_INSTANTIATE(permuted)
TILEWORK_INSTANTIATE(hermitian_from_lower)
TILEWORK_INSTANTIATE(sparse::own_columns)
TILEWORK_INSTANTIATE(sparse::borrow_columns)

}  // namespace tilework
