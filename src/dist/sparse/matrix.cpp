// A rank's rows are split into the block on the diagonal, which it multiplies while the messages travel, and the rest.
#include <tilework/dist/sparse.hpp>
#include <tilework/sparse/detail/row_share.hpp>
#include <tilework/sparse/product.hpp>

#include "dist/sparse/ghosts.hpp"

namespace tilework::dist {

template <Scalar T>
struct SparseMatrix<T>::State {
  State(const mpi::Communicator& given, const SparseView<T>& rows)
      : ranks(given.context().device().is_cpu() ? given : given.on(default_context())), starts(ranks.size() + 1) {
    ranks.all_gather(std::array{rows.rows()}, std::span(starts).subspan(1));
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<Index> wanted;
    together(ranks, [&] {
      if (rows.cols() != starts.back())
        throw Error(fmt::format("dist::SparseMatrix: the ranks have {} rows in all, but {} columns; it must be square",
                                starts.back(), rows.cols()));
      wanted = split(to_sparse(rows, Compression::rows));
      own_product = to_operator<T>(ranks.context(), own);
    });
    exchange.emplace(ranks, starts, wanted);
    entries[0] = own.entries() + others.entries();
    ranks.all_reduce(entries, entries);
  }

  /// Returns the columns of `others`.
  std::vector<Index> split(const SparseView<T>& rows) {
    const Index first = starts[ranks.rank()], count = rows.rows();
    std::vector<Index> pointers(count + 1), wanted;
    std::vector<std::int32_t> indices;
    std::vector<T> values;
    indices.reserve(rows.entries());
    values.reserve(rows.entries());
    rows.for_each_entry([&](Index i, Index j, T value) {
      if (j < first || j >= first + count) {
        outer_entries.push_back({i, j, value});
        wanted.push_back(j);
        return;
      }
      ++pointers[i + 1];
      indices.push_back(static_cast<std::int32_t>(j - first));
      values.push_back(value);
    });
    std::partial_sum(pointers.begin(), pointers.end(), pointers.begin());
    own = {Compression::rows, {count, count}, std::move(pointers), std::move(indices), std::move(values)};
    std::ranges::sort(wanted);
    wanted.erase(std::ranges::unique(wanted).begin(), wanted.end());
    for (Triplet<T>& entry : outer_entries) entry.col = std::ranges::lower_bound(wanted, entry.col) - wanted.begin();
    others = tilework::SparseMatrix<T>::from_triplets({count, std::ssize(wanted)}, outer_entries);
    return wanted;
  }

  void multiply(const MatrixView<const T>& x, const MatrixView<T>& y) {
    for (Index j = 0; j < x.cols(); ++j) {
      exchange->start(x.col(j));
      if (x.row_stride() == 1 && y.row_stride() == 1 && !x.is_conjugated()) {
        own_product.apply(x.col_range(j, 1), y.col_range(j, 1));
      } else {
        sparse_multiply<T>(ranks.context(), own, x.col(j), y.col(j));
      }
      const std::span<const T> ghosts = exchange->finish();
      for (const auto& [row, col, value] : outer_entries) y(row, j) += times(value, ghosts[col]);
    }
  }

  /// Collective. Throws unless both have this rank's rows, and as many columns as on every other rank.
  void check(const char* operation, const MatrixView<const T>& input, const MatrixView<T>& output) const {
    std::array first_cols{input.cols()};
    ranks.broadcast(first_cols, 0);
    together(ranks, [&] {
      const Indices<2> extents{own.rows(), first_cols[0]};
      if (input.extents() != extents || output.extents() != extents)
        throw Error(
            fmt::format("dist::SparseMatrix::{}: the operands are {}×{} and {}×{}, but this rank's must be {}×{}",
                        operation, input.rows(), input.cols(), output.rows(), output.cols(), extents[0], extents[1]));
      if (input.device().is_gpu() || output.device().is_gpu() || array::overlap(input, output))
        throw Error(
            fmt::format("dist::SparseMatrix::{}: the operands must lie on the host, and not overlap", operation));
    });
  }

  const mpi::Communicator ranks;
  std::vector<Index> starts;
  std::array<Index, 1> entries{};
  tilework::SparseMatrix<T> own, others;
  LinearOperator<T> own_product;
  /// Those of `others`. Most rows have none.
  std::vector<Triplet<T>> outer_entries;
  std::optional<GhostExchange<T>> exchange;
};

template <Scalar T>
SparseMatrix<T>::SparseMatrix(const mpi::Communicator& ranks, const SparseView<T>& rows)
    : state_(std::make_unique<State>(ranks, rows)) {}

template <Scalar T>
SparseMatrix<T>::SparseMatrix(SparseMatrix&&) noexcept = default;
template <Scalar T>
SparseMatrix<T>& SparseMatrix<T>::operator=(SparseMatrix&&) noexcept = default;
template <Scalar T>
SparseMatrix<T>::~SparseMatrix() = default;

template <Scalar T>
Index SparseMatrix<T>::size() const {
  return state_->starts.back();
}

template <Scalar T>
Index SparseMatrix<T>::entries() const {
  return state_->entries[0];
}

template <Scalar T>
Index SparseMatrix<T>::first_row() const {
  return state_->starts[state_->ranks.rank()];
}

template <Scalar T>
Index SparseMatrix<T>::local_rows() const {
  return state_->own.rows();
}

template <Scalar T>
double SparseMatrix<T>::infinity_norm() const {
  std::vector<double> sums(local_rows());
  for (const SparseView<T>* part : {&state_->own, &state_->others})
    part->for_each_entry([&](Index i, Index /*col*/, T value) { sums[i] += std::abs(value); });
  std::vector<double> of_ranks(state_->ranks.size());
  state_->ranks.all_gather(std::array{largest_of(sums)}, of_ranks);
  return largest_of(of_ranks);
}

template <Scalar T>
void SparseMatrix<T>::multiply(const MatrixArgument<const T>& x, const MatrixArgument<T>& y) const {
  state_->check("multiply", x, y);
  as_team(state_->ranks, [&](Team& /*team*/) { state_->multiply(x, y); });
}

template <Scalar T>
IterativeReport SparseMatrix<T>::solve(const MatrixArgument<const T>& b, const MatrixArgument<T>& x,
                                       const IterativeOptions& options) const {
  State& state = *state_;
  state.check("solve", b, x);
  bool has_failed_together = false;
  const tilework::detail::RowShare<T> share{
      .a = {local_rows(), local_rows(), [&](const auto& from, const auto& to) { state.multiply(from, to); }},
      .own = state.own,
      .others = state.others,
      .add_up = [&](std::span<double> sums) { state.ranks.all_reduce(sums, sums); },
      .together =
          [&](FunctionRef<void()> work) {
            has_failed_together = true;
            together(state.ranks, work);
            has_failed_together = false;
          },
      .first_row = first_row()};
  try {
    return tilework::detail::solve_row_share<T>(state.ranks.context(), share, b, x, options);
  } catch (const std::exception& error) {
    if (!has_failed_together) mpi::abort_job(error.what());
    throw;
  }
}

#define INSTANTIATE(T) template class SparseMatrix<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::dist
