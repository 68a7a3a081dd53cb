// Matrix atoms: the ways in which a team of threads multiplies small squares. Each has
//   Element, Sum       The types in a MatrixTile, and of the result
//   units              What the GPU needs
//   team, side, step   The threads that take part, the square's rows and columns, and the terms that it adds
//   sums, place        How many sums a thread holds, and where each lies in the square
//   row_of             The row of a tile that the square's row or column stands for. It may differ, to avoid banks.
//   load, multiply     Reads a thread's fragment of either factor; adds the product of two
//
// A back end supplies the instructions, for which the vendors' manuals give the positions used here.
#pragma once

#include <tilework/base/number_format.hpp>
#include <tilework/simt/matrix_tile.hpp>

namespace tilework::simt::experimental {

/// The instructions with which a GPU multiplies matrices.
enum class MatrixUnits {
  none,
  mma,    ///< NVIDIA's for a warp, from sm_80 on.
  wgmma,  ///< Those, and sm_90a's for four warps, with its copies of whole tiles.
  mfma,   ///< Those of AMD's gfx90a and gfx942.
};

constexpr bool include(MatrixUnits present, MatrixUnits wanted) {
  using enum MatrixUnits;
  return wanted == none || present == wanted || (present == wgmma && wanted == mma);
}

/// Kernels do not use std::complex, whose operators nvcc silently gets wrong.
template <RealScalar R>
struct Complex {
  R real, imag;

  friend constexpr Complex operator+(Complex x, Complex y) { return {x.real + y.real, x.imag + y.imag}; }
  friend constexpr Complex operator*(Complex x, Complex y) {
    return {x.real * y.real - x.imag * y.imag, x.real * y.imag + x.imag * y.real};
  }
};

template <class T>
using SumOf = std::conditional_t<std::integral<T>, std::int32_t, std::conditional_t<sizeof(T) <= 2, float, T>>;

/// What one of Hopper's bulk copies moves: lines of 128 bytes.
struct Box {
  int lines = 64;
  /// For floats on their way to shared memory. `wgmma` itself would drop their last bits.
  bool rounds_to_tf32 = false;
};

}  // namespace tilework::simt::experimental

// Each defines `matrix_units(device)`, which says what this file's kernels can use there; `compiled_units`, the same
// for the code that is being compiled; and the instructions that its GPUs have.
#if defined(__HIPCC__)
#include <tilework/simt/hip/matrix_instructions.hpp>
#elif defined(__CUDACC__)
#include <tilework/simt/cuda/matrix_instructions.hpp>
#elif defined(SYCL_LANGUAGE_VERSION)
#include <tilework/simt/sycl/matrix_instructions.hpp>
#else
#include TILEWORK_EMULATED_MATRIX_INSTRUCTIONS
#endif

namespace tilework::simt::experimental {

/// x·y + sum, with one rounding for each real product. Integers wrap around.
template <class T>
TILEWORK_DEVICE T multiply_add(T x, T y, T sum) {
  if constexpr (std::integral<T>) {
    auto result = static_cast<std::uint32_t>(x) * static_cast<std::uint32_t>(y) + static_cast<std::uint32_t>(sum);
#if defined(__HIP_DEVICE_COMPILE__)
    asm("" : "+v"(result));  // Or the compiler spends minutes reordering a tile's sums.
#endif
    return static_cast<T>(result);
  } else if constexpr (RealScalar<T>) {
    return std::fma(x, y, sum);
  } else {
    return {std::fma(-x.imag, y.imag, std::fma(x.real, y.real, sum.real)),
            std::fma(x.imag, y.real, std::fma(x.real, y.imag, sum.imag))};
  }
}

/// Ordinary multiply-adds, on any GPU. The team is 8×8, and a thread's own square is 16 bytes on a side.
template <class T>
struct Fma {
  using Element = T;
  using Sum = T;
  static constexpr MatrixUnits units = MatrixUnits::none;
  static constexpr int team = 64, step = 16 / sizeof(T), side = 8 * step, sums = step * step;

