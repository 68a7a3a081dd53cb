// Matrices laid out in every awkward way, in memory that notices a stray access.
#pragma once

#include <fmt/format.h>

#include <tilework/array/array.hpp>

#include "support/checks.hpp"
#include "support/guarded.hpp"

namespace tilework::test {

/// A copy of a matrix with random strides. Its gaps hold NaNs, and its first or last byte touches a forbidden page.
template <class T>
class Scattered {
 public:
  Scattered(const Matrix<T>& values, Dice& dice) {
    const bool row_major = dice.one_in(3);
    const Index step = dice.one_in(6) ? dice.between(2, 3) : 1;
    const Index run = row_major ? values.cols() : values.rows();
    const Index runs = row_major ? values.rows() : values.cols();
    const Index leading = dice.one_in(12) ? (run * step / 512 + 1) * 512 : run * step + dice.pick({0, 0, 1, 5});
    const Index span = values.empty() ? 0 : (run - 1) * step + (runs - 1) * leading + 1;

    memory_ = Guarded(span * sizeof(T), dice.one_in(4), filler);
    T* const first = reinterpret_cast<T*>(memory_.data());
    view_ = {first, {run, runs}, {step, leading}};
    if (row_major) view_ = view_.transposed();
    for (const int axis : {0, 1}) view_ = dice.one_in(10) ? view_.reversed(axis) : view_;
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = 0; i < values.rows(); ++i) view_(i, j) = values(i, j);
    }
  }

  MatrixView<T> view() const { return view_; }

  bool gaps_are_untouched() const {
    const std::span<std::byte> pages = memory_.pages();
    std::vector copy(pages.begin(), pages.end());
    for (Index j = 0; j < view_.cols(); ++j) {
      for (Index i = 0; i < view_.rows(); ++i) {
        std::fill_n(&copy[reinterpret_cast<std::byte*>(view_.pointer(i, j)) - pages.data()], sizeof(T), filler);
      }
    }
    return copy == std::vector(copy.size(), filler);
  }

  std::string description() const {
    return fmt::format("{}×{} with strides {}, {}", view_.rows(), view_.cols(), view_.row_stride(), view_.col_stride());
  }

 private:
  static constexpr std::byte filler{0xff};

  Guarded memory_;
  MatrixView<T> view_;
};

}  // namespace tilework::test
