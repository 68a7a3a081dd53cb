// Reading Matrix Market files, NumPy's .npy and text tables, gzipped or not. The format is told from the contents.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <tilework/array/array.hpp>

namespace tilework {

enum class DecimalMark { unknown, point, comma };

struct ReadOptions {
  /// Settles a file that could be read with either mark, such as one whose only number is 1,234. A file that shows its
  /// own mark is read by that.
  DecimalMark decimal = DecimalMark::unknown;
  /// Whether a table's first row names its columns even though it holds numbers. Names that are words need no option.
  std::optional<bool> header = std::nullopt;
  /// What the shape is likely to be, which settles some small tables. Neither is checked.
  bool square = false;
  std::optional<Index> rows = std::nullopt;
  /// Whether to accept NaN and infinity.
  bool allow_non_finite = false;
};

/// What is known of a file before its values are read.
struct MatrixInfo {
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
  /// The file holds a one-dimensional array, which is read as one column.
  bool is_vector = false;
  /// How a table was found to be written, and whether that took ReadOptions::decimal. Other formats have no delimiter.
  char delimiter = 0;
  DecimalMark decimal = DecimalMark::unknown;
  bool settled_by_decimal_option = false;
  /// Where the shape comes from, to begin a message with: "k.mtx:3".
  std::string location = {};
};

/// Reads a file in two steps, so that its shape and type can decide what to do with it. Throws FileError.
class TILEWORK_API MatrixReader {
 public:
  explicit MatrixReader(const std::filesystem::path& path, const ReadOptions& options = {});
  MatrixReader(MatrixReader&&) noexcept;
  MatrixReader& operator=(MatrixReader&&) noexcept;
  ~MatrixReader();

  const MatrixInfo& info() const { return info_; }

  /// The values, each rounded once to T. Closes the file, so it can be called once. Throws OutOfMemory, before
  /// allocating anything, if they cannot fit.
  template <Scalar T>
  Matrix<T> read();

 private:
  struct State;
  std::unique_ptr<State> state_;
  MatrixInfo info_;
};

template <Scalar T>
Matrix<T> read_matrix(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return MatrixReader(path, options).read<T>();
}

}  // namespace tilework
