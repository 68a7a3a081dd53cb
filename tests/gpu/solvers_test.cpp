// Eigenvalues, mixed precision, and the calls that take device data but compute on the host.
#include <tilework/tilework.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

GPU_SUITE(GpuEigen, double, std::complex<float>);

// Several panels, several squares of the product with A, and merges on the GPU.
TYPED_TEST(GpuEigen, DecomposesLargerMatricesWithDeflation) {
  using T = TypeParam;
  for_each_gpu_trial(emulated_or_real(1, 12), [](const Context& context, Dice& dice) {
    const Index n = dice.between(130, emulated_or_real(134, 600));
    const auto glued_wilkinson = [](Index i, Index j) {
      return static_cast<Real<T>>(i == j ? std::abs(i % 21 - 10) : std::abs(i - j) == 1 ? 0.5 : 0);
    };
    const bool deflates = TILEWORK_EMULATED ? ComplexScalar<T> : dice.one_in(4);
    const Matrix<T> half = deflates            ? tabulate<T>(n, n, glued_wilkinson)
                           : TILEWORK_EMULATED ? random_values<T>(n, n, dice)
                                               : hard_matrix<T>(n, n, dice);
    const Matrix<T> a = scaled(hermitian_part(half), hard_scale<T>(dice));
    const auto found = eigh(context, a, {.subset = {dice.pick<Index>({0, 3}), n}});
    const Matrix<T> v = to_host(context, found.vectors);
    const Vector<Real<T>> values = to_host(context, found.values);
    EXPECT_TRUE(std::is_sorted(values.data(), values.data() + values.size()));
    EXPECT_TRUE(has_orthonormal_columns(v));
    EXPECT_TRUE(close(product(a, v), times_diagonal(v, values), norm(a)));
  });
}

using GpuMixed = OnGpu;

/// With singular values that fall evenly on a logarithmic scale. It is positive definite if it is symmetric.
Matrix<double> with_condition(Index n, double condition, bool is_symmetric, Dice& dice) {
  const Matrix<double> u = qr(random_values<double>(n, n, dice)).q();
  const Matrix<double> v = is_symmetric ? copy_of(u) : qr(random_values<double>(n, n, dice)).q();
  const auto value = [&](Index j) { return std::pow(condition, -static_cast<double>(j) / static_cast<double>(n - 1)); };
  Matrix<double> a = product(times_diagonal(u, value), v.adjoint());
  return is_symmetric ? hermitian_part(a) : std::move(a);
}

template <Scalar T>
MixedOutcome expect_solved(const Context& context, const Matrix<T>& a, const MixedOptions& options, Dice& dice) {
  const Matrix<T> b = product(a, random_values<T>(a.rows(), 1, dice));
  const Placed<T> x(context, Matrix<T>(a.rows(), 1), dice);
  MixedOutcome outcome = solve_mixed(context, Placed<T>(context, a, dice), Placed<T>(context, b, dice), x, options);
  EXPECT_TRUE(outcome.ok());
  EXPECT_LT(solve_error(a, x.get(), b), tolerance<T>);
  return outcome;
}

TEST_F(GpuMixed, RefinesNarrowUpdatesToDoubleWhateverTheScales) {
  const Context context = gpu_context();
  Dice dice(0);
  for (const bool is_symmetric : {false, true}) {
    // Far outside the range of f16 and of f32.
    const Matrix<double> plain = with_condition(24, 50, is_symmetric, dice);
    const auto a = tabulate<double>(
        24, 24, [&](Index i, Index j) { return std::ldexp(plain(i, j), static_cast<int>(200 + i % 3 + j % 3)); });
    MixedOptions options{.factoring = {.panel_width = 8}};
    if (is_symmetric) options.positive_definite = Triangle::upper;
    for (const Updates updates : {Updates::half, Updates::tf32}) {
      options.updates = updates;
      const MixedOutcome outcome = expect_solved(context, a, options, dice);
      EXPECT_EQ(outcome.fallback, Fallback::none);
      EXPECT_TRUE(outcome.updates == updates || updates == Updates::tf32);
      // A product this small may be quicker without tf32, which is only a permission.
      if (outcome.updates == Updates::half) {
        EXPECT_GE(outcome.steps, 3);
      }
    }
  }
}

