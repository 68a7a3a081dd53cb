#include "runtime/system_limits.hpp"
#include "support/folder.hpp"
#include "support/oracle.hpp"

namespace tilework::test {
namespace {

class ThreadCount : public testing::Test {
 protected:
  void SetUp() override { clear(); }
  void TearDown() override { clear(); }

 private:
  static void clear() {
    for (const char* name : {"TILEWORK_NUM_THREADS", "OMP_NUM_THREADS", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS",
                             "SLURM_STEP_TASKS_PER_NODE"}) {
      unsetenv(name);
    }
  }
};

TEST_F(ThreadCount, IsCappedByTheQuotaWhateverOpenMpAsksFor) {
  setenv("OMP_NUM_THREADS", "64", 1);
  const ThreadChoice choice = runtime::choose_threads({.of_all_ranks = 64, .in_affinity_mask = 64, .quota = 2});
  EXPECT_EQ(choice.count, 2);
  EXPECT_THAT(choice.reason, testing::HasSubstr("cgroup"));
  setenv("OMP_NUM_THREADS", "4,2", 1);
  EXPECT_EQ(runtime::choose_threads({.of_all_ranks = 64, .in_affinity_mask = 64}).count, 4);
}

TEST_F(ThreadCount, IsSharedAmongUnboundRanksOnly) {
  setenv("MPI_LOCALNRANKS", "4", 1);
  EXPECT_EQ(runtime::choose_threads({.of_all_ranks = 32, .in_affinity_mask = 32}).count, 8);
  EXPECT_EQ(runtime::choose_threads({.of_all_ranks = 32, .in_affinity_mask = 8}).count, 8);
  EXPECT_EQ(runtime::choose_threads({.of_all_ranks = 8, .in_affinity_mask = 8}).count, 2);
  EXPECT_EQ(runtime::choose_threads({.of_all_ranks = 2, .in_affinity_mask = 2}).count, 1);
}

TEST_F(ThreadCount, ObeysItsOwnVariableOrRefusesIt) {
  setenv("TILEWORK_NUM_THREADS", "7", 1);
  EXPECT_EQ(runtime::choose_threads({.quota = 2}).count, 7);
  for (const char* text : {"0", "-1", "two", "2x", "99999999999"}) {
    setenv("TILEWORK_NUM_THREADS", text, 1);
    EXPECT_THAT([] { runtime::choose_threads({}); }, refuses("TILEWORK_NUM_THREADS")) << text;
  }
}

TEST(Cgroup, Version2TakesTheTightestAncestor) {
  const Folder root;
  EXPECT_EQ(runtime::cgroup_cpu_quota(root.path()), std::nullopt);
  root.write("proc/self/cgroup", "0::/jobs/mine\n");
  root.write("sys/fs/cgroup/jobs/mine/cpu.max", "max 100000\n");
  root.write("sys/fs/cgroup/jobs/cpu.max", "250000 100000\n");
  EXPECT_EQ(runtime::cgroup_cpu_quota(root.path()), 3);

  root.write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable:    8000 kB\n");
  EXPECT_EQ(runtime::free_memory(root.path()), 8000 * 1024);
  root.write("sys/fs/cgroup/jobs/memory.max", "5000\n");
  root.write("sys/fs/cgroup/jobs/memory.stat", "file 1000\nanon 2000\nshmem 400\n");
  EXPECT_EQ(runtime::free_memory(root.path()), 2600);
}

TEST(Launcher, IsTheFirstAncestorWithoutItsVariable) {
  using namespace std::string_literals;
  const Folder root;
  root.write("proc/self/status", "PPid:\t30\nCpus_allowed:\t00000000,00000003\n");
  EXPECT_EQ(runtime::cpus_of_launcher(root.path(), "RANKS"), std::nullopt);
  root.write("proc/30/status", "PPid:\t20\nCpus_allowed:\t00000000,00000003\n");  // A script that the rank runs in.
  root.write("proc/30/environ", "HOME=/\0RANKS=4\0"s);
  root.write("proc/20/status", "PPid:\t10\nCpus_allowed:\t0000000f,0000000f\n");
  root.write("proc/20/environ", "RANKS_ELSEWHERE=4\0"s);
  root.write("proc/10/status", "PPid:\t0\nCpus_allowed:\tffffffff,ffffffff\n");
  EXPECT_EQ(runtime::cpus_of_launcher(root.path(), "RANKS"), 8);
}

TEST(Cgroup, Version1IsReadToo) {
  const Folder root;
  root.write("proc/self/cgroup", "4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(runtime::cgroup_cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "200000\n");
  EXPECT_EQ(runtime::cgroup_cpu_quota(root.path()), 2);
}

TEST(Memory, IsRefusedWithTheAmountNeeded) {
  EXPECT_THAT([] { require_memory("this", 0x1.8p50); }, refuses<OutOfMemory>("this needs 1.5 PiB of memory, but"));
}

TEST(Context, RefusesWhatThisMachineLacks) {
  EXPECT_THAT([] { Context({.device = Device::gpu(999)}); }, refuses("gpu:999 is not available"));
  EXPECT_THAT([] { Context({.threads = -1}); }, refuses("threads is -1"));
  EXPECT_THAT([] { Context({.isa = default_isa() == Isa::neon ? Isa::avx2 : Isa::neon}); }, refuses("isa"));
}

}  // namespace
}  // namespace tilework::test
