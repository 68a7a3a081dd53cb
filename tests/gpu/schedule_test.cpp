// What the driver of the factorizations promises about streams, GPUs and memory.
#include <csignal>

#include <sys/wait.h>
#include <unistd.h>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/qr.hpp>

#include "gpu/placed.hpp"

namespace tilework::test {
namespace {

using GpuSchedule = OnGpu;

// Nothing that waits can be recorded.
TEST_F(GpuSchedule, WaitsForNothingUntilTheOutcomeIsRead) {
  const Context context = gpu_context();
  Dice dice(0);
  const Index n = 40;
  const Matrix<double> a = positive_definite<double>(n, dice), b = random_values<double>(n, 1, dice);
  Matrix<double> for_lu = to_array(context, a), for_cholesky = to_array(context, a), for_qr = to_array(context, a);
  Matrix<double> x = to_array(context, b), y = to_array(context, b);
  auto pivots = Vector<Index>::zeros({n}, context.device());
  auto scales = Vector<double>::zeros({n}, context.device());
  Outcome recorded;
  const Graph graph(context, [&] {
    recorded = lu_factor(context, for_lu, pivots, {.panel_width = 16});
    lu_solve(context, lu_factors(for_lu, pivots), x);
    (void)cholesky_factor(context, lower(for_cholesky), {.panel_width = 16});
    cholesky_solve(context, lower(for_cholesky), y);
    qr_factor(context, for_qr, scales, {.panel_width = 16});
  });
  EXPECT_TRUE(equal(to_host(context, x), b));
  graph.launch();
  EXPECT_THAT([&] { recorded.ok(); }, refuses("recorded in a graph"));
  EXPECT_LT(solve_error(a, to_host(context, x), b), tolerance<double>);
  EXPECT_LT(solve_error(a, to_host(context, y), b), tolerance<double>);
  expect_qr_of(a, to_host(context, for_qr), copy_of(to_host(context, scales)));
  EXPECT_THAT([&] { Graph(context, [&] { (void)lu_factor(context, for_lu, pivots, {.hybrid = true}); }); },
              refuses("a graph is being recorded"));
}

TEST_F(GpuSchedule, ReportsProgressAndCanBeStopped) {
  const Context context = gpu_context();
  Dice dice(0);
  const Matrix<double> a = random_values<double>(24, 24, dice);
  std::vector<double> fractions;
  lu(context, a, {.progress = [&](double fraction) { fractions.push_back(fraction); }, .panel_width = 8});
  EXPECT_THAT(fractions, testing::ElementsAre(0, testing::Gt(0), testing::Gt(fractions[1]), 1));
  const auto stop = [](double fraction) {
    if (fraction > 0) throw Error("enough");
  };
  EXPECT_THAT([&] { lu(context, a, {.progress = stop, .hybrid = true, .gpus = gpu_count(), .panel_width = 8}); },
              refuses("enough"));
  EXPECT_LT(solve_error(a, to_host(context, lu(context, a).solve(a)), a), tolerance<double>);
}

TEST_F(GpuSchedule, RefusesWrongOptionsAndSurvivesWrongPivots) {
  const Context context = gpu_context();
  const Matrix<double> a = to_array(context, identity<double>(3));
  EXPECT_THAT([&] { lu(context, a, {.gpus = gpu_count() + 1}); }, refuses("must be from 1 to"));
  EXPECT_THAT([&] { cholesky(context, a, {.panel_width = -1}); }, refuses("may not be negative"));
  EXPECT_THAT([&] { (void)lu_factor(default_context(), to_array(context, a), Vector<Index>(3)); }, refuses("gpu:0"));
  Matrix<double> b = to_array(context, a);
  lu_solve(context, lu_factors(a, to_array(context, Vector<Index>::from_values({0, 7, -1}))), b);
  EXPECT_TRUE(std::isnan(norm(to_host(context, b))));
}

#if TILEWORK_EMULATED

using EmulatedSchedule = OnGpu;

TEST_F(EmulatedSchedule, FactorsAHostMatrixThatIsLargerThanTheGpu) {
  const Context context = gpu_context();
  Dice dice(0);
  const Index n = 104;
  const Matrix<double> a = positive_definite<double>(n, dice), general = random_values<double>(n, n, dice);
  emulator::settings().memory_bytes = n * n * 8 * 3 / 4;
  EXPECT_THAT([&] { to_array(context, a); }, refuses<OutOfMemory>("on gpu:0"));

  Matrix<double> work = copy_of(general);
  Vector<Index> pivots(n);
  EXPECT_TRUE(lu_factor(context, work, pivots, {.hybrid = true, .panel_width = 8}).ok());
  expect_factors_of(general, lu_factors(work, pivots));
  work = dense(lower(a));
  EXPECT_TRUE(cholesky_factor(context, lower(work), {.panel_width = 8}).ok());
  EXPECT_TRUE(close(product(work, work.adjoint()), a, norm(a)));
}

TEST_F(EmulatedSchedule, StaysUsableWhereverMemoryRunsOut) {
  const Context context = gpu_context();
  Dice dice(0);
  const Matrix<double> a = random_values<double>(24, 24, dice);
  int refusals = 0;
  for (Index& bytes = emulator::settings().memory_bytes = 0;; bytes += 1000) {
    Matrix<double> work = copy_of(a);
    Vector<Index> pivots(24);
    try {
      EXPECT_TRUE(lu_factor(context, work, pivots, {.gpus = 2, .panel_width = 8}).ok());
      expect_factors_of(a, lu_factors(work, pivots));
      break;
    } catch (const OutOfMemory& error) {
      EXPECT_THAT(error.what(), testing::HasSubstr("on gpu:"));
      EXPECT_TRUE(equal(work, a));
      ++refusals;
    }
  }
  EXPECT_GT(refusals, 3);
}

/// In a process of its own, since a stream that runs too early may use memory that is gone.
bool survives(FunctionRef<bool()> trial) {
  if (fork() == 0) {
    std::signal(SIGSEGV, _exit);
    _exit(trial() ? 0 : 1);
  }
  int status = 0;
  return wait(&status) > 0 && status == 0;
}

// This is what makes the other tests worth something.
TEST_F(EmulatedSchedule, ARemovedWaitBetweenStreamsIsExposed) {
  Dice dice(0);
  constexpr Index n = 10, width = 2;
  const Matrix<double> a = random_values<double>(n, n, dice);
  const auto expected = lu(a);
  emulator::Settings& settings = emulator::settings();
  for (const int gpus : {1, 2}) {
    const auto is_right = [&] {
      const Context context = gpu_context();
      const auto found = lu(context, a, {.gpus = gpus, .panel_width = width});
      return close(to_host(context, found.factors().matrix), expected.factors().matrix, norm(a));
    };
    const auto is_right_in_any_order = [&](Index removed) {
      for (settings.stream_order = 0; settings.stream_order < 9; ++settings.stream_order) {
        settings.waits_until_fault = removed;
        if (!is_right()) return false;
      }
      return true;
    };
    constexpr Index none = 1000;
    EXPECT_TRUE(is_right_in_any_order(none));
    const Index waits = none - settings.waits_until_fault;
    Index exposed = 0;
    for (Index removed = 0; removed < waits; ++removed)
      exposed += survives([&] { return is_right_in_any_order(removed); }) ? 0 : 1;
    // Some are implied by others. But for all panels except the last two, each stream needs the other's work.
    EXPECT_GE(exposed, 2 * (n / width - 2)) << "of " << waits;
  }
}

#endif

}  // namespace
}  // namespace tilework::test
