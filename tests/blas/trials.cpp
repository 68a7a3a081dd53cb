#include "blas/trials.hpp"

#include <list>

#include <fmt/format.h>

#include <tilework/blas/detail/dispatch.hpp>

namespace tilework::test {
namespace {

using enum NumberFormat;
constexpr std::array all_formats{f64, f32, c128, c64, f16, bf16, e4m3, e5m2, i8, i32};

template <class Suits>
NumberFormat any_format(Dice& dice, const Suits& suits) {
  for (;;) {
    if (const NumberFormat format = all_formats[dice.between(0, all_formats.size() - 1)]; suits(format)) return format;
  }
}

Number sum_of_products(const Number* x, const Number* y, Index count) {
  const auto* const u = reinterpret_cast<const double*>(x);  // Unoptimised, std::complex takes ten times as long.
  const auto* const v = reinterpret_cast<const double*>(y);
  double real = 0, imaginary = 0;
  for (Index p = 0; p < 2 * count; p += 2) {
    real += u[p] * v[p] - u[p + 1] * v[p + 1];
    imaginary += u[p] * v[p + 1] + u[p + 1] * v[p];
  }
  return {real, imaginary};
}

/// The products of each row of A with each column of B, where both are given by formulas.
class Sums {
 public:
  Sums(Indices<3> shape, Index batch, const Formula& a, const Formula& b) : shape_(shape) {
    for (Index number = 0; number < batch; ++number) {
      for (Index i = 0; i < shape[0] * shape[2]; ++i) rows_.push_back(a({i / shape[2], i % shape[2], number, 0}));
      for (Index j = 0; j < shape[1] * shape[2]; ++j) cols_.push_back(b({j % shape[2], j / shape[2], number, 0}));
    }
  }
  Number operator()(Index i, Index j, Index number) const {
    const auto [m, n, k] = shape_;
    return sum_of_products(rows_.data() + (number * m + i) * k, cols_.data() + (number * n + j) * k, k);
  }

 private:
  Indices<3> shape_;
  std::vector<Number> rows_, cols_;
};

Formula values_of(const Numbers& x) {
  return [&x](const Position& at) { return x(at[0], at[1], at[2], at[3]); };
}

/// Random options for an m×n×batch product, and what they should do.
class Epilogue {
 public:
  Epilogue(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> extents) {
    const NumberFormat sums = *sum_format(inputs.a, inputs.b);
    output = dice.one_in(2) ? sums : any_format(dice, [&](NumberFormat c) { return can_store(sums, c); });
    options.kernel = inputs.kernel;
    options.tf32 = inputs.tf32;
    options.split_k = dice.pick({0, 0, 0, 1, 2, 5});
    if (dice.one_in(3)) return;

    const bool is_complex = is_complex_format(sums);
    options.alpha = dice.one_in(20) ? 0 : dice.pick<Number>({1, 1, -2, {0.5, is_complex ? -2.0 : 0}});
    options.beta = dice.pick<Number>({0, 0, 1, {-0.5, is_complex ? 1.0 : 0}});
    const auto draw = [&](std::optional<Numbers>& operand, auto& option, Index rows, Index cols) {
      if (!dice.one_in(3)) return;
      const NumberFormat format =
          dice.one_in(2) ? output
                         : any_format(dice, [&](NumberFormat x) { return is_complex || !is_complex_format(x); });
      const auto or_one = [&](Index extent) { return dice.one_in(4) ? 1 : extent; };
      operand.emplace(context, format, Position{or_one(rows), or_one(cols), or_one(extents[2]), 1}, dice,
                      small_values(format, dice, 2));
      if (dice.one_in(4)) operand->conjugate();
      option = operand->matrix();
    };
    draw(row_scales_, options.row_scales, extents[0], 1);
    draw(col_scales_, options.col_scales, 1, extents[1]);
    draw(bias_, options.bias, dice.one_in(2) ? 1 : extents[0], extents[1]);
    if (!is_complex && dice.one_in(3)) options.activation = Activation::relu;
    if (!is_complex && dice.one_in(5)) {
      options.lowest = -3;
      options.highest = 6.5;
    }
  }

