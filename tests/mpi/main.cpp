// Every rank runs every test. The first failure ends the job, since the other ranks would wait for the one that failed.
#include <gtest/gtest.h>

#include <tilework/mpi.hpp>

namespace {

class EndsTheJob : public testing::EmptyTestEventListener {
  void OnTestPartResult(const testing::TestPartResult& result) override {
    if (!result.failed()) return;
    tilework::mpi::abort_job(testing::PrintToString(result));
  }
};

}  // namespace

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  testing::TestEventListeners& listeners = testing::UnitTest::GetInstance()->listeners();
  if (tilework::mpi::world().rank() != 0) delete listeners.Release(listeners.default_result_printer());
  listeners.Append(new EndsTheJob);
  return RUN_ALL_TESTS();
}
