#include <charconv>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/io/write.hpp>

#include "io/file/name.hpp"
#include "io/file/output.hpp"
#include "io/npy.hpp"

namespace tilework {
namespace {

using io::Output;

enum class Format : char { matrix_market, npy, commas = ',', tabs = '\t', spaces = ' ' };

Format format_named_by(const std::filesystem::path& path) {
  const std::string suffix = io::format_suffix(path);
  if (suffix == ".mtx") return Format::matrix_market;
  if (suffix == ".npy") return Format::npy;
  if (suffix == ".csv") return Format::commas;
  if (suffix == ".tsv") return Format::tabs;
  if (suffix == ".txt" || suffix == ".dat" || suffix.empty()) return Format::spaces;
  throw FileError(
      fmt::format("{}: the name must end in .mtx, .npy, .csv, .tsv, .txt or .dat, and perhaps .gz", path.native()));
}

/// The shortest text that reads back as `x`. A whole number gets ".0", so that "1,5" is never written.
template <RealScalar R>
void write_real(Output& output, R x) {
  std::array<char, 32> buffer;
  const std::string_view text(buffer.begin(), std::to_chars(buffer.begin(), buffer.end(), x).ptr);
  output.write(text);
  if (std::ranges::all_of(text.substr(1), io::is_digit)) output.write(".0");
}

/// In a table a complex number is 1.0+2.0j, which NumPy and MATLAB both read.
template <Scalar T>
void write_element(Output& output, Format format, T x, bool ends_line) {
  if (format == Format::npy) return output.write({reinterpret_cast<const char*>(&x), sizeof x});
  const bool is_table = format != Format::matrix_market;
  write_real(output, std::real(x));
  if constexpr (ComplexScalar<T>) {
    output.write(!is_table ? " " : std::signbit(x.imag()) ? "" : "+");
    write_real(output, x.imag());
    if (is_table) output.write("j");
  }
  const char end = is_table && !ends_line ? static_cast<char>(format) : '\n';
  output.write({&end, 1});
}

/// Of version 1.
template <Scalar T>
std::string npy_header(Indices<2> extents, bool is_vector, bool by_columns) {
  std::string header = fmt::format(
      "{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({},{}), }}", RealScalar<T> ? 'f' : 'c', sizeof(T),
      by_columns && extents[1] > 1 ? "True" : "False", extents[0], is_vector ? "" : fmt::format(" {}", extents[1]));
  constexpr Index preamble = io::npy_magic.size() + 4;
  constexpr Index alignment = 64;
  header.resize(round_up(preamble + std::ssize(header) + 1, alignment) - preamble, ' ');
  header.back() = '\n';
  return fmt::format("{}{:c}{:c}{:c}{:c}{}", io::npy_magic, 1, 0, header.size(), 0, header);
}

}  // namespace

template <Scalar T>
struct MatrixWriter<T>::State {
  Format format;
  bool is_by_columns;
  Index line_length, lines_left;
  Output output;
};

template <Scalar T>
MatrixWriter<T>::MatrixWriter(const std::filesystem::path& path, Indices<2> extents, const WriterOptions& options) {
  const auto [m, n] = extents;
  const Format format = format_named_by(path);
  if (options.is_vector && n != 1)
    throw Error(fmt::format("MatrixWriter: it is {}×{}, but a vector has one column", m, n));
  const bool is_table = format != Format::matrix_market && format != Format::npy;
  if (is_table && (m == 0 || n == 0))
    throw FileError(fmt::format("{}: a table cannot hold a {}×{} matrix; use .npy or .mtx", path.native(), m, n));
  const bool by_columns = format == Format::npy ? options.by_columns : !is_table;
  state_.reset(new State{format, by_columns, by_columns ? m : n,
                         m == 0 || n == 0 ? 0
                         : by_columns     ? n
                                          : m,
                         Output(path)});
  if (format == Format::npy) state_->output.write(npy_header<T>(extents, options.is_vector, by_columns));
  if (format == Format::matrix_market)
    state_->output.write(
        fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", RealScalar<T> ? "real" : "complex", m, n));
}

template <Scalar T>
MatrixWriter<T>::~MatrixWriter() = default;

template <Scalar T>
bool MatrixWriter<T>::is_by_columns() const {
  return state_->is_by_columns;
}

template <Scalar T>
void MatrixWriter<T>::append(const MatrixView<const T>& lines) {
  if (!lines.device().is_cpu())
    throw Error(fmt::format("write_matrix: a is on {}; copy it to the host", to_string(lines.device())));
  if (lines.empty()) return;
  if (lines.rows() != state_->line_length || lines.cols() > state_->lines_left) {
    throw Error(fmt::format("MatrixWriter: these are {} lines of {}, but the file lacks {} of {}", lines.cols(),
                            lines.rows(), state_->lines_left, state_->line_length));
  }
  state_->lines_left -= lines.cols();
  for (Index j = 0; j < lines.cols(); ++j) {
    for (Index i = 0; i < lines.rows(); ++i)
      write_element(state_->output, state_->format, lines(i, j), i + 1 == lines.rows());
  }
}

template <Scalar T>
std::optional<std::filesystem::path> MatrixWriter<T>::share() {
  auto name = state_->format == Format::npy ? state_->output.share() : std::nullopt;
  if (name) state_->lines_left = 0;
  return name;
}

template <Scalar T>
void MatrixWriter<T>::finish() {
  if (state_->lines_left > 0)
    throw Error(fmt::format("MatrixWriter: the file still lacks {} lines", state_->lines_left));
  state_->output.finish();
}

template <Scalar T>
void MatrixWriter<T>::commit() {
  finish();
  state_->output.commit();
}

template <Scalar T>
void detail::write_matrix(const std::filesystem::path& path, const MatrixView<const T>& a, bool is_vector) {
  MatrixWriter<T> writer(path, a.extents(), {is_vector, std::abs(a.row_stride()) <= std::abs(a.col_stride())});
  writer.append(writer.is_by_columns() ? a : a.transposed());
  writer.commit();
}

template <Scalar T>
void write_matrix(const std::filesystem::path& path, const SparseView<T>& a) {
  if (io::format_suffix(path) != ".mtx")
    throw FileError(fmt::format("{}: the name of a sparse matrix must end in .mtx, and perhaps .gz", path.native()));
  Output output(path);
  output.write(fmt::format("%%MatrixMarket matrix coordinate {} general\n{} {} {}\n",
                           RealScalar<T> ? "real" : "complex", a.rows(), a.cols(), a.entries()));
  a.for_each_entry([&](Index i, Index j, T value) {
    for (const Index index : {i, j}) {
      output.write(fmt::format_int(index + 1).c_str());
      output.write(" ");
    }
    write_element(output, Format::matrix_market, value, true);
  });
  output.commit();
}

void detail::write_text(const std::filesystem::path& path, std::string_view text) {
  Output output(path);
  output.write(text);
  output.commit();
}

void require_writable(const std::filesystem::path& path) {
  format_named_by(path);
  if (!io::is_stream(path)) const Output discarded(path);
}

#define INSTANTIATE(T)                                                            \
  template class MatrixWriter<T>;                                                 \
  template void write_matrix(const std::filesystem::path&, const SparseView<T>&); \
  template void detail::write_matrix(const std::filesystem::path&, const MatrixView<const T>&, bool);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