  /// What C holds at first. It is NaN if it must not be read.
  Formula old_values(Dice& dice) const {
    return options.beta != 0.0 ? small_values(output, dice) : [](const Position& /*at*/) { return not_a_number; };
  }

  Number operator()(Number sum, Number old, Index i, Index j, Index number) const {
    Number x = options.alpha * sum;
    if (row_scales_) x *= (*row_scales_)(i, j, number);
    if (col_scales_) x *= (*col_scales_)(i, j, number);
    if (options.beta != 0.0) x += options.beta * old;
    if (bias_) x += (*bias_)(i, j, number);
    if (options.activation == Activation::relu) x = std::max(x.real(), 0.0);
    return {std::clamp(x.real(), options.lowest, options.highest), x.imag()};
  }

  NumberFormat output;
  GemmOptions options;

 private:
  std::optional<Numbers> row_scales_, col_scales_, bias_;
};

struct Product {
  Product(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> its_shape, Index batch, Index most = 12)
      : shape(its_shape),
        epilogue(context, dice, inputs, {shape[0], shape[1], batch}),
        a(context, inputs.a, {shape[0], shape[2], dice.one_in(4) ? 1 : batch, 1}, dice,
          small_values(inputs.a, dice, epilogue.output == i32 ? 128 : most)),
        b(context, inputs.b, {shape[2], shape[1], dice.one_in(4) ? 1 : batch, 1}, dice,
          small_values(inputs.b, dice, epilogue.output == i32 ? 128 : most)),
        c(context, epilogue.output, {shape[0], shape[1], batch, 1}, dice, epilogue.old_values(dice)) {
    if (dice.one_in(3)) a.conjugate();
    if (dice.one_in(3)) b.conjugate();
  }

  GemmCall call(Dice& dice) {
    const auto any_form = [&](Numbers& x) { return dice.one_in(6) ? x.by_pointers() : x.matrix(); };
    return {any_form(a), any_form(b), any_form(c), epilogue.options};
  }

  void check(const Formula& right) const {
    const Sums sums(shape, c.extents()[2], values_of(a), right);
    EXPECT_TRUE(c.holds([&](const Position& at) {
      const auto [i, j, number, unused] = at;
      return epilogue(sums(i, j, number), c(i, j, number), i, j, number);
    })) << fmt::format("a is {}; b is {}; c is {}; kernel '{}'; split {}", a.description(), b.description(),
                       c.description(), epilogue.options.kernel, epilogue.options.split_k);
  }

