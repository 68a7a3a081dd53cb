// Random products, checked against their definitions on any device. The values are such that every step but the last
// rounding is exact, so any difference at all is a fault.
#pragma once

#include "blas/numbers.hpp"

namespace tilework::test {

struct Inputs {
  NumberFormat a, b;
  std::string_view kernel = {};
  bool tf32 = false;
};

/// Every pair of types that can be multiplied, with each kernel that the context has for it.
std::vector<Inputs> every_kernel(const Context& context);
Inputs any_inputs(Dice& dice);

/// Each has a random output type, epilogue and number of partial sums. Shapes are m, n and k.
void try_product(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape, Index batch = 1);
void try_weights(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape);
void try_group(const Context& context, Dice& dice, const Inputs& inputs, std::span<const Indices<3>> shapes);
void try_convolution(const Context& context, Dice& dice, const Inputs& inputs, Index most_channels);

/// With an aligned C of a common type, which a GPU finishes in wide words. The library chooses how to split the sums.
void try_aligned_output(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape, Index batch = 1);

/// Nothing but a product of two aligned n×n matrices, which takes the shortest ways.
void try_plain_product(const Context& context, Dice& dice, const Inputs& inputs, Index n, bool turns_a, bool turns_b);

/// The triangle is n×n, and `other` is the remaining extent.
void try_symmetric_product(const Context& context, Dice& dice, Index n, Index other);
void try_rank_update(const Context& context, Dice& dice, Index n, Index other);
void try_triangular(const Context& context, Dice& dice, Index n, Index other);

/// Compares GELU and SiLU with long double, from the least numbers to the greatest.
void check_activations(const Context& context);

}  // namespace tilework::test
