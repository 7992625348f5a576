/// @file
/// The matrix exponential, by Padé's approximant of degree 13: Al-Mohy and Higham, "A new scaling
/// and squaring algorithm for the matrix exponential" (2009).
#pragma once

#include <algorithm>
#include <array>

#include "llas/factor/lu.hpp"

namespace llas::detail {

template <class T>
bool is_upper_triangular(const MatrixRef<const T>& a) {
  for (Index i = 1; i < a.rows; ++i) {
    for (Index j = 0; j < i; ++j) {
      if (a(i, j) != T{0}) return false;
    }
  }
  return true;
}

template <class T>
class Exponential {
 public:
  using R = RealOf<T>;

  explicit Exponential(const MatrixRef<const T>& a)
      : n_(a.rows), given_(a), a_(a), a2_(n_, n_), a4_(n_, n_), a6_(n_, n_) {}

  [[nodiscard]] Verdict write(const MatrixRef<T>& result) const {
    if (const R largest = a_.largest(); largest != largest) return Verdict::not_finite;
    const int squarings = scale_down();

    // With U and V the odd and even terms of the numerator, the approximant is (V - U)⁻¹·(V + U).
    const Dense<T> u(n_, n_);
    const Dense<T> v(n_, n_);
    sum_alternate_terms(1, v, u);
    multiply_into<T>(a_, v, u);
    sum_alternate_terms(0, v, a_);
    for (Index j = 0; j < n_; ++j) {
      for (Index i = 0; i < n_; ++i) {
        v(i, j) -= u(i, j);
        u(i, j) *= 2;
      }
    }
    const LuFactors<T> lu(v);
    lu.template apply<TriangularOp::solve>(u);  // that less I, which keeps its digits for a small A
    for (Index i = 0; i < n_; ++i) u(i, i) += 1;
    const Dense<T>* power[] = {&u, &v};
    const bool is_triangular = is_upper_triangular(given_);
    for (int left = squarings; left > 0; --left) {
      if (is_triangular) write_diagonal(left, *power[0]);
      multiply_into<T>(*power[0], *power[0], *power[1]);
      std::swap(power[0], power[1]);
    }
    if (is_triangular) write_diagonal(0, *power[0]);
    copy_matrix<T>(*power[0], result);
    return __builtin_isfinite(power[0]->largest()) ? Verdict::ok : Verdict::overflow;
  }

 private:
  static constexpr int degree = 13;
  /// Up to this norm, the approximant's backward error is below the rounding of a double.
  static constexpr double reach = 4.25;

  static constexpr std::array<double, degree + 1> coefficients = [] {
    std::array<double, degree + 1> found{1};
    for (int k = 0; k < degree; ++k)
      found[k + 1] = found[k] * (degree - k) / ((2 * degree - k) * (k + 1));
    return found;
  }();

  /// The diagonal of a triangular matrix's exponential is known. Squarings would lose its small
  /// exponents beside large ones.
  void write_diagonal(int halvings, const Dense<T>& x) const {
    for (Index i = 0; i < n_; ++i) {
      const T exponent = given_.value(i, i);
      const double size = __builtin_exp(__builtin_ldexp(real_part(exponent), -halvings));
      if constexpr (Complex<T>) {
        const double angle = __builtin_ldexp(exponent.imag(), -halvings);
        x(i, i) = {static_cast<R>(size * __builtin_cos(angle)),
                   static_cast<R>(size * __builtin_sin(angle))};
      } else {
        x(i, i) = static_cast<R>(size);
      }
    }
  }

  static double one_norm(const Dense<T>& a) {
    double largest = 0;
    for (Index j = 0; j < a.cols; ++j) {
      double sum = 0;
      for (Index i = 0; i < a.rows; ++i) sum += modulus(WithParts<T, double>{a(i, j)} / 1024.0);
      largest = sum <= largest ? largest : sum;
    }
    return largest * 1024;
  }

  static int halvings(double size) {
    return size <= reach
               ? 0
               : static_cast<int>(std::min(2048.0, __builtin_ceil(__builtin_log2(size / reach))));
  }

