// What a routine knows of its caller: the name and matrix layout that it was called with, and where errors go.
#pragma once

#include <cstdint>
#include <exception>
#include <initializer_list>

#include <tilework/runtime/context.hpp>

#include "lapack/abi/options.hpp"

namespace tilework::netlib {

/// Routines compute with 64 bits, whatever the width of their caller's integers.
using Int = Index;
using C64 = std::complex<float>;
using C128 = std::complex<double>;

/// The `info` of a routine that could not run at all: for lack of memory, say. LAPACKE uses the same number.
inline constexpr Int could_not_run = -1010;

/// With a negative increment, a vector starts at the end of its memory.
template <class T>
VectorView<T> strided(T* x, Int n, Int inc) {
  return vector_view(n > 0 && inc < 0 ? x + (1 - n) * inc : x, std::max<Int>(n, 0), inc);
}

/// The check of one argument. `position` counts from 1 in Fortran's argument list.
struct Rule {
  int position;
  bool holds;
  /// Reference CBLAS turns a row-major call into a column-major one with some arguments exchanged. It reports an
  /// argument to the error handler by its position in that call, and handlers expect this.
  int exchanged = position;
};

class Caller;

/// Where a routine of LAPACK's computes.
struct Placement {
  const Context& context;
  /// Where the caller's matrices lie. Vectors and pivots are on the host.
  Device device = Device::cpu();
  int gpus = 1;
  /// Whether the caller is told of a matrix that lies elsewhere.
  bool checks_memory = false;
};

/// What differs between interfaces, beside the spelling of their arguments.
struct Abi {
  /// The largest value of the interface's integer type.
  Int largest;
  /// These two report an invalid argument and a failure to run, and return `info`.
  Int (*reject)(const Caller& caller, Rule rule);
  Int (*fail)(const Caller& caller, const std::exception& exception);
  /// Chooses where to compute, given the matrix's shorter side. If null, everything is on the CPU.
  Placement (*place)(const Caller& caller, Int size) = nullptr;
};

class Caller {
 public:
  Caller(const Abi& abi, const char* symbol, Order order = Order("C")) : abi_(abi), symbol_(symbol), order_(order) {}

  const Abi& abi() const { return abi_; }
  const char* symbol() const { return symbol_; }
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
  /// Whether `lda` is a valid leading dimension for `matrix` or `operand` with these extents.
  bool spans(Int lda, Int rows, Int cols, Trans trans = Trans("N")) const {
    return lda >= std::max<Int>(is_row_major() == (trans == 'N') ? cols : rows, 1);
  }

  /// Rejects the first rule that does not hold, and returns LAPACK's `info`.
  Int check(std::initializer_list<Rule> rules) const {
    return run(rules, [](const Context& /*context*/) { return 0; });
  }

  /// Runs `body` if every rule holds, and returns LAPACK's `info`. Only the program's error handler may throw.
  template <class Body>
  [[gnu::always_inline]] Int run(std::initializer_list<Rule> rules, const Body& body) const {
    if (!order_.is_valid()) return reject({0, false});
#pragma GCC unroll 16
    for (const Rule& rule : rules) {
      // By its fields, since copying a whole rule would keep them all in memory.
      if (!rule.holds) return reject({rule.position, false, rule.exchanged});
    }
    try {
      return body(default_context());
    } catch (const std::exception& exception) {
      return abi_.fail(*this, exception);
    }
  }

  /// BLAS has no way to report a failure, so an `output` that could not be computed is made unmistakable.
  template <class T, int Rank, class Body>
  [[gnu::always_inline]] void write(const View<T, Rank>& output, std::initializer_list<Rule> rules,
                                    const Body& body) const {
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
  auto compute(const Body& body) const {
    decltype(body(default_context())) result{};
    write(vector_view(&result, 1), {}, [&](const Context& context) { result = body(context); });
    return result;
  }

  /// Tells the handler, and returns `info`.
  Int reject(Rule rule) const { return abi_.reject(*this, rule); }

 private:
  const Abi& abi_;
  const char* symbol_;
  Order order_;
};

}  // namespace tilework::netlib
