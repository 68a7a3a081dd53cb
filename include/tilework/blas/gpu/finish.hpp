// The epilogue on a GPU, for runs of neighbours in a row of C. Sums that an instruction leaves in another order first
// pass through a small patch of shared memory.
#pragma once

#include <tilework/blas/gpu/job.hpp>

namespace tilework::detail::gpu {

/// The functor of a product that has none.
struct NoFunctor {};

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
  return x;
}

template <RealScalar R>
TILEWORK_DEVICE R clamped(const Problem& problem, R x) {
  if (!problem.clamps) return x;
  const auto lowest = static_cast<R>(problem.lowest), highest = static_cast<R>(problem.highest);
  return x < lowest ? lowest : x > highest ? highest : x;
}

template <class Sum>
inline constexpr unsigned output_formats =
    formats_where([](NumberFormat c) { return can_store(kernel_format<Sum>, c); });

/// These move an aligned run in words of up to 16 bytes.
template <class T>
TILEWORK_DEVICE Run<T> load_run(const void* from) {
  Run<T> run;
  TILEWORK_UNROLL
  for (unsigned k = 0; k < sizeof(run) / alignof(Run<T>); ++k) {
    const auto word = static_cast<const simt::Word<alignof(Run<T>)>*>(from)[k];
    __builtin_memcpy(reinterpret_cast<char*>(&run) + k * sizeof(word), &word, sizeof(word));
  }
  return run;
}
template <class T>
TILEWORK_DEVICE void store_run(const Run<T>& run, void* to) {
  TILEWORK_UNROLL
  for (unsigned k = 0; k < sizeof(run) / alignof(Run<T>); ++k) {
    simt::Word<alignof(Run<T>)> word;
    __builtin_memcpy(&word, reinterpret_cast<const char*>(&run) + k * sizeof(word), sizeof(word));
    store_global_word(word, static_cast<decltype(word)*>(to) + k);
  }
}

template <class Value>
TILEWORK_DEVICE Value coefficient(const std::complex<double>& x) {
  if constexpr (is_pair<Value>) {
    return cast<Value>(Complex<double>{x.real(), x.imag()});
  } else {
    return static_cast<Value>(x.real());
  }
}

constexpr bool has_alpha(const Problem& problem) { return problem.alpha.real() != 1 || problem.alpha.imag() != 0; }
constexpr bool reads_c(const Problem& problem) { return problem.beta.real() != 0 || problem.beta.imag() != 0; }

/// The outputs and biases that are common enough to have code of their own.
template <class Sum>
inline constexpr unsigned common_formats = formats_where(
    [](NumberFormat c) { return c == kernel_format<Sum> || (std::same_as<Sum, float> && element_size(c) == 2); });

constexpr bool is_among(unsigned formats, NumberFormat format) {
  return (formats >> static_cast<int>(format) & 1) != 0;
}

/// Writes sums of one product of a batch to C.
template <class Sum, class Functor>
struct Finisher {
  const Problem& problem;
  const Functor& functor;
  Index number;
  PartialSums partial = {};

