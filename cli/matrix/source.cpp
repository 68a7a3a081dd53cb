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

template <Scalar T>
const SparseMatrix<T>& MatrixSource::held_sparse() {
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;
  if (std::holds_alternative<std::monostate>(sparse_)) sparse_ = reader_->read_sparse<T>();
  if (!std::holds_alternative<SparseMatrix<T>>(sparse_)) {  // `fits_single` has read it.
    const auto& wide = std::get<SparseMatrix<Wide>>(sparse_);
    std::vector<T> values(wide.values().size());
    std::ranges::transform(wide.values(), values.begin(), [](Wide x) { return static_cast<T>(x); });
    sparse_ = to_sparse(compressed_columns(wide.extents(), wide.pointers(), wide.indices(), values));
  }
  return std::get<SparseMatrix<T>>(sparse_);
}

template <Scalar T>
SparseView<T> MatrixSource::load_sparse(const Context& context, Progress& progress, Structure if_random) {
  if (!reader_) sparse_ = SparseMatrix<T>::from_dense(load<T>(context, progress, if_random));
  progress.begin("reading");
  return held_sparse<T>();
}

bool MatrixSource::fits_single(bool is_complex, bool by_rows) {
  if (!reader_ || info_.is_single) return true;
  const auto fits = [&]<Scalar T>(T /*zero*/) {
    if (is_kept_sparse_) {
      held_sparse<T>();
    } else {
      require_memory(
          fmt::format("{}: narrowing a {}×{} matrix to single precision", info_.location, info_.rows, info_.cols),
          1.5 * static_cast<double>(info_.rows) * static_cast<double>(info_.cols) * sizeof(T));
      wide_ = reader_->read<T>();
    }
    std::vector<double> rows(info_.rows), cols(info_.cols);
    const auto measure = [&](Index i, Index j, T value) {
      const double size = std::max(std::abs(std::real(value)), std::abs(std::imag(value)));
      rows[i] = std::max(rows[i], size);
      cols[j] = std::max(cols[j], size);
    };
    if (is_kept_sparse_) held_sparse<T>().for_each_entry(measure);
    for (Index j = 0; j < info_.cols && !is_kept_sparse_; ++j) {
      const Matrix<T>& a = std::get<Matrix<T>>(wide_);
      for (Index i = 0; i < a.rows(); ++i) measure(i, j, a(i, j));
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
  if (reader_) return is_kept_sparse_ ? to_dense(held_sparse<T>()) : reader_->read<T>();
  auto a = Matrix<T>::uninitialized({info_.rows, info_.cols});
  fill_random_block(context, a.view(), {}, a.rows(), if_random, seed_);
  return a;
}

#define INSTANTIATE(T)                                                         \
  template Matrix<T> MatrixSource::load(const Context&, Progress&, Structure); \
  template SparseView<T> MatrixSource::load_sparse(const Context&, Progress&, Structure);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace tilework::cli
