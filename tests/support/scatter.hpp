// Matrices laid out in every awkward way, in memory that notices a stray access.
#pragma once

#include <cstring>
#include <memory>
#include <random>

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <tilework/array/array.hpp>

namespace tilework::test {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}

  Index between(Index least, Index most) { return least + static_cast<Index>(engine_() % (most - least + 1)); }
  bool one_in(Index count) { return between(1, count) == 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, std::ssize(choices) - 1)];
  }
  /// Up to `most`, and often tiny.
  Index extent(Index most) { return between(0, one_in(4) ? std::min<Index>(most, 4) : most); }

 private:
  std::mt19937 engine_;
};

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

    const std::size_t page = sysconf(_SC_PAGESIZE);
    size_ = (span * sizeof(T) / page + 1) * page;
    const std::size_t mapped = size_ + 2 * page;
    memory_ = {static_cast<char*>(mmap(nullptr, mapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)),
               [mapped](char* start) { munmap(start, mapped); }};
    bytes_ = memory_.get() + page;
    mprotect(bytes_, size_, PROT_READ | PROT_WRITE);
    std::memset(bytes_, filler, size_);

    T* const first = reinterpret_cast<T*>(dice.one_in(4) ? bytes_ : bytes_ + size_ - span * sizeof(T));
    view_ = {first, {run, runs}, {step, leading}};
    if (row_major) view_ = view_.transposed();
    for (const int axis : {0, 1}) view_ = dice.one_in(10) ? view_.reversed(axis) : view_;
    for (Index j = 0; j < values.cols(); ++j) {
      for (Index i = 0; i < values.rows(); ++i) view_(i, j) = values(i, j);
    }
  }

  MatrixView<T> view() const { return view_; }

  bool gaps_are_untouched() const {
    std::string copy(bytes_, size_);
    for (Index j = 0; j < view_.cols(); ++j) {
      for (Index i = 0; i < view_.rows(); ++i) {
        std::memset(&copy[reinterpret_cast<char*>(view_.pointer(i, j)) - bytes_], filler, sizeof(T));
      }
    }
    return copy == std::string(size_, filler);
  }

  std::string description() const {
    return fmt::format("{}×{} with strides {}, {}", view_.rows(), view_.cols(), view_.row_stride(), view_.col_stride());
  }

 private:
  static constexpr char filler = '\xff';

  std::shared_ptr<char> memory_;
  char* bytes_ = nullptr;
  std::size_t size_ = 0;
  MatrixView<T> view_;
};

}  // namespace tilework::test
