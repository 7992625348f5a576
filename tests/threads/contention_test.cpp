#include "llas/cpu/detail/contention.hpp"

#include <utility>
#include <vector>

#include "llas/cpu/threads.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using llas::detail::millisecond;
using llas::detail::Nanoseconds;
using llas::detail::ThreadGovernor;

/// Calls of 2 ms of work, on a made-up clock and machine.
struct Simulation {
  static constexpr int wanted = 8;

  ThreadGovernor governor{llas::detail::no_core_limit, 0};
  Nanoseconds now = 0;

  /// The time that the calls take if each team larger than `cores` stalls for a time slice.
  Nanoseconds run(int calls, int cores) {
    const Nanoseconds first = now;
    for (int call = 0; call < calls; ++call) {
      const int threads = governor.allow(wanted, [&] { return now; });
      const Nanoseconds busy = 2 * millisecond / threads;
      const Nanoseconds start =
          std::exchange(now, now + busy + (threads > cores ? 6 * millisecond : 0));
      if (threads > 1) governor.record(threads, start, now, busy);
    }
    return now - first;
  }
};

TEST_CASE("a team shrinks to the cores that it gets, and grows again") {
  for (const int cores : {1, 2, 4}) {
    Simulation simulation;
    CHECK(simulation.run(2000, cores) < 2 * millisecond * 2000 / cores * 11 / 10);
    simulation.run(3000, 8);
    CHECK(simulation.run(100, 8) == 2 * millisecond * 100 / 8);
  }
}

TEST_CASE("a rare stall leaves the team its size") {
  Simulation simulation;
  for (int round = 0; round < 5; ++round) {
    CHECK(simulation.run(400, 8) == 2 * millisecond * 400 / 8);
    simulation.run(1, 1);
  }
}

TEST_CASE("a process that starts on a busy machine starts small") {
  ThreadGovernor governor(1, 0);
  CHECK(governor.allow(8, [] { return millisecond; }) == 1);
  CHECK(governor.allow(8, [] { return ThreadGovernor::shortest_pause; }) == 2);
}

#ifdef _OPENMP
TEST_CASE("a thread that loses its core makes the next team smaller") {
  ThreadGovernor& governor = ThreadGovernor::instance();
  governor.set_enabled(true);
  const auto much_later = [] { return llas::detail::read_clock() + 10000 * millisecond; };
  REQUIRE(governor.allow(2, much_later) == 2);
  llas::detail::parallel_for(2, 2, [](llas::Index task) { usleep(task == 1 ? 100000 : 0); });
  CHECK(governor.allow(2, [] { return Nanoseconds{0}; }) == 1);
  governor.set_enabled(false);
}
#endif

TEST_CASE("a container's CPU quota is found in either version of control groups") {
  const auto cores = [](const std::string& groups,
                        const std::vector<std::pair<std::string, std::string>>& files) {
    const TemporaryFolder root;
    std::filesystem::create_directories(root / "proc/self");
    root.write("proc/self/cgroup", groups);
    for (const auto& [name, text] : files) {
      std::filesystem::create_directories(
          std::filesystem::path(root / "sys/fs/cgroup/" + name).parent_path());
      root.write("sys/fs/cgroup/" + name, text);
    }
    return llas::detail::cores_by_quota(root.path());
  };
  CHECK(cores("0::/\n", {{"cpu.max", "150000 100000\n"}}) == 2);
  CHECK(cores("0::/\n", {{"cpu.max", "max 100000\n"}}) == llas::detail::no_core_limit);
  CHECK(cores("0::/pod/job\n",
              {{"pod/cpu.max", "300000 100000\n"}, {"pod/job/cpu.max", "800000 100000\n"}}) == 3);
  CHECK(cores("5:memory:/docker/a\n4:cpu,cpuacct:/docker/a\n",
              {{"cpu,cpuacct/cpu.cfs_quota_us", "50000\n"},
               {"cpu,cpuacct/cpu.cfs_period_us", "100000\n"}}) == 1);
  CHECK(cores("4:cpu:/\n", {{"cpu/cpu.cfs_quota_us", "-1\n"},
                            {"cpu/cpu.cfs_period_us", "100000\n"}}) == llas::detail::no_core_limit);
  CHECK(cores("", {}) == llas::detail::no_core_limit);
}

}  // namespace
}  // namespace testing
