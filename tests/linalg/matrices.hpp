// The kinds of matrix that LAPACK's testers use, and their measures of error.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <ostream>

#include "llas/linalg.hpp"
#include "support/files.hpp"
#include "support/random.hpp"

namespace testing {

namespace la = llas::linalg;
using llas::RealOf;
using llas::Shape;
using llas::Tensor;

/// LAPACK accepts errors below this many units of n·ε.
inline constexpr double threshold = 30;

/// As in LAPACK, the unit of rounding.
template <class T>
inline constexpr double unit = std::numeric_limits<RealOf<T>>::epsilon() / 2;

template <class T>
Tensor<T> random_matrix(const Shape& shape, Random& random) {
  return llas::from_range(random.values<T>(shape.numel()), shape);
}

template <class T>
Tensor<T> adjoint(const Tensor<T>& a) {
  return llas::conj(a.transpose(-1, -2));
}

/// The 1-norm of a matrix, or the largest among a batch.
template <class T>
double size_of(const Tensor<T>& a) {
  return a.empty() ? 0 : llas::max(llas::asum(a, -2));
}

/// ‖actual - expected‖ in units of n·ε·size.
template <class T>
double error(const Tensor<T>& actual, const Tensor<T>& expected, double size) {
  const double difference = size_of<T>(actual - expected);
  const auto n = static_cast<double>(std::max(actual.shape(-1), actual.shape(-2)));
  return difference == 0 ? 0 : difference / size / (n * unit<T>);
}
template <class T>
double error(const Tensor<T>& actual, const Tensor<T>& expected) {
  return error(actual, expected, size_of(expected));
}

template <class T>
double orthogonality_error(const Tensor<T>& q) {
  const double difference = size_of<T>(llas::matmul(adjoint(q), q) - llas::eye<T>(q.shape(-1)));
  return difference == 0 ? 0 : difference / (static_cast<double>(q.shape(-2)) * unit<T>);
}

template <class T>
double residual(const Tensor<T>& a, const Tensor<T>& x, const Tensor<T>& b) {
  return error(llas::matmul(a, x), b, size_of(a) * size_of(x));
}

/// A product of reflections, which owes nothing to the code under test.
template <class T>
Tensor<T> random_unitary(Index n, Random& random) {
  Tensor<T> q = llas::eye<T>(n);
  for (Index i = 0; i < std::min<Index>(n, 12); ++i) {
    Tensor<T> v = random_matrix<T>({n, 1}, random);
    v /= llas::norm(v);
    q -= llas::matmul(v * 2, llas::matmul(adjoint(v), q));
  }
  return q;
}

enum class Form { general, hermitian, definite };

/// One matrix of each kind, and the singular values of those that are built from them.
template <class T>
struct Specimen {
  static constexpr int kinds = 14;

  Tensor<T> a;
  Tensor<double> values;
  bool is_singular;
  RealOf<T> scale = 1;  ///< The matrix under test is `a` times this power of two.

  Specimen(int kind, Index m, Index n, Form form, Random& random)
      : is_singular(kind == 0 || kind == 11) {
    using Limits = std::numeric_limits<RealOf<T>>;
    const Index k = std::min(m, n);
    const double condition = kind == 5 || kind == 8   ? std::sqrt(0.1 / unit<T>)
                             : kind == 6 || kind == 9 ? 0.1 / unit<T>
                                                      : 2;
    values = llas::linspace<double>(0, 1, k);
    for (double& value : values) {
      const double even = 1 - value * (1 - 1 / condition);
      const double clustered = value == 0 ? 1 : 1 / condition;
      const double nearly_equal = 1 - unit<T> * std::floor(value * 8);
      value = kind == 0   ? 0
              : kind == 1 ? 1
              : kind == 7 ? nearly_equal
              : kind == 8 ? clustered
              : kind == 9 ? even
                          : std::pow(condition, -value);
    }
    a = Tensor<T>(m, n);
    for (Index i = 0; i < k; ++i) {
      const bool negates = form != Form::definite && kind > 1 && random.coin();
      a(i, i) = static_cast<RealOf<T>>(negates ? -values(i) : values(i));
    }
    if (kind > 2) {
      const Tensor<T> left = random_unitary<T>(m, random);
      a = llas::matmul(llas::matmul(left, a),
                       form == Form::general ? random_unitary<T>(n, random) : adjoint(left));
    }
    if (kind == 3 || kind == 10 || kind == 11) {
      values = {};
      a = random_matrix<T>({m, n}, random);
    }
    for (Index i = 0; kind == 3 && i < m; ++i) {  // triangular, or diagonally dominant
      for (Index j = 0; j < std::min(i, n); ++j) a(i, j) = 0;
      if (i < n) a(i, i) += static_cast<RealOf<T>>(n + 1);
    }
    if (form == Form::definite && values.empty()) a = llas::matmul(a, adjoint(a)) + llas::eye<T>(n);
    if (form != Form::general) a = (a + adjoint(a)) / 2;
    if (kind == 11) {
      a.select(1, k / 2).fill_(0);
      if (form != Form::general || m < n) a.select(0, k / 2).fill_(0);
    }
    if (kind == 12) scale = Limits::min() / Limits::epsilon();
    if (kind == 13) scale = 1 / (Limits::min() / Limits::epsilon());
  }

  [[nodiscard]] Tensor<T> given() const { return a * scale; }
};

}  // namespace testing