  /// Writes a thread's runs of the rectangle with these extents at (row, col). Run k lies at `place_of(k)` within it.
  template <int N, class PlaceOf>
  TILEWORK_DEVICE void write(Run<Sum> (&sums)[N], const PlaceOf& place_of, Index row, Index col, Place extents) const {
    const AnyMatrix& c = problem.c;
    if (partial.data != nullptr) {
      TILEWORK_UNROLL
      for (int k = 0; k < N; ++k) {
        const Index i = row + place_of(k).row, j = col + place_of(k).col;
        if (i < c.rows && j < c.cols) store_run(sums[k], static_cast<Run<Sum>*>(partial.data) + partial.run_at(i, j));
      }
      return;
    }
    if (row >= c.rows || col >= c.cols) return;
    if (is_linear() && has_aligned_rows() && row + extents.row <= c.rows && col + extents.col <= c.cols &&
        problem.band.from(row, col).covers(extents.row, extents.col)) {
      return write_whole(sums, place_of, row, col);
    }
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < N; ++k) {
      (*this)(sums[0], row + place_of(k).row, col + place_of(k).col);
      TILEWORK_UNROLL
      for (int e = 1; e < N; ++e) sums[e - 1] = sums[e];  // A register cannot be chosen by a run-time index.
    }
  }

  /// Some or all of it may lie outside C, or its band. Even then it does not return early: after such a branch nvcc no
  /// longer trusts a warp to be together, and Hopper's main loop grows by a third.
  TILEWORK_DEVICE void operator()(const Run<Sum>& sums, Index row, Index col) const {
    const Range cols = problem.band.transposed().rows_met(row < problem.c.rows ? problem.c.cols : 0, {row, 1});
    const auto place = [&](Index j) { return static_cast<int>(std::clamp<Index>(j - col, 0, Index{run_length})); };
    const Span span{row, col, place(cols.first), place(cols.end())};
    if constexpr (std::integral<Sum>) {
      if (problem.c.format == NumberFormat::i32) {
        finish<double>(sums, span);
      } else {
        finish<float>(sums, span);
      }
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

  /// Whether the epilogue is at most α, β and a bias, in common formats. Integer sums qualify only with no epilogue.
  TILEWORK_DEVICE bool is_linear() const {
    if (!std::same_as<Functor, NoFunctor> || !is_among(common_formats<Sum>, problem.c.format)) return false;
    if (std::integral<Sum>) return !has_alpha(problem) && !reads_c(problem) && !problem.has_epilogue();
    return problem.row_scales.data == nullptr && problem.col_scales.data == nullptr && problem.addend.data == nullptr &&
           !problem.has_late_steps() && problem.activation == Activation::none && !problem.clamps &&
           (problem.bias.data == nullptr || is_among(common_formats<Sum>, problem.bias.format));
  }

  TILEWORK_DEVICE bool has_aligned_rows() const {
    const AnyMatrix& c = problem.c;
    const Index size = element_size(c.format), alignment = size < 4 ? run_length * size : 16;
    const auto address = reinterpret_cast<std::intptr_t>(c.member(number).data);
    return c.col_stride == 1 && ((address | c.row_stride * size) & (alignment - 1)) == 0;
  }

  /// With the roundings of `finish`, but with wide accesses, and all of a kind in flight together.
  template <int N, class PlaceOf>
  TILEWORK_DEVICE void write_whole(Run<Sum> (&x)[N], const PlaceOf& place_of, Index row, Index col) const {
    const AnyMatrix &c = problem.c, &bias = problem.bias;
    const auto address = [&]<class T>(T* first, int k) {
      return first + (row + place_of(k).row) * c.row_stride + col + place_of(k).col;
    };
    if constexpr (!std::integral<Sum>) {
      if (has_alpha(problem)) {
        const Sum alpha = coefficient<Sum>(problem.alpha);
        TILEWORK_UNROLL
        for (int e = 0; e < N * run_length; ++e)
          x[e / run_length].items[e % run_length] = alpha * x[e / run_length].items[e % run_length];
      }
      if (reads_c(problem)) {
        visit_format<common_formats<Sum>>(c.format, [&]<class T>(T /*zero*/) {
          const Sum beta = coefficient<Sum>(problem.beta);
          T* const first = c.address<T>(number);
          Run<T> old[N];
          TILEWORK_UNROLL
          for (int k = 0; k < N; ++k) old[k] = load_run<T>(address(first, k));
          TILEWORK_UNROLL
          for (int e = 0; e < N * run_length; ++e) {
            Sum& item = x[e / run_length].items[e % run_length];
            item = item + beta * cast<Sum>(old[e / run_length].items[e % run_length], c.conjugated);
          }
        });
      }
      if (bias.data != nullptr) {
        visit_format<common_formats<Sum>>(bias.format, [&]<class T>(T /*zero*/) {
          const T* const corner = bias.address<const T>(number) + row * bias.row_stride + col * bias.col_stride;
          TILEWORK_UNROLL
          for (int k = 0; k < N; ++k) {
            const T* const from = corner + place_of(k).row * bias.row_stride + place_of(k).col * bias.col_stride;
            TILEWORK_UNROLL
            for (int e = 0; e < run_length; ++e)
              x[k].items[e] = x[k].items[e] + cast<Sum>(from[e * bias.col_stride], bias.conjugated);
          }
        });
      }
    }
    visit_format<common_formats<Sum>>(c.format, [&]<class T>(T /*zero*/) {
      T* const first = c.address<T>(number);
      TILEWORK_UNROLL
      for (int k = 0; k < N; ++k) {
        Run<T> run;
        TILEWORK_UNROLL
        for (int e = 0; e < run_length; ++e) run.items[e] = cast<T>(x[k].items[e]);
        store_run(run, address(first, k));
      }
    });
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
    Value x[run_length];
    const bool scales = has_alpha(problem);
    TILEWORK_UNROLL
    for (int k = 0; k < run_length; ++k) {
      x[k] = scales ? coefficient<Value>(problem.alpha) * cast<Value>(sums.items[k]) : cast<Value>(sums.items[k]);
    }
    // Each half combines some operands and writes an output. As a loop, the code for all their types is there once.
    TILEWORK_UNROLL_BY(1)
    for (int half = 0; half < 2; ++half) {
      if constexpr (!is_pair<Value>) {
        TILEWORK_UNROLL
        for (Value& item : x) item = half == 0 ? item : activated(problem, item);
      }
      TILEWORK_UNROLL_BY(1)
      for (int step = 4 * half; step < 4 + half; ++step) combine(step, x, span);
      if (half == 1) take_last_steps(x, span);
      const AnyMatrix& output = half == 0 ? problem.before_activation : problem.c;
      if (output.data != nullptr) store(x, output, span);
    }
  }

  /// The steps are the two scales, β, the bias and the multiplier.
  template <class Value>
  TILEWORK_DEVICE void combine(int step, Value (&x)[run_length], const Span& span) const {
    const AnyMatrix& operand = step == 0   ? problem.row_scales
                               : step == 1 ? problem.col_scales
                               : step == 2 ? problem.old()
                               : step == 3 ? problem.bias
                                           : problem.multiplier;
    if (step == 2 ? !reads_c(problem) : operand.data == nullptr) return;
    const Run<Value> y = read<Value>(operand, span);
    TILEWORK_UNROLL
    for (int k = 0; k < run_length; ++k) {
      x[k] = step < 2 || step == 4 ? x[k] * y.items[k]
                                   : x[k] + (step == 2 ? coefficient<Value>(problem.beta) * y.items[k] : y.items[k]);
    }
  }

  template <class Value>
  TILEWORK_DEVICE void take_last_steps([[maybe_unused]] Value (&x)[run_length],
                                       [[maybe_unused]] const Span& span) const {
    TILEWORK_UNROLL
    for (int k = 0; k < run_length; ++k) {
      if constexpr (!is_pair<Value>) x[k] = clamped(problem, x[k]);
      if constexpr (!std::same_as<Functor, NoFunctor>) {
        const Index row = problem.is_transposed ? span.col + k : span.row;
        const Index col = problem.is_transposed ? span.row : span.col + k;
        if (span.has(k)) x[k] = static_cast<Value>(functor(x[k], row, col));
      }
    }
  }

  template <class Value>
  TILEWORK_DEVICE void store(const Value (&x)[run_length], const AnyMatrix& c, const Span& span) const {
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
        return store_run(run, to);
      }
      TILEWORK_UNROLL
      for (int k = 0; k < run_length; ++k) {
        if (span.has(k)) to[k * c.col_stride] = run.items[k];
      }
    });
  }
};

