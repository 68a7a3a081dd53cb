#include "runtime/system_limits.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <fstream>
#include <sstream>
#include <string>
#include <vector>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::runtime {
namespace {

namespace fs = std::filesystem;

/// The number at the start of a file; nothing for a missing file or for "max".
std::optional<Index> read_number(const fs::path& file) {
  Index value = 0;
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

/// What follows `key` on the line that starts with it.
template <class Value = Index>
std::optional<Value> read_entry(const fs::path& file, std::string_view key) {
  std::ifstream in(file);
  for (std::string line, word; std::getline(in, line);) {
    Value value{};
    if (std::istringstream(line) >> word >> value && word == key) return value;
  }
  return std::nullopt;
}

/// The folders of the process's cgroup and all its ancestors, in version 2's hierarchy and in version 1's for
/// `controller`. Inside a container only the top one may exist.
std::vector<fs::path> cgroup_folders(const fs::path& root, const std::string& controller) {
  std::vector<fs::path> folders;
  std::ifstream in(root / "proc/self/cgroup");
  for (std::string id, controllers, group;
       std::getline(in, id, ':') && std::getline(in, controllers, ':') && std::getline(in, group);) {
    fs::path folder = root / "sys/fs/cgroup";
    if (!controllers.empty()) {
      if (("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
      folder /= controller;
    }
    folders.push_back(folder);
    for (const fs::path& name : fs::path(group).relative_path()) folders.push_back(folder /= name);
  }
  return folders;
}

bool has_variable(const fs::path& process, std::string_view variable) {
  std::ifstream in(process / "environ");
  for (std::string entry; std::getline(in, entry, '\0');) {
    if (entry.substr(0, entry.find('=')) == variable) return true;
  }
  return false;
}

template <class T>
void tighten(std::optional<T>& limit, T candidate) {
  limit = std::min(limit.value_or(candidate), candidate);
}

}  // namespace

std::optional<int> cgroup_cpu_quota(const fs::path& root) {
  std::optional<int> cpus;
  for (const fs::path& folder : cgroup_folders(root, "cpu")) {
    Index quota = 0;
    Index period = 0;
    if (!(std::ifstream(folder / "cpu.max") >> quota >> period)) {
      quota = read_number(folder / "cpu.cfs_quota_us").value_or(0);
      period = read_number(folder / "cpu.cfs_period_us").value_or(0);
    }
    if (quota > 0 && period > 0)
      tighten(cpus, static_cast<int>(std::min<Index>(divide_up(quota, period), max_threads)));
  }
  return cpus;
}

std::optional<int> cpus_of_launcher(const fs::path& root, std::string_view variable) {
  fs::path process = root / "proc/self";
  do {
    process = root / "proc" / std::to_string(read_entry(process / "status", "PPid:").value_or(0));
  } while (has_variable(process, variable));
  const auto mask = read_entry<std::string>(process / "status", "Cpus_allowed:");
  if (!mask) return std::nullopt;
  int count = 0;
  for (const char& digit : *mask) {
    unsigned bits = 0;
    std::from_chars(&digit, &digit + 1, bits, 16);
    count += std::popcount(bits);
  }
  return count;
}

std::optional<Index> free_memory(const fs::path& root) {
  std::optional<Index> bytes;
  if (const auto available = read_entry(root / "proc/meminfo", "MemAvailable:")) bytes = *available * kib;
  for (const fs::path& folder : cgroup_folders(root, "memory")) {
    // Cached files count against a cgroup too, but give way. Anonymous and shared memory do not.
    for (const auto& [file, anonymous, shared] :
         {std::array{"memory.max", "anon", "shmem"}, {"memory.limit_in_bytes", "total_rss", "total_shmem"}}) {
      const auto used = [&](const char* kind) { return read_entry(folder / "memory.stat", kind).value_or(0); };
      if (const auto limit = read_number(folder / file))
        tighten(bytes, std::max<Index>(0, *limit - used(anonymous) - used(shared)));
    }
  }
  return bytes;
}

}  // namespace tilework::runtime
