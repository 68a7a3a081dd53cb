// Passes over the elements of matrices.
#include <tilework/simt/divisor.hpp>

#include "linalg/common/gpu/teams.hpp"

namespace tilework::linalg::gpu {
namespace {

/// Sets each element within the band to `value(k, i, j)`, where k is its member.
template <class T, class Value>
struct Assign {
  Members<T> to;
  Selection chosen;
  Band band;
  simt::Divisor threads_each;
  Value value;

  TILEWORK_DEVICE void operator()(Index thread) const {
    const Index k = chosen[threads_each.divide(thread)];
    const Strided<Number<T>> a = member(to, k);
    const bool by_rows = std::abs(a.col_stride) < std::abs(a.row_stride);
    const Index run = by_rows ? a.cols : a.rows;
    for (Index place = thread; place < a.rows * a.cols; place += threads_each.value()) {
      const Index slow = place / run, fast = place - slow * run, i = by_rows ? slow : fast, j = by_rows ? fast : slow;
      if (band.lowest <= i - j && i - j <= band.highest) a.at(i, j) = value(k, i, j);
    }
  }
};

template <class T, class Value>
void assign(const Context& context, const Selection& chosen, const Members<T>& to, Band band, const Value& value) {
  constexpr Index elements_per_thread = 2;
  constexpr Index most_for_listed = 256;  // Most members of a list may be far smaller than the largest.
  Index threads = divide_up(to.first.size(), elements_per_thread);
  if (to.list != nullptr) threads = std::min(threads, most_for_listed);
  if (threads > 0)
    simt::for_each(context, chosen.count * threads, Assign<T, Value>{to, chosen, band, simt::Divisor(threads), value});
}

template <Scalar T>
struct Shifted {
  Members<T> from;
  /// 2ⁿ itself may be out of range.
  Real<T> half, rest;

  TILEWORK_DEVICE Number<T> operator()(Index k, Index i, Index j) const {
    return scaled(scaled(member(from, k)(i, j), half), rest);
  }
};

template <class K>
struct Identity {
  TILEWORK_DEVICE K operator()(Index /*k*/, Index i, Index j) const { return number<K>(i == j ? 1 : 0); }
};

template <class From, class To>
struct Offset {
  Members<From> from;
  Index offset;

  TILEWORK_DEVICE To operator()(Index k, Index i, Index j) const {
    return static_cast<To>(member(from, k).at(i, j) + offset);
  }
};

template <class From, class To>
struct Narrowed {
  Strided<From> from;
  const double *row_scales, *col_scales;

  TILEWORK_DEVICE To operator()(Index /*k*/, Index i, Index j) const {
    return detail::gpu::cast<To>(row_scales != nullptr ? scaled(scaled(from(i, j), row_scales[i]), col_scales[j])
                                                       : from(i, j));
  }
};

struct Saturated {
  Strided<float> from;

  TILEWORK_DEVICE Half operator()(Index /*k*/, Index i, Index j) const {
    constexpr float largest = 65504;
    const float x = from.at(i, j);
    return detail::gpu::cast<Half>(std::abs(x) > largest ? std::copysign(largest, x) : x);
  }
};

}  // namespace

template <Scalar T>
void copy_members(const Context& context, const Selection& chosen, const Members<T>& from, const Members<T>& to,
                  Band band, int n) {
  assign(context, chosen, to, band, Shifted<T>{from, std::ldexp(Real<T>{1}, n / 2), std::ldexp(Real<T>{1}, n - n / 2)});
}

template <Scalar T>
void set_to_identity(const Context& context, const Selection& chosen, const Members<T>& to, Band band) {
  assign(context, chosen, to, band, Identity<Number<T>>());
}

template <class From, class To>
void copy_integers(const Context& context, const Selection& chosen, const Members<From>& from, const Members<To>& to,
                   Index offset) {
  assign(context, chosen, to, {}, Offset<From, To>{from, offset});
}

template <Scalar From, Scalar To>
void narrow(const Context& context, const MatrixView<const From>& from, const MatrixView<To>& to, Band band,
            const double* row_scales, const double* col_scales) {
  assign<To>(context, {}, to, band, Narrowed<Number<From>, Number<To>>{strided(from), row_scales, col_scales});
}

void narrow_to_half(const Context& context, const MatrixView<const float>& from, const MatrixView<Half>& to) {
  assign<Half>(context, {}, to, {}, Saturated{strided(from)});
}

TILEWORK_INSTANTIATE(copy_members)
TILEWORK_INSTANTIATE(set_to_identity)
TILEWORK_INSTANTIATE_FOR(copy_integers, Index, std::int32_t)
TILEWORK_INSTANTIATE_FOR(copy_integers, std::int32_t, Index)
TILEWORK_INSTANTIATE_FOR(narrow, double, float)
TILEWORK_INSTANTIATE_FOR(narrow, std::complex<double>, std::complex<float>)

}  // namespace tilework::linalg::gpu
