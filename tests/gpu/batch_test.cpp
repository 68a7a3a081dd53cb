// Batches: in registers, in shared memory, and one member at a time.
#include <deque>

#include <tilework/linalg/batch.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

GPU_SUITE(GpuBatches, float, double, std::complex<float>, std::complex<double>);

/// Matrices of any sizes and strides on the GPU, and what they held at first.
template <class T>
struct Listed {
  void add(const Context& context, Matrix<T> values, Dice& dice) {
    views.push_back(placed.emplace_back(context, values, dice, context.device()).view());
    first.push_back(std::move(values));
  }
  Matrix<T> operator[](Index k) const { return placed[k].get(); }

  std::vector<Matrix<T>> first;
  std::deque<Placed<T>> placed;
  std::vector<MatrixView<T>> views;
};

/// For each size of team, one that fills it and one that does not; and one for shared memory.
constexpr std::array<Index, 9> sides{5, 0, 1, 8, 11, 16, 17, 32, 35};

TYPED_TEST(GpuBatches, LuSolvesMembersOfManySizesAndSparesTheRestOfABadOne) {
  using T = TypeParam;
  const Context c = gpu_context();
  Dice dice(0);
  Listed<T> a, b, x, inverses;
  Listed<Index> pivots;
  for (const Index n : sides) {
    a.add(
        c,
        n == 5 ? tabulate<T>(n, n, [](Index, Index) { return scalar<T>(0.8909, 0.31); }) : random_values<T>(n, n, dice),
        dice);
    b.add(c, random_values<T>(n, 1 + n % 3, dice), dice);
    x.add(c, Matrix<T>(n, 1 + n % 3), dice);
    pivots.add(c, Matrix<Index>(n, 1), dice);
    if (n < 16) inverses.add(c, Matrix<T>(n, n), dice);
  }
  const std::span small(a.views.data(), inverses.views.size());
  const auto inverted = batched::inverse<T>(c, small, inverses.views),
             solved = batched::solve<T>(c, a.views, b.views, x.views);
  const auto determinants = batched::log_determinant<T>(c, small);
  const auto factored = batched::lu_factor<T>(c, a.views, pivots.views);
  batched::lu_solve<T>(c, a.views, pivots.views, b.views, Transpose::adjoint);

  EXPECT_EQ(determinants[0].sign, T{});
  for (const auto* outcomes : {&solved, &inverted, &factored}) {
    for (Index k = 0; k < outcomes->size(); ++k) EXPECT_EQ((*outcomes)[k].index(), k == 0 ? 1 : -1);
  }
  for (Index k = 1; k < std::ssize(sides); ++k) {
    SCOPED_TRACE(sides[k]);
    expect_factors_of(a.first[k], lu_factors(a[k], pivots[k].view().col(0)));
    EXPECT_LT(solve_error(a.first[k], x[k], b.first[k]), tolerance<T>);
    EXPECT_LT(solve_error(a.first[k].adjoint(), b[k], b.first[k]), tolerance<T>);
    if (k >= std::ssize(small)) continue;
    EXPECT_LT(solve_error(a.first[k], inverses[k], identity<T>(sides[k])), tolerance<T>);
    EXPECT_NEAR(determinants[k].log_abs, lu(a.first[k]).log_determinant().log_abs, 0.001);
  }
}

// With a thread for each row, and with the simple kernel, whose steps go in groups.
TYPED_TEST(GpuBatches, LuOfLargerMembersIsBlocked) {
  using T = TypeParam;
  int trial = 0;
  for_each_gpu_trial(emulated_or_real(2, 12), [&](const Context& c, Dice& dice) {
    std::optional<SimpleKernels> scope;
    if (++trial % 2 == 0) scope.emplace();
    Listed<T> a;
    Listed<Index> pivots;
    const Index most = emulated_or_real(75, 300), zero_column = dice.between(0, 32);
    for (Index k = 0; k < emulated_or_real(3, 12); ++k) {
      const Index m = dice.between(33, most), n = k == 0 ? m : dice.between(20, most);
      Matrix<T> member = k == 0 ? random_values<T>(m, n, dice) : hard_matrix<T>(m, n, dice);
      if (k == 0) fill(default_context(), member.view().col(zero_column), 0);
      a.add(c, std::move(member), dice);
      pivots.add(c, Matrix<Index>(std::min(m, n), 1), dice);
    }
    EXPECT_EQ(batched::lu_factor<T>(c, a.views, pivots.views)[0].index(), zero_column);
    for (Index k = 0; k < std::ssize(a.views); ++k)
      expect_factors_of(a.first[k], lu_factors(a[k], pivots[k].view().col(0)));
  });
}

