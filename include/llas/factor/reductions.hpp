/// @file
/// Reflectors from both sides that make a matrix tridiagonal, bidiagonal or Hessenberg, in place.
#pragma once

#include "llas/factor/deferred_update.hpp"
#include "llas/factor/hermitian.hpp"
#include "llas/factor/householder.hpp"

namespace llas::detail {

/// Near the first level of the cache, updates cost less than it does to defer them.
template <class T>
bool repays_blocks(const Dense<T>& a) {
  return a.rows * a.cols * bytes_of<T> > 80 * kilobyte;
}

/// Reflects from both sides to clear each of the first `count` columns below its subdiagonal. What
/// lies above the diagonal is right afterwards only if it is needed.
template <class T>
Reflectors<T> reduce_unblocked(const Dense<T>& a, T* taus, Index count, bool needs_upper) {
  const Reflectors<T> q{a, taus, count, 1};
  for (Index j = 0; j < count; ++j) {
    const MatrixRef<T> rest = a.col_block({j + 1, a.cols});
    taus[j] = make_reflector(rest.cols, &a(j + 1, j));
    LLAS_DISPATCH(reflect_rows<T>)(&a(j + 1, j), taus[j], needs_upper ? 0 : j + 1, rest);
    q.apply_one(j, rest, true);
  }
  return q;
}

/// Qᴴ·A·Q = T for the Hermitian A in the lower triangle. T is real, with the diagonal `d` and `e`
/// beside it.
template <class T>
Reflectors<T> reduce_to_tridiagonal(const Dense<T>& a, RealOf<T>* d, RealOf<T>* e, T* taus) {
  const Index n = a.rows;
  if (!repays_blocks(a)) {
    mirror_lower(a);
    const Reflectors<T> q = reduce_unblocked(a, taus, at_least(n - 1, 0), false);
    for (Index j = 0; j < n; ++j) d[j] = real_part(a(j, j));
    for (Index j = 1; j < n; ++j) e[j - 1] = real_part(a(j, j - 1));
    return q;
  }
  DeferredUpdate<T> update(a);
  for (Index j = 0; j < n; ++j) {
    update.matrix().copy_column({j, n}, j, a.column(j));
    d[j] = real_part(a(j, j));
    const Range rest{j + 1, n};
    const Index size = rest.size();
    if (size == 0) break;
    const T tau = taus[j] = make_reflector(size, &a(j + 1, j));
    e[j] = real_part(a(j + 1, j));

    // Hᴴ·A·H = A - v·wᴴ - w·vᴴ, where p = tau·A·v and w = p - ½·conj(tau)·(vᴴ·p)·v.
    write_reflector(a.column(j), rest, update.next_left());
    T* const v = update.next_left() + rest.begin;
    T* const w = update.next_right() + rest.begin;
    multiply_symmetric<T>(Symmetry::hermitian, tau,
                          full_triangle<const T>(Order::column_major, Uplo::lower, size,
                                                 &a(j + 1, j + 1), a.col_stride),
                          {v, size, 1}, T{0}, {w, size, 1});
    update.matrix().correct_product(rest, rest, tau, update.next_left(), update.next_right());
    const T along = times(conjugate(tau), dotc(size, v, 1, w, 1)) / RealOf<T>{-2};
    LLAS_DISPATCH(update_vectors<Update::add, T>)(size, v, 1, w, 1, along, T{});
    std::memcpy(update.next_left(1) + rest.begin, w, size * sizeof(T));
    std::memcpy(update.next_right(1) + rest.begin, v, size * sizeof(T));
    update.add(2);
    if (update.is_full()) update.flush(rest, rest, subtract_lower<T>);
  }
  return {a, taus, at_least(n - 1, 0), 1};
}

/// Finds the H that clears column `col` below `row`, which it stores in `column`, and the u and y
/// for which Hᴴ·A = A - u·yᴴ in the later columns.
template <class T>
T clear_column(const UpdatedMatrix<T>& a, Index row, Index col, T* column, T* u, T* y) {
  const Range rows{row, a.a.rows};
  a.copy_column(rows, col, column);
  const T tau = make_reflector(rows.size(), column + row);
  write_reflector(column, rows, u);
  a.adjoint().multiply({col + 1, a.a.cols}, rows, tau, u, y);
  return tau;
}

/// Qᴴ·A·P = B for an A that is not wide: Golub and Kahan (1965). B is real, with the diagonal `d`
/// and `e` above it.
template <class T>
class Bidiagonalization {
 public:
  Bidiagonalization(const Dense<T>& a, RealOf<T>* d, RealOf<T>* e)
      : a_(a), right_(a.cols, a.cols), taus_(2 * a.cols) {
    const Index n = a.cols;
    DeferredUpdate<T> update(a);
    for (Index j = 0; j < n; ++j) {
      taus_[j] =
          clear_column(update.matrix(), j, j, a.column(j), update.next_left(), update.next_right());
      d[j] = real_part(a(j, j));
      update.add();
      if (j + 1 == n) break;
      // A row of A is a column of Aᴴ.
      taus_[n + j] = clear_column(update.matrix().adjoint(), j + 1, j, right_.column(j),
                                  update.next_right(), update.next_left());
      e[j] = real_part(right_(j + 1, j));
      update.add();
      if (update.is_full()) update.flush({j + 1, a.rows}, {j + 1, n});
    }
  }

  [[nodiscard]] Reflectors<T> q() const { return {a_, taus_.data(), a_.cols}; }
  [[nodiscard]] Reflectors<T> p() const {
    return {right_, taus_.data() + a_.cols, at_least(a_.cols - 1, 0), 1};
  }

 private:
  MatrixRef<const T> a_;
  Dense<T> right_;
  Buffer<T> taus_;
};

template <class T>
Reflectors<T> reduce_to_hessenberg_in_blocks(const Dense<T>& a, T* taus) {
  const Index n = a.rows;
  DeferredUpdate<T> update(a);
  for (Index j = 0; j < n; ++j) {
    update.matrix().copy_column({0, n}, j, a.column(j));
    const Range rest{j + 1, n};
    if (rest.size() < 2) continue;
    const T tau = taus[j] = make_reflector(rest.size(), &a(j + 1, j));
    T* const v = update.next_right();
    fill_zeros(v, rest.begin);
    write_reflector(a.column(j), rest, v);
    update.matrix().multiply({0, n}, rest, tau, v, update.next_left());
    update.add();
    std::memcpy(update.next_left(), v, n * sizeof(T));
    update.matrix().adjoint().multiply(rest, rest, tau, v, update.next_right());
    update.add();
    if (update.is_full()) update.flush({0, n}, rest);
  }
  return {a, taus, n - 2, 1};
}

/// A becomes Qᴴ·A·Q, which is zero below its first subdiagonal. `q` becomes Q, unless it is empty.
template <class T>
void reduce_to_hessenberg(const Dense<T>& a, const Dense<T>& q) {
  const Index n = a.rows;
  const Buffer<T> taus(n);
  const Reflectors<T> reflectors = repays_blocks(a)
                                       ? reduce_to_hessenberg_in_blocks(a, taus.data())
                                       : reduce_unblocked(a, taus.data(), at_least(n - 2, 0), true);
  if (q.rows > 0) reflectors.form(q);
  for (Index j = 0; j + 2 < n; ++j) fill_zeros(&a(j + 2, j), n - j - 2);
}

}  // namespace llas::detail
