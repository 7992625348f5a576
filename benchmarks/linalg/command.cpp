// llas-bench linalg. peers/linalg.py times the same calls against LAPACK and Eigen.

#include "blas/workload.hpp"
#include "commands.hpp"
#include "linalg/llas.hpp"

namespace bench {
namespace {

/// How far the factors are from giving the matrix back, in epsilons of its norm. It takes one
/// random vector through both.
template <class T>
double factorization_error(const Problem<T>& problem) {
  namespace la = llas::linalg;
  using llas::matmul;
  const Index n = problem.n;
  const auto a = llas::from_data(problem.matrices.data(), {n, n});
  llas::Generator generator(1);
  const auto x = llas::randn<T>({n}, generator);
  const auto error_of = [&](const llas::Tensor<T>& product, const llas::Tensor<T>& vector) {
    return llas::norm(product - matmul(a, vector)) / (llas::norm(a) * llas::norm(vector)) /
           std::numeric_limits<T>::epsilon();
  };
  const std::string& name = problem.routine;
  if (name == "lu") return error_of(x, la::LU(a).solve(x));
  if (name == "cholesky") return error_of(x, la::cho_solve(la::cholesky(a), x));
  if (name == "qr") {
    const auto [q, r] = la::qr(a);
    return error_of(matmul(q, matmul(r, x)), x);
  }
  if (name == "eigh") {
    const auto [values, vectors] = la::eigh(a);
    return error_of(matmul(vectors, values * matmul(x, vectors)), x);
  }
  if (name == "svd") {
    const auto [u, s, vh] = la::svd(a);
    return error_of(matmul(u, s * matmul(vh, x)), x);
  }
  const auto [values, vectors] = la::eig(a);
  return error_of(matmul(llas::real(vectors * values), x), matmul(llas::real(vectors), x));
}

template <class T>
void time_factorizations(Runner& runner, const Options& options, const std::string& type) {
  // The customary counts, in units of n³. Those of the iterations are nominal.
  const std::pair<const char*, double> routines[] = {{"lu", 2.0 / 3},   {"cholesky", 1.0 / 3},
                                                     {"qr", 8.0 / 3},   {"eigh", 14.0 / 3},
                                                     {"svd", 28.0 / 3}, {"eig", 25}};
  const std::vector<std::string> usual{"16", "64", "256", "1024"};
  for (const auto& [routine, cubes] : routines) {
    for (const std::string& shape : options.shapes.empty() ? usual : options.shapes) {
      const std::vector<Index> extents = parse_extents(shape);
      if (extents.size() != 1)
        throw std::runtime_error("the shape '" + shape + "' is not one number");
      const Problem<T> problem(routine, extents[0], 1);
      const double error = factorization_error(problem);
      require_correct(routine, error);
      const Job job = prepare(problem);
      for (const int threads : options.threads) {
        runner.time({.routine = routine,
                     .variant = "llas",
                     .type = type,
                     .size = shape,
                     .threads = threads,
                     .flops = cubes * std::pow(problem.n, 3),
                     .peak_flops = runner.peak(type, threads),
                     .error = error},
                    job.loop);
      }
    }
  }
}

}  // namespace

void run_linalg(Runner& runner, const Options& options) {
  for (const std::string& type : options.types)
    (type == "f32" ? time_factorizations<float> : time_factorizations<double>)(runner, options,
                                                                               type);
}

}  // namespace bench
