/// @file
/// Householder's reflectors, H = I - tau·v·vᴴ. Many at once are applied as I - V·T·Vᴴ: Schreiber
/// and Van Loan, "A storage-efficient WY representation for products of Householder
/// transformations" (1989).
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

template <class T>
RealOf<T> squared_modulus(T value) {
  return real_part(times(value, conjugate(value)));
}

/// Up to this length, a kernel would not repay its call.
inline constexpr Index longest_scalar_reflector = 16;

template <class T>
[[gnu::noinline]] T make_rescaled_reflector(Index n, T* x);

/// Finds the H for which Hᴴ·x is a real multiple of the first axis, and gives its tau. x[0] becomes
/// that multiple, and the rest of x becomes the tail of v, whose head is 1.
template <class T>
LLAS_INLINE T make_reflector(Index n, T* x) {
  using R = RealOf<T>;
  using Limits = std::numeric_limits<R>;
  const bool is_short = n <= longest_scalar_reflector;
  R tail = is_short ? 0 : static_cast<R>(sum_parts<Term::square>(n - 1, x + 1, 1));
  for (Index i = 1; is_short && i < n; ++i) tail += squared_modulus(x[i]);
  const R squares = tail + squared_modulus(x[0]);
  if (squares < Limits::min() / (epsilon<T> * epsilon<T>) || squares > Limits::max()) [[unlikely]]
    return make_rescaled_reflector(n, x);
  if (tail == 0 && imaginary_part(x[0]) == 0) return 0;
  const R image = real_part(x[0]) < 0 ? square_root(squares) : -square_root(squares);
  const T head = std::exchange(x[0], image) - image;
  const T inverse = quotient(T{1}, head);
  for (Index i = 1; is_short && i < n; ++i) x[i] = times(inverse, x[i]);
  if (!is_short)
    LLAS_DISPATCH(update_vectors<Update::scale, T>)(n - 1, x + 1, 1, x + 1, 1, inverse, T{});
  return -head / image;
}

/// The same where the squares overflow or underflow.
template <class T>
T make_rescaled_reflector(Index n, T* x) {
  const RealOf<T> factor = inverse_power_of_two(amax(parts_of<T> * n, as_parts(x), 1));
  if (factor == 1) return 0;
  for (Index i = 0; i < n; ++i) x[i] *= factor;
  const T tau = make_reflector(n, x);
  x[0] /= factor;
  return tau;
}

/// Writes out a v whose head is at `rows.begin`, from the column that holds its tail.
template <class T>
void write_reflector(const T* tail, Range rows, T* v) {
  std::memcpy(v + rows.begin, tail + rows.begin, rows.size() * sizeof(T));
  v[rows.begin] = 1;
}

/// The product Q = H₀·H₁·… of reflectors. The head of Hⱼ is in row j + `offset`, and its tail lies
/// below that in column j of `tails`. That, and the matrices that Q multiplies, are padded.
template <class T>
struct Reflectors {
  MatrixRef<const T> tails;
  const T* taus;
  Index count;
  Index offset = 0;

  /// C = Q·C or Qᴴ·C.
  void apply(const MatrixRef<T>& c, bool as_adjoint = false) const {
    apply_all(c, as_adjoint, false);
  }

  /// The first columns of Q.
  void form(const Dense<T>& q) const {
    q.set_identity();
    apply_all(q, false, true);
  }

  /// The same into a dense row-major matrix. Blocks of reflectors need no padded copy of it.
  void form_by_rows(const MatrixRef<T>& q) const {
    if (block_size(q.rows, q.cols) == 1) {
      const Dense<T> padded(q.rows, q.cols);
      form(padded);
      return copy_matrix<T>(padded, q);
    }
    fill_zeros(q.data, q.rows * q.cols);
    for (Index i = 0; i < q.cols; ++i) q(i, i) = 1;
    apply_all(q, false, true);
  }

  /// C = Hⱼ·C or Hⱼᴴ·C.
  void apply_one(Index j, const MatrixRef<T>& c, bool as_adjoint) const {
    if (taus[j] == T{0} || c.cols == 0) return;
    LLAS_DISPATCH(reflect_columns<T>)(&tails(0, j), conjugate(taus[j], as_adjoint), j + offset, c);
  }

  /// The same for the product of a run of reflectors.
  void apply_block(Range which, const MatrixRef<T>& c, bool as_adjoint) const {
    const Index size = which.size();
    const Range rows{which.begin + offset, tails.rows};
    const Dense<T> v(tails.block(rows, which));
    v.zero_above_diagonal();
    for (Index j = 0; j < size; ++j) v(j, j) = 1;
    const Dense<T> t(size, size);
    multiply_into<T>(adjoint<T>(v), v, t);
    make_triangular_factor(taus + which.begin, t);

    const Dense<T> weights(size, c.cols);
    const Dense<T> mixed(size, c.cols);
    multiply_into<T>(adjoint<T>(v), c.row_block(rows), weights);
    multiply_into<T>(adjoint<T>(t, as_adjoint), weights, mixed);
    multiply_into<T>(v, mixed, c.row_block(rows), -1, 1);
  }

  /// How many reflectors are best applied at once to a matrix of this size.
  static Index block_size(Index rows, Index cols) {
    if (cols < 16 || rows * cols * bytes_of<T> <= level1_bytes) return 1;
    return cols < 192 ? 16 : cols < 768 ? 32 : 64;
  }

 private:
  /// Turns Vᴴ·V into T.
  static void make_triangular_factor(const T* taus, const Dense<T>& t) {
    const Buffer<T> dots(t.cols);
    for (Index j = 0; j < t.cols; ++j) {
      std::memcpy(dots.data(), t.column(j), j * sizeof(T));
      fill_zeros(t.column(j), t.rows);
      multiply_into<T>(t.block({0, j}, {0, j}), as_column(dots.data(), j),
                       as_column(t.column(j), j), -taus[j]);
      t(j, j) = taus[j];
    }
  }

  void apply_all(const MatrixRef<T>& c, bool as_adjoint, bool is_identity) const {
    const Index size = block_size(c.rows, c.cols);
    const Index runs = ceil_div(count, size);
    for (Index step = 0; step < runs; ++step) {
      const Index first = (as_adjoint ? step : runs - 1 - step) * size;
      const MatrixRef<T> changed =
          c.col_block({is_identity ? at_most(first + offset, c.cols) : 0, c.cols});
      if (size == 1) {
        apply_one(first, changed, as_adjoint);
      } else {
        apply_block({first, at_most(first + size, count)}, changed, as_adjoint);
      }
    }
  }
};

}  // namespace llas::detail
