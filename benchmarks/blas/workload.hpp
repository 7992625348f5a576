// A BLAS call to be timed: its operands, and a check of its result. It uses nothing of llas, so the
// peers' workers share it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>

#include "harness/timing.hpp"

namespace bench {

/// Vectors are n long, and the other routines' square matrices n × n. For routines that have a
/// side, `trans_b` means the right one.
struct Spec {
  std::string routine;
  Index m = 1;
  Index n = 1;
  Index k = 1;
  bool trans_a = false;
  bool trans_b = false;
};

struct Workload {
  Loop loop;
  double error = 0;  ///< In epsilons of the size of the terms.
  double flops = 0;
  double bytes = 0;
};

/// Random values that start on a cache line. Copies share them.
template <class T>
class Operand {
 public:
  Operand(Index size, unsigned seed)
      : values_(static_cast<T*>(std::aligned_alloc(64, (size * sizeof(T) / 64 + 1) * 64)),
                std::free) {
    if (!values_) throw std::bad_alloc();
    std::minstd_rand engine(seed);
    std::generate_n(data(), size, [&] { return static_cast<T>(engine()) / (1 << 30) - 1; });
  }

  [[nodiscard]] T* data() const { return values_.get(); }
  T& operator[](Index index) const { return data()[index]; }

 private:
  std::shared_ptr<T> values_;
};

/// The error of `actual` as the sum of `term(p)` for p below `count`.
template <class T>
double sum_error(T actual, Index count, const auto& term) {
  long double sum = 0;
  long double size = std::numeric_limits<T>::min();
  for (Index p = 0; p < count; ++p) {
    const long double value = term(p);
    sum += value;
    size += std::abs(value);
  }
  return std::isnan(actual) ? INFINITY
                            : static_cast<double>(std::abs(actual - sum) / size /
                                                  std::numeric_limits<T>::epsilon());
}

/// The worst `error_at(row, col)` in the last corner and at some random places.
double sampled_error(Index rows, Index cols, const auto& error_at) {
  std::minstd_rand engine(1);
  double worst = error_at(rows - 1, cols - 1);
  for (int i = 0; i < 200; ++i) {
    const auto row = static_cast<Index>(engine() % rows);
    worst = std::max(worst, error_at(row, static_cast<Index>(engine() % cols)));
  }
  return worst;
}

/// Throws unless the error is what rounding can explain. A wrong element is off by far more.
inline void require_correct(const std::string& what, double error) {
  if (!(error < 1000))
    throw std::runtime_error(what + " is wrong: off by " + std::to_string(error) + " epsilons");
}

/// C = op(A)·op(B), with dense rows.
template <class T>
struct Gemm {
  bool trans_a;
  bool trans_b;
  Index m;
  Index n;
  Index k;
  const T* a;
  Index lda;
  const T* b;
  Index ldb;
  T* c;
  Index ldc;

  [[nodiscard]] const T& a_at(Index i, Index p) const {
    return trans_a ? a[p * lda + i] : a[i * lda + p];
  }
  [[nodiscard]] const T& b_at(Index p, Index j) const {
    return trans_b ? b[j * ldb + p] : b[p * ldb + j];
  }
  [[nodiscard]] T& c_at(Index i, Index j) const { return c[i * ldc + j]; }
};

/// `prepare` does what is not timed, and gives the loop that is, or none if it cannot multiply.
template <class T>
Workload gemm_workload(const Spec& spec, const std::function<Loop(const Gemm<T>&)>& prepare) {
  const Operand<T> a(spec.m * spec.k, 1);
  const Operand<T> b(spec.k * spec.n, 2);
  const Operand<T> c(spec.m * spec.n, 3);
  const Gemm<T> gemm{spec.trans_a,
                     spec.trans_b,
                     spec.m,
                     spec.n,
                     spec.k,
                     a.data(),
                     spec.trans_a ? spec.m : spec.k,
                     b.data(),
                     spec.trans_b ? spec.k : spec.n,
                     c.data(),
                     spec.n};
  const Loop loop = prepare(gemm);
  if (!loop) return {};
  loop(1);
  const double error = sampled_error(gemm.m, gemm.n, [&](Index i, Index j) {
    return sum_error(gemm.c_at(i, j), gemm.k,
                     [&](Index p) { return 1.0L * gemm.a_at(i, p) * gemm.b_at(p, j); });
  });
  return {[loop, a, b, c](Index calls) { loop(calls); }, error,
          2 * static_cast<double>(gemm.m * gemm.n * gemm.k)};
}

}  // namespace bench