// The updates of Cholesky leave out the tiles above the diagonal.
TEST_F(GpuMixed, RefinesUpdatesOfManyTiles) {
  if (TILEWORK_EMULATED) GTEST_SKIP() << "the emulator would take minutes";
  const Context context = gpu_context();
  Dice dice(0);
  const Matrix<double> a = [&] {
    Matrix<double> sum = hermitian_part(random_values<double>(3000, 3000, dice));
    fill(default_context(), sum.view().diagonal(), 200);
    return sum;
  }();
  for (const Updates updates : {Updates::half, Updates::tf32}) {
    const MixedOptions options{.positive_definite = Triangle::lower, .updates = updates};
    EXPECT_EQ(expect_solved(context, a, options, dice).fallback, Fallback::none);
  }
}

TEST_F(GpuMixed, TurnsToGmresAndThenToDouble) {
  const Context context = gpu_context();
  Dice dice(0);
  const MixedOptions options{.factoring = {.panel_width = 8}};
  const MixedOutcome hard = expect_solved(context, with_condition(16, 1e7, false, dice), options, dice);
  EXPECT_TRUE(hard.updates == Updates::half && hard.fallback == Fallback::none && hard.gmres_steps > 0);
  const auto singular_in_single = Matrix<double>::from_rows({{1, 1}, {1, 1 + 1e-12}});
  EXPECT_EQ(expect_solved(context, singular_in_single, options, dice).fallback, Fallback::factorization_failed);

  const auto complex = random_values<std::complex<double>>(12, 12, dice);
  EXPECT_EQ(expect_solved(context, complex, options, dice).updates, Updates::exact);
  EXPECT_THAT([&] { (void)expect_solved(context, complex, {.updates = Updates::half}, dice); },
              refuses("need real numbers"));
}

using OnTheHost = OnGpu;

TEST_F(OnTheHost, DeviceDataGivesTheBitsThatHostDataDoes) {
  expect_devices_agree(1, [](const Context& c, Workspace& w, Dice& dice) {
    constexpr Index n = 6;
    const Matrix<double> values = random_values<double>(n, n, dice);
    const auto fresh = [&] {
      return column_major(w.put(std::vector(values.data(), values.data() + n * n)).data(), n, n, n, c.device());
    };
    const auto pivots = w.room<Index>(n);
    const auto eigenvalues = w.room<std::complex<double>>(n);

    w.note(svd_factor(c, fresh(), w.room<double>(n), fresh(), fresh()).ok());
    w.note(general_eigen(c, fresh(), eigenvalues, fresh()).ok());
    const MatrixView<double> t = fresh(), z = fresh();
    w.note(schur_factor(c, t, eigenvalues, z).ok());
    const Vector<bool> selected = to_array(c, Vector<bool>::from_values({false, false, false, false, false, true}));
    w.note(reorder_schur(c, t, selected, eigenvalues, z).count);

    const BandMatrix<double> band{fresh(), 2, 1};
    w.note(band_lu_factor(c, band, pivots).ok());
    band_lu_solve(c, band, pivots, fresh());
    w.note(band_cholesky_factor(c, HermitianBand<double>{fresh()}).index());
    const MatrixView<double> d = fresh();
    w.note(solve_tridiagonal(c, d.col(0).rows_from(1), d.col(1), d.col(2).rows_from(1), fresh()).ok());
    w.note(invert_triangular(c, upper(fresh())).ok());
    scale_rows(c, equilibrate(c, fresh()).rows, fresh());
    w.note(is_hermitian(c, fresh()));
    w.note(all_finite(c, fresh()));
  });
}

TEST_F(OnTheHost, RefinementAndItsMeasureTakeDeviceData) {
  const Context c = gpu_context();
  Dice dice(0);
  const Matrix<double> a = random_values<double>(7, 7, dice), b = random_values<double>(7, 1, dice);
  const Matrix<double> a_there = to_array(c, a), b_there = to_array(c, b);
  const auto factored = lu(c, a);
  Matrix<double> x = to_array(c, scaled(lu(a).solve(b), 1.001));
  EXPECT_NEAR(backward_error(c, a_there, x, b_there) / backward_error(default_context(), a, to_host(c, x), b), 1, 1e-9);
  refine(c, a_there, b_there, x, [&](const MatrixView<double>& r) { factored.solve_in_place(r); });
  EXPECT_LT(solve_error(a, to_host(c, x), b), tolerance<double>);
}

}  // namespace
}  // namespace tilework::test
