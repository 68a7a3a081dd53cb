#include "matrix/source.hpp"

#include <charconv>

#include <fmt/format.h>

namespace tilework::cli {
namespace {

/// From N or MxN.
MatrixInfo random_shape(const std::string& text) {
  const std::size_t cross = text.find_first_of("xX");
  const auto number = [&](std::string_view word) {
    Index value = 0;
    if (std::from_chars(word.begin(), word.end(), value).ptr == word.end() && value >= 1) return value;
    throw Error(fmt::format("--random is {}, but must be N or MxN, each at least 1", text));
  };
  const std::string_view whole = text;
  return {.rows = number(whole.substr(0, cross)), .cols = number(whole.substr(cross + 1)), .location = "--random"};
}

}  // namespace

MatrixSource::MatrixSource(const MatrixOptions& options) : seed_(options.seed) {
  ReadOptions reading = options.reading;
  reading.square = true;
  info_ = options.random ? random_shape(*options.random) : reader_.emplace(*options.a, reading).info();
}

MatrixSource::MatrixSource(const std::string& path, const ReadOptions& reading)
    : reader_(std::in_place, path, reading), info_(reader_->info()) {}

void MatrixSource::refuse_shape(const std::string& message) {
  constexpr double quickly_read = 1e7;
  if (reader_ && static_cast<double>(info_.rows) * static_cast<double>(info_.cols) < quickly_read)
    reader_->read<std::complex<double>>();
  throw Error(message);
}

void MatrixSource::require_square(std::string_view reason) {
  if (info_.rows == info_.cols) return;
  refuse_shape(
      fmt::format("{}: the matrix is {}×{}, but must be square{}", info_.location, info_.rows, info_.cols, reason));
}

void MatrixSource::require_unambiguous(std::optional<Index> rows_of_b) const {
  if (!info_.triplet_shape || info_.rows == info_.cols) return;
  const auto [rows, cols] = *info_.triplet_shape;
  if (rows_of_b == info_.rows && rows != info_.rows) return;
  throw Error(fmt::format(
      "{}: the table is ambiguous: it could be a {}×{} matrix, or rows 'i j value' of a {}×{} one; say which with "
      "--no-triplets or --triplets",
      info_.location, info_.rows, info_.cols, rows, cols));
}

bool MatrixSource::fits_single(bool is_complex, bool by_rows) {
  if (!reader_ || info_.is_single) return true;
  const auto fits = [&]<Scalar T>(T /*zero*/) {
    require_memory(
        fmt::format("{}: narrowing a {}×{} matrix to single precision", info_.location, info_.rows, info_.cols),
        1.5 * static_cast<double>(info_.rows) * static_cast<double>(info_.cols) * sizeof(T));
    const Matrix<T>& a = wide_.emplace<Matrix<T>>(reader_->read<T>());
    std::vector<double> rows(a.rows()), cols(a.cols());
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) {
        const double size = std::max(std::abs(std::real(a(i, j))), std::abs(std::imag(a(i, j))));
        rows[i] = std::max(rows[i], size);
        cols[j] = std::max(cols[j], size);
      }
    }
    return std::ranges::all_of(cols, suits_single) && (!by_rows || std::ranges::all_of(rows, suits_single));
  };
  return is_complex ? fits(std::complex<double>()) : fits(double());
}

template <Scalar T>
Matrix<T> MatrixSource::load(const Context& context, Progress& progress, Structure if_random) {
  progress.begin(reader_ ? "reading" : "generating");
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;
  if (auto* const held = std::get_if<Matrix<Wide>>(&wide_)) {
    Matrix<Wide> wide = std::move(*held);
    if constexpr (std::same_as<T, Wide>) {
      return wide;
    } else {
      auto narrow = Matrix<T>::uninitialized(wide.extents());
      std::ranges::transform(wide.elements(), narrow.data(), [](Wide x) { return static_cast<T>(x); });
      return narrow;
    }
  }
  if (reader_) return reader_->read<T>();
  auto a = Matrix<T>::uninitialized({info_.rows, info_.cols});
  fill_random_block(context, a.view(), {}, a.rows(), if_random, seed_);
  return a;
}

template Matrix<float> MatrixSource::load(const Context&, Progress&, Structure);
template Matrix<double> MatrixSource::load(const Context&, Progress&, Structure);
template Matrix<std::complex<float>> MatrixSource::load(const Context&, Progress&, Structure);
template Matrix<std::complex<double>> MatrixSource::load(const Context&, Progress&, Structure);

}  // namespace tilework::cli
