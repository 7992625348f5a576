// Eigen's decompositions, each with its memory taken beforehand.
#pragma once

#include <Eigen/Dense>
#include <memory>

#include "linalg/problem.hpp"

namespace bench {

template <class T>
Job prepare(const Problem<T>& problem) {
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;
  const Index n = problem.n;
  const Matrix a = Eigen::Map<const Matrix>(problem.matrices.data(), n, n).transpose();
  const auto job = [&]<class Solver>(Solver solver, const auto& checked) {
    const auto run = [a, checked, kept = std::make_shared<Solver>(std::move(solver))] {
      kept->compute(a);
      return static_cast<double>(checked(*kept).cwiseAbs().sum());
    };
    return Job{loop_of(run), run()};
  };
  const std::string& name = problem.routine;
  if (name == "lu")
    return job(Eigen::PartialPivLU<Matrix>(n),
               [](const auto& lu) { return lu.matrixLU().diagonal(); });
  if (name == "cholesky")
    return job(Eigen::LLT<Matrix>(n), [](const auto& llt) { return llt.matrixLLT().diagonal(); });
  if (name == "qr") {
    return job(Eigen::HouseholderQR<Matrix>(n, n),
               [q = std::make_shared<Matrix>(n, n)](const auto& qr) {
                 *q = qr.householderQ();
                 return qr.matrixQR().diagonal();
               });
  }
  if (name == "eigh")
    return job(Eigen::SelfAdjointEigenSolver<Matrix>(n),
               [](const auto& eigh) -> auto& { return eigh.eigenvalues(); });
  if (name == "svd") {
    return job(Eigen::BDCSVD < Matrix, Eigen::ComputeThinU | Eigen::ComputeThinV > (n, n),
               [](const auto& svd) -> auto& { return svd.singularValues(); });
  }
  return job(Eigen::EigenSolver<Matrix>(n), [](const auto& eig) -> auto& {
    keep(eig.eigenvectors());
    return eig.eigenvalues();
  });
}

}  // namespace bench
