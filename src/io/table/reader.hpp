// Text tables, as NumPy, MATLAB, R, pandas and spreadsheets save them.
#pragma once

#include "io/table/layout.hpp"
#include "io/text/number.hpp"

namespace tilework::io {

/// The shape and spelling of a table are known only at its end, so its text is either held or read twice.
class TableReader {
 public:
  TableReader(Input& input, const ReadOptions& options);

  const MatrixInfo& info() const { return info_; }

  template <Scalar T>
  void read(const MatrixView<T>& a);
  template <Scalar T>
  void stream(FunctionRef<void(const MatrixEntry<T>&)> take);

 private:
  TableLayout survey();
  template <Scalar T>
  void read_row(T* row);
  template <Scalar T>
  bool scan_plain_row(std::string_view line, T* row);
  template <Scalar T>
  Parsed parse_cell(std::string_view text, T& value) const;
  template <Scalar T>
  void parse_row(std::string_view line, Index number, T* row);
  void check_labels(Index number) const;

  // Tables of "i j value" rows: triplets.cpp.
  std::optional<Indices<2>> shape_as_triplets() const;
  void read_triplets();

  Input& input_;
  ReadOptions options_;
  /// The start of the text, if it is read twice.
  std::vector<char> start_;
  TableLayout layout_;
  Rows unread_ = layout_.body;
  MatrixInfo info_;
  Cells cells_;
  std::string respelled_;
  std::vector<MatrixEntry<std::complex<double>>> triplets_;
};

}  // namespace tilework::io
