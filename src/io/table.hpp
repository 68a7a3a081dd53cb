// Text tables, as NumPy, MATLAB, R, pandas and spreadsheets save them.
#pragma once

#include "io/table_layout.hpp"

namespace tilework::io {

/// Holds the whole text in memory, because its shape and spelling are known only at its end.
class TableReader {
 public:
  TableReader(Input& input, const ReadOptions& options);

  const MatrixInfo& info() const { return info_; }

  template <Scalar T>
  void read(const MatrixView<T>& a);

 private:
  template <Scalar T>
  bool scan_plain_row(std::string_view line, T* row);
  template <Scalar T>
  void parse_row(std::string_view line, Index number, T* row);
  void check_labels(Index number) const;

  const Input& input_;
  ReadOptions options_;
  TableLayout layout_;
  MatrixInfo info_;
  Cells cells_;
  std::string respelled_;
};

}  // namespace tilework::io
