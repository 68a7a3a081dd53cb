// The epilogue of Hopper's warpgroups. Sums stay in the registers where wgmma left them until they are finished, and
// leave by TMA stores, which go on while the next job is multiplied. It rounds exactly as finish.hpp does.
#pragma once

#include <tilework/blas/gpu/finish.hpp>
#include <tilework/blas/gpu/tensor_maps.hpp>

namespace tilework::detail::gpu {

/// A warp finishes a piece of this many rows and columns at a time.
inline constexpr int piece_rows = 16, piece_cols = 64;

/// A lane's part of a piece, placed as in `WarpgroupSums`.
inline constexpr int piece_items = piece_rows * piece_cols / 32;
using PieceSums = float[piece_items];

/// Lines of 128 bytes of C, as a bulk copy has them in shared memory.
template <int Rows>
using Lines = MatrixTile<std::byte, Rows>;

/// Whether bulk copies can move C, and the scales and the bias are vectors.
inline bool suits_box_epilogue(const Problem& problem) {
  const AnyMatrix& c = problem.c;
  const auto is_vector = [](const AnyMatrix& x) { return x.data == nullptr || x.row_stride == 0 || x.col_stride == 0; };
  const bool is_plain = !has_alpha(problem) && !reads_c(problem) && !problem.has_epilogue();
  const bool has_format = c.format == NumberFormat::i32 ? is_plain : is_among(common_formats<float>, c.format);
  const auto is_boxed = [&](const AnyMatrix& x) {
    return x.format == c.format && x.count == c.count && !x.indirect && x.col_stride == 1 && has_tensor_map(x);
  };
  return has_format && problem.splits == 1 && is_boxed(c) && is_boxed(problem.old()) && !problem.has_late_steps() &&
         is_vector(problem.row_scales) && is_vector(problem.col_scales) && is_vector(problem.bias);
}

/// The epilogue for the piece at (row, col) of C.
struct BoxEpilogue {
  const Problem& problem;
  simt::Warp warp;
  Index number, row, col;

  TILEWORK_DEVICE void scale(PieceSums& x) const {
    if (has_alpha(problem)) {
      const auto alpha = coefficient<float>(problem.alpha);
      TILEWORK_UNROLL
      for (float& item : x) item *= alpha;
    }
    TILEWORK_UNROLL_BY(1)
    for (int step = 0; step < 2; ++step)
      combine(x, step == 0 ? problem.row_scales : problem.col_scales, std::multiplies<>());
  }

  /// The piece of C, a matrix of T, starts at row `first_row` of `old[0]`. One of floats goes on in `old[1]`.
  template <class T, int Rows>
  TILEWORK_DEVICE void add_old(PieceSums& x, float beta, const Lines<Rows>* old, int first_row) const {
    TILEWORK_UNROLL
    for (int k = 0; k < piece_items; k += 2) {
      T pair[2];
      const auto word = *reinterpret_cast<const simt::Word<sizeof(pair)>*>(address<T>(old, k) + first_row * 128);
      __builtin_memcpy(static_cast<void*>(pair), &word, sizeof(pair));
      x[k] += beta * cast<float>(pair[0]);
      x[k + 1] += beta * cast<float>(pair[1]);
    }
  }

  TILEWORK_DEVICE void add_bias_and_activate(PieceSums& x) const {
    combine(x, problem.bias, std::plus<>());
    if (problem.activation == Activation::none && !problem.clamps) return;
    TILEWORK_UNROLL
    for (float& item : x) item = clamped(problem, activated(problem, item));
  }

  /// The warp's two buffers alternate, and `stores` counts their uses. An i32 passes as the float with its bits.
  template <class T>
  TILEWORK_DEVICE void store(const PieceSums& x, const TensorMap& map, Lines<piece_rows> (&buffers)[2],
                             int& stores) const {
    constexpr int box_cols = 128 / sizeof(T), per_box = box_cols / 2;
    TILEWORK_UNROLL
    for (int first = 0; first < piece_items; first += per_box) {
      Lines<piece_rows>* const buffer = &buffers[stores++ % 2];
      if (warp.lane() == 0) wait_for_box_stores<1>();
      warp.barrier();
      TILEWORK_UNROLL
      for (int k = 0; k < per_box; k += 2) {
        auto* const to = reinterpret_cast<simt::Word<2 * sizeof(T)>*>(address<T>(buffer, k));
        if constexpr (sizeof(T) == 2) {
          *to = {convert_pair<T>(x[first + k], x[first + k + 1])};
        } else {
          *to = {std::bit_cast<std::uint32_t>(x[first + k]), std::bit_cast<std::uint32_t>(x[first + k + 1])};
        }
      }
      fence_for_boxes();
      warp.barrier();
      if (warp.lane() == 0) {
        start_box_store(map, static_cast<int>(col) + 2 * first, static_cast<int>(row), static_cast<int>(number),
                        buffer);
      }
    }
  }

 private:
  /// The address in `tiles` of the lane's item k, which is a T.
  template <class T, class Tile>
  TILEWORK_DEVICE auto* address(Tile* tiles, int k) const {
    constexpr int box_cols = 128 / sizeof(T);
    const Place place = WarpgroupSums<piece_cols>::place(warp.lane(), k % (box_cols / 2));
    return tiles[k / (box_cols / 2)].template at<Major::terms>(place.row, place.col * static_cast<int>(sizeof(T)));
  }

  /// x = op(x, y) for a vector y, if there is one. A lane reads two of its items: those for its own rows, or for two
  /// columns that it passes to the others.
  template <class Operator>
  TILEWORK_DEVICE void combine(PieceSums& x, const AnyMatrix& y, const Operator& op) const {
    if (y.data == nullptr) return;
    const bool is_by_row = y.col_stride == 0;
    const int lane = warp.lane();
    float own[2];
    visit_format<formats_where([](NumberFormat format) { return !is_complex_format(format); })>(
        y.format, [&]<class T>(T /*zero*/) {
          TILEWORK_UNROLL
          for (int k = 0; k < 2; ++k) {
            const Index offset = is_by_row ? std::min(row + lane / 4 + 8 * k, problem.c.rows - 1) * y.row_stride
                                           : std::min(col + 2 * lane + k, problem.c.cols - 1) * y.col_stride;
            own[k] = cast<float>(y.address<const T>(number)[offset]);
          }
        });
    TILEWORK_UNROLL
    for (int k = 0; k < piece_items; k += 4) {
      const float left = warp.shuffle(own[0], k + lane % 4), right = warp.shuffle(own[1], k + lane % 4);
      x[k] = op(x[k], is_by_row ? own[0] : left);
      x[k + 1] = op(x[k + 1], is_by_row ? own[0] : right);
      x[k + 2] = op(x[k + 2], is_by_row ? own[1] : left);
      x[k + 3] = op(x[k + 3], is_by_row ? own[1] : right);
    }
  }
};

}  // namespace tilework::detail::gpu
