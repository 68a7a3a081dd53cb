#include <tilework/dist/io.hpp>

#include "dist/io/scatterer.hpp"
#include "dist/io/slabs.hpp"

namespace tilework::dist {
namespace {

std::optional<tilework::MatrixReader> open_on_first(const mpi::Communicator& ranks, const std::filesystem::path& path,
                                                    const ReadOptions& options) {
  std::optional<tilework::MatrixReader> reader;
  together(ranks, [&] {
    if (ranks.rank() == 0) reader.emplace(path, detail::streaming(options));
  });
  return reader;
}

[[noreturn]] void refuse_both_triangles(const MatrixInfo& info, Index row, Index col) {
  throw FileError(
      fmt::format("{0}: ({1}, {2}) and ({2}, {1}) are both listed, which is ambiguous with a symmetry: list one, or "
                  "declare it general",
                  info.location, row + 1, col + 1));
}

template <Scalar T>
[[noreturn]] void refuse_sum(const MatrixInfo& info, Index row, Index col) {
  throw FileError(fmt::format("{}: the entries at ({}, {}) add up to more than {} holds", info.location, row + 1,
                              col + 1, scalar_name<T>));
}

template <Scalar T>
void scatter_into(Team& team, tilework::MatrixReader* reader, const View<T>& a, const MatrixInfo& info,
                  bool allows_non_finite) {
  // Which local elements were mirrored from an entry across the diagonal of a symmetric file.
  std::vector<bool> images;
  const auto owner = [&](const MatrixEntry<T>& entry) {
    return a.grid().rank_at(a.row_axis().owner(entry.row), a.col_axis().owner(entry.col));
  };
  const auto add = [&](const MatrixEntry<T>& entry) {
    const auto& [row, col, value, is_image] = entry;
    const Index i = a.row_axis().count_before(a.grid().row(), row), j = a.col_axis().count_before(a.grid().col(), col);
    T& sum = a.local()(i, j);
    if (is_image && images.empty()) images.resize(a.local().size());
    if (!images.empty() && value != T{}) {
      auto was_image = images[i + j * a.local().rows()];
      if (sum != T{} && was_image != is_image) refuse_both_triangles(info, row, col);
      was_image = is_image;
    }
    sum = sum == T{} ? value : sum + value;
    if (!is_finite(sum) && !allows_non_finite) refuse_sum<T>(info, row, col);
  };
  team.run_locally([&] { unchecked::fill(a.grid().context(), a.local(), 0); });
  EntryScatterer<T>(team, owner, add).run(reader);
}

/// A rank's rows, from the entries that the file lists and those that its symmetry implies.
template <Scalar T>
tilework::SparseMatrix<T> assemble(std::vector<Triplet<T>> listed, const std::vector<Triplet<T>>& images,
                                   Index first_row, Index rows, const MatrixInfo& info, bool allows_non_finite) {
  using Local = tilework::SparseMatrix<T>;
  if (!images.empty()) {
    const Local mirrored = Local::from_triplets({rows, info.cols}, images, Compression::rows);
    const auto* const cols = static_cast<const std::int32_t*>(mirrored.indices().data());
    for (const auto& [i, j, value] : listed) {
      if (std::binary_search(cols + mirrored.pointers()[i], cols + mirrored.pointers()[i + 1], j))
        refuse_both_triangles(info, first_row + i, j);
    }
    listed.insert(listed.end(), images.begin(), images.end());
  }
  Local whole = Local::from_triplets({rows, info.cols}, listed, Compression::rows);
  whole.for_each_entry([&](Index i, Index j, T value) {
    if (!is_finite(value) && !allows_non_finite) refuse_sum<T>(info, first_row + i, j);
  });
  return whole;
}

}  // namespace

MatrixReader::MatrixReader(const mpi::Communicator& ranks, const std::filesystem::path& path,
                           const ReadOptions& options)
    : MatrixReader(ranks, open_on_first(ranks, path, options)) {}

MatrixReader::MatrixReader(const mpi::Communicator& ranks, std::optional<tilework::MatrixReader> opened)
    : reader_(std::move(opened)) {
  std::string path;
  together(ranks, [&] {
    if (reader_.has_value() != (ranks.rank() == 0))
      throw Error("dist::MatrixReader: rank 0, and no other, must have opened the file");
    if (reader_) {
      info_ = reader_->info();
      path = reader_->path();
      allows_non_finite_ = reader_->options().allow_non_finite;
    }
  });
  std::array extents{info_.rows, info_.cols};
  std::array flags{info_.is_complex, info_.is_vector, info_.is_seekable, info_.is_by_columns, allows_non_finite_};
  ranks.broadcast(extents, 0);
  ranks.broadcast(flags, 0);
  broadcast_text(ranks, info_.location, 0);
  broadcast_text(ranks, path, 0);
  std::tie(info_.rows, info_.cols) = std::tuple_cat(extents);
  std::tie(info_.is_complex, info_.is_vector, info_.is_seekable, info_.is_by_columns, allows_non_finite_) =
      std::tuple_cat(flags);
  together(ranks, [&] {
    if (reader_ || !info_.is_seekable) return;
    const MatrixInfo& own = reader_.emplace(path, ReadOptions{.allow_non_finite = allows_non_finite_}).info();
    if (!own.is_seekable || own.rows != info_.rows || own.cols != info_.cols)
      throw FileError(info_.location + ": is not the file that rank 0 sees");
  });
}

template <Scalar T>
void MatrixReader::read(const View<T>& a) {
  if (a.rows() != info_.rows || a.cols() != info_.cols)
    throw Error(fmt::format("dist::MatrixReader: {} is {}×{}, but the matrix is {}×{}", info_.location, info_.rows,
                            info_.cols, a.rows(), a.cols()));
  if (!info_.is_seekable && a.grid().context().device().is_gpu()) {
    const Matrix<T> on_host(a.grid().on(default_context()), a.row_axis(), a.col_axis());
    read(on_host);
    return redistribute(on_host, a);
  }
  as_team(a.grid().everyone(), [&](Team& team) {
    if (!info_.is_seekable) return scatter_into(team, reader_ ? &*reader_ : nullptr, a, info_, allows_non_finite_);
    const View<T> lines = info_.is_by_columns ? a : a.transposed();
    Slabs<T> slabs(team, lines.extents(), team.ranks().size());
    slabs.for_each_round([&](const typename Slabs<T>::Round& round) {
      if (!round.slab.empty())
        team.run_locally([&] { reader_->read_run(round.first, std::span(round.slab.data(), round.slab.size())); });
      const View<T> part = lines.col_range(round.lines.first, round.lines.count);
      slabs.mover.move(round.placement, round.slab, Placement::of(part), part.local());
    });
  });
}

template <Scalar T>
SparseMatrix<T> MatrixReader::read_sparse(const mpi::Communicator& ranks) {
  if (info_.rows != info_.cols || info_.rows > max_sparse_extent)
    throw Error(fmt::format("{}: the matrix is {}×{}, but must be square, with at most {} rows", info_.location,
                            info_.rows, info_.cols, max_sparse_extent));
  const Axis axis = row_ranges(info_.rows, ranks.size());
  const Index first_row = axis.block * ranks.rank();
  tilework::SparseMatrix<T> rows;
  as_team(ranks, [&](Team& team) {
    std::vector<Triplet<T>> listed, images;
    const auto owner = [&](const MatrixEntry<T>& entry) { return axis.owner(entry.row); };
    const auto take = [&](const MatrixEntry<T>& entry) {
      if (entry.value != T{})
        (entry.is_image ? images : listed).push_back({entry.row - first_row, entry.col, entry.value});
    };
    EntryScatterer<T>(team, owner, take).run(ranks.rank() == 0 ? &*reader_ : nullptr);
    team.run_locally([&] {
      rows = assemble(std::move(listed), images, first_row, axis.count(ranks.rank()), info_, allows_non_finite_);
    });
  });
  return {ranks, rows};
}

#define INSTANTIATE(T)                              \
  template void MatrixReader::read(const View<T>&); \
  template SparseMatrix<T> MatrixReader::read_sparse(const mpi::Communicator&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::dist
