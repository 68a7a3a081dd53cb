#include <charconv>

#include <tilework/io/write.hpp>

#include "base/arithmetic.hpp"
#include "io/file_name.hpp"
#include "io/npy.hpp"
#include "io/output.hpp"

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

template <Scalar T>
void write_matrix_market(Output& output, const MatrixView<const T>& a) {
  output.write(fmt::format("%%MatrixMarket matrix array {} general\n{} {}\n", RealScalar<T> ? "real" : "complex",
                           a.rows(), a.cols()));
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      write_real(output, std::real(a(i, j)));
      if constexpr (ComplexScalar<T>) {
        output.write(" ");
        write_real(output, a(i, j).imag());
      }
      output.write("\n");
    }
  }
}

/// Complex numbers are written 1.0+2.0j, which NumPy and MATLAB both read.
template <Scalar T>
void write_table(Output& output, const MatrixView<const T>& a, char delimiter) {
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.cols(); ++j) {
      write_real(output, std::real(a(i, j)));
      if constexpr (ComplexScalar<T>) {
        if (!std::signbit(a(i, j).imag())) output.write("+");
        write_real(output, a(i, j).imag());
        output.write("j");
      }
      output.write(j + 1 < a.cols() ? std::string_view(&delimiter, 1) : "\n");
    }
  }
}

/// Version 1, in whichever order the matrix lies in memory.
template <Scalar T>
void write_npy(Output& output, const MatrixView<const T>& a, bool is_vector) {
  const bool by_columns = a.cols() > 1 && std::abs(a.row_stride()) <= std::abs(a.col_stride());
  std::string header =
      fmt::format("{{'descr': '<{}{}', 'fortran_order': {}, 'shape': ({},{}), }}", RealScalar<T> ? 'f' : 'c', sizeof(T),
                  by_columns ? "True" : "False", a.rows(), is_vector ? "" : fmt::format(" {}", a.cols()));
  constexpr Index preamble = io::npy_magic.size() + 4;
  constexpr Index alignment = 64;
  header.resize(round_up(preamble + std::ssize(header) + 1, alignment) - preamble, ' ');
  header.back() = '\n';
  output.write(fmt::format("{}{:c}{:c}{:c}{:c}{}", io::npy_magic, 1, 0, header.size(), 0, header));

  const MatrixView<const T> runs = by_columns ? a : a.transposed();
  for (Index j = 0; j < runs.cols(); ++j) {
    for (Index i = 0; i < runs.rows(); ++i) {
      const T value = runs(i, j);
      output.write({reinterpret_cast<const char*>(&value), sizeof value});
    }
  }
}

}  // namespace

template <Scalar T>
void detail::write_matrix(const std::filesystem::path& path, const MatrixView<const T>& a, bool is_vector) {
  if (!a.device().is_cpu())
    throw Error(fmt::format("write_matrix: a is on {}; copy it to the host", to_string(a.device())));
  const Format format = format_named_by(path);
  const bool is_table = format != Format::matrix_market && format != Format::npy;
  if (is_table && a.empty()) {
    throw FileError(
        fmt::format("{}: a table cannot hold a {}×{} matrix; use .npy or .mtx", path.native(), a.rows(), a.cols()));
  }
  Output output(path);
  if (format == Format::matrix_market) write_matrix_market(output, a);
  if (format == Format::npy) write_npy(output, a, is_vector);
  if (is_table) write_table(output, a, static_cast<char>(format));
  output.commit();
}

void write_text(const std::filesystem::path& path, std::string_view text) {
  Output output(path);
  output.write(text);
  output.commit();
}

void require_writable(const std::filesystem::path& path) {
  format_named_by(path);
  if (!io::is_stream(path)) const Output discarded(path);
}

#define INSTANTIATE(T) \
  template void detail::write_matrix(const std::filesystem::path&, const MatrixView<const T>&, bool);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
