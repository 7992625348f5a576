#include <sys/wait.h>

#include <thread>

#include "blas/matrix.hpp"

namespace testing {
namespace {

constexpr bool has_openmp = llas::detail::has_threads;

/// The results of every routine, on operands large enough for threads.
std::vector<float> run_every_routine() {
  using llas::Diag, llas::Side, llas::Uplo;
  constexpr Index size = 260;
  constexpr Index count = 300000;
  Random random(1);
  const auto a = random.values<float>(count);
  const auto b = random.values<float>(count);
  std::vector<float> results;
  const auto record = [&](const auto& routine) {
    std::vector<float> c = a;
    routine(c.data());
    results.insert(results.end(), c.begin(), c.end());
  };
  const auto gemm = [&](bool trans_a, bool trans_b, Index m, Index n, Index k) {
    record([&](float* c) {
      llas::gemm(trans_a, trans_b, m, n, k, 2, a.data(), trans_a ? m : k, b.data(), trans_b ? k : n,
                 3, c, n, {.bias = b.data(), .activation = llas::Activation::gelu});
    });
  };
  gemm(false, false, 300, 70, 800);
  gemm(true, true, 100, 300, 200);
  gemm(false, true, 3, 500, 600);
  gemm(false, false, 5, 500, 600);
  gemm(false, false, 500, 2, 600);
  gemm(false, false, 90, 65, 70);
  record([&](float* c) {
    llas::gemm(false, 90, 1, a.data(), 800, llas::PackedMatrix(true, 800, 200, b.data(), 800), 0, c,
               200);
  });
  record([&](float* c) {
    llas::symm(Side::left, Uplo::upper, size, 90, 1, a.data(), size, b.data(), size, 2, c, size);
  });
  record(
      [&](float* c) { llas::syrk(Uplo::lower, true, size, 150, 1, a.data(), size, 2, c, size); });
  record([&](float* c) {
    llas::trmm(Side::right, Uplo::lower, false, Diag::unit, size, size, 2, b.data(), size, c, size);
  });
  record([&](float* c) {
    llas::rot(count / 2 - 1, c + 1, 1, c + count / 2, 1, 0.6F, 0.8F);
    llas::axpy(count, 0.3F, b.data(), 1, c, 1);
    c[0] = llas::dot(count, a.data(), 1, b.data(), 1);
    c[1] = llas::nrm2(count, a.data(), 1);
  });
  return results;
}

const std::vector<float>& serial_results() {
  static const std::vector<float> results = [] {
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
  std::vector<std::vector<float>> results(8);
  {
    std::vector<std::jthread> callers;
    callers.reserve(results.size());
    for (auto& result : results) callers.emplace_back([&result] { result = run_every_routine(); });
  }
  for (const auto& result : results) CHECK(same_bits(result, serial_results()));
}

#ifdef _OPENMP
TEST_CASE("a call may come from the caller's parallel region") {
  std::vector<float> results[2];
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
  CHECK_THROWS_AS(llas::ThreadLimit(0), llas::Error);
}
#endif

TEST_CASE("a forked child gets the serial result") {
  const std::vector<float>& expected = serial_results();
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
