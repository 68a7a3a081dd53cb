#include <variant>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/io/read.hpp>

#include "io/file/name.hpp"
#include "io/held/matrix.hpp"
#include "io/matrix_market.hpp"
#include "io/npy.hpp"
#include "io/table/reader.hpp"

namespace tilework {
namespace {

using Format = std::variant<io::MatrixMarketReader, io::NpyReader, io::TableReader, io::HeldMatrix>;

/// The contents decide. The name matters only in that a damaged .mtx or .npy file must not pass for a table.
Format open_format(io::Input& input, const std::string& suffix, const ReadOptions& options) {
  if (input.peek(1).empty()) input.refuse(0, "the file is empty");
  if (input.peek(io::npy_magic.size()) == io::npy_magic || suffix == ".npy") return io::NpyReader(input, options);

  if (input.peek(4) == "PK\3\4" || suffix == ".npz")
    return io::HeldMatrix(input, options, io::read_npz(input, options));
  input.begin_text();
  std::string start(input.peek(4 * kib));
  if (io::contains(start, '\0')) {
    if (start.starts_with("MATLAB ") || suffix == ".mat")
      return io::HeldMatrix(input, options, io::read_mat(input, options));
    input.refuse(0, "is not Matrix Market, .npy, .npz, .mat or text; save a workbook as CSV, and unpack an archive");
  }
  std::ranges::replace(start, '\r', '\n');
  bool has_banner = false;
  for (io::Lines lines{start}; const auto line = lines.next();) has_banner |= io::is_matrix_market_banner(*line);
  if (has_banner || suffix == ".mtx") return io::MatrixMarketReader(input, options);
  if (io::is_harwell_boeing(start)) return io::HeldMatrix(input, options, io::read_harwell_boeing(input, options));
  if (io::is_octave_text(start, options)) return io::HeldMatrix(input, options, io::read_octave_text(input, options));
  return io::TableReader(input, options);
}

/// In a file with a symmetry, an entry may lie in either triangle, but not in both.
template <Scalar T>
void refuse_mirrored_pairs(const MatrixInfo& info, const std::vector<Triplet<T>>& entries,
                           const std::vector<bool>& is_image) {
  std::array<std::vector<Indices<2>>, 2> listed;  // Below and above the diagonal, both as their places below it.
  const auto is_above = [&](std::size_t k) { return !is_image[k] && entries[k].row < entries[k].col; };
  if (std::ranges::count(is_image, true) == 0 ||
      std::ranges::none_of(std::views::iota(std::size_t{0}, entries.size()), is_above))
    return;
  for (std::size_t k = 0; k < entries.size(); ++k) {
    const auto [col, row] = std::minmax(entries[k].row, entries[k].col);
    if (!is_image[k] && row != col && entries[k].value != T{}) listed[is_above(k) ? 1 : 0].push_back({row, col});
  }
  std::ranges::sort(listed[0]);
  for (const auto& [row, col] : listed[1]) {
    if (!std::ranges::binary_search(listed[0], Indices<2>{row, col})) continue;
    throw FileError(
        fmt::format("{0}: ({1}, {2}) and ({2}, {1}) are both listed, which is ambiguous with a symmetry: list one, or "
                    "declare it general",
                    info.location, row + 1, col + 1));
  }
}

}  // namespace

struct MatrixReader::State {
  State(const std::filesystem::path& path, const ReadOptions& options)
      : input(path), format(open_format(input, io::format_suffix(path), options)) {}