  static constexpr Place place(int lane, int k) { return {lane % 8 + k % step * 8, lane / 8 + k / step * 8}; }
  static constexpr int row_of(Major major, int i) { return major == Major::terms ? i : i % 8 * step + i / 8; }

  struct Fragment {
    T values[step][step];  // By row, and then by term.
  };

  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block block, int lane, const Tile& tile, int row, int term) {
    const int own = IsRight ? lane / 8 : lane % 8;
    Fragment fragment;
    TILEWORK_UNROLL
    for (int k = 0; k < step; ++k) {
      const Word<16> word =
          block.template load_word<16>(M == Major::terms ? tile.template at<M>(row + own + 8 * k, term)
                                                         : tile.template at<M>(row + own * step, term + k));
      T run[step];
      __builtin_memcpy(run, &word, sizeof(word));
      TILEWORK_UNROLL
      for (int e = 0; e < step; ++e) (M == Major::terms ? fragment.values[k][e] : fragment.values[e][k]) = run[e];
    }
    return fragment;
  }

  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    TILEWORK_UNROLL
    for (int p = 0; p < step; ++p) {
      TILEWORK_UNROLL
      for (int k = 0; k < sums; ++k) d[k] = multiply_add(a.values[k % step][p], b.values[k / step][p], d[k]);
    }
  }
};

#if TILEWORK_HAS_MMA
/// Two mma.sync of 16×8, on 32 bytes of terms. Floats are rounded to tf32. Bytes must be contiguous along the terms.
template <class T>
struct Mma {
  using Element = T;
  using Sum = SumOf<T>;
  static constexpr MatrixUnits units = MatrixUnits::mma;
  static constexpr int team = 32, step = 32 / sizeof(T), side = 16, sums = 8;

  static constexpr Place place(int lane, int k) { return {lane / 4 + k / 2 % 2 * 8, lane % 4 * 2 + k % 2 + k / 4 * 8}; }
  static constexpr int row_of(Major /*major*/, int i) { return i; }

  /// A register holds row lane / 4 and word lane % 4 of one quarter. They are in the order that the instruction needs
  /// them in: A's quarters go down and then across, and B's across and then down.
  struct Fragment {
    std::uint32_t registers[4];
  };

  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block /*block*/, int lane, const Tile& tile, int row, int term) {
    Fragment fragment = load_unrounded<M, IsRight>(lane, tile, row, term);
    if constexpr (std::same_as<T, float>) {
      TILEWORK_UNROLL
      for (std::uint32_t& x : fragment.registers) x = round_to_tf32(x);
    }
    return fragment;
  }

  template <Major M, bool IsRight, class Tile>
  TILEWORK_DEVICE static Fragment load_unrounded(int lane, const Tile& tile, int row, int term) {
    const auto quarter = [&](int r) {
      return Place{row + (IsRight ? r / 2 : r % 2) * 8, term + (IsRight ? r % 2 : r / 2) * (step / 2)};
    };
    const Place own = quarter(lane / 8);
    Fragment fragment;
    if constexpr (M == Major::terms) {  // Whole squares leave the swizzle alone.
      load_matrices<false>(tile.template at<M>(own.row - row + lane % 8, own.col) + row * Tile::depth,
                           fragment.registers);
    } else if constexpr (sizeof(T) == 2) {
      load_matrices<true>(tile.template at<M>(own.row, own.col - term + lane % 8) + term * Tile::depth,
                          fragment.registers);
    } else {
      TILEWORK_UNROLL
      for (int r = 0; r < 4; ++r) {
        const T* const element = tile.template at<M>(quarter(r).row + lane / 4, quarter(r).col + lane % 4);
        __builtin_memcpy(&fragment.registers[r], element, sizeof(T));
      }
    }
    return fragment;
  }

  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    TILEWORK_UNROLL
    for (int half = 0; half < 2; ++half)
      mma<T>(a.registers, b.registers[2 * half], b.registers[2 * half + 1], d + 4 * half);
  }
};

