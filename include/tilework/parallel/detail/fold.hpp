// An associative operator applied to a tile: by a SIMD kernel if there is one, and otherwise from left to right.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/kernels.hpp>
#include <tilework/parallel/operators.hpp>

namespace tilework::detail {

template <class T>
struct KernelFold {
  using Value = T;
  const FoldKernels& kernels;

  T operator()(const T& a, T b) const {
    kernels.offset(&a, &b, 1);
    return b;
  }
  T reduce(const T* items, Index count) const {
    T total;
    kernels.reduce(items, count, &total);
    return total;
  }
  void scan(const T* seed, const T* items, Index count, T* out, Lead lead) const {
    kernels.scan(seed, items, count, out, lead);
  }
  void offset(const T& carry, T* items, Index count) const { kernels.offset(&carry, items, count); }
};

template <class T, class Argument, class Operator>
struct PlainFold {
  using Value = T;
  const Operator& op;

  T operator()(const T& a, const T& b) const {
    return item_cast<T>(op(static_cast<Argument>(a), static_cast<Argument>(b)));
  }
  T reduce(const T* items, Index count) const {
    T total = items[0];
    for (Index i = 1; i < count; ++i) total = (*this)(total, items[i]);
    return total;
  }
  void scan(const T* seed, const T* items, Index count, T* __restrict out, Lead /*lead*/) const {
    T total = out[0] = seed != nullptr ? (*this)(*seed, items[0]) : items[0];
    for (Index i = 1; i < count; ++i) out[i] = total = (*this)(total, items[i]);
  }
  void offset(const T carry, T* __restrict items, Index count) const {
    for (Index i = 0; i < count; ++i) items[i] = (*this)(carry, items[i]);
  }
};

/// An operator gets floats in place of 16-bit numbers, unless it takes only those.
template <class Operator, class T>
using ArgumentOf = std::conditional_t<HalfWidth<T> && !requires(const Operator op) {
  requires HalfWidth<T>;
  op(0.0F, 0.0F);
}, T, const Accumulator<T>&>;

/// The fold that combines `Items` into a `Result`.
template <class Result, class Items, class Operator>
auto make_fold(const CheckedCall& call, const Context& context, const Operator& op) {
  static_assert(!(FloatingNumber<Items> && std::integral<Result>),
                "items are combined in the type of the result, which here would truncate each of them");
  using T = Accumulator<Result>;
  if constexpr (std::same_as<Operator, Operation>) {
    return KernelFold<T>{fold_kernels(context, number_type<T>, op, call.operation())};
  } else if constexpr (Number<T> && known_operation<Operator, T>.has_value()) {
    return KernelFold<T>{fold_kernels(context, number_type<T>, *known_operation<Operator, T>, call.operation())};
  } else {
    return PlainFold<T, ArgumentOf<Operator, Result>, Operator>{op};
  }
}

}  // namespace tilework::detail
