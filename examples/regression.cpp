// Principal components and a Gaussian process, ported line by line from NumPy and SciPy.
#include <iostream>
#include <llas/linalg.hpp>

namespace la = llas::linalg;
using Tensor = llas::Tensor<double>;

/// The share of the variance along each principal axis.
Tensor explained_variance(const Tensor& points) {
  // u, s, vh = np.linalg.svd(points - points.mean(0), full_matrices=False)
  const auto [u, s, vh] = la::svd(points - llas::mean(points, 0));
  std::cout << "The first principal axis is " << vh.select(0, 0) << '\n';
  // return s**2 / (s**2).sum()
  return s * s / llas::sum(s * s);
}

/// The covariance of a smooth function's values at the places a and b.
Tensor covariance(const Tensor& a, const Tensor& b) {
  // np.exp(-(a[:, None] - b) ** 2 / 2)
  return llas::exp(-llas::pow(a.unsqueeze(1) - b, 2) / 2);
}

struct Prediction {
  Tensor mean;
  Tensor deviation;
};

/// What the noisy values y at the places x say of the function at the places `wanted`.
Prediction predict(const Tensor& x, const Tensor& y, double noise, const Tensor& wanted) {
  // factors = scipy.linalg.cho_factor(covariance(x, x) + noise**2 * np.eye(len(x)))
  const la::Cholesky factors(covariance(x, x) + noise * noise * llas::eye<double>(x.size()));
  const Tensor cross = covariance(x, wanted);
  // mean = cross.T @ scipy.linalg.cho_solve(factors, y)
  // variance = 1 - (cross * scipy.linalg.cho_solve(factors, cross)).sum(0)
  return {llas::matmul(cross.transpose(), factors.solve(y)),
          llas::sqrt(1 - llas::sum(cross * factors.solve(cross), 0))};
}

int main() {
  llas::Generator generator(1);
  constexpr double noise = 0.05;

  // Points near a plane in five dimensions.
  const Tensor plane = llas::randn<double>({2, 5}, generator);
  const Tensor points = llas::matmul(llas::randn<double>({500, 2}, generator), plane) +
                        noise * llas::randn<double>({500, 5}, generator);
  const Tensor shares = explained_variance(points);
  std::cout << "The axes explain " << shares << '\n';

  // A sine, seen at 60 places.
  const Tensor x = 6 * llas::rand<double>({60}, generator);
  const Tensor y = llas::sin(x) + noise * llas::randn<double>({60}, generator);
  const Tensor wanted = llas::linspace<double>(1, 5, 5);
  const auto [mean, deviation] = predict(x, y, noise, wanted);
  std::cout << "The process gives " << mean << "\n               ± " << deviation << '\n';

  const bool finds_plane = shares(0) + shares(1) > 0.99;
  const bool finds_sine = llas::all(llas::abs(mean - llas::sin(wanted)) < 4 * deviation);
  return finds_plane && finds_sine ? 0 : 1;
}
