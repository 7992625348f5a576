/// @file
/// What Linux says of the processor time that is to be had. Elsewhere there is no limit.
#pragma once

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>

namespace llas::detail {

inline constexpr int no_core_limit = std::numeric_limits<int>::max();

/// The start of a kernel's status file, or nothing.
[[gnu::noinline, gnu::cold]] inline std::string read_status_file(
    [[maybe_unused]] const std::string& path) {
#ifdef __linux__
  std::string text(4096, '\0');
  std::FILE* file = std::fopen(path.c_str(), "re");
  text.resize(file == nullptr ? 0 : std::fread(text.data(), 1, text.size(), file));
  if (file != nullptr) std::fclose(file);
  return text;
#else
  return {};
#endif
}

/// The cores that one control group's own quota pays for, rounded up.
[[gnu::cold]] inline int cores_of_group(const std::string& folder) {
  // Version 2 has one file, and version 1 two. No quota is spelled "max" or -1.
  const std::string text = read_status_file(folder + "/cpu.max") +
                           read_status_file(folder + "/cpu.cfs_quota_us") +
                           read_status_file(folder + "/cpu.cfs_period_us");
  char* rest = nullptr;
  const long quota = std::strtol(text.c_str(), &rest, 10);
  const long period = std::strtol(rest, nullptr, 10);
  return quota > 0 && period > 0 ? static_cast<int>((quota + period - 1) / period) : no_core_limit;
}

/// The cores that this process's container may keep busy: the tightest quota of its control group
/// and of those above it. `root` stands before each path.
[[gnu::noinline, gnu::cold]] inline int cores_by_quota(const std::string& root = "") {
  int cores = no_core_limit;
  const std::string groups = read_status_file(root + "/proc/self/cgroup");
  for (std::size_t line = 0, end = 0; (end = groups.find('\n', line)) != groups.npos;
       line = end + 1) {
    const std::size_t first = groups.find(':', line) + 1;  // the line is NUMBER:CONTROLLERS:PATH
    const std::size_t second = groups.find(':', first);
    const std::string mount = root + "/sys/fs/cgroup/" + groups.substr(first, second - first);
    for (std::string path = groups.substr(second + 1, end - second - 1) + '/'; !path.empty();) {
      path.erase(path.rfind('/') == path.npos ? 0 : path.rfind('/'));
      if (const int own = cores_of_group(mount + path); own < cores) cores = own;
    }
  }
  return cores;
}

/// The cores on which nothing else wants to run at this moment, the caller's included.
[[gnu::noinline]] inline int idle_cores() {
#ifdef __linux__
  const std::string load = read_status_file("/proc/loadavg");  // "0.20 0.18 0.12 RUNNABLE/80 11206"
  const std::size_t slash = load.find('/');
  if (slash == load.npos) return no_core_limit;
  const int others = std::atoi(&load[load.rfind(' ', slash)]) - 1;
  const int idle = static_cast<int>(::sysconf(_SC_NPROCESSORS_ONLN)) - others;
  return idle > 1 ? idle : 1;
#else
  return no_core_limit;
#endif
}

}  // namespace llas::detail
