// Any LAPACK, through its Fortran symbols.
#pragma once

#include <algorithm>
#include <memory>
#include <utility>

#include "linalg/problem.hpp"

// Their arguments are all addresses.
extern "C" void sgetrf_(...), dgetrf_(...), spotrf_(...), dpotrf_(...), sgeqrf_(...), dgeqrf_(...),
    sorgqr_(...), dorgqr_(...), ssyevd_(...), dsyevd_(...), sgesdd_(...), dgesdd_(...), sgeev_(...),
    dgeev_(...);

#define LAPACK(name) (std::same_as<T, float> ? s##name##_ : d##name##_)

namespace bench {

template <class T>
class LapackCall {
 public:
  explicit LapackCall(const Problem<T>& problem) : n_(static_cast<int>(problem.n)) {
    for (Index at = 0; at < area_; ++at) given_[at] = problem.matrices[at % n_ * n_ + at / n_];
  }

  double lu() {
    LAPACK(getrf)(&n_, &n_, copy(), &n_, integers_.data(), &info_);
    return diagonal();
  }
  double cholesky() {
    LAPACK(potrf)("L", &n_, copy(), &n_, &info_, 1L);
    return diagonal();
  }
  double qr() {
    LAPACK(geqrf)(&n_, &n_, copy(), &n_, values_.data(), work_.data(), &room_, &info_);
    u_ = a_;
    LAPACK(orgqr)(&n_, &n_, &n_, u_.data(), &n_, values_.data(), work_.data(), &room_, &info_);
    return diagonal();
  }
  double eigh() {
    const auto integer_room = static_cast<int>(integers_.size());
    LAPACK(syevd)("V", "L", &n_, copy(), &n_, values_.data(), work_.data(), &room_,
                  integers_.data(), &integer_room, &info_, 1L, 1L);
    return sum_sizes(values_.data(), n_);
  }
  double svd() {
    LAPACK(gesdd)("S", &n_, &n_, copy(), &n_, values_.data(), u_.data(), &n_, v_.data(), &n_,
                  work_.data(), &room_, integers_.data(), &info_, 1L);
    return sum_sizes(values_.data(), n_);
  }
  double eig() {
    LAPACK(geev)("N", "V", &n_, copy(), &n_, values_.data(), values_.data() + n_, u_.data(), &n_,
                 v_.data(), &n_, work_.data(), &room_, &info_, 1L, 1L);
    double sum = 0;
    for (int i = 0; i < n_; ++i) sum += std::hypot(values_[i], values_[n_ + i]);
    return sum;
  }

 private:
  T* copy() { return (a_ = given_).data(); }
  [[nodiscard]] double diagonal() const { return sum_sizes(a_.data(), n_, n_ + 1); }

  int n_;
  Index area_ = Index{n_} * n_;
  int room_ = 4 * n_ * n_ + 256 * n_ + 8192;
  int info_ = 0;
  std::vector<T> given_ = std::vector<T>(area_);
  std::vector<T> a_ = given_;
  std::vector<T> u_ = given_;
  std::vector<T> v_ = given_;
  std::vector<T> values_ = std::vector<T>(Index{2} * n_);
  std::vector<T> work_ = std::vector<T>(room_);
  std::vector<int> integers_ = std::vector<int>(Index{8} * n_ + 8);
};

template <class T>
Job prepare(const Problem<T>& problem) {
  using Call = LapackCall<T>;
  const std::string& name = problem.routine;
  const auto routine = name == "lu"         ? &Call::lu
                       : name == "cholesky" ? &Call::cholesky
                       : name == "qr"       ? &Call::qr
                       : name == "eigh"     ? &Call::eigh
                       : name == "svd"      ? &Call::svd
                                            : &Call::eig;
  const auto run = [routine, call = std::make_shared<Call>(problem)] {
    return ((*call).*routine)();
  };
  return {loop_of(run), run()};
}

}  // namespace bench

#undef LAPACK