/// 3×TF32 (Ootomo and Yokota, 2022). Each float is a head and a tail in tf32, and the product of the tails is dropped.
struct SplitMma : Mma<float> {
  struct Fragment {
    /// An infinity has no tail, and must not meet the other factor's, which may be 0.
    Mma<float>::Fragment head, finite_head, tail;
  };

  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block /*block*/, int lane, const Tile& tile, int row, int term) {
    const Mma<float>::Fragment whole = load_unrounded<M, IsRight>(lane, tile, row, term);
    Fragment parts;
    TILEWORK_UNROLL
    for (int r = 0; r < 4; ++r) {
      const std::uint32_t bits = whole.registers[r];
      const std::uint32_t head = bits & ~0x1fffU;  // Rounding could overflow.
      const bool is_finite = (bits & 0x7f800000) != 0x7f800000;
      const float tail = std::bit_cast<float>(bits) - std::bit_cast<float>(head);
      parts.head.registers[r] = is_finite || bits == head ? head : 0x7fc00000;
      parts.finite_head.registers[r] = is_finite ? head : 0;
      parts.tail.registers[r] = is_finite ? round_to_tf32(std::bit_cast<std::uint32_t>(tail)) : 0;
    }
    return parts;
  }

  /// The matrix unit adds by truncation, so the running sums are kept outside it.
  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    float products[sums]{};
    Mma<float>::multiply(a.tail, b.finite_head, products);
    Mma<float>::multiply(a.finite_head, b.tail, products);
    Mma<float>::multiply(a.head, b.head, products);
    TILEWORK_UNROLL
    for (int k = 0; k < sums; ++k) d[k] += products[k];
  }
};

/// Four real products in tf32.
template <>
struct Mma<Complex<float>> {
  using Part = Mma<float>;
  using Element = Complex<float>;
  using Sum = Element;
  static constexpr MatrixUnits units = MatrixUnits::mma;
  static constexpr int team = Part::team, step = Part::step, side = Part::side, sums = Part::sums;

  static constexpr Place place(int lane, int k) { return Part::place(lane, k); }
  static constexpr int row_of(Major /*major*/, int i) { return i; }

  struct Fragment {
    Part::Fragment real, imag;
  };

  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block block, int lane, const Tile& tile, int row, int term) {
    Fragment fragment;
    TILEWORK_UNROLL
    for (int r = 0; r < 4; ++r) {
      const Place quarter{(IsRight ? r / 2 : r % 2) * 8, (IsRight ? r % 2 : r / 2) * 4};
      const Word<8> word = block.template load_word<8>(
          tile.template at<M>(quarter.row + lane / 4, term + quarter.col + lane % 4) + row * Tile::depth);
      fragment.real.registers[r] = round_to_tf32(word.parts[0]);
      fragment.imag.registers[r] = round_to_tf32(word.parts[1]);
    }
    return fragment;
  }

  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    Part::Fragment negated = b.imag;
    TILEWORK_UNROLL
    for (std::uint32_t& bits : negated.registers) bits ^= 1U << 31;
    float real[sums], imag[sums];
    TILEWORK_UNROLL
    for (int k = 0; k < sums; ++k) {
      real[k] = d[k].real;
      imag[k] = d[k].imag;
    }
    Part::multiply(a.real, b.real, real);
    Part::multiply(a.real, b.imag, imag);
    Part::multiply(a.imag, negated, real);
    Part::multiply(a.imag, b.real, imag);
    TILEWORK_UNROLL
    for (int k = 0; k < sums; ++k) d[k] = {real[k], imag[k]};
  }
};

