// The Matrix Market exchange formats (Boisvert, Pozo and Remington, 1996).
#pragma once

#include <tilework/io/read.hpp>

#include "io/file/input.hpp"
#include "io/symmetry.hpp"
#include "io/text/cells.hpp"

namespace tilework::io {

/// Whether a line is the banner, "%%MatrixMarket …".
bool is_matrix_market_banner(std::string_view line);

enum class Field { real, integer, complex, pattern };

/// Streams the file, so it needs no memory beyond the matrix.
class MatrixMarketReader {
 public:
  /// Reads up to the size line.
  MatrixMarketReader(Input& input, const ReadOptions& options);

  const MatrixInfo& info() const { return info_; }

  /// Into a matrix of zeros.
  template <Scalar T>
  void read(const MatrixView<T>& a);
  template <Scalar T>
  void stream(FunctionRef<void(const MatrixEntry<T>&)> take);

 private:
  template <Scalar T>
  struct Entry {
    Index row = 0;
    Index col = 0;
    T value = 1;
  };

  void read_banner();
  void read_size();
  /// The next line that is neither blank nor a comment.
  std::optional<std::string_view> next_line();

  /// Calls `visit(entry)` on each that is listed.
  template <Scalar T, class Visit>
  void for_each_entry(const Visit& visit);
  template <Scalar T>
  void read_coordinates(const MatrixView<T>& a);

  /// Reads the line that follows `done` of the `total` entries. An array's entry keeps the position that it is given.
  template <Scalar T>
  void read_entry(Index done, Index total, Entry<T>& entry);
  template <Scalar T>
  bool scan_plain_entry(std::string_view line, Entry<T>& entry) const;
  template <Scalar T>
  void parse_entry(std::string_view line, Entry<T>& entry);
  template <RealScalar R>
  R parse_value(std::string_view text);
  Index parse_integer(std::string_view text, std::string_view role) const;
  void require_end(Index total);

  int indices_per_line() const { return !is_coordinate_ ? 0 : info_.is_vector ? 1 : 2; }
  int values_per_line() const { return field_ == Field::pattern ? 0 : field_ == Field::complex ? 2 : 1; }

  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    input_.refuse(lines_.number, cause, std::forward<Arguments>(arguments)...);
  }

  Input& input_;
  ReadOptions options_;
  Lines lines_;
  Cells cells_;
  MatrixInfo info_;
  bool is_coordinate_ = false;
  Field field_ = Field::real;
  Symmetry symmetry_ = Symmetry::general;
  Index entries_ = 0;
  Index size_line_ = 0;
  bool has_decimal_commas_ = false;
};

}  // namespace tilework::io
