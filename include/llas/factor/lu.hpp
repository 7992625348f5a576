/// @file
/// LU with partial pivoting, by halving the columns: Toledo, "Locality of reference in LU
/// decomposition with partial pivoting" (1997). The matrix lies by rows, which makes exchanges
/// cheap.
#pragma once

#include "llas/factor/condition.hpp"

namespace llas::detail {

/// P·A = L·U in place, where `transpose` holds Aᵀ.
template <class T>
class LuElimination {
 public:
  LuElimination(const Dense<T>& transpose, Index* pivots)
      : a_(transpose.transposed()), pivots_(pivots), panel_(round_up(a_.rows, line) * panel_cols) {}

  void factor(Range cols) const {
    if (cols.end == a_.rows && cols.size() <= corner_cols)
      return LLAS_DISPATCH(lu_corner<T>)(a_, cols.begin, pivots_);
    if (cols.size() <= panel_cols) return factor_panel(cols);
    const Range left{cols.begin, cols.begin + round_up(cols.size() / 2, panel_cols)};
    const Range right{left.end, cols.end};
    const Range below{left.end, a_.rows};
    factor(left);
    solve_rows(left, right);
    multiply_into(a_.block(below, left), a_.block(left, right), a_.block(below, right), -1, 1);
    factor(right);
  }

 private:
  static constexpr Index line = line_elements<T>;
  static constexpr Index panel_cols = at_least(line, 8);
  static constexpr Index corner_cols = 32;

  /// Pivots are found down columns, so the panel is transposed and back.
  void factor_panel(Range cols) const {
    const MatrixRef<T> block = a_.block({cols.begin, a_.rows}, cols);
    const MatrixRef<T> panel{panel_.data(), block.rows, block.cols, 1, round_up(block.rows, line)};
    for (Index j = 0; j < panel.cols; ++j) fill_zeros(&panel(panel.col_stride - line, j), line);
    copy_matrix(block, panel);
    LLAS_DISPATCH(lu_panel<T>)(panel, pivots_ + cols.begin);
    const auto swap = LLAS_DISPATCH(update_vectors<Update::swap, T>);
    for (Index i = cols.begin; i < cols.end; ++i) {
      pivots_[i] += cols.begin;
      if (pivots_[i] != i)
        swap(round_up(a_.cols, line), &a_(i, 0), 1, &a_(pivots_[i], 0), 1, T{}, T{});
    }
    copy_matrix(panel, block);
  }

  /// A block of U. A small one is already laid out as the kernel needs it.
  void solve_rows(Range rows, Range cols) const {
    const MatrixRef<T> lower = a_.block(rows, rows);
    if (rows.size() > 64)
      return apply_triangle_of<TriangularOp::solve>(lower, Uplo::lower, Diag::unit, false,
                                                    a_.block(rows, cols));
    const PlainKernel<T>& kernel = plain_kernel<T>();
    for (const Range part : blocks(cols, kernel.nr)) {
      LLAS_DISPATCH(apply_triangle<TriangularOp::solve, T>)
      ({lower, true, &a_(rows.begin, part.begin), a_.row_stride, kernel.padded_cols(part.size())});
    }
  }

  MatrixRef<T> a_;
  Index* pivots_;
  Buffer<T> panel_;
};

/// P·(R·A·C) = L·U. The diagonal R and C are powers of two that even out a badly scaled A, so that
/// scale neither misleads the pivoting nor passes for singularity.
template <class T>
class LuFactors {
 public:
  using Element = T;
  using R = RealOf<T>;

  explicit LuFactors(const MatrixRef<const T>& a)
      : transpose_(a.rows, a.rows), pivots_(a.rows), scales_(2 * a.rows) {
    verdict_ = factor(a, Scaling::best);
    if (verdict_ == Verdict::singular) verdict_ = factor(a, Scaling::second_best);
    if (verdict_ == Verdict::unstable) verdict_ = factor(a, Scaling::shaken);
  }

