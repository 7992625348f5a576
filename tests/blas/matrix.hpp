// Test matrices, and products by the definition in higher precision.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstring>
#include <limits>

#include "llas/blas/all.hpp"
#include "llas/quant/all.hpp"
#include "support/guarded.hpp"
#include "support/random.hpp"

namespace testing {

template <class T>
inline constexpr T nan = std::numeric_limits<T>::quiet_NaN();

template <class T>
inline constexpr double epsilon = std::numeric_limits<decltype(std::abs(T{}))>::epsilon();

/// A row-major matrix that ends at an unmapped page. The padding between its rows is NaN.
template <class T>
struct Matrix {
  Index rows;
  Index cols;
  Index ld;
  Guarded<T> memory{rows == 0 ? 0 : (rows - 1) * ld + cols};

  Matrix(Index height, Index width, Random& random)
      : rows(height), cols(width), ld(width + random.pick<Index>({0, 0, 1, 5})) {
    std::ranges::fill(memory.span(), nan<T>);
    for_each([&](Index i, Index j) { (*this)(i, j) = random.value<T>(); });
  }

  /// Storage for an op(X) of the given size.
  static Matrix for_op(bool trans, Index height, Index width, Random& random) {
    return trans ? Matrix(width, height, random) : Matrix(height, width, random);
  }

  [[nodiscard]] T* data() const { return memory.data(); }
  T& operator()(Index i, Index j) const { return memory[i * ld + j]; }
  [[nodiscard]] std::vector<T> snapshot() const {
    return {memory.span().begin(), memory.span().end()};
  }

  /// op(X) as a function of row and column.
  [[nodiscard]] auto op(bool trans) const {
    return [this, trans](Index i, Index j) { return trans ? (*this)(j, i) : (*this)(i, j); };
  }

  void for_each(const std::invocable<Index, Index> auto& visit) const {
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) visit(i, j);
    }
  }
};

template <class T>
T conjugated(T value, [[maybe_unused]] bool wanted) {
  if constexpr (llas::Complex<T>) return wanted ? std::conj(value) : value;
  return value;
}

/// op(X), where both are functions of row and column.
auto op(llas::Trans trans, const auto& x) {
  return [=](Index i, Index j) {
    return conjugated(trans.transposes ? x(j, i) : x(i, j), trans.conjugates);
  };
}

inline llas::Order any_layout(Random& random) {
  return random.pick({llas::Order::row_major, llas::Order::column_major});
}
inline llas::Uplo any_uplo(Random& random) {
  return random.pick({llas::Uplo::upper, llas::Uplo::lower});
}

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() &&
         (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0);
}

/// A sum of products in about twice T's precision, and the size of its terms.
template <class T>
struct ExactSum {
  using Part = std::conditional_t<std::same_as<llas::RealOf<T>, float>, double, long double>;
  using Wide = std::conditional_t<llas::Complex<T>, std::complex<Part>, Part>;
  Wide sum{};
  double size = 0;

  void add(Wide a, Wide b) {
    sum += a * b;
    size += static_cast<double>(std::abs(a * b));
  }

  /// Netlib's testers allow an error of 16 ε on this scale.
  [[nodiscard]] bool matches(T actual) const {
    return std::abs(static_cast<Wide>(actual) - sum) <= 8 * epsilon<T> * size;
  }
};

template <class T>
ExactSum<T> exact_dot(Index i, Index j, Index k, T alpha, const auto& a, const auto& b) {
  using Wide = typename ExactSum<T>::Wide;
  ExactSum<T> total;
  for (Index p = 0; p < k; ++p) total.add(a(i, p), b(p, j));
  return {total.sum * static_cast<Wide>(alpha), total.size * static_cast<double>(std::abs(alpha))};
}

/// Counts the elements of `c` that are not alpha·a·b + beta·old, and the bytes that changed outside
/// of those that `wanted` selects.
template <class T>
Index count_wrong(const Matrix<T>& c, const std::vector<T>& old, Index k, T alpha, const auto& a,
                  const auto& b, T beta, const std::predicate<Index, Index> auto& wanted) {
  Index wrong = 0;
  for (Index at = 0; at < std::ssize(old); ++at) {
    const Index i = at / c.ld;
    const Index j = at % c.ld;
    if (j >= c.cols || !wanted(i, j)) {
      const bool both_nan = old[at] != old[at] && c.memory[at] != c.memory[at];
      wrong += both_nan || old[at] == c.memory[at] ? 0 : 1;
      continue;
    }
    ExactSum<T> exact = exact_dot(i, j, k, alpha, a, b);
    if (beta != T{0}) exact.add(beta, old[at]);
    wrong += exact.matches(c(i, j)) ? 0 : 1;
  }
  return wrong;
}

inline bool everywhere(Index /*row*/, Index /*col*/) { return true; }

inline bool in_triangle(llas::Uplo uplo, Index row, Index col) {
  return uplo == llas::Uplo::lower ? col <= row : col >= row;
}

}  // namespace testing
