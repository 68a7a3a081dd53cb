#pragma once

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/blas/any_matrix.hpp>

namespace tilework::blas {

/// Walks through a matrix in memory order and asks for its cache lines, a few at each step. A kernel steps it from its
/// inner loop, so that the next block arrives from memory while this one is being multiplied.
class Prefetcher {
 public:
  Prefetcher() = default;

  template <class T>
  explicit Prefetcher(const MatrixView<T>& a) : Prefetcher(a.data(), size_of<T>, a.extents(), a.strides()) {}
  explicit Prefetcher(const AnyMatrix& a)
      : Prefetcher(a.data, element_size(a.format), {a.rows, a.cols}, {a.row_stride, a.col_stride}) {}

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
  Prefetcher(const void* data, Index element_bytes, Indices<2> extents, Indices<2> strides) {
    const int along = strides[0] == 1 ? 0 : 1;
    const int across = 1 - along;
    if (strides[along] != 1 || extents[0] == 0 || extents[1] == 0) return;
    const bool gapless = strides[across] == extents[along];
    run_ = static_cast<const char*>(data);
    run_bytes_ = extents[along] * (gapless ? extents[across] : 1) * element_bytes;
    run_stride_ = strides[across] * element_bytes;
    runs_left_ = gapless ? 1 : extents[across];
  }

  const char* run_ = nullptr;
  Index offset_ = 0;
  Index run_bytes_ = 0;
  Index run_stride_ = 0;
  Index runs_left_ = 0;
};

}  // namespace tilework::blas
