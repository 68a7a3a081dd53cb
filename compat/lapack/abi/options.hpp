// The arguments that choose among a few cases.
#pragma once

#include <tilework/blas/triangular.hpp>

namespace tilework::netlib {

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
using SideOption = Option<141, 'L', 'R'>;

inline Side side_of(SideOption side) { return side == 'L' ? Side::left : Side::right; }
inline Diagonal diagonal_of(Diag diag) { return diag == 'U' ? Diagonal::unit : Diagonal::stored; }

template <class T>
Triangular<T> triangle_of(const MatrixView<T>& a, Uplo uplo) {
  return {a, uplo == 'U' ? Triangle::upper : Triangle::lower};
}

template <class T>
concept IsOption = requires(T option) { option.letter; };

}  // namespace tilework::netlib
