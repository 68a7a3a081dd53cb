// A table whose rows are "i j value", as MATLAB's spconvert takes them.
#include <set>

#include "io/table/reader.hpp"
#include "io/text/number.hpp"

namespace tilework::io {

// A matrix with an empty row or column would be of no use, so every index must occur, unless a last row of zero value
// states the size.
std::optional<Indices<2>> TableReader::shape_as_triplets() const {
  if ((layout_.cols != 3 && layout_.cols != 4) || layout_.label_cols > 0) return std::nullopt;
  std::array<std::set<double>, 2> seen;
  bool states_size = false;
  Cells cells;
  for (Rows rows = layout_.body; const auto line = rows.next();) {
    split(*line, layout_.delimiter, cells);
    if (std::ssize(cells) != layout_.cols) return std::nullopt;
    double value = 0;
    states_size = parse_number(cells[2].text, layout_.mark, value) == Parsed::finite && value == 0;
    for (std::size_t axis = 0; axis < 2; ++axis) {
      double index = 0;
      if (parse_number(cells[axis].text, layout_.mark, index) != Parsed::finite) return std::nullopt;
      if (index < 1 || index > 0x1p53 || index != std::floor(index)) return std::nullopt;
      seen[axis].insert(index);
      states_size = states_size && index == *seen[axis].rbegin();
    }
  }
  const auto is_covered = [&](const std::set<double>& indices) {
    return indices.size() > 1 && (states_size || *indices.rbegin() == static_cast<double>(indices.size()));
  };
  if (!std::ranges::all_of(seen, is_covered)) return std::nullopt;
  return Indices<2>{static_cast<Index>(*seen[0].rbegin()), static_cast<Index>(*seen[1].rbegin())};
}

void TableReader::read_triplets() {
  if (layout_.cols != 3 && layout_.cols != 4) {
    input_.refuse(layout_.first_line, "this row has {} values, but a triplet is a row, a column and a value",
                  layout_.cols);
  }
  info_.rows = info_.cols = 0;
  info_.entries = layout_.rows;
  info_.is_complex = layout_.is_complex || layout_.cols == 4;
  for (Index k = 0; k < layout_.rows; ++k) {
    std::array<std::complex<double>, 4> row{};
    read_row(row.data());
    for (const std::complex<double> index : {row[0], row[1]}) {
      if (index != std::floor(index.real()) || !(index.real() >= 1 && index.real() <= 0x1p53))
        input_.refuse(unread_.line(), "an index is {}, but must be a whole number from 1 up", index.real());
    }
    const auto i = static_cast<Index>(row[0].real()), j = static_cast<Index>(row[1].real());
    triplets_.push_back({i - 1, j - 1, row[2] + std::complex<double>(0, 1) * row[3]});
    info_.rows = std::max(info_.rows, i);
    info_.cols = std::max(info_.cols, j);
  }
  const auto& first = triplets_.front();
  if (first.row + 1 == info_.rows && first.col + 1 == info_.cols && layout_.rows > 1 &&
      first.value == static_cast<double>(layout_.rows - 1)) {
    input_.refuse(layout_.first_line,
                  "this row could be an entry, or the size and the number of entries; if it is the size, start it with "
                  "#, and otherwise move it down");
  }
}

}  // namespace tilework::io
