#pragma once

#include <tilework/array/view.hpp>

#include "base/arithmetic.hpp"

namespace tilework {

/// Walks through a matrix in memory order and asks for its cache lines, a few at each step. A kernel steps it from its
/// inner loop, so that the next block arrives from memory while this one is being multiplied.
class Prefetcher {
 public:
  Prefetcher() = default;

  template <class T>
  explicit Prefetcher(MatrixView<T> a) {
    if (a.row_stride() != 1) a = a.transposed();
    if (a.row_stride() != 1 || a.empty()) return;
    const bool gapless = a.col_stride() == a.rows();
    run_ = reinterpret_cast<const char*>(a.data());
    run_bytes_ = (gapless ? a.size() : a.rows()) * size_of<T>;
    run_stride_ = a.col_stride() * size_of<T>;
    runs_left_ = gapless ? 1 : a.cols();
  }

  bool done() const { return runs_left_ == 0; }

  /// Steps of `lines` lines that remain.
  Index steps(Index lines) const { return runs_left_ * divide_up(run_bytes_, lines * cache_line); }

  template <int Lines>
  [[gnu::always_inline]] void step() {
    for (int line = 0; line < Lines; ++line) __builtin_prefetch(run_ + offset_ + line * cache_line, 0, 2);
    offset_ += Lines * cache_line;
    if (offset_ >= run_bytes_) {
      __builtin_prefetch(run_ + run_bytes_ - 1, 0, 2);  // An unaligned run ends in one line more.
      offset_ = 0;
      run_ += run_stride_;
      --runs_left_;
    }
  }

 private:
  const char* run_ = nullptr;
  Index offset_ = 0;
  Index run_bytes_ = 0;
  Index run_stride_ = 0;
  Index runs_left_ = 0;
};

}  // namespace tilework
