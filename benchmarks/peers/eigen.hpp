#pragma once

#include <Eigen/Core>

#include "blas/workload.hpp"

namespace bench {

template <class T>
struct Peer {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

  static void gemm(const Gemm<T>& g) {
    const Eigen::Map<const Matrix> a(g.a, g.trans_a ? g.k : g.m, g.lda);
    const Eigen::Map<const Matrix> b(g.b, g.trans_b ? g.n : g.k, g.ldb);
    Eigen::Map<Matrix> c(g.c, g.m, g.n);
    if (g.trans_a && g.trans_b) {
      c.noalias() = a.transpose() * b.transpose();
    } else if (g.trans_a) {
      c.noalias() = a.transpose() * b;
    } else if (g.trans_b) {
      c.noalias() = a * b.transpose();
    } else {
      c.noalias() = a * b;
    }
  }
};

inline std::string describe_peer() {
  return std::string("Eigen " EIGEN_VERSION_STRING ", ") + Eigen::SimdInstructionSetsInUse();
}

}  // namespace bench