/// Doubles have no ldmatrix. But a sum may take its rows and terms in any order, and in those below the lanes that read
/// together meet every bank once, whichever way round the tile lies. They also leave a lane with four neighbours in
/// each of two rows of the product.
template <class T>
struct WideMma {
  using Element = T;
  using Sum = T;
  static constexpr MatrixUnits units = MatrixUnits::mma;
  static constexpr int team = 32, step = 64 / sizeof(T), side = 16, sums = 8;

  static constexpr Place place(int lane, int k) { return Mma<float>::place(lane, k); }
  static constexpr int row_of(Major /*major*/, int i) { return i % 8 * 2 + i / 8; }

  /// By term, and then by row.
  struct Fragment {
    T values[step / 2];
  };

 protected:
  /// Reads `Count` neighbours. Whole squares leave the swizzle alone, so their offset is a constant of the instruction.
  template <Major M, int Count, class Block, class Tile>
  TILEWORK_DEVICE static void read(Block block, const Tile& tile, int square, int row, int term, T* to) {
    const auto word =
        block.template load_word<Count * sizeof(T)>(tile.template at<M>(row, term) + square * Tile::depth);
    __builtin_memcpy(to, &word, sizeof(word));
  }
};

template <>
struct Mma<double> : WideMma<double> {
  /// A lane has term 0, 2, 5 or 7 of the step, and the other one of its chunk.
  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block block, int lane, const Tile& tile, int row, int term) {
    constexpr int at_once = M == Major::rows ? 2 : 1;
    const int own = lane % 4 * 2 + lane % 4 / 2;
    Fragment fragment;
    TILEWORK_UNROLL
    for (int k = 0; k < 4; k += at_once)
      read<M, at_once>(block, tile, row, lane / 4 * 2 + k % 2, term + (own ^ (k / 2)), &fragment.values[k]);
    return fragment;
  }

  /// With eight terms in an instruction, B's fragment would have to be moved to other registers.
  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    TILEWORK_UNROLL
    for (int k = 0; k < 4; ++k) mma({a.values[k / 2 * 2], a.values[k / 2 * 2 + 1]}, b.values[k], d + k % 2 * 4);
  }
};

template <>
struct Mma<Complex<double>> : WideMma<Complex<double>> {
  /// A lane has term 0, 3, 5 or 6 of the line, and in the second step the one beside it.
  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block block, int lane, const Tile& tile, int row, int term) {
    const int own = (0x6530 >> (lane % 4 * 4) & 7) ^ (term / step);
    Fragment fragment;
    TILEWORK_UNROLL
    for (int k = 0; k < 2; ++k) read<M, 1>(block, tile, row, lane / 4 * 2 + k, own, &fragment.values[k]);
    return fragment;
  }

  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    const double a_real[]{a.values[0].real, a.values[1].real}, a_imag[]{a.values[0].imag, a.values[1].imag};
    TILEWORK_UNROLL
    for (int half = 0; half < 2; ++half) {
      Sum* const own = d + 4 * half;
      double real[]{own[0].real, own[1].real, own[2].real, own[3].real};
      double imag[]{own[0].imag, own[1].imag, own[2].imag, own[3].imag};
      mma(a_real, b.values[half].real, real);
      mma(a_real, b.values[half].imag, imag);
      mma(a_imag, -b.values[half].imag, real);
      mma(a_imag, b.values[half].real, imag);
      TILEWORK_UNROLL
      for (int k = 0; k < 4; ++k) own[k] = {real[k], imag[k]};
    }
  }
};
#endif

#if TILEWORK_HAS_MFMA
/// One MFMA of 16×16. Each quarter of the wavefront brings every row, and a quarter of the terms.
template <class T>
struct Mfma {
  using Element = T;
  using Sum = SumOf<T>;
  static constexpr MatrixUnits units = MatrixUnits::mfma;
  static constexpr int team = 64, step = sizeof(T) < 4 ? 16 : 4, side = 16, sums = 4;

