/// @file
/// L·D·Lᴴ of a Hermitian matrix that may be indefinite: Bunch and Kaufman, "Some stable methods for
/// calculating inertia and solving symmetric linear systems" (1977).
#pragma once

#include "llas/factor/condition.hpp"
#include "llas/factor/deferred_update.hpp"
#include "llas/factor/hermitian.hpp"

namespace llas::detail {

/// P·(S·A·S)·Pᵀ = L·D·Lᴴ, from the lower triangle of A. D has blocks of order 1 and 2, and the
/// diagonal S is powers of two that even out a badly scaled A.
template <class T>
class LdltFactors {
 public:
  using Element = T;
  using R = RealOf<T>;

  explicit LdltFactors(const MatrixRef<const T>& a)
      : lower_(a.rows, a.rows), below_(a.rows), pivots_(a.rows), scales_(a.rows) {
    load_lower(a, lower_);
    if (const R largest = lower_.largest(); largest != largest) return;
    even_out();
    DeferredUpdate<T> update(lower_);
    bool has_zero = false;
    for (Index j = 0; j < order();) {
      const Index size = choose_pivot(update, j);
      has_zero = has_zero || (size == 1 && update.next_right()[j] == T{0});
      eliminate(update, j, size);
      j += size;
      if (update.is_full()) update.flush({j, order()}, {j, order()}, subtract_lower<T>);
    }
    verdict_ = has_zero || is_singular_in_effect(Evened{*this}) ? Verdict::singular : Verdict::ok;
  }

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Index order() const { return lower_.rows; }

  template <TriangularOp Op>
  void apply(const MatrixRef<T>& x, bool /*as_adjoint*/ = false) const {
    scale_rows(x, scales_.data(), Op != TriangularOp::solve);
    Evened{*this}.template apply<Op>(x, false);
    scale_rows(x, scales_.data(), Op != TriangularOp::solve);
  }

 private:
  /// The Hermitian block with the diagonal `first`, `second`, and `below` under it.
  struct Pair {
    R first;
    R second;
    T below;

    void multiply(T& x, T& y) const {
      const T old_x = x;
      x = first * x + times(conjugate(below), y);
      y = times(below, old_x) + second * y;
    }
    /// `below` is the large element, so all is divided by its size first.
    void solve(T& x, T& y) const {
      const R size = modulus(below);
      const Pair adjugate{second / size, first / size, -below / size};
      const R determinant = (adjugate.first * adjugate.second - 1) * size;
      adjugate.multiply(x, y);
      x /= determinant;
      y /= determinant;
    }
  };

  /// S·A·S.
  struct Evened {
    using Element = T;
    const LdltFactors& ldlt;

    [[nodiscard]] Index order() const { return ldlt.order(); }

    template <TriangularOp Op>
    void apply(const MatrixRef<T>& x, bool /*as_adjoint*/) const {
      constexpr bool solves = Op == TriangularOp::solve;
      exchange_rows(x, ldlt.pivots_.data(), order(), false);
      apply_triangle_of<Op>(ldlt.lower_, Uplo::lower, Diag::unit, !solves, x);
      for (Index i = 0; i < order(); i += ldlt.below_[i] == T{0} ? 1 : 2) {
        const R diagonal = real_part(ldlt.lower_(i, i));
        for (Index j = 0; j < x.cols; ++j) {
          if (ldlt.below_[i] == T{0}) {
            x(i, j) = solves ? x(i, j) / diagonal : x(i, j) * diagonal;
          } else {
            solves ? ldlt.pair(i).solve(x(i, j), x(i + 1, j))
                   : ldlt.pair(i).multiply(x(i, j), x(i + 1, j));
          }
        }
      }
      apply_triangle_of<Op>(ldlt.lower_, Uplo::lower, Diag::unit, solves, x);
      exchange_rows(x, ldlt.pivots_.data(), order(), true);
    }
  };

  [[nodiscard]] Pair pair(Index i) const {
    return {real_part(lower_(i, i)), real_part(lower_(i + 1, i + 1)), below_[i]};
  }