TYPED_TEST(GpuBatches, LuOfALargerMemberWithEqualRowsIsExactlySingular) {
  using T = TypeParam;
  const Context c = gpu_context();
  Dice dice(0);
  Listed<T> a;
  Listed<Index> pivots;
  for (Index k = 0; k < 3; ++k) {
    Matrix<T> member = random_values<T>(40, 40, dice);
    for (Index j = 0; j < 40; ++j) member(39, j) = member(k, j);
    a.add(c, std::move(member), dice);
    pivots.add(c, Matrix<Index>(40, 1), dice);
  }
  const auto outcomes = batched::lu_factor<T>(c, a.views, pivots.views);
  for (Index k = 0; k < 3; ++k) EXPECT_EQ(outcomes[k].index(), 39);
}

TYPED_TEST(GpuBatches, CholeskyReadsOneTriangleAndReportsEachFailure) {
  using T = TypeParam;
  const Context c = gpu_context();
  Dice dice(0);
  for (const Triangle triangle : {Triangle::lower, Triangle::upper}) {
    Listed<T> a, b;
    std::vector<Matrix<T>> whole;
    const Index bad = triangle == Triangle::lower ? 11 : 35;
    for (const Index n : sides) {
      Matrix<T>& member = whole.emplace_back(positive_definite<T>(n, dice));
      if (n == bad) member(9, 9) = -1;
      a.add(c, dense(Triangular<T>{member.view(), triangle}, nan<T>), dice);
      b.add(c, random_values<T>(n, 1, dice), dice);
    }
    const auto outcomes = batched::cholesky_factor<T>(c, a.views, triangle);
    batched::cholesky_solve<T>(c, a.views, b.views, triangle);
    for (Index k = 0; k < std::ssize(sides); ++k) {
      EXPECT_EQ(outcomes[k].index(), sides[k] == bad ? 9 : -1);
      EXPECT_TRUE(equal(a[k], dense(Triangular<T>{a[k].view(), triangle}, nan<T>)));
      EXPECT_TRUE(sides[k] == bad || solve_error(whole[k], b[k], b.first[k]) < tolerance<T>) << sides[k];
    }
    batched::keep_triangle<T>(c, a.views, triangle);
    EXPECT_TRUE(equal(a[7], dense(Triangular<T>{a[7].view(), triangle})));
  }
}

TYPED_TEST(GpuBatches, QrTakesHardMembersOfAnyShape) {
  using T = TypeParam;
  const Context c = gpu_context();
  Dice dice(0);
  Listed<T> a, scales;
  for (const Index n : sides) {
    const Index other = dice.between(0, n);
    a.add(c, scaled(n % 2 == 0 ? hard_matrix<T>(other, n, dice) : hard_matrix<T>(n, other, dice), hard_scale<T>(dice)),
          dice);
    scales.add(c, Matrix<T>(other, 1), dice);
  }
  batched::qr_factor<T>(c, a.views, scales.views);
  for (Index k = 0; k < std::ssize(sides); ++k) expect_qr_of(a.first[k], a[k], scales[k]);
}

// The CPU runs these too, since it shares their checks and nothing else.
TYPED_TEST(GpuBatches, TrianglesSolveFromEitherSide) {
  using T = TypeParam;
  for_each_gpu_trial(8, [](const Context& gpu, Dice& dice) {
    const Context& c = dice.one_in(4) ? default_context() : gpu;
    const batched::TriangularOptions<T> how{dice.pick({Triangle::lower, Triangle::upper}),
                                            dice.pick({Diagonal::stored, Diagonal::unit}),
                                            dice.pick({Transpose::none, Transpose::transpose, Transpose::adjoint}),
                                            dice.pick({Side::left, Side::right}), scalar<T>(2, -1)};
    const bool is_left = how.side == Side::left;
    Listed<T> a, b;
    for (const Index n : {4, 7, dice.pick({13, 34})}) {
      Matrix<T> member = dense(Triangular<T>{scaled(positive_definite<T>(n, dice), 0.1F).view(), how.triangle}, nan<T>);
      if (n == 4) member(2, 2) = member(3, 3) = 0;
      a.add(c, std::move(member), dice);
      b.add(c, random_values<T>(is_left ? n : 2, is_left ? 2 : n, dice), dice);
    }
    const auto outcomes = batched::solve_triangular<T>(c, a.views, b.views, how);
    EXPECT_EQ(outcomes[0].index(), how.diagonal == Diagonal::stored ? 2 : -1);
    for (const Index k : {1, 2}) {
      const Matrix<T> t = dense(Triangular<const T>{a.first[k].view(), how.triangle, how.diagonal}), x = b[k];
      const auto op =
          how.transpose == Transpose::none ? t.view() : t.transposed().conjugated(how.transpose == Transpose::adjoint);
      const auto sides_given = times_diagonal(b.first[k], [&](Index) { return how.alpha; });
      EXPECT_LT(is_left ? solve_error(op, x, sides_given)
                        : solve_error(op.transposed(), x.transposed(), sides_given.transposed()),
                tolerance<T>);
    }
  });
}

