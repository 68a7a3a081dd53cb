#include <tilework/dist/io.hpp>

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

/// Rank 0 sorts a file's entries by their owners, and sends them a batch at a time.
template <Scalar T>
class EntryScatterer {
  using Entry = MatrixEntry<T>;

 public:
  EntryScatterer(Team& team, const View<T>& a, const MatrixInfo& info, bool allows_non_finite)
      : team_(team), a_(a), info_(info), allows_non_finite_(allows_non_finite), buckets_(team.ranks().size()) {}

  void run(tilework::MatrixReader* reader) {
    team_.run_locally([&] { unchecked::fill(a_.grid().context(), a_.local(), 0); });
    if (reader == nullptr) {
      while (deliver(false)) {
      }
      return;
    }
    team_.run_locally([&] { reader->stream<T>([&](const Entry& entry) { post(entry); }); });
    deliver(true);
  }

 private:
  static constexpr Index batch = Index{1} << 17;

  void post(const Entry& entry) {
    buckets_[a_.grid().rank_at(a_.row_axis().owner(entry.row), a_.col_axis().owner(entry.col))].push_back(entry);
    if (++waiting_ == batch) deliver(false);
  }

  /// Returns whether more will come, which only rank 0 knows beforehand.
  bool deliver(bool is_last) {
    const mpi::Communicator& ranks = team_.ranks();
    mpi::Counts counts;
    sent_.clear();
    waiting_ = 0;
    for (std::vector<Entry>& bag : buckets_) {
      counts.push_back(std::ssize(bag));
      sent_.insert(sent_.end(), bag.begin(), bag.end());
      bag = {};
    }
    counts.push_back(is_last ? 0 : 1);
    ranks.broadcast(counts, 0);
    const bool has_more = counts.back() != 0;
    counts.pop_back();
    received_.resize(counts[ranks.rank()]);
    ranks.scatter(sent_, received_, 0, counts);
    team_.run_locally([&] { std::ranges::for_each(received_, [&](const Entry& entry) { add(entry); }); });
    return has_more;
  }

  void add(const Entry& entry) {
    const auto& [row, col, value, is_image] = entry;
    const Index i = a_.row_axis().count_before(a_.grid().row(), row),
                j = a_.col_axis().count_before(a_.grid().col(), col);
    T& sum = a_.local()(i, j);
    if (is_image && images_.empty()) images_.resize(a_.local().size());
    if (!images_.empty() && value != T{}) {
      auto was_image = images_[i + j * a_.local().rows()];
      if (sum != T{} && was_image != is_image) {
        throw FileError(
            fmt::format("{0}: ({1}, {2}) and ({2}, {1}) are both listed, which is ambiguous with a symmetry: list one, "
                        "or declare it general",
                        info_.location, row + 1, col + 1));
      }
      was_image = is_image;
    }
    sum = sum == T{} ? value : sum + value;
    if (!is_finite(sum) && !allows_non_finite_)
      throw FileError(fmt::format("{}: the entries at ({}, {}) add up to more than {} holds", info_.location, row + 1,
                                  col + 1, scalar_name<T>));
  }

  Team& team_;
  const View<T>& a_;
  const MatrixInfo& info_;
  bool allows_non_finite_;
  std::vector<std::vector<Entry>> buckets_;
  Index waiting_ = 0;
  std::vector<Entry> sent_, received_;
  /// Which local elements were mirrored from an entry across the diagonal of a symmetric file.
  std::vector<bool> images_;
};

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
    if (!info_.is_seekable)
      return EntryScatterer<T>(team, a, info_, allows_non_finite_).run(reader_ ? &*reader_ : nullptr);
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

#define INSTANTIATE(T) template void MatrixReader::read(const View<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::dist
