// The epilogue on a GPU. Sums leave their registers through a small patch of shared memory, after which a thread has
// runs of neighbours in a row of C, whatever the instruction that made them. So this is written once, as a loop.
#pragma once

#include <tilework/blas/gpu/elements.hpp>

namespace tilework::detail::gpu {

/// The functor of a product that has none.
struct NoFunctor {};

inline constexpr int run_length = 4;

template <class T>
struct alignas(sizeof(T) < 4 ? run_length * sizeof(T) : 16) Run {
  T items[run_length];
};

template <RealScalar R>
TILEWORK_DEVICE R activated(const Problem& problem, R x) {
  // Beyond this the factor is 0, and an infinite x would make the product NaN.
  const R finite = x < R{-1000} ? R{-1000} : x;
  if (problem.activation == Activation::relu) x = x < 0 ? 0 : x;
  if (problem.activation == Activation::gelu) x = finite * (std::erfc(x * static_cast<R>(-0.70710678118654752440)) / 2);
  if (problem.activation == Activation::silu) x = finite / (1 + std::exp(-x));
  if (!problem.clamps) return x;
  const auto lowest = static_cast<R>(problem.lowest), highest = static_cast<R>(problem.highest);
  return x < lowest ? lowest : x > highest ? highest : x;
}

template <class Sum>
inline constexpr unsigned output_formats =
    formats_where([](NumberFormat c) { return can_store(kernel_format<Sum>, c); });

/// Writes sums of one product of a batch to C.
template <class Sum, class Functor>
struct Finisher {
  const Problem& problem;
  const Functor& functor;
  Index number;

  /// Whether the sums need nothing but converting.
  TILEWORK_DEVICE bool only_stores() const {
    return std::same_as<Functor, NoFunctor> && problem.alpha.real() == 1 && problem.alpha.imag() == 0 && !reads_c() &&
           !problem.has_epilogue();
  }

  /// Some of it may lie outside C, or its band.
  TILEWORK_DEVICE void operator()(const Run<Sum>& sums, Index row, Index col) const {
    const Range cols = problem.band.transposed().rows_met(problem.c.cols, {row, 1});
    if (row >= problem.c.rows || col >= cols.end() || col + run_length <= cols.first) return;
    const Span span{row, col, static_cast<int>(std::max<Index>(cols.first - col, 0)),
                    static_cast<int>(std::min<Index>(cols.end() - col, run_length))};
    if constexpr (std::integral<Sum>) {
      problem.c.format == NumberFormat::i32 ? finish<double>(sums, span) : finish<float>(sums, span);
    } else {
      finish<Sum>(sums, span);
    }
  }

 private:
  /// The items of a run from `first` to before `end`.
  struct Span {
    Index row, col;
    int first, end;

    constexpr bool has(int k) const { return first <= k && k < end; }
  };

  TILEWORK_DEVICE bool reads_c() const { return problem.beta.real() != 0 || problem.beta.imag() != 0; }

  template <class Value>
  TILEWORK_DEVICE static Value coefficient(const std::complex<double>& x) {
    if constexpr (is_pair<Value>) {
      return cast<Value>(Complex<double>{x.real(), x.imag()});
    } else {
      return static_cast<Value>(x.real());
    }
  }

  template <class Value>
  static constexpr unsigned operand_formats =
      formats_where([](NumberFormat x) { return is_pair<Value> || !is_complex_format(x); });

  template <class Value>
  TILEWORK_DEVICE Run<Value> read(const AnyMatrix& operand, const Span& span) const {
    Run<Value> run{};
    visit_format<operand_formats<Value>>(operand.format, [&]<class T>(T /*zero*/) {
      const T* const from =
          operand.address<const T>(number) + span.row * operand.row_stride + span.col * operand.col_stride;
      TILEWORK_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (span.has(k)) run.items[k] = cast<Value>(from[k * operand.col_stride], operand.conjugated);
      }
    });
    return run;
  }

