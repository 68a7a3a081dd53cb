// Operands of any type on any device, laid out awkwardly, beside the values that they should hold.
#pragma once

#include <functional>

#include <tilework/blas/convolution.hpp>

#include "support/checks.hpp"
#include "support/guarded.hpp"

namespace tilework::test {

using Number = std::complex<double>;
using Position = Indices<4>;
using Formula = std::function<Number(const Position&)>;

inline const Number not_a_number = std::numeric_limits<double>::quiet_NaN();

class Numbers {
 public:
  /// The strides are random. The gaps hold NaNs, and the first or last byte touches a forbidden page.
  Numbers(const Context& context, NumberFormat format, Position extents, Dice& dice, const Formula& formula);

  const Position& extents() const { return values_.extents(); }
  /// An axis of one element is repeated.
  Number operator()(Index i, Index j = 0, Index k = 0, Index l = 0) const;

  /// From now on it stands for the conjugates of what is stored.
  void conjugate();

  AnyTensor images() const { return images_; }
  /// The first three axes.
  AnyMatrix matrix() const;
  /// The same through an array of pointers.
  AnyMatrix by_pointers();

  /// Whether it holds these values, as its type rounds them, and its gaps are untouched.
  testing::AssertionResult holds(const Formula& expected) const;
  std::string description() const;

 private:
  Index offset_of(const Position& position) const;

  Context context_;
  Array<Number, 4> values_;
  Guarded host_;
  Vector<std::byte> device_;
  Vector<void*> pointers_;
  AnyTensor images_;
  /// Of the first element, in elements.
  Index origin_ = 0;
};

/// Multiples of 1/4 up to 1, or integers up to `most`. Every type holds them, and sums their products exactly.
Formula small_values(NumberFormat format, Dice& dice, Index most = 12);

}  // namespace tilework::test
