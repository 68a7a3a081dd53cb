// What each solver asks of a GPU like an H100 at n = 16384. The emulator counts the work, and skips it.
#include <tilework/tilework.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using emulator::Counts;

constexpr Index n = 16384, matrix_bytes = n * n * 8;

class Plans : public testing::Test {
 protected:
  static void SetUpTestSuite() {
    emulator::settings() = {.lanes = 32, .memory_bytes = Index{80} << 30, .live_blocks = 132, .only_counts = true};
    fmt::print("| Solver | Launches | Host waits | MB to or from the host |\n|---|---|---|---|\n");
  }

  static testing::AssertionResult takes_at_most(std::string_view name, const Counts& most, FunctionRef<void()> solver) {
    emulator::counts() = {};
    solver();
    const Counts found = emulator::counts();
    const std::string row = fmt::format("| {} | {} | {} | {:.0f} |\n", name, found.launches, found.host_waits,
                                        1e-6 * static_cast<double>(found.transferred_bytes));
    if (found.launches > most.launches || found.host_waits > most.host_waits ||
        found.transferred_bytes > most.transferred_bytes)
      return testing::AssertionFailure() << row;
    fmt::print("{}", row);
    return testing::AssertionSuccess();
  }

  template <class T>
  Matrix<T> room(Index rows, Index cols = 1) const {
    return Matrix<T>::uninitialized({rows, cols}, gpu.device());
  }

  void factor_lu(const FactorOptions& options = {}) { (void)lu_factor(gpu, a, pivots.view().col(0), options); }

  const Context gpu = gpu_context();
  Matrix<double> a = room<double>(n, n), vector = room<double>(n);
  Matrix<Index> pivots = room<Index>(n);
};

TEST_F(Plans, FactorizationsTakeFewLaunchesAndNeverWait) {
  EXPECT_TRUE(takes_at_most("LU", {2999}, [&] { factor_lu(); }));
  EXPECT_TRUE(takes_at_most("Cholesky", {999}, [&] { (void)cholesky_factor(gpu, lower(a)); }));
  EXPECT_TRUE(takes_at_most("QR", {2999}, [&] { qr_factor(gpu, a, vector.view().col(0)); }));
}

TEST_F(Plans, LeavesAndSmallTrianglesAreOneLaunchEach) {
  const MatrixView<double> leaf = a.view().col_range(0, 32), triangle = a.view().block(0, 32, 256, 256);
  // The others clear and copy the leaf's mailboxes, results and outcome.
  EXPECT_TRUE(takes_at_most("LU of 32 columns", {6},
                            [&] { (void)lu_factor(gpu, leaf, pivots.view().col(0).row_range(0, 32)); }));
  EXPECT_TRUE(
      takes_at_most("QR of 32 columns", {4}, [&] { qr_factor(gpu, leaf, vector.view().col(0).row_range(0, 32)); }));
  EXPECT_TRUE(takes_at_most("Triangular solve of 256", {1},
                            [&] { solve_triangular(gpu, lower(triangle), a.view().row_range(256, 256)); }));
}

TEST_F(Plans, SolvesWithFactorsNeverWait) {
  EXPECT_TRUE(takes_at_most("Solve with LU's factors", {800},
                            [&] { lu_solve(gpu, lu_factors(a, pivots.view().col(0)), vector); }));
}

// The host really solves the secular equations, for made-up numbers, which takes minutes under the sanitizers.
using LargePlans = Plans;
TEST_F(LargePlans, EigenvectorsTakeThreeLaunchesAColumnAndStayOnTheGpu) {
  EXPECT_TRUE(takes_at_most("Eigenvectors", {3 * n + 5000, 3000, matrix_bytes / 50},
                            [&] { (void)hermitian_eigen(gpu, lower(a), vector.view().col(0), a); }));
}

TEST_F(Plans, PlantedFaultsBreakEachLimit) {
  constexpr Index any = std::numeric_limits<Index>::max();
  const auto fetch_column = [&] { to_host(gpu, vector); };
  EXPECT_FALSE(takes_at_most("", {any, 0, any}, [&] { factor_lu({.progress = [](double /*fraction*/) {}}); }));
  EXPECT_FALSE(takes_at_most("", {any, any, 0}, fetch_column));
  const SimpleKernels scope;
  EXPECT_FALSE(takes_at_most("", {2999}, [&] { factor_lu(); }));
}

}  // namespace
}  // namespace tilework::test