  template <class Value>
  TILEWORK_DEVICE void finish(const Run<Sum>& sums, const Span& span) const {
    const AnyMatrix& c = problem.c;
    Value x[run_length];
    const bool scales = problem.alpha.real() != 1 || problem.alpha.imag() != 0;
    TILEWORK_UNROLL
    for (int k = 0; k < run_length; ++k) {
      x[k] = scales ? coefficient<Value>(problem.alpha) * cast<Value>(sums.items[k]) : cast<Value>(sums.items[k]);
    }
    TILEWORK_UNROLL_BY(1)
    for (int step = 0; step < 4; ++step) {
      const AnyMatrix& operand = step == 0   ? problem.row_scales
                                 : step == 1 ? problem.col_scales
                                 : step == 2 ? c
                                             : problem.bias;
      if (step == 2 ? !reads_c() : operand.data == nullptr) continue;
      const Run<Value> y = read<Value>(operand, span);
      TILEWORK_UNROLL
      for (int k = 0; k < run_length; ++k) {
        x[k] = step < 2 ? x[k] * y.items[k]
                        : x[k] + (step == 2 ? coefficient<Value>(problem.beta) * y.items[k] : y.items[k]);
      }
    }
    TILEWORK_UNROLL
    for (int k = 0; k < run_length; ++k) {
      if constexpr (!is_pair<Value>) x[k] = activated(problem, x[k]);
      if constexpr (!std::same_as<Functor, NoFunctor>) {
        const Index row = problem.is_transposed ? span.col + k : span.row,
                    col = problem.is_transposed ? span.row : span.col + k;
        if (span.has(k)) x[k] = static_cast<Value>(functor(x[k], row, col));
      }
    }

    constexpr unsigned integers = 1U << static_cast<int>(NumberFormat::i32);
    constexpr unsigned formats = !std::integral<Sum>  ? output_formats<Sum>
                                 : sizeof(Value) == 8 ? integers
                                                      : output_formats<float>;
    visit_format<formats>(c.format, [&]<class T>(T /*zero*/) {
      T* const to = c.address<T>(number) + span.row * c.row_stride + span.col * c.col_stride;
      Run<T> run;
      TILEWORK_UNROLL
      for (int k = 0; k < run_length; ++k) run.items[k] = cast<T>(x[k]);
      if (span.end - span.first == run_length && c.col_stride == 1 &&
          reinterpret_cast<std::uintptr_t>(to) % alignof(Run<T>) == 0) {
        *reinterpret_cast<Run<T>*>(to) = run;
        return;
      }
      TILEWORK_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (span.has(k)) to[k * c.col_stride] = run.items[k];
      }
    });
  }
};

/// The tile of C, and the terms, that a block works on.
struct Job {
  Index number, split, row, col;
  Range terms;
};

/// Neighbouring jobs cover a squarish part of C, and so share rows and columns in the second-level cache.
constexpr Job job_of(const Problem& problem, Index index, int tile_rows, int tile_cols) {
  constexpr Index strip = 16;
  const Index down = simt::blocks_for(problem.c.rows, tile_rows);
  const Index across = simt::blocks_for(problem.c.cols, tile_cols);
  const Index part = index / (down * across), tile = index % (down * across);
  const Index top = tile / (strip * across) * strip;
  const Index height = std::min(down - top, Index{strip});
  const Index place = tile - top * across;
  const Index split = part % problem.splits;
  return {part / problem.splits, split, (top + place % height) * tile_rows, place / height * tile_cols,
          problem.terms_of(split)};
}

/// Where a run of one part of the sum waits for the others.
template <class Sum>
TILEWORK_DEVICE Run<Sum>& partial_run(const Problem& problem, void* partial_sums, Index number, Index split, Index row,
                                      Index col) {
  const Index runs = simt::blocks_for(problem.c.cols, run_length);
  return static_cast<Run<Sum>*>(
      partial_sums)[((number * problem.splits + split) * problem.c.rows + row) * runs + col / run_length];
}