  io::Input input;
  Format format;
};

MatrixReader::MatrixReader(const std::filesystem::path& path, const ReadOptions& options)
    : path_(path),
      options_(options),
      state_(std::make_unique<State>(path, options)),
      info_(std::visit([](const auto& format) { return format.info(); }, state_->format)) {
  if (options.triplets == true && !info_.entries) state_->input.refuse(0, "only a text table can be read as triplets");
}

MatrixReader::MatrixReader(MatrixReader&&) noexcept = default;
MatrixReader& MatrixReader::operator=(MatrixReader&&) noexcept = default;
MatrixReader::~MatrixReader() = default;

template <Scalar T>
void MatrixReader::require_readable() const {
  if (!state_) throw Error("MatrixReader: the file has been read already");
  if (info_.is_complex && RealScalar<T>) {
    throw FileError(
        fmt::format("{}: the matrix is complex, so it cannot be read as {}", info_.location, scalar_name<T>));
  }
}

template <Scalar T>
Matrix<T> MatrixReader::read() {
  require_readable<T>();
  require_memory(fmt::format("{}: a {}×{} {} matrix", info_.location, info_.rows, info_.cols, scalar_name<T>),
                 static_cast<double>(info_.rows) * static_cast<double>(info_.cols) * size_of<T>);
  Matrix<T> a(info_.rows, info_.cols);
  const std::unique_ptr<State> state = std::move(state_);
  std::visit([&](auto& format) { format.read(a.view()); }, state->format);
  return a;
}

template <Scalar T>
SparseMatrix<T> MatrixReader::read_sparse() {
  if (std::max(info_.rows, info_.cols) > max_sparse_extent) {
    throw FileError(fmt::format("{}: the matrix is {}×{}, but a sparse one has at most {} rows and columns",
                                info_.location, info_.rows, info_.cols, max_sparse_extent));
  }
  constexpr double bytes_per_line = 3 * sizeof(Index);
  const Index expected = info_.entries.value_or(0);
  require_memory(fmt::format("{}: a sparse {}×{} {} matrix", info_.location, info_.rows, info_.cols, scalar_name<T>),
                 static_cast<double>(expected) * 1.5 * sizeof(Triplet<T>) +
                     bytes_per_line * static_cast<double>(std::max(info_.rows, info_.cols)));
  std::vector<Triplet<T>> entries;
  std::vector<bool> is_image;
  entries.reserve(expected);
  stream<T>([&](const MatrixEntry<T>& entry) {
    if (!info_.entries && entry.value == T{}) return;
    entries.push_back({entry.row, entry.col, entry.value});
    is_image.push_back(entry.is_image);
  });
  refuse_mirrored_pairs(info_, entries, is_image);
  SparseMatrix<T> a = SparseMatrix<T>::from_triplets({info_.rows, info_.cols}, entries);
  a.for_each_entry([&](Index i, Index j, T sum) {
    if (is_finite(sum) || options_.allow_non_finite) return;
    throw FileError(fmt::format("{}: the entries at ({}, {}) add up to more than {} holds", info_.location, i + 1,
                                j + 1, scalar_name<T>));
  });
  return a;
}

template <Scalar T>
void MatrixReader::stream(FunctionRef<void(const MatrixEntry<T>&)> take) {
  require_readable<T>();
  const std::unique_ptr<State> state = std::move(state_);
  std::visit([&](auto& format) { format.stream(take); }, state->format);
}

template <Scalar T>
void MatrixReader::read_run(Index first, std::span<T> values) {
  require_readable<T>();
  if (!info_.is_seekable) throw Error(fmt::format("read_run: {} is not seekable", info_.location));
  if (first < 0 || static_cast<__int128>(first) + std::ssize(values) > static_cast<__int128>(info_.rows) * info_.cols)
    throw Error(fmt::format("read_run: the run lies outside the {}×{} matrix", info_.rows, info_.cols));
  std::get<io::NpyReader>(state_->format).read_run(first, values);
}

#define INSTANTIATE(T)                                                          \
  template SparseMatrix<T> MatrixReader::read_sparse<T>();                      \
  template Matrix<T> MatrixReader::read<T>();                                   \
  template void MatrixReader::stream(FunctionRef<void(const MatrixEntry<T>&)>); \
  template void MatrixReader::read_run(Index, std::span<T>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
