// What a routine knows of its caller: the name and matrix layout that it was called with, and where errors go.
#pragma once

#include <cstdint>
#include <exception>
#include <initializer_list>

#include <tilework/array/triangular.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::netlib {

using Int = std::int32_t;
using C64 = std::complex<float>;
using C128 = std::complex<double>;

/// The `info` of a routine that could not run at all: for lack of memory, say. LAPACKE uses the same number.
inline constexpr Int could_not_run = -1010;

/// One of some letters, in either case. CBLAS numbers them from `FirstCode`.
template <int FirstCode, char... Letters>
struct Option {
  explicit Option(const char* text) : letter(static_cast<char>(*text >= 'a' ? *text & ~0x20 : *text)) {}
  explicit Option(int code) {
    constexpr std::array letters{Letters...};
    if (code >= FirstCode && code - FirstCode < std::ssize(letters)) letter = letters[code - FirstCode];
  }

  bool operator==(char capital) const { return letter == capital; }
  bool is_valid() const { return ((letter == Letters) || ...); }

  char letter = '?';
};

using Order = Option<101, 'R', 'C'>;
using Trans = Option<111, 'N', 'T', 'C'>;
using Uplo = Option<121, 'U', 'L'>;
using Diag = Option<131, 'N', 'U'>;
using Hand = Option<141, 'L', 'R'>;

inline Diagonal diagonal_of(Diag diag) { return diag == 'U' ? Diagonal::unit : Diagonal::stored; }

template <class T>
Triangular<T> triangle_of(const MatrixView<T>& a, Uplo uplo) {
  return {a, uplo == 'U' ? Triangle::upper : Triangle::lower};
}

/// With a negative increment, a vector starts at the end of its memory.
template <class T>
VectorView<T> strided(T* x, Int n, Int inc) {
  return vector_view(n > 0 && inc < 0 ? x + Index{1 - n} * inc : x, std::max(n, 0), inc);
}

/// That the argument at `position`, counted from 1 in Fortran's list, is valid.
struct Rule {
  Int position;
  bool holds;
  /// The reference turns a row-major call into a column-major one with some arguments exchanged, and tells the handler
  /// of their places there. Handlers expect that.
  Int exchanged = position;
};

class Caller {
 public:
  explicit Caller(const char* symbol, bool is_c = false, Order order = Order("C"))
      : symbol_(symbol), is_c_(is_c), order_(order) {}

  const char* symbol() const { return symbol_; }
  bool is_c() const { return is_c_; }
  bool is_row_major() const { return order_ == 'R'; }

  template <class T>
  [[gnu::always_inline]] MatrixView<T> matrix(T* a, Int rows, Int cols, Int lda, bool is_transposed = false) const {
    const bool by_rows = is_row_major() != is_transposed;
    return {a, {rows, cols}, {by_rows ? lda : 1, by_rows ? 1 : lda}};
  }
  /// The rows×cols matrix A, Aᵀ or Aᴴ.
  template <Scalar T>
  [[gnu::always_inline]] MatrixView<const T> operand(Trans trans, const T* a, Int rows, Int cols, Int lda) const {
    return matrix(a, rows, cols, lda, trans != 'N').conjugated(trans == 'C');
  }
  /// Whether `lda` suits either of those.
  bool spans(Int lda, Int rows, Int cols, Trans trans = Trans("N")) const {
    return lda >= std::max(is_row_major() == (trans == 'N') ? cols : rows, 1);
  }

  /// Runs `body` if every rule holds, and returns LAPACK's `info`.
  template <class Body>
  [[gnu::always_inline]] Int run(std::initializer_list<Rule> rules, const Body& body) const noexcept {
    if (!order_.is_valid()) return reject({0, false});
#pragma GCC unroll 16
    for (const Rule& rule : rules) {
      // By its fields, since copying a whole rule would keep them all in memory.
      if (!rule.holds) return reject({rule.position, false, rule.exchanged});
    }
    try {
      return body(default_context());
    } catch (const std::exception& exception) {
      return fail(exception);
    }
  }

  /// BLAS has no way to report a failure, so an `output` that could not be computed is made unmistakable.
  template <class T, int Rank, class Body>
  [[gnu::always_inline]] void write(const View<T, Rank>& output, std::initializer_list<Rule> rules,
                                    const Body& body) const noexcept {
    if (run(rules, [&](const Context& context) {
          body(context);
          return 0;
        }) != could_not_run)
      return;
    for (Index j = 0; j < output.cols(); ++j) {
      for (Index i = 0; i < output.rows(); ++i) output.as_matrix()(i, j) = std::numeric_limits<Real<T>>::quiet_NaN();
    }
  }

  template <class Body>
  auto compute(const Body& body) const noexcept {
    decltype(body(default_context())) result{};
    write(vector_view(&result, 1), {}, [&](const Context& context) { result = body(context); });
    return result;
  }

  /// Tells the handler, and returns `info`.
  Int reject(Rule rule) const;

 private:
  Int fail(const std::exception& exception) const;

  const char* symbol_;
  bool is_c_;
  Order order_;
};

}  // namespace tilework::netlib