/// Sums on their way out, in shared memory.
template <class Sum, int Rows, int Cols>
struct Patch {
  constexpr Sum& operator[](Place place) {
    return runs[place.row][place.col / run_length].items[place.col % run_length];
  }

  /// Each of a team of threads calls this, once the patch at (row, col) of C is full.
  template <int Team, class Functor>
  TILEWORK_DEVICE void write(const Finisher<Sum, Functor>& finisher, void* partial_sums, Index split, int lane,
                             Index row, Index col) const {
    const Problem& problem = finisher.problem;
    const AnyMatrix& c = problem.c;
    const auto for_each_run = [&](const auto& visit) {
      TILEWORK_UNROLL_BY(1)
      for (int k = lane; k < Rows * across; k += Team)
        visit(runs[k / across][k % across], row + k / across, col + k % across * run_length);
    };
    if (problem.splits > 1) {
      return for_each_run([&](const Run<Sum>& sums, Index i, Index j) {
        if (i < c.rows && j < c.cols) partial_run<Sum>(problem, partial_sums, finisher.number, split, i, j) = sums;
      });
    }
    bool is_written = false;
    if (finisher.only_stores() && c.col_stride == 1 && c.row_stride % run_length == 0 && row + Rows <= c.rows &&
        col + Cols <= c.cols && problem.band.from(row, col).covers(Rows, Cols)) {
      visit_format<plain_formats>(c.format, [&]<class T>(T /*zero*/) {
        if (c.format != kernel_format<T>) return;
        T* const first = c.address<T>(finisher.number);
        const Index stride = c.row_stride;
        is_written = reinterpret_cast<std::uintptr_t>(first) % alignof(Run<T>) == 0;
        if (!is_written) return;
        for_each_run([&](const Run<Sum> sums, Index i, Index j) {
          Run<T> run;
          TILEWORK_UNROLL
          for (int k = 0; k < run_length; ++k) run.items[k] = cast<T>(sums.items[k]);
          *reinterpret_cast<Run<T>*>(first + i * stride + j) = run;
        });
      });
    }
    if (!is_written) for_each_run(finisher);
  }

  static constexpr int across = Cols / run_length;
  /// The outputs that are common enough to have a loop of their own.
  static constexpr unsigned plain_formats = formats_where(
      [](NumberFormat c) { return c == kernel_format<Sum> || (std::same_as<Sum, float> && element_size(c) == 2); });

  /// One more, so that the rows start in different banks.
  Run<Sum> runs[Rows][across + 1];
};

/// Adds the parts of each sum in order, and finishes it.
template <class Sum, class Functor>
struct AddPartialSums {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  Problem problem;
  void* partial_sums;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, const void* functor) {
    const AnyMatrix& c = work.problem.c;
    const Index blocks = simt::blocks_for(c.count * c.rows * simt::blocks_for(c.cols, run_length), Block::threads);
    simt::launch(context, std::min(blocks, most_blocks),
                 AddPartialSums{work.problem, work.partial_sums, *static_cast<const Functor*>(functor)});
  }

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const AnyMatrix& c = problem.c;
    const Index runs = simt::blocks_for(c.cols, run_length);
    for (Index k = block.index() * Block::threads + block.thread(); k < c.count * c.rows * runs;
         k += block.grid_size() * Block::threads) {
      const Index number = k / runs / c.rows, row = k / runs % c.rows, col = k % runs * run_length;
      Run<Sum> total = partial_run<Sum>(problem, partial_sums, number, 0, row, col);
      for (Index split = 1; split < problem.splits; ++split) {
        const Run<Sum> part = partial_run<Sum>(problem, partial_sums, number, split, row, col);
        TILEWORK_UNROLL
        for (int e = 0; e < run_length; ++e) {
          if constexpr (std::integral<Sum>) {
            total.items[e] = multiply_add(1, part.items[e], total.items[e]);
          } else {
            total.items[e] = total.items[e] + part.items[e];
          }
        }
      }
      Finisher<Sum, Functor>{problem, functor, number}(total, row, col);
    }
  }
};

}  // namespace tilework::detail::gpu
