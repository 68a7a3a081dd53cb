// Fortran's calling convention: arguments by address, options as letters, and errors through xerbla.
#pragma once

#include <cstdint>
#include <exception>
#include <initializer_list>
#include <string_view>

#include <tilework/array/triangular.hpp>
#include <tilework/base/api.hpp>

/// Begins the definition of an exported routine.
#define TILEWORK_FORTRAN extern "C" TILEWORK_API void

namespace tilework::fortran {

using Int = std::int32_t;
using C64 = std::complex<float>;
using C128 = std::complex<double>;

/// The `info` of a routine that could not run at all: for lack of memory, say. LAPACKE uses the same number.
inline constexpr Int could_not_run = -1010;

/// An option, in either case.
class Letter {
 public:
  explicit Letter(const char* text) : letter_(static_cast<char>(*text & ~0x20)) {}

  bool operator==(char capital) const { return letter_ == capital; }
  bool is_one_of(std::same_as<char> auto... capitals) const { return ((letter_ == capitals) || ...); }

 private:
  char letter_;
};

/// The rows×cols matrix A, Aᵀ or Aᴴ, for 'N', 'T' or 'C'.
template <Scalar T>
[[gnu::always_inline]] inline MatrixView<const T> operand(Letter transpose, const T* a, Int rows, Int cols, Int lda) {
  const bool plain = transpose == 'N';
  const MatrixView<const T> view(a, {rows, cols}, {plain ? 1 : lda, plain ? lda : 1});
  return view.conjugated(transpose == 'C');
}

template <class T>
Triangular<T> triangle_of(const MatrixView<T>& a, Letter uplo) {
  return {a, uplo == 'U' ? Triangle::upper : Triangle::lower};
}

/// That the argument at `position`, counted from 1, is valid.
struct Rule {
  Int position;
  bool holds;
};

inline Rule leading_dimension(Int position, Int leading, Int rows) { return {position, leading >= std::max(rows, 1)}; }

void report_argument(std::string_view routine, Int position);
void report_exception(std::string_view routine, const std::exception& exception);

/// Runs `body` if every rule holds, and returns LAPACK's `info`.
template <class Body>
[[gnu::always_inline]] inline Int run(std::string_view routine, std::initializer_list<Rule> rules,
                                      const Body& body) noexcept {
#pragma GCC unroll 16
  for (const Rule rule : rules) {
    if (!rule.holds) {
      report_argument(routine, rule.position);
      return -rule.position;
    }
  }
  try {
    return body();
  } catch (const std::exception& exception) {
    report_exception(routine, exception);
    return could_not_run;
  }
}

}  // namespace tilework::fortran