  [[nodiscard]] Verdict verdict() const { return verdict_; }
  [[nodiscard]] Index order() const { return transpose_.rows; }
  /// L below the diagonal, and U on and above it.
  [[nodiscard]] MatrixRef<T> packed() const { return transpose_.transposed(); }
  [[nodiscard]] const Index* pivots() const { return pivots_.data(); }
  [[nodiscard]] R* row_scales() const { return scales_.data(); }
  [[nodiscard]] R* col_scales() const { return scales_.data() + order(); }

  template <TriangularOp Op>
  void apply(const MatrixRef<T>& x, bool as_adjoint = false) const {
    constexpr bool solves = Op == TriangularOp::solve;
    const bool rows_first = solves != as_adjoint;
    scale_rows(x, rows_first ? row_scales() : col_scales(), !solves);
    Evened{*this}.template apply<Op>(x, as_adjoint);
    scale_rows(x, rows_first ? col_scales() : row_scales(), !solves);
  }

 private:
  /// R·A·C.
  struct Evened {
    using Element = T;
    const LuFactors& lu;

    [[nodiscard]] Index order() const { return lu.order(); }

    template <TriangularOp Op>
    void apply(const MatrixRef<T>& x, bool as_adjoint) const {
      const bool lower_first = (Op == TriangularOp::solve) != as_adjoint;
      if (lower_first) exchange_rows(x, lu.pivots(), order(), false);
      for (const bool lower : {lower_first, !lower_first}) {
        apply_triangle_of<Op>(lu.packed(), lower ? Uplo::lower : Uplo::upper,
                              lower ? Diag::unit : Diag::non_unit, as_adjoint, x);
      }
      if (!lower_first) exchange_rows(x, lu.pivots(), order(), true);
    }
  };

  /// Whether rows or columns are evened out first decides the pivots. Shaking the rows' scales
  /// changes them too, which breaks the rare patterns in which elements double at each step.
  enum class Scaling { best, second_best, shaken };

  /// The least and the largest of the rows' largest elements.
  struct RowSizes {
    R least;
    R largest;

    [[nodiscard]] bool are_even() const {
      return largest <= 16 * least && largest <= safe_size<R> && least >= 1 / safe_size<R>;
    }
  };

  Verdict factor(const MatrixRef<const T>& a, Scaling scaling) {
    const Index n = order();
    copy_matrix(a, packed());
    for (Index j = 0; j < n; ++j) col_scales()[j] = 1;
    RowSizes sizes = measure_rows();
    if (sizes.largest != sizes.largest) return Verdict::not_finite;
    if ((!sizes.are_even() && columns_explain_sizes()) != (scaling == Scaling::second_best)) {
      even_out_columns(false);
      sizes = measure_rows();
    }
    const R largest = even_out_rows(sizes, scaling == Scaling::shaken);
    LuElimination<T>(transpose_, pivots_.data()).factor({0, n});

    R least_pivot = largest;
    for (Index i = 0; i < n; ++i) {
      const R size = taxicab_size(transpose_(i, i));
      // The errors grow with the elements.
      if (!(size <= 32 * static_cast<R>(n) * largest)) return Verdict::unstable;
      least_pivot = size < least_pivot ? size : least_pivot;
    }
    if (n == 0 || least_pivot > doubtful_pivot<T>(n) * largest) return Verdict::ok;
    if (least_pivot == 0) return Verdict::singular;
    if (!is_singular_in_effect(Evened{*this})) return Verdict::ok;
    even_out_columns(true);  // which may also make the condition worse, so it comes second
    return is_singular_in_effect(Evened{*this}) ? Verdict::singular : Verdict::ok;
  }

