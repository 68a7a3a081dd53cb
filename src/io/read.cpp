#include <variant>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/io/read.hpp>

#include "io/file/name.hpp"
#include "io/matrix_market.hpp"
#include "io/npy.hpp"
#include "io/table/reader.hpp"

namespace tilework {
namespace {

using Format = std::variant<io::MatrixMarketReader, io::NpyReader, io::TableReader>;

/// The contents decide. The name matters only in that a damaged .mtx or .npy file must not pass for a table.
Format open_format(io::Input& input, const std::string& suffix, const ReadOptions& options) {
  if (input.peek(1).empty()) input.refuse(0, "the file is empty");
  if (input.peek(io::npy_magic.size()) == io::npy_magic || suffix == ".npy") return io::NpyReader(input, options);

  input.begin_text();
  std::string start(input.peek(4 * kib));
  if (io::contains(start, '\0')) {
    input.refuse(0, "is not Matrix Market, .npy or a text table; save a workbook as CSV, and unpack an archive");
  }
  std::ranges::replace(start, '\r', '\n');
  bool has_banner = false;
  for (io::Lines lines{start}; const auto line = lines.next();) has_banner |= io::is_matrix_market_banner(*line);
  if (has_banner || suffix == ".mtx") return io::MatrixMarketReader(input, options);
  return io::TableReader(input, options);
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
      info_(std::visit([](const auto& format) { return format.info(); }, state_->format)) {}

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
  template Matrix<T> MatrixReader::read<T>();                                   \
  template void MatrixReader::stream(FunctionRef<void(const MatrixEntry<T>&)>); \
  template void MatrixReader::read_run(Index, std::span<T>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
