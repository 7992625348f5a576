// llas::linalg as its users call it.
#pragma once

#include "linalg/problem.hpp"
#include "llas/linalg.hpp"

namespace bench {

template <class T>
Job prepare(const Problem<T>& problem) {
  namespace la = llas::linalg;
  const Index n = problem.n;
  const auto a =
      llas::from_data(problem.matrices.data(),
                      problem.count == 1 ? llas::Shape{n, n} : llas::Shape{problem.count, n, n});
  const auto job = [](const auto& call, const auto& checked) {
    const auto values = checked(call());
    const bool is_matrix = values.rank() == 2 && values.shape(0) == values.shape(1);
    return Job{loop_of([call] { keep(call()); }),
               is_matrix ? sum_sizes(values.data(), values.shape(0), values.shape(0) + 1)
                         : sum_sizes(values.data(), values.size())};
  };
  const auto itself = [](const auto& result) { return result; };
  const auto values = [](const auto& result) { return result.values; };
  const std::string& name = problem.routine;
  if (name == "lu")
    return job([a] { return la::LU(a); }, [](const auto& lu) { return lu.upper(); });
  if (name == "cholesky") return job([a] { return la::cholesky(a); }, itself);
  if (name == "qr") return job([a] { return la::qr(a); }, [](const auto& qr) { return qr.r; });
  if (name == "eigh") return job([a] { return la::eigh(a); }, values);
  if (name == "svd") return job([a] { return la::svd(a); }, [](const auto& svd) { return svd.s; });
  if (name == "eig") return job([a] { return la::eig(a); }, values);
  if (name == "solve") return job([a, b = llas::ones<T>({n})] { return la::solve(a, b); }, itself);
  throw std::runtime_error("there is no routine " + name);
}

}  // namespace bench
