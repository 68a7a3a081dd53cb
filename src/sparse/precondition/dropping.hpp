// The rule by which an incomplete factorization keeps entries: by their size, and then by their number.
#pragma once

#include <tilework/sparse/preconditioners.hpp>

#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {

template <Scalar T>
class Dropping {
 public:
  Dropping(const char* operation, const Rows<T>& a, const IncompleteOptions& options)
      : a_(a), options_(options), longest_(std::max<Index>(256, 8 * a.entries() / (a.rows() + 1))) {
    require_at_least(operation, "the drop tolerance", options.drop_tolerance);
    require_at_least(operation, "the fill", options.fill, 1);
  }

  bool is_negligible(T value) const { return magnitude(value) < options_.drop_tolerance || value == T{}; }

  /// Ends row i of a triangle with the largest entries of `row` among the columns that `belongs` accepts.
  void keep(Index i, RowAccumulator<T>& row, const auto& belongs, RowBuilder<T>& triangle) {
    kept_.clear();
    for (const Id j : row.columns()) {
      if (belongs(j) && !is_negligible(row[j]) && is_finite(row[j])) kept_.push_back(j);
    }
    // A dense row would be subtracted from every later one, so it has only a share of its entries.
    const double share = std::ceil(options_.fill * static_cast<double>(std::min(std::ssize(a_.row(i)), longest_)) / 2);
    if (static_cast<double>(kept_.size()) > share) {
      const auto end = kept_.begin() + static_cast<Index>(share);
      std::ranges::nth_element(kept_, end, std::greater(), [&](Id j) { return std::pair(magnitude(row[j]), j); });
      kept_.erase(end, kept_.end());
    }
    std::ranges::sort(kept_);
    for (const Id j : kept_) triangle.add(j, row[j]);
    triangle.end_row();
  }

 private:
  const Rows<T>& a_;
  const IncompleteOptions options_;
  const Index longest_;
  std::vector<Id> kept_;
};

/// What is added to a unit diagonal at each attempt to factor (Manteuffel, 1980). The last suits any matrix.
inline constexpr std::array diagonal_shifts{0.0, 1e-3, 4e-3, 0.016, 0.064, 0.25, 1.0, 4.0, 64.0, 1e4, 1e9};

}  // namespace tilework::sparse