  Indices<3> shape;
  Epilogue epilogue;
  Numbers a, b, c;
};

}  // namespace

std::vector<Inputs> every_kernel(const Context& context) {
  std::vector<Inputs> all;
  for (const NumberFormat a : all_formats) {
    for (const NumberFormat b : all_formats) {
      for (const std::string_view kernel : gemm_kernels(context, a, b, true)) all.push_back({a, b, kernel, true});
    }
  }
  return all;
}

Inputs any_inputs(Dice& dice) {
  const NumberFormat a = any_format(dice, [](NumberFormat x) { return x != i32; });
  return {a,
          dice.one_in(2) ? a : any_format(dice, [&](NumberFormat b) { return sum_format(a, b).has_value(); }),
          {},
          dice.one_in(2)};
}

void try_product(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape, Index batch) {
  Product product(context, dice, inputs, shape, batch);
  const auto [a, b, c, options] = product.call(dice);
  gemm(context, a, b, c, options);
  product.check(values_of(product.b));
}

void try_aligned_output(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape, Index batch) {
  Product product(context, dice, inputs, shape, batch);
  Epilogue& epilogue = product.epilogue;
  const NumberFormat sums = *sum_format(inputs.a, inputs.b);
  if (element_size(epilogue.output) == 1) epilogue.output = sums == i32 ? f32 : sums;
  epilogue.options.split_k = 0;
  do {
    product.c = Numbers(context, epilogue.output, product.c.extents(), dice, epilogue.old_values(dice));
  } while (!detail::is_copyable(product.c.matrix()));
  gemm(context, product.a.matrix(), product.b.matrix(), product.c.matrix(), epilogue.options);
  product.check(values_of(product.b));
}

void try_plain_product(const Context& context, Dice& dice, const Inputs& inputs, Index n, bool turns_a, bool turns_b) {
  const auto aligned = [&](NumberFormat format, bool is_turned, const Formula& values) {
    for (;;) {
      Numbers x(context, format, {n, n, 1, 1}, dice, values);
      const AnyMatrix matrix = is_turned ? x.matrix().transposed() : x.matrix();
      if (matrix.row_stride == 1 && detail::is_copyable(matrix.transposed())) return x;
    }
  };
  const NumberFormat sums = *sum_format(inputs.a, inputs.b);
  const Numbers a = aligned(inputs.a, turns_a, small_values(inputs.a, dice));
  const Numbers b = aligned(inputs.b, turns_b, small_values(inputs.b, dice));
  const Numbers c = aligned(sums == f32 ? dice.pick({f32, f16, bf16}) : sums, true,
                            [](const Position& /*at*/) { return not_a_number; });
  gemm(context, a.matrix(), b.matrix(), c.matrix(), {.tf32 = inputs.tf32, .kernel = inputs.kernel});
  const Sums expected({n, n, n}, 1, values_of(a), values_of(b));
  EXPECT_TRUE(c.holds([&](const Position& at) { return expected(at[0], at[1], 0); }))
      << fmt::format("a is {}; b is {}; kernel '{}'", a.description(), b.description(), inputs.kernel);
}

void try_weights(const Context& context, Dice& dice, const Inputs& inputs, Indices<3> shape) {
  Product product(context, dice, inputs, shape, dice.pick({1, 1, 2}), 7);
  const Context& source = dice.one_in(2) ? context : default_context();
  WeightsOptions options;
  std::optional<Numbers> scales;
  const Index group_size = dice.pick<Index>({8, 24, 128, shape[2] + 1});
  if (inputs.b == i8 && inputs.a != i8) {
    const Position extents{std::max<Index>((shape[2] + group_size - 1) / group_size, 1), dice.one_in(5) ? 1 : shape[1],
                           1, 1};
    scales.emplace(source, dice.pick({f32, f16, bf16}), extents, dice, small_values(f32, dice));
    options = {.scales = scales->matrix(), .group_size = group_size, .bits = dice.pick({4, 8})};
  }
  Numbers b(source, inputs.b, {shape[2], shape[1], 1, 1}, dice, [&](const Position& at) {
    return options.bits == 4 ? static_cast<double>(dice.between(-8, 7)) : product.b(at[0], at[1]);
  });
  if (dice.one_in(3)) b.conjugate();
  gemm(context, product.a.matrix(), Weights(context, b.matrix(), options), product.c.matrix(),
       product.epilogue.options);
  product.check(
      [&](const Position& at) { return b(at[0], at[1]) * (scales ? (*scales)(at[0] / group_size, at[1]) : 1); });
}

void try_group(const Context& context, Dice& dice, const Inputs& inputs, std::span<const Indices<3>> shapes) {
  std::list<Product> products;
  std::vector<GemmCall> group;
  for (const Indices<3>& shape : shapes) {
    group.push_back(products.emplace_back(context, dice, inputs, shape, dice.pick({1, 1, 1, 2})).call(dice));
  }
  gemm_grouped(context, group);
  for (const Product& product : products) product.check(values_of(product.b));
}

void try_convolution(const Context& context, Dice& dice, const Inputs& inputs, Index most_channels) {
  ConvolutionOptions options{.groups = dice.pick({1, 1, 1, 2, 3})};
  const auto any_channels = [&] { return dice.one_in(2) ? dice.extent(most_channels) : dice.between(1, 2) * 16; };
  const Index channels = any_channels();
  const Index filters = any_channels();
  Position input_extents{channels * options.groups, 0, 0, dice.between(1, 2)};
  Position filter_extents{channels, 0, 0, filters * options.groups};
  Position output_extents{filter_extents[3], 0, 0, input_extents[3]};
  for (const int axis : {0, 1}) {
    options.stride[axis] = dice.pick({1, 1, 2, 3});
    options.padding[axis] = dice.between(0, 2);
    options.dilation[axis] = dice.pick({1, 1, 2});
    filter_extents[axis + 1] = dice.between(1, 3);
    const Index reach = (filter_extents[axis + 1] - 1) * options.dilation[axis];
    input_extents[axis + 1] = std::max<Index>(reach + 1 - 2 * options.padding[axis], 1) + dice.between(0, 8);
    for (Index start = -options.padding[axis]; start + reach < input_extents[axis + 1] + options.padding[axis];
         start += options.stride[axis]) {
      ++output_extents[axis + 1];
    }
  }
  ASSERT_EQ(convolution_extents(input_extents, filter_extents, options), output_extents);

  const Index width = output_extents[1], height = output_extents[2], pixels = width * height * output_extents[3];
  const Epilogue epilogue(context, dice, inputs, {pixels, output_extents[0], 1});
  Numbers input(context, inputs.a, input_extents, dice, small_values(inputs.a, dice));
  Numbers weights(context, inputs.b, filter_extents, dice, small_values(inputs.b, dice));
  const Numbers output(context, epilogue.output, output_extents, dice, epilogue.old_values(dice));
  if (dice.one_in(3)) input.conjugate();
  if (dice.one_in(3)) weights.conjugate();
  options.product = epilogue.options;
  convolve(context, input.images(), weights.images(), output.images(), options);

  const Index taps_x = filter_extents[1];
  const Sums sums(
      {pixels, filters, channels * taps_x * filter_extents[2]}, options.groups,
      [&](const Position& at) -> Number {
        const auto [pixel, term, group, unused] = at;
        const Index x =
            pixel % width * options.stride[0] + term / channels % taps_x * options.dilation[0] - options.padding[0];
        const Index y = pixel / width % height * options.stride[1] + term / channels / taps_x * options.dilation[1] -
                        options.padding[1];
        const bool is_inside = x >= 0 && x < input_extents[1] && y >= 0 && y < input_extents[2];
        return is_inside ? input(group * channels + term % channels, x, y, pixel / width / height) : 0;
      },
      [&](const Position& at) {
        const auto [term, filter, group, unused] = at;
        return weights(term % channels, term / channels % taps_x, term / channels / taps_x, group * filters + filter);
      });
  EXPECT_TRUE(output.holds([&](const Position& at) {
    const auto [filter, x, y, image] = at;
    const Index pixel = x + width * (y + height * image);
    return epilogue(sums(pixel, filter % filters, filter / filters), output(filter, x, y, image), pixel, filter, 0);
  })) << fmt::format("input is {}; filters are {}; output is {}; kernel '{}'", input.description(),
                     weights.description(), output.description(), inputs.kernel);
}

void check_activations(const Context& context) {
  const auto check = [&]<class R>(R /*zero*/) {
    using Limits = std::numeric_limits<R>;
    std::vector<R> points{
        Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), Limits::max(), Limits::lowest(), 1e-30F, -1e-30F};
    for (int k = -500; k <= 500; ++k) points.push_back(static_cast<R>(std::sinh(k / 65.0)));
    const Vector<R> x = to_array(context, vector_view(points.data(), std::ssize(points)));
    const Matrix<R> one = to_array(context, Matrix<R>::from_rows({{1}}));
    for (const Activation activation : {Activation::gelu, Activation::silu}) {
      const Matrix<R> found = to_host(context, matmul(context, x, one, {.activation = activation}));
      EXPECT_TRUE(std::isnan(found(0, 0)));
      EXPECT_EQ(found(1, 0), Limits::infinity());
      EXPECT_EQ(found(2, 0), 0);
      for (Index i = 3; i < x.size(); ++i) {
        const long double at = points[i];
        const bool is_gelu = activation == Activation::gelu;
        const long double wanted = at * (is_gelu ? std::erfc(-at / std::sqrt(2.0L)) / 2 : 1 / (1 + std::exp(-at)));
        // One rounding of a negative argument moves GELU by about x² of them.
        const long double roundings = 8 + (is_gelu && at < 0 ? 2 * std::min(at * at, 1e4L) : 0);
        ASSERT_LE(std::abs(found(i, 0) - wanted), roundings * unit_roundoff<R> * std::abs(wanted) + 256 * Limits::min())
            << "at " << at;
      }
    }
  };
  check(0.0F);
  check(0.0);
}

}  // namespace tilework::test
