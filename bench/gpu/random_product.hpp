// A product of random matrices on a GPU, to be timed and checked. Small integers would flatter the rates, since a GPU
// draws less power for them.
#pragma once

#include <random>

#include <tilework/blas/gemm.hpp>

#include "measure.hpp"

namespace tilework::bench {

/// C = A·B + β·C, with a column-major C. With `by_terms`, A is row-major, so both inputs have contiguous terms.
struct ProductCase {
  NumberFormat input, output;
  Index m, n, k;
  double beta = 0;
  bool by_terms = true;
  bool tf32 = false;

  double teraflops() const { return (is_complex_format(input) ? 8e-12 : 2e-12) * static_cast<double>(m * n * k); }

  std::string title() const {
    return fmt::format("{}{} {}×{}×{}{}", tf32 ? "tf32" : to_string(input),
                       output == input ? "" : fmt::format(" to {}", to_string(output)), m, n, k,
                       beta == 0 ? "" : fmt::format(", β = {}", beta));
  }
};

/// A matrix on the GPU that repeats a run of random numbers, so that the host knows each element without holding all.
class RandomOperand {
 public:
  RandomOperand(const Context& context, NumberFormat format, Indices<2> extents, bool is_row_major, unsigned seed)
      : context_(context),
        values_(std::min(extents[0] * extents[1], period)),
        run_(std::ssize(values_) * element_size(format)),
        bytes_(Vector<std::byte>::uninitialized({extents[0] * extents[1] * element_size(format)}, context.device())) {
    std::mt19937 dice(seed);
    const float bound = element_size(format) == 1 && !is_float8(format) ? 127 : 1;
    std::uniform_real_distribution<float> uniform(-bound, bound);
    with_format(format, [&]<class T>(T /*zero*/) {
      for (Index k = 0; k < std::ssize(values_); ++k) {
        T x = convert<T>(uniform(dice));
        if constexpr (ComplexScalar<T>) x.imag(uniform(dice));
        reinterpret_cast<T*>(run_.data())[k] = x;
        values_[k] = convert<std::complex<double>>(x);
      }
      const Indices<2> strides{is_row_major ? extents[1] : 1, is_row_major ? 1 : extents[0]};
      matrix = MatrixView<T>(reinterpret_cast<T*>(bytes_.data()), extents, strides, context.device());
    });
    restore();
  }

  void restore() {
    const VectorView<std::byte> all = bytes_.view();
    copy(context_, run_, all.row_range(0, run_.size()));
    for (Index done = run_.size(); done < all.size(); done *= 2) {
      const Index more = std::min(done, all.size() - done);
      copy(context_, all.row_range(0, more), all.row_range(done, more));
    }
  }

  /// An element as `restore` leaves it, and as it is now.
  std::complex<double> original(Index i, Index j) const { return values_[offset(i, j) % period]; }
  std::complex<double> fetch(Index i, Index j) const {
    return with_format(matrix.format, [&]<class T>(T x) {
      copy(context_, vector_view(static_cast<T*>(matrix.data) + offset(i, j), 1, 1, context_.device()),
           vector_view(&x, 1));
      return convert<std::complex<double>>(x);
    });
  }

  AnyMatrix matrix;

 private:
  /// A prime, so that no two rows or tiles are alike.
  static constexpr Index period = 65521;

  Index offset(Index i, Index j) const { return i * matrix.row_stride + j * matrix.col_stride; }

  Context context_;
  std::vector<std::complex<double>> values_;
  Vector<std::byte> run_, bytes_;
};

class RandomProduct {
 public:
  RandomProduct(const Context& context, const ProductCase& its_case)
      : what(its_case),
        a(context, what.input, {what.m, what.k}, what.by_terms, 1),
        b(context, what.input, {what.k, what.n}, false, 2),
        c(context, what.output, {what.m, what.n}, false, 3),
        context_(context) {}

  void multiply(std::string_view kernel = {}) const {
    gemm(context_, a.matrix, b.matrix, c.matrix, {.beta = what.beta, .tf32 = what.tf32, .kernel = kernel});
  }

  /// Runs `work` on a fresh C, and compares a sample of its elements with sums in double precision.
  template <class Work>
  void check(const Work& work) {
    c.restore();
    work();
    std::mt19937_64 dice(4);
    for (Index sample = 0; sample < std::min<Index>(1000, what.m * what.n / 8 + 1); ++sample) {
      const auto i = static_cast<Index>(dice() % what.m), j = static_cast<Index>(dice() % what.n);
      std::complex<double> sum = what.beta * c.original(i, j);
      double squares = std::norm(sum);
      for (Index p = 0; p < what.k; ++p) {
        const std::complex<double> term = a.original(i, p) * b.original(p, j);
        sum += term;
        squares += std::norm(term);
      }
      const double allowed = sum_error() * std::sqrt(squares) + epsilon_of(what.output) * std::abs(sum);
      if (const double error = std::abs(c.fetch(i, j) - sum); !(error <= allowed))
        throw Error(fmt::format("C({}, {}) is wrong by {:.3g}, where {:.3g} is allowed", i, j, error, allowed));
    }
  }

  const ProductCase what;
  RandomOperand a, b, c;

 private:
  static double epsilon_of(NumberFormat format) {
    using enum NumberFormat;
    if (format == i32) return 0;
    return format == f64 || format == c128 ? 0x1p-52 : format == bf16 ? 0x1p-7 : format == f16 ? 0x1p-10 : 0x1p-23;
  }

  /// Relative to the root of the sum of the terms' squares. tf32 rounds the inputs to 11 bits, Hopper keeps some 14
  /// bits of a sum of 8-bit floats, and tensor cores truncate, so that their errors grow with the depth.
  double sum_error() const {
    if (what.tf32 || is_float8(what.input)) return 0x1p-8;
    return static_cast<double>(what.k + 8) * epsilon_of(*sum_format(what.input, what.input));
  }

  Context context_;
};

}  // namespace tilework::bench
