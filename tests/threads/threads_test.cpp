#include <sys/wait.h>

#include <thread>

#include "blas/matrix.hpp"
#include "threads/every_routine.hpp"

namespace testing {
namespace {

constexpr bool has_openmp = llas::detail::has_threads;

const std::vector<std::byte>& serial_results() {
  static const std::vector<std::byte> results = [] {
    const llas::ThreadLimit one(1);
    return run_every_routine();
  }();
  return results;
}

TEST_CASE("the bits do not depend on the thread count" * doctest::skip(!has_openmp)) {
  for (const int threads : {1, 2, 3, 7, 16}) {
    llas::set_num_threads(threads);
    CHECK(llas::num_threads() == threads);
    CHECK_MESSAGE(same_bits(run_every_routine(), serial_results()), threads, " threads");
  }
  llas::set_num_threads(0);
}

TEST_CASE("eight threads may call at once") {
  std::vector<std::vector<std::byte>> results(8);
  {
    std::vector<std::jthread> callers;
    callers.reserve(results.size());
    for (auto& result : results) callers.emplace_back([&result] { result = run_every_routine(); });
  }
  for (const auto& result : results) CHECK(same_bits(result, serial_results()));
}

#ifdef _OPENMP
TEST_CASE("a call may come from the caller's parallel region") {
  std::vector<std::byte> results[2];
#pragma omp parallel for num_threads(2)
  for (auto& result : results) result = run_every_routine();
  for (const auto& result : results) CHECK(same_bits(result, serial_results()));
}

TEST_CASE("a team may be smaller than asked for") {
  const int levels = omp_get_max_active_levels();
  omp_set_max_active_levels(0);  // every team has one thread
  llas::set_num_threads(7);
  CHECK(same_bits(run_every_routine(), serial_results()));
  llas::set_num_threads(0);
  omp_set_max_active_levels(levels);
}

TEST_CASE("thread limits nest") {
  llas::set_num_threads(4);
  {
    const llas::ThreadLimit two(2);
    const llas::ThreadLimit three(3);
    CHECK(llas::num_threads() == 2);
  }
  CHECK(llas::num_threads() == 4);
  CHECK(llas::detail::threads_for_product<float>(32, 32, 32) == 1);
  llas::set_num_threads(0);
  CHECK_THROWS_AS(static_cast<void>(llas::ThreadLimit(0)), llas::Error);
}
#endif

TEST_CASE("a forked child gets the serial result") {
  const std::vector<std::byte>& expected = serial_results();
  run_every_routine();  // starts the parent's team
  const pid_t child = fork();
  if (child == 0) {
    alarm(300);
    _exit(same_bits(run_every_routine(), expected) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

TEST_CASE("64 threads share both dimensions of a square product" * doctest::skip(!has_openmp)) {
  const auto grid = llas::detail::ThreadGrid::choose(4096, 4096, 6, 64, 64);
  CHECK(grid.rows * grid.cols == 64);
  CHECK(std::min(grid.rows, grid.cols) >= 4);
}

TEST_CASE("scratch memory does not grow with the matrices") {
  const auto bytes_held_after = [](Index m, Index n, Index k) {
    const Guarded<float> a(m * k);
    const Guarded<float> b(k * n);
    const Guarded<float> c(m * n);
    Index bytes = 0;
    std::jthread([&] {
      const llas::ThreadLimit one(1);
      llas::gemm(true, true, m, n, k, 1, a.data(), m, b.data(), k, 0, c.data(), n);
      bytes = llas::detail::ScratchStack::of_this_thread().bytes_held();
    }).join();
    return bytes;
  };
  const Index bound = Index{5} << 20;  // each large operand below takes 12 MB
  CHECK(bytes_held_after(4000, 17, 768) < bound);
  CHECK(bytes_held_after(33, 4000, 768) < bound);
  CHECK(bytes_held_after(33, 17, 100000) < bound);
}

}  // namespace
}  // namespace testing