/// Sums on their way out, in shared memory.
template <class Sum, int Rows, int Cols>
struct Patch {
  constexpr Sum& operator[](Place place) {
    return runs[place.row][place.col / run_length].items[place.col % run_length];
  }

  /// Each of a team of threads calls this, once the patch at (row, col) of C is full.
  template <int Team, class Functor>
  TILEWORK_DEVICE void write(const Finisher<Sum, Functor>& finisher, int lane, Index row, Index col) const {
    constexpr int each = Rows * across / Team, at_once = std::min<int>(each, 64 / sizeof(Run<Sum>));
    static_assert(Rows * across % Team == 0 && each % at_once == 0);
    TILEWORK_UNROLL_BY(1)
    for (int first = 0; first < each; first += at_once) {
      const auto place_of = [&](int k) {
        const auto number = static_cast<unsigned>(lane + (first + k) * Team);
        return Place{static_cast<int>(number / across), static_cast<int>(number % across) * run_length};
      };
      Run<Sum> own[at_once];
      TILEWORK_UNROLL
      for (int k = 0; k < at_once; ++k) own[k] = runs[place_of(k).row][place_of(k).col / run_length];
      finisher.write(own, place_of, row, col, {Rows, Cols});
    }
  }

  static constexpr int across = Cols / run_length;

  /// Each row is padded by one run, so that the rows start in different banks.
  Run<Sum> runs[Rows][across + 1];
};

}  // namespace tilework::detail::gpu