  static constexpr Place place(int lane, int k) {
    return {sizeof(T) == 8 ? 4 * k + lane / 16 : lane / 16 * 4 + k, lane % 16};
  }
  static constexpr int row_of(Major /*major*/, int i) { return i; }

  struct Fragment {
    T terms[step / 4];
  };

  template <Major M, bool IsRight, class Block, class Tile>
  TILEWORK_DEVICE static Fragment load(Block block, int lane, const Tile& tile, int row, int term) {
    const Place first{row + lane % 16, term + lane / 16 * (step / 4)};
    Fragment fragment;
    if constexpr (M == Major::terms) {
      const auto word = block.template load_word<sizeof(Fragment)>(tile.template at<M>(first.row, first.col));
      __builtin_memcpy(static_cast<void*>(&fragment), &word, sizeof(word));
    } else {
      TILEWORK_UNROLL
      for (int p = 0; p < step / 4; ++p) fragment.terms[p] = *tile.template at<M>(first.row, first.col + p);
    }
    return fragment;
  }

  TILEWORK_DEVICE static void multiply(const Fragment& a, const Fragment& b, Sum (&d)[sums]) {
    mfma(a.terms, b.terms, d);
  }
};
#endif

/// A team's part of a product, in registers: `Down`×`Across` squares of an atom.
template <class Atom, int Down, int Across>
struct TeamSums {
  static constexpr int rows = Down * Atom::side, cols = Across * Atom::side;

  /// Adds the products of A's rows from `corner.row` with B's from `corner.col`, over the tiles' whole depth.
  template <Major OfA, Major OfB, class Block, class TileA, class TileB>
  TILEWORK_DEVICE void add(Block block, const TileA& a, const TileB& b, Place corner) {
    const int lane = lane_of(block);
    [[maybe_unused]] constexpr int unrolled =
        Atom::units == MatrixUnits::mma && sizeof(typename Atom::Fragment) <= 32 ? 4 : 1;
    TILEWORK_UNROLL_BY(unrolled)
    for (int term = 0; term < TileA::depth; term += Atom::step) {
      typename Atom::Fragment left[Down];
      TILEWORK_UNROLL
      for (int i = 0; i < Down; ++i)
        left[i] = Atom::template load<OfA, false>(block, lane, a, corner.row + i * Atom::side, term);
      TILEWORK_UNROLL
      for (int j = 0; j < Across; ++j) {
        const auto right = Atom::template load<OfB, true>(block, lane, b, corner.col + j * Atom::side, term);
        TILEWORK_UNROLL
        for (int i = 0; i < Down; ++i) Atom::multiply(left[i], right, values[i][j]);
      }
    }
  }

  /// Where this thread's values[i][j][k] lies, from the team's corner.
  template <class Block>
  TILEWORK_DEVICE static Place place(Block block, Major of_a, Major of_b, int i, int j, int k) {
    const Place within = Atom::place(lane_of(block), k);
    return {i * Atom::side + Atom::row_of(of_a, within.row), j * Atom::side + Atom::row_of(of_b, within.col)};
  }

  /// Calls `visit(place, sum)` for each sum that this thread holds, and with it that at the same place of any others.
  template <class Block, class Visit, class... Others>
  TILEWORK_DEVICE void for_each(Block block, Major of_a, Major of_b, const Visit& visit,
                                const Others&... others) const {
    TILEWORK_UNROLL
    for (int e = 0; e < Down * Across * Atom::sums; ++e) {
      const int i = e / Atom::sums / Across, j = e / Atom::sums % Across, k = e % Atom::sums;
      visit(place(block, of_a, of_b, i, j, k), values[i][j][k], others.values[i][j][k]...);
    }
  }

  template <class Block>
  TILEWORK_DEVICE static int lane_of(Block block) {
    return block.thread() & (Atom::team - 1);
  }

  typename Atom::Sum values[Down][Across][Atom::sums]{};
};

}  // namespace tilework::simt::experimental
