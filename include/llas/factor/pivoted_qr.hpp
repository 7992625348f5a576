/// @file
/// QR that takes the longest column first, and so shows the rank: Businger and Golub (1965). The
/// lengths are kept up to date as by Drmač and Bujanović, "On the failure of rank-revealing QR
/// factorization software" (2008).
#pragma once

#include "llas/factor/qr.hpp"

namespace llas::detail {

/// scale·A·P = Q·R. As Factors, it stands for the leading square of R.
template <class T>
class PivotedQrFactors {
 public:
  using Element = T;
  using R = RealOf<T>;

  explicit PivotedQrFactors(const MatrixRef<const T>& a)
      : a_(a), scale_(scale_into_range(a_)), taus_(order()), pivots_(order()) {
    if (scale_ != scale_) return;
    factor();
    const R negligible = static_cast<R>(at_least(a.rows, a.cols)) * epsilon<T>;
    while (rank_ < order() && modulus(a_(rank_, rank_)) > negligible * modulus(a_(0, 0))) ++rank_;
  }

  [[nodiscard]] Verdict verdict() const {
    return scale_ != scale_  ? Verdict::not_finite
           : rank_ < order() ? Verdict::rank_deficient
                             : Verdict::ok;
  }
  [[nodiscard]] Index order() const { return at_most(a_.rows, a_.cols); }
  [[nodiscard]] Index rank() const { return rank_; }
  [[nodiscard]] R scale() const { return scale_; }
  [[nodiscard]] MatrixRef<const T> packed() const { return a_; }
  [[nodiscard]] const Index* pivots() const { return pivots_.data(); }
  [[nodiscard]] Reflectors<T> q() const { return {a_, taus_.data(), order()}; }

  template <TriangularOp Op>
  void apply(const MatrixRef<T>& x, bool as_adjoint = false) const {
    apply_triangle_of<Op>(a_.block({0, order()}, {0, order()}), Uplo::upper, Diag::non_unit,
                          as_adjoint, x);
  }

  /// The X that makes ‖A·X - B‖ least. If A is wide, the rows of its last pivots are zeros.
  void solve(const MatrixRef<const T>& b, const MatrixRef<T>& x) const {
    const Dense<T> rotated(b);
    const R b_scale = scale_into_range(rotated);
    q().apply(rotated, true);
    const MatrixRef<T> top = rotated.row_block({0, order()});
    apply<TriangularOp::solve>(top);
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < x.cols; ++j)
        x(i, j) = i < order() ? top(i, j) * (scale_ / b_scale) : T{0};
    }
    exchange_rows(x, pivots(), order(), true);
  }

 private:
  struct Length {
    R now;
    R computed;  ///< When it was last summed, and not updated.
  };

  void factor() const {
    const Index m = a_.rows;
    const Index n = a_.cols;
    const Buffer<Length> lengths(n);
    const auto measure = [&](Index first, Index col) {
      lengths[col].now = lengths[col].computed = nrm2(m - first, a_.column(col) + first, 1);
    };
    for (Index col = 0; col < n; ++col) measure(0, col);
    for (Index j = 0; j < order(); ++j) {
      Index longest = j;
      for (Index col = j; col < n; ++col)
        longest = lengths[col].now > lengths[longest].now ? col : longest;
      pivots_[j] = longest;
      swap_rows(a_.transposed(), j, longest);
      lengths[longest] = lengths[j];
      taus_[j] = make_reflector(m - j, &a_(j, j));
      q().apply_one(j, a_.col_block({j + 1, n}), true);
      for (Index col = j + 1; col < n; ++col) {
        auto& [now, computed] = lengths[col];
        if (now == 0) continue;
        const R lost = modulus(a_(j, col)) / now;
        const R kept = (1 - lost) * (1 + lost);
        if (kept * (now / computed) * (now / computed) <= square_root(epsilon<T>)) {
          measure(j + 1, col);
        } else {
          now *= square_root(kept);
        }
      }
    }
  }

  Dense<T> a_;
  R scale_;
  Buffer<T> taus_;
  Buffer<Index> pivots_;
  Index rank_ = 0;
};

}  // namespace llas::detail