  void halve(int count) const {
    for (; count > 0; count -= 64)
      scale_run(a_.data, a_.col_stride * n_,
                static_cast<R>(__builtin_ldexp(1, -std::min(count, 64))));
    multiply_into<T>(a_, a_, a2_);
    multiply_into<T>(a2_, a2_, a4_);
    multiply_into<T>(a4_, a2_, a6_);
  }

  /// Halves A as often as the approximant needs, finds its even powers, and gives the count. The
  /// powers of a matrix that is far from normal grow more slowly than its norm says.
  [[nodiscard]] int scale_down() const {
    const double norm = one_norm(a_);
    halve(0);
    if (norm <= reach) return 0;
    const Dense<T> higher(n_, n_);
    const auto growth = [&](const Dense<T>& left, const Dense<T>& right, int exponent) {
      multiply_into<T>(left, right, higher);
      return __builtin_isfinite(higher.largest()) ? __builtin_pow(one_norm(higher), 1.0 / exponent)
                                                  : norm;
    };
    const double rate =
        std::max(growth(a4_, a4_, 8), std::min(growth(a4_, a2_, 6), growth(a4_, a6_, 10)));
    int count = halvings(rate);
    count = std::min(halvings(norm), count + extra_halvings(norm, count));
    halve(count);
    return count;
  }

  /// Those that keep the error's first term small although the sums in the powers cancel.
  [[nodiscard]] int extra_halvings(double norm, int count) const {
    constexpr double log2_first_coefficient = -116.447;  // of 13!² / (26!·27!)
    const Buffer<double> sums(2 * n_);
    std::fill_n(sums.data(), n_, 1.0);
    double log2_error = log2_first_coefficient - __builtin_log2(norm) - 2 * degree * count;
    for (int step = 0; step < 2 * degree + 1; ++step) {  // the column sums of the powers of |A|
      for (Index j = 0; j < n_; ++j) {
        sums[n_ + j] = 0;
        for (Index i = 0; i < n_; ++i) sums[n_ + j] += sums[i] * taxicab_size(a_(i, j));
      }
      const double largest = amax(n_, sums.data() + n_, 1);
      if (largest == 0 || !__builtin_isfinite(largest)) return 0;
      for (Index j = 0; j < n_; ++j) sums[j] = sums[n_ + j] / largest;
      log2_error += __builtin_log2(largest);
    }
    return static_cast<int>(std::max(
        0.0, __builtin_ceil((log2_error - __builtin_log2(epsilon<T> / 2)) / (2 * degree))));
  }

  /// The sum of coefficient `first` + 2k times A^2k.
  void sum_alternate_terms(int first, const Dense<T>& sum, const Dense<T>& room) const {
    const auto combine = [&](int from, const Dense<T>& to) {
      const auto weight = [&](int k) { return static_cast<R>(coefficients[from + 2 * k]); };
      for (Index j = 0; j < n_; ++j) {
        for (Index i = 0; i < n_; ++i)
          to(i, j) = weight(3) * a6_(i, j) + weight(2) * a4_(i, j) + weight(1) * a2_(i, j);
      }
    };
    combine(first + 6, room);
    combine(first, sum);
    for (Index i = 0; i < n_; ++i) sum(i, i) += static_cast<R>(coefficients[first]);
    multiply_into<T>(a6_, room, sum, 1, 1);
  }

  Index n_;
  MatrixRef<const T> given_;
  Dense<T> a_;
  Dense<T> a2_;
  Dense<T> a4_;
  Dense<T> a6_;
};

/// Pivoting would spoil the zeros of a lower triangular matrix, so its transpose is taken.
template <class T>
Verdict exponentiate(const ConstMatrix<T>& a, const MatrixRef<T>& result) {
  const bool is_lower = is_upper_triangular(a.transposed());
  return Exponential<T>(is_lower ? a.transposed() : a)
      .write(is_lower ? result.transposed() : result);
}

}  // namespace llas::detail
