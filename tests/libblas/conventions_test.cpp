// What a caller of the library may count on, beyond the arithmetic.
#include <doctest/doctest.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <string>
#include <vector>

namespace {

std::string last_error;

}  // namespace

// As C programs declare them, without the lengths of strings.
extern "C" {
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*,
            const double*, const int*, const double*, const int*, const double*, double*,
            const int*);
void dgemmtr_(const char*, const char*, const char*, const int*, const int*, const double*,
              const double*, const int*, const double*, const int*, const double*, double*,
              const int*);
void cblas_dgemmtr(int, int, int, int, int, int, double, const double*, int, const double*, int,
                   double, double*, int);
void cblas_dgemm(int, int, int, int, int, int, double, const double*, int, const double*, int,
                 double, double*, int);
void cblas_dtbmv(int, int, int, int, int, int, const double*, int, double*, int);
void cblas_dcopy(int, const double*, int, double*, int);
void cblas_daxpy(int, double, const double*, int, double*, int);
std::size_t cblas_idamax(int, const double*, int);
int idamax_(const int*, const double*, const int*);

void xerbla_(const char* routine, const int* position, std::size_t length) {
  last_error = std::string(routine, length) + std::to_string(*position);
}
}

namespace {

constexpr int row_major = 101;
constexpr int no_trans = 111;
constexpr int upper = 121;
constexpr int unit = 132;
constexpr double zero = 0;
constexpr double one = 1;

/// The signal that ends a child process, or else 100 if its `work` gives true.
int run_in_child(bool (*work)()) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    std::signal(SIGABRT, SIG_DFL);
    _exit(work() ? 100 : 101);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
}

TEST_CASE("a program's xerbla_ hears of the first bad argument, from either convention") {
  const int two = 2;
  const int minus = -1;
  std::vector<double> c(4, 7);
  dgemm_("n", "x", &minus, &two, &two, &one, &one, &two, &one, &two, &zero, c.data(), &two);
  CHECK(last_error == "DGEMM 2");
  dgemmtr_("u", "n", "t", &two, &two, &one, &one, &two, &one, &minus, &zero, c.data(), &two);
  CHECK(last_error == "DGEMMTR10");
  cblas_dgemm(row_major, no_trans, no_trans, 2, 2, 2, 1, &one, 1, &one, 1, 0, c.data(), 2);
  CHECK(last_error == "cblas_dgemm9");
  CHECK(c == std::vector<double>(4, 7));
}

TEST_CASE("gemmtr writes one triangle, in either layout") {
  const int two = 2;
  const double a[] = {1, 2, 3, 4};
  const double b[] = {5, 6, 7, 8};
  std::vector<double> c(4, -1);
  dgemmtr_("Upper", "No", "No", &two, &two, &one, a, &two, b, &two, &zero, c.data(), &two);
  CHECK(c == std::vector<double>{23, -1, 31, 46});
  c.assign(4, -1);
  cblas_dgemmtr(row_major, upper, no_trans, no_trans, 2, 2, 1, a, 2, b, 2, 0, c.data(), 2);
  CHECK(c == std::vector<double>{19, 22, -1, 50});
}

TEST_CASE("iamax passes over any NaN but the first element's") {
  std::vector<double> x(100, 1);
  x[3] = NAN;
  x[70] = -2;
  const int n = 100;
  const int step = 1;
  CHECK(idamax_(&n, x.data(), &step) == 71);
  CHECK(cblas_idamax(97, x.data() + 3, 1) == 0);
  CHECK(cblas_idamax(-1, x.data(), 1) == 0);
}

TEST_CASE("vectors that overlap are updated in order") {
  std::vector<double> x(100, 1);
  cblas_daxpy(99, 1, x.data(), 1, x.data() + 1, 1);
  CHECK(x[99] == 100);
  cblas_dcopy(99, x.data() + 1, 1, x.data(), 1);
  CHECK(x[0] == 2);
  CHECK(x[98] == 100);
}

TEST_CASE("a forked child multiplies after its parent has started threads") {
  const auto multiplies = [] {
    constexpr int n = 400;
    const std::vector<double> ones(std::size_t{n} * n, 1);
    std::vector<double> c(ones.size());
    cblas_dgemm(row_major, no_trans, no_trans, n, n, n, 1, ones.data(), n, ones.data(), n, 0,
                c.data(), n);
    return c == std::vector<double>(c.size(), n);
  };
  REQUIRE(multiplies());
  CHECK(run_in_child(multiplies) == 100);
}

TEST_CASE("without memory, a routine ends the program and throws nothing at its caller") {
  CHECK(run_in_child([] {
          constexpr int n = 1 << 23;
          std::vector<double> x(n);
          const rlimit nothing{0, 0};
          setrlimit(RLIMIT_CORE, &nothing);
          setrlimit(RLIMIT_AS, &nothing);
          try {
            cblas_dtbmv(row_major, upper, no_trans, unit, n, 0, x.data(), 1, x.data(), -1);
          } catch (...) {
            return false;
          }
          return true;
        }) == SIGABRT);
}

}  // namespace
