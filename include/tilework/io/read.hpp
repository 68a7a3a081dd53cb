// Reading matrices from the files of Matrix Market, NumPy, SciPy, MATLAB, Octave and Harwell-Boeing, and from text
// tables. The format is told from the contents.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include <tilework/array/array.hpp>
#include <tilework/base/function_ref.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework {

enum class DecimalMark { unknown, point, comma };

struct ReadOptions {
  /// The decimal mark for an ambiguous file, such as one whose only number is 1,234. It is ignored if the file's own
  /// mark is evident.
  DecimalMark decimal = DecimalMark::unknown;
  /// Whether a table's first row names its columns even though it holds numbers. Names that are words need no option.
  std::optional<bool> header = std::nullopt;
  /// Hints at the shape, which resolve the ambiguity of some small tables. Neither is checked.
  bool square = false;
  std::optional<Index> rows = std::nullopt;
  /// Whether to accept NaN and infinity.
  bool allow_non_finite = false;
  /// A table's text is held in memory, unless it is in a file and longer than this. Then it is read twice, and its
  /// delimiter, titles and labels are told from this much.
  std::optional<Index> most_text_bytes = std::nullopt;
  /// Whether a table's rows are "i j value", counted from 1, or "i j real imaginary". Duplicate entries are summed.
  std::optional<bool> triplets = std::nullopt;
  /// Which matrix of a .mat, .npz or Octave file that has several. A field of a struct is named as in "Problem.A".
  std::optional<std::string> variable = std::nullopt;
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
  /// An .npy file that is neither gzipped nor a pipe can be read in any order. It holds columns or rows.
  bool is_seekable = false;
  bool is_by_columns = false;
  /// Whether the file holds numbers in no more than single precision.
  bool is_single = false;
  /// For a table of three columns that could well be triplets, the shape that those would give.
  std::optional<Indices<2>> triplet_shape = std::nullopt;
  /// Set if the file is sparse: how many entries it lists, with their mirror images counted as many again.
  std::optional<Index> entries = std::nullopt;
};

/// Entries at the same position are to be summed. Where a file declares a symmetry, each entry off the diagonal is
/// followed by its mirror image.
template <Scalar T>
struct MatrixEntry {
  Index row, col;
  T value;
  bool is_image = false;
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

  /// The same in compressed columns, without ever being dense. The zeros of a dense file are left out.
  template <Scalar T>
  SparseMatrix<T> read_sparse();

  // These two are for a matrix that is too large for `read`.

  /// Gives each entry in turn. This too closes the file.
  template <Scalar T>
  void stream(FunctionRef<void(const MatrixEntry<T>&)> take);
  /// From a seekable file, the elements from number `first` on, in its own order.
  template <Scalar T>
  void read_run(Index first, std::span<T> values);

  const std::filesystem::path& path() const { return path_; }
  const ReadOptions& options() const { return options_; }

 private:
  struct State;
  template <Scalar T>
  void require_readable() const;

  std::filesystem::path path_;
  ReadOptions options_;
  std::unique_ptr<State> state_;
  MatrixInfo info_;
};

template <Scalar T>
Matrix<T> read_matrix(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return MatrixReader(path, options).read<T>();
}

template <Scalar T>
SparseMatrix<T> read_sparse(const std::filesystem::path& path, const ReadOptions& options = {}) {
  return MatrixReader(path, options).read_sparse<T>();
}

}  // namespace tilework
