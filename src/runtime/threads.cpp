#include <algorithm>
#include <atomic>
#include <charconv>
#include <cstdlib>

#include <fmt/format.h>
#include <sched.h>
#include <unistd.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/threads.hpp>

#include "runtime/system_limits.hpp"

namespace tilework {

using namespace runtime;

namespace {

std::atomic<int> thread_override = 0;
std::atomic<int (*)()> thread_limit = nullptr;

std::string_view environment(const char* name) {
  const char* const text = std::getenv(name);
  return text != nullptr ? text : "";
}

/// The count that a variable starts with, or 0. OpenMP writes "4,2" and Slurm "4(x2)".
int leading_count(const char* name) {
  const std::string_view text = environment(name);
  int count = 0;
  std::from_chars(text.begin(), text.end(), count);
  return std::max(count, 0);
}

/// The environment variable in which the MPI launcher gives the number of ranks on this node, or null.
const char* launchers_variable() {
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_TASKS_PER_NODE"}) {
    if (leading_count(name) > 0) return name;
  }
  return nullptr;
}

CpuAllowance cpu_allowance() {
  const int online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  cpu_set_t mask;
  const char* const variable = launchers_variable();
  return {.of_all_ranks = variable != nullptr ? cpus_of_launcher("/", variable).value_or(online) : online,
          .in_affinity_mask = sched_getaffinity(0, sizeof mask, &mask) == 0 ? CPU_COUNT(&mask) : online,
          .quota = cgroup_cpu_quota("/")};
}

}  // namespace

ThreadChoice runtime::choose_threads(const CpuAllowance& cpus) {
  if (const std::string_view text = environment("TILEWORK_NUM_THREADS"); !text.empty()) {
    int count = 0;
    if (std::from_chars(text.begin(), text.end(), count).ptr != text.end() || count < 1 || count > max_threads) {
      throw Error(fmt::format("TILEWORK_NUM_THREADS is '{}', but must be between 1 and {}", text, max_threads));
    }
    return {count, "set by TILEWORK_NUM_THREADS"};
  }

  ThreadChoice choice{std::clamp(cpus.in_affinity_mask, 1, max_threads), "one for each CPU in the affinity mask"};
  const auto cap = [&](int count, std::string reason) {
    if (count < choice.count) choice = {std::max(count, 1), std::move(reason)};
  };
  const int allowed = std::max(cpus.of_all_ranks, cpus.in_affinity_mask);
  const int shared = std::min(allowed, cpus.quota.value_or(allowed));
  if (cpus.quota) cap(*cpus.quota, "limited by the cgroup's CPU quota");
  // A rank that its launcher has bound already holds its share, and is left alone by this cap.
  const char* const variable = launchers_variable();
  if (const int ranks = variable != nullptr ? leading_count(variable) : 1; ranks > 1) {
    cap(shared / ranks, fmt::format("{} CPUs shared among {} MPI ranks on this node", shared, ranks));
  }
  if (const int count = leading_count("OMP_NUM_THREADS")) cap(count, "limited by OMP_NUM_THREADS");
  return choice;
}

const ThreadChoice& initial_threads() {
  static const ThreadChoice* const choice = new ThreadChoice(choose_threads(cpu_allowance()));
  return *choice;
}

int num_threads() {
  const int count = thread_override.load(std::memory_order_relaxed);
  if (count != 0) return count;
  const auto limit = thread_limit.load(std::memory_order_acquire);
  return limit != nullptr ? std::clamp(limit(), 1, initial_threads().count) : initial_threads().count;
}

void limit_threads_by(int (*limit)()) {
  if (environment("TILEWORK_NUM_THREADS").empty()) thread_limit.store(limit, std::memory_order_release);
}

void set_num_threads(int count) {
  if (count < 0 || count > max_threads) {
    throw Error(fmt::format("set_num_threads: count is {}, but must be between 0 and {}", count, max_threads));
  }
  thread_override.store(count, std::memory_order_relaxed);
}

}  // namespace tilework
