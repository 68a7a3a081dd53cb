// What Linux allows this process. Each function reads /proc and /sys below `root`, so that tests can stage them.
#pragma once

#include <filesystem>
#include <optional>

#include <tilework/base/scalar.hpp>
#include <tilework/runtime/threads.hpp>

namespace tilework::runtime {

/// The tightest CPU quota of the process's cgroup and its ancestors, rounded up to whole CPUs.
std::optional<int> cgroup_cpu_quota(const std::filesystem::path& root);

/// The CPUs in the affinity mask of the launcher: the nearest ancestor whose environment lacks the variable that it
/// sets for each rank. A rank's own mask does not tell whether it is a share or the whole.
std::optional<int> cpus_of_launcher(const std::filesystem::path& root, std::string_view variable);

/// Bytes that the process can fill before the system swaps or its cgroup is killed.
std::optional<Index> free_memory(const std::filesystem::path& root);

struct CpuAllowance {
  /// What the ranks on this node have between them.
  int of_all_ranks = 1;
  int in_affinity_mask = 1;
  std::optional<int> quota = std::nullopt;
};

/// Applies the rule described at initial_threads() to `cpus` and the environment.
ThreadChoice choose_threads(const CpuAllowance& cpus);

}  // namespace tilework::runtime