  /// Leaves the size of each row in place of its scale. The largest is NaN unless all are finite.
  [[nodiscard]] RowSizes measure_rows() const {
    const R* const sizes = row_scales();
    transpose_.find_largest_of_each(row_scales());
    RowSizes found{std::numeric_limits<R>::max(), 0};
    for (Index i = 0; i < order(); ++i) {
      if (sizes[i] != sizes[i]) return {0, sizes[i]};
      found.least = sizes[i] < found.least ? sizes[i] : found.least;
      keep_larger(found.largest, sizes[i]);
    }
    return found;
  }

  /// The rows of a sparse matrix differ in size if its columns do, and to even them out would then
  /// mislead the pivoting. Either order leaves no element above 1, so the one that leaves the
  /// larger determinant is the better: Olschowka and Neumaier, "A new pivoting strategy for
  /// Gaussian elimination" (1996).
  [[nodiscard]] bool columns_explain_sizes() const {
    const Index n = order();
    const Buffer<R> memory(2 * n);
    fill_zeros(memory.data(), 2 * n);
    R* const col_factors = memory.data();
    R* const cols_after_rows = memory.data() + n;
    const auto size = [&](Index i, Index j) { return half_size(transpose_.column(i)[j]); };
    const auto exponent = [](R factor) { return Index{__builtin_ilogb(factor)}; };
    Index gain = 0;  // in the exponent of the determinant
    for (Index i = 0; i < n; ++i) {
      const R factor = inverse_power_of_two(row_scales()[i]);
      gain -= exponent(factor);
      for (Index j = 0; j < n; ++j) {
        keep_larger(col_factors[j], size(i, j));
        keep_larger(cols_after_rows[j], factor * size(i, j));
      }
    }
    for (Index j = 0; j < n; ++j) {
      col_factors[j] = inverse_power_of_two(col_factors[j]);
      gain += exponent(col_factors[j]) - exponent(inverse_power_of_two(cols_after_rows[j]));
    }
    for (Index i = 0; i < n; ++i) {
      R largest = 0;
      for (Index j = 0; j < n; ++j) keep_larger(largest, col_factors[j] * size(i, j));
      gain += exponent(inverse_power_of_two(largest));
    }
    return gain >= 0;
  }

  /// Turns the rows' sizes into their scales, and gives about the size of the largest element
  /// after.
  [[nodiscard]] R even_out_rows(RowSizes sizes, bool shakes) const {
    const bool is_left = sizes.are_even() && !shakes;
    for (Index i = 0; i < order(); ++i) {
      R& scale = row_scales()[i];
      scale = is_left ? 1 : inverse_power_of_two(scale);
      if (shakes) scale /= static_cast<R>(1 << (i * i * 7919 % 1009 % 4));
      if (!is_left) scale_run(transpose_.column(i), order(), scale);
    }
    return is_left ? sizes.largest : 1;
  }

  /// Scaling a column of A scales that of U and nothing else, so it may follow the elimination.
  void even_out_columns(bool of_upper) const {
    const Index n = order();
    const Buffer<R> factors(n);
    fill_zeros(factors.data(), n);
    for (Index i = 0; i < n; ++i) {
      const T* const row = transpose_.column(i);
      for (Index j = of_upper ? i : 0; j < n; ++j) keep_larger(factors[j], half_size(row[j]));
    }
    for (Index j = 0; j < n; ++j) {
      factors[j] = inverse_power_of_two(factors[j]);
      if (!__builtin_isnormal(factors[j] * col_scales()[j])) factors[j] = 1;
      col_scales()[j] *= factors[j];
    }
    for (Index i = 0; i < n; ++i) {
      T* const row = transpose_.column(i);
      for (Index j = of_upper ? i : 0; j < n; ++j) row[j] *= factors[j];
    }
  }

  /// The whole size of a complex number could overflow.
  static R half_size(T element) { return taxicab_size(element / R{2}); }
  static void keep_larger(R& largest, R other) { largest = other > largest ? other : largest; }

  Dense<T> transpose_;
  Buffer<Index> pivots_;
  Buffer<R> scales_;
  Verdict verdict_;
};

}  // namespace llas::detail