TYPED_TEST(GpuBatches, TridiagonalSystemsLieAlongEitherAxis) {
  using T = TypeParam;
  for_each_gpu_trial(3, [](const Context& c, Dice& dice) {
    const Index n = dice.between(1, 20), count = dice.between(1, 300);
    Listed<T> parts;
    for (const Index length : {n - 1, n, n - 1, n}) parts.add(c, random_values<T>(length, count, dice), dice);
    const auto& given = parts.first;
    EXPECT_EQ(
        batched::solve_tridiagonal<T>(c, parts.views[0], parts.views[1], parts.views[2], parts.views[3]).first_failed(),
        -1);
    const Matrix<T> x = parts[3];
    for (Index k = 0; k < count; ++k) {
      const auto a = tabulate<T>(
          n, n, [&](Index i, Index j) { return std::abs(i - j) > 1 ? T{} : given[1 + j - i](std::min(i, j), k); });
      EXPECT_LT(solve_error(a, x.view().col(k), given[3].view().col(k)), tolerance<T>);
    }
  });
}

using GpuBatch = OnGpu;

TEST_F(GpuBatch, TakesAnArrayOrPointersAndWritesLapacksPivotsAndInfo) {
  const Context c = gpu_context();
  Dice dice(0);
  const Index n = 3, count = 37, singular = 20;
  Matrix<double> a = random_values<double>(n, n * count, dice);
  fill(default_context(), a.view().col(n * singular + 1), 0);
  Matrix<double> spaced = to_array(c, a), pointed = to_array(c, a);
  Vector<double*> addresses(count);
  for (Index k = 0; k < count; ++k) addresses(k) = pointed.data() + n * n * k;
  const Vector<double*> pointers = to_array(c, addresses);
  auto pivots = Matrix<Index>::zeros({n, count}, c.device());
  auto lapack = Matrix<std::int32_t>::zeros({n, count + 1}, c.device());
  const VectorView<std::int32_t> info = vector_view(lapack.data(), count, 1, c.device());

  const Graph graph(c, [&] {
    batched::lu_factor<double>(c, View<double, 3>(spaced.data(), {n, n, count}, {1, n, n * n}, c.device()), pivots);
    batched::lu_factor<double>(c, {pointers.view(), {n, n}, {1, n}}, pivots).write_info(c, info);
  });
  graph.launch();
  const Matrix<double> factors = to_host(c, pointed);
  EXPECT_TRUE(same_bits(to_host(c, spaced), factors));
  const Vector<std::int32_t> codes = to_host(c, info);
  batched::export_pivots(c, pivots, lapack.view().col_range(0, count));
  const Matrix<Index> ours = to_host(c, pivots);
  const Matrix<std::int32_t> theirs = to_host(c, lapack);
  for (Index k = 0; k < count; ++k) {
    EXPECT_EQ(codes(k), k == singular ? 2 : 0);
    EXPECT_EQ(theirs(0, k), ours(0, k) + 1);
    expect_factors_of(copy_of(a.view().col_range(n * k, n)),
                      lu_factors(factors.view().col_range(n * k, n), ours.view().col(k)));
  }
}

TEST_F(GpuBatch, TakesMembersThatNeedSeveralPanelsOrTheWholeGpu) {
  using T = std::complex<double>;
  const Context c = gpu_context();
  Dice dice(0);
  Listed<T> for_lu, for_qr, scales, for_cholesky;
  Listed<Index> pivots;
  for (const auto& [m, n] : {std::pair<Index, Index>{75, 42}, {130, 3}}) {
    for (Listed<T>* a : {&for_lu, &for_qr}) a->add(c, random_values<T>(m, n, dice), dice);
    pivots.add(c, Matrix<Index>(n, 1), dice);
    scales.add(c, Matrix<T>(n, 1), dice);
  }
  for_cholesky.add(c, positive_definite<T>(58, dice), dice);
  EXPECT_EQ(batched::lu_factor<T>(c, for_lu.views, pivots.views).first_failed(), -1);
  batched::qr_factor<T>(c, for_qr.views, scales.views);
  EXPECT_EQ(batched::cholesky_factor<T>(c, for_cholesky.views).first_failed(), -1);
  for (const Index k : {0, 1}) {
    expect_factors_of(for_lu.first[k], lu_factors(for_lu[k], pivots[k].view().col(0)));
    expect_qr_of(for_qr.first[k], for_qr[k], scales[k]);
  }
  const Matrix<T> l = dense(lower(for_cholesky[0]));
  EXPECT_TRUE(close(product(l, l.adjoint()), for_cholesky.first[0], norm(for_cholesky.first[0])));
}

}  // namespace
}  // namespace tilework::test