  /// Ruiz's scaling (2001): each round divides the rows and columns by the roots of their sizes.
  void even_out() const {
    const Index n = order();
    const Buffer<R> factors(n);
    for (Index i = 0; i < n; ++i) scales_[i] = 1;
    for (int round = 0; round < 12; ++round) {
      lower_.find_largest_of_each(factors.data());
      for (Index j = 0; j < n; ++j) {
        for (Index i = j; i < n; ++i) {
          const R half = taxicab_size(lower_(i, j) / R{2});
          factors[i] = half > factors[i] ? half : factors[i];
        }
      }
      bool is_even = true;
      for (Index i = 0; i < n; ++i) {
        factors[i] = inverse_power_of_two(square_root(factors[i]));
        if (!__builtin_isnormal(scales_[i] * factors[i])) factors[i] = 1;
        is_even = is_even && factors[i] >= R{0.5} && factors[i] <= 2;
      }
      if (is_even) return;
      for (Index j = 0; j < n; ++j) {
        scales_[j] *= factors[j];
        for (Index i = j; i < n; ++i) lower_(i, j) = lower_(i, j) * factors[i] * factors[j];
      }
    }
  }

  /// Column `col` of what is left to factor, from row `first` on.
  void gather(const DeferredUpdate<T>& update, Index first, Index col, T* to) const {
    UpdatedMatrix<T> matrix = update.matrix();
    matrix.copy_column({col, order()}, col, to);
    matrix.a = adjoint(matrix.a);
    matrix.copy_column({first, col}, col, to);
    to[col] = real_part(to[col]);
  }

  /// Brings a pivot of order 1 or 2 to place j, and its columns into the next right vectors.
  [[nodiscard]] Index choose_pivot(const DeferredUpdate<T>& update, Index j) const {
    constexpr auto bound = static_cast<R>(0.6403882032022076);  // (1 + √17) / 8 limits growth best
    const Index n = order();
    T* const own = update.next_right();
    gather(update, j, j, own);
    pivots_[j] = j;
    if (j + 1 == n) return 1;
    const Index rival = j + 1 + iamax(n - j - 1, own + j + 1, 1);
    const R diagonal = taxicab_size(own[j]);
    const R beside = taxicab_size(own[rival]);
    if (diagonal >= bound * beside) return 1;

    T* const other = update.next_right(1);
    gather(update, j, rival, other);
    const T rival_diagonal = std::exchange(other[rival], T{0});
    const R beside_rival = amax(n - j, other + j, 1);
    other[rival] = rival_diagonal;
    if (diagonal >= bound * beside * (beside / beside_rival) && diagonal > 0) return 1;

    const Index size = taxicab_size(rival_diagonal) >= bound * beside_rival ? 1 : 2;
    const Index place = j + size - 1;
    if (size == 1) std::memcpy(own + j, other + j, (n - j) * sizeof(T));
    pivots_[place] = rival;
    exchange(place, rival);
    update.exchange(place, rival);
    std::swap(own[place], own[rival]);
    std::swap(other[place], other[rival]);
    return size;
  }

  /// Exchanges the rows i ≤ k, and the same columns, within the lower triangle.
  void exchange(Index i, Index k) const {
    if (i == k) return;
    swap_rows(lower_.col_block({0, i}), i, k);
    std::swap(lower_(i, i), lower_(k, k));
    for (Index between = i + 1; between < k; ++between)
      lower_(between, i) =
          conjugate(std::exchange(lower_(k, between), conjugate(lower_(between, i))));
    lower_(k, i) = conjugate(lower_(k, i));
    swap_rows(lower_.row_block({k + 1, order()}).transposed(), i, k);
  }

  /// The columns of L are those of the pivot times its inverse.
  void eliminate(DeferredUpdate<T>& update, Index j, Index size) const {
    const Index n = order();
    for (Index k = 0; k < size; ++k) {
      std::memcpy(&lower_(j + k, j + k), update.next_right(k) + j + k, (n - j - k) * sizeof(T));
      below_[j + k] = 0;
    }
    if (size == 2) {
      below_[j] = std::exchange(lower_(j + 1, j), T{0});
      Pair transposed = pair(j);
      transposed.below = conjugate(transposed.below);
      for (Index i = j + 2; i < n; ++i) transposed.solve(lower_(i, j), lower_(i, j + 1));
    } else if (const R pivot = real_part(lower_(j, j)); pivot != 0) {
      for (Index i = j + 1; i < n; ++i) lower_(i, j) /= pivot;
    }
    for (Index k = 0; k < size; ++k)
      std::memcpy(update.next_left(k) + j, &lower_(j, j + k), (n - j) * sizeof(T));
    update.add(size);
  }

  Dense<T> lower_;   ///< L below the diagonal, and D's diagonal on it.
  Buffer<T> below_;  ///< The elements of D under its diagonal.
  Buffer<Index> pivots_;
  Buffer<R> scales_;
  Verdict verdict_ = Verdict::not_finite;
};

}  // namespace llas::detail
