#include <tilework/blas/symmetric.hpp>

#include "blas/trials.hpp"

namespace tilework::test {
namespace {

/// The choices that every routine with a triangle has.
struct Setting {
  explicit Setting(Dice& dice)
      : format(dice.pick({NumberFormat::f64, NumberFormat::f32, NumberFormat::c128, NumberFormat::c64})),
        triangle(dice.pick({Triangle::lower, Triangle::upper})),
        side(dice.pick({Side::left, Side::right})),
        hermitian(dice.one_in(2)) {}

  bool is_stored(Index i, Index j) const { return triangle == Triangle::lower ? i >= j : i <= j; }
  Number mirrored(Number x) const { return hermitian ? std::conj(x) : x; }
  Number any_factor(Dice& dice) const {
    return dice.pick<Number>({0, 1, 1, -2, {0.5, is_complex_format(format) ? -2.0 : 0}});
  }
  Symmetry symmetry() const { return hermitian ? Symmetry::hermitian : Symmetry::symmetric; }
  Position other_extents(Index n, Index other) const {
    return side == Side::left ? Position{n, other, 1, 1} : Position{other, n, 1, 1};
  }

  /// Values in the triangle, and NaN outside it.
  Formula triangle_values(Dice& dice) const {
    return [this, values = small_values(format, dice)](const Position& at) {
      return is_stored(at[0], at[1]) ? values(at) : not_a_number;
    };
  }

  /// An element of A·B or B·A.
  template <class A, class B>
  Number product(const A& a, const B& b, Index n, const Position& at) const {
    Number sum = 0;
    for (Index p = 0; p < n; ++p) sum += side == Side::left ? a(at[0], p) * b(p, at[1]) : b(at[0], p) * a(p, at[1]);
    return sum;
  }

  template <class Visit>
  void with_type(const Visit& visit) const {
    with_format(format, [&]<class T>(T zero) {
      if constexpr (Scalar<T>) visit(zero);
    });
  }

  NumberFormat format;
  Triangle triangle;
  Side side;
  bool hermitian;
};

template <Scalar T>
T as(Number x) {
  if constexpr (ComplexScalar<T>) return convert<T>(x);
  return convert<T>(x.real());
}

}  // namespace

void try_symmetric_product(const Context& context, Dice& dice, Index n, Index other) {
  const Setting setting(dice);
  const Number alpha = setting.any_factor(dice), beta = setting.any_factor(dice);
  const Formula values = small_values(setting.format, dice);
  Numbers a(context, setting.format, {n, n, 1, 1}, dice, setting.triangle_values(dice));
  if (dice.one_in(3)) a.conjugate();
  const Numbers b(context, setting.format, setting.other_extents(n, other), dice, values);
  const Numbers c(context, setting.format, b.extents(), dice,
                  [&](const Position& at) { return beta == 0.0 ? not_a_number : values(at); });
  setting.with_type([&]<class T>(T /*zero*/) {
    multiply_symmetric(context, {a.matrix().as<const T>(), setting.triangle}, b.matrix().as<const T>(),
                       c.matrix().as<T>(), {setting.side, as<T>(alpha), as<T>(beta), setting.symmetry()});
  });
  const auto full = [&](Index i, Index j) {
    return i == j && setting.hermitian ? a(i, i).real() : setting.is_stored(i, j) ? a(i, j) : setting.mirrored(a(j, i));
  };
  EXPECT_TRUE(c.holds([&](const Position& at) {
    return alpha * setting.product(full, b, n, at) + (beta == 0.0 ? 0 : beta * c(at[0], at[1]));
  }));
}

void try_rank_update(const Context& context, Dice& dice, Index n, Index other) {
  const Setting setting(dice);
  const bool has_two = dice.one_in(2);
  Number alpha = setting.any_factor(dice), beta = setting.any_factor(dice);
  if (setting.hermitian) {
    beta = beta.real();
    alpha = has_two ? alpha : alpha.real();
  }
  const Numbers a(context, setting.format, {n, other, 1, 1}, dice, small_values(setting.format, dice));
  const Numbers b(context, setting.format, a.extents(), dice, small_values(setting.format, dice));
  const Numbers c(context, setting.format, {n, n, 1, 1}, dice, small_values(setting.format, dice));
  setting.with_type([&]<class T>(T /*zero*/) {
    const Triangular<T> output{c.matrix().as<T>(), setting.triangle};
    const RankUpdateOptions<T> options{as<T>(alpha), as<T>(beta), setting.symmetry()};
    if (has_two) {
      rank_2k_update(context, a.matrix().as<const T>(), b.matrix().as<const T>(), output, options);
    } else {
      rank_k_update(context, a.matrix().as<const T>(), output, options);
    }
  });
  EXPECT_TRUE(c.holds([&](const Position& at) {
    const Index i = at[0], j = at[1];
    if (!setting.is_stored(i, j) || ((alpha == 0.0 || other == 0) && beta == 1.0)) return c(i, j);
    Number x = beta * c(i, j);
    for (Index p = 0; p < other; ++p) {
      x += has_two ? alpha * a(i, p) * setting.mirrored(b(j, p)) +
                         setting.mirrored(alpha) * b(i, p) * setting.mirrored(a(j, p))
                   : alpha * a(i, p) * setting.mirrored(a(j, p));
    }
    return i == j && setting.hermitian ? x.real() : x;
  }));
}

// With powers of two on the diagonal, solving undoes multiplying exactly.
void try_triangular(const Context& context, Dice& dice, Index n, Index other) {
  const Setting setting(dice);
  const Diagonal diagonal = dice.pick({Diagonal::stored, Diagonal::unit});
  const Number alpha = setting.any_factor(dice);
  const Formula values = setting.triangle_values(dice);
  Numbers a(context, setting.format, {n, n, 1, 1}, dice, [&](const Position& at) {
    if (at[0] != at[1]) return values(at);
    return diagonal == Diagonal::unit
               ? not_a_number
               : dice.pick<Number>({1, -2, is_complex_format(setting.format) ? Number(0, 0.5) : 0.5});
  });
  if (dice.one_in(3)) a.conjugate();
  const Numbers b(context, setting.format, setting.other_extents(n, other), dice, small_values(setting.format, dice));
  const auto full = [&](Index i, Index j) {
    return i == j && diagonal == Diagonal::unit ? 1 : setting.is_stored(i, j) ? a(i, j) : 0;
  };

  for (const bool solves : {false, true}) {
    setting.with_type([&]<class T>(T /*zero*/) {
      const Triangular<const T> triangle{a.matrix().as<const T>(), setting.triangle, diagonal};
      if (solves) {
        solve_triangular(context, triangle, b.matrix().as<T>(), {setting.side, -2});
      } else {
        multiply_triangular(context, triangle, b.matrix().as<T>(), {setting.side, as<T>(alpha)});
      }
    });
    EXPECT_TRUE(b.holds([&](const Position& at) {
      return alpha * (solves ? -2.0 * b(at[0], at[1]) : setting.product(full, b, n, at));
    })) << (solves ? "solving" : "multiplying");
  }
}

}  // namespace tilework::test
