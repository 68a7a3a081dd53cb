// What LAPACK's routines share. Its pivots are 32-bit and count from 1; ours are 64-bit and count from 0.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/runtime/scratch.hpp>

#include "export.hpp"

namespace tilework::netlib {

using Job = Option<0, 'N', 'V'>;

inline Int info_of(const Outcome& outcome) { return static_cast<Int>(outcome.index() + 1); }

inline Transpose transpose_of(Trans trans) {
  return trans == 'N' ? Transpose::none : trans == 'T' ? Transpose::transpose : Transpose::adjoint;
}

/// The mark of a 2×2 block, −(row + 1), is the same in both.
inline Vector<Index> import_pivots(const Int* ipiv, Index count) {
  auto pivots = Vector<Index>::uninitialized({count});
  std::transform(ipiv, ipiv + count, pivots.data(), [](Int row) { return row > 0 ? row - 1 : row; });
  return pivots;
}

/// Calls `factor(pivots)`, and returns its `info`.
template <class Factor>
Int export_pivots(Int* ipiv, Index count, const Factor& factor) {
  const Scratch<Index> pivots(default_context(), count);
  const Outcome outcome = factor(vector_view(pivots.data(), count));
  std::transform(pivots.data(), pivots.data() + count, ipiv,
                 [](Index row) { return static_cast<Int>(row >= 0 ? row + 1 : row); });
  return info_of(outcome);
}

/// A workspace argument. We allocate our own, but callers ask for its size, and must hear of one that LAPACK would
/// refuse.
class Workspace {
 public:
  /// `advised` is LAPACK's documented minimum, where that is more than it insists on.
  template <class W>
  Workspace(Int position, W* work, Int size, Index least, Index advised = 0)
      : position_(position),
        size_(size),
        least_(fitted(least)),
        advised_(std::max(least_, fitted(advised))),
        work_(work),
        report_(report<W>) {}

  /// Where LAPACK's own arithmetic overflows, any size will do. The margin leaves room to round a float up.
  static Index fitted(Index count) {
    return count > std::numeric_limits<Int>::max() - 128 ? 1 : std::max<Index>(count, 1);
  }

  /// Writes a size to the first element, rounded up.
  template <class W>
  static void report(void* work, Index size) {
    using Number = std::conditional_t<std::is_integral_v<W>, double, decltype(std::real(W()))>;
    const auto nearest = static_cast<Number>(size);
    *static_cast<W*>(work) =
        static_cast<W>(static_cast<Index>(nearest) >= size ? nearest : std::nextafter(nearest, 2 * nearest));
  }

 private:
  template <class Body>
  friend Int run(const Caller&, std::initializer_list<Rule>, std::initializer_list<Workspace>, const Body&) noexcept;

  Int position_, size_;
  Index least_, advised_;
  void* work_;
  void (*report_)(void*, Index);
};

/// Caller::run, unless the call only asks for the sizes of its workspaces.
template <class Body>
Int run(const Caller& caller, std::initializer_list<Rule> rules, std::initializer_list<Workspace> spaces,
        const Body& body) noexcept {
  return caller.run(rules, [&](const Context& context) {
    const bool is_query = std::ranges::count(spaces, -1, &Workspace::size_) > 0;
    for (const Workspace& space : spaces) {
      if (!is_query && space.size_ < space.least_) return caller.reject({space.position_, false});
    }
    const Int info = is_query ? 0 : body(context);
    for (const Workspace& space : spaces) space.report_(space.work_, space.advised_);
    return info;
  });
}

/// For an iteration that failed, or was not started: no value may pass for a result.
template <class T>
Int spoil(const VectorView<T>& values, Int info) {
  for (Index i = 0; i < values.size(); ++i) values(i) = std::numeric_limits<Real<T>>::quiet_NaN();
  return info;
}

}  // namespace tilework::netlib

// The entry points of a routine in two precisions, or in four. Any further template arguments follow the type.

#define TILEWORK_REAL_ROUTINES(single, twice, count, routine, ...)           \
  TILEWORK_FORTRAN(single, count, routine<float __VA_OPT__(, ) __VA_ARGS__>) \
  TILEWORK_FORTRAN(twice, count, routine<double __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_COMPLEX_ROUTINES(single, twice, count, routine, ...)      \
  TILEWORK_FORTRAN(single, count, routine<C64 __VA_OPT__(, ) __VA_ARGS__>) \
  TILEWORK_FORTRAN(twice, count, routine<C128 __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_ROUTINES(s, d, c, z, count, ...) \
  TILEWORK_REAL_ROUTINES(s, d, count, __VA_ARGS__) TILEWORK_COMPLEX_ROUTINES(c, z, count, __VA_ARGS__)
