/// @file
/// The checks of the public level-2 routines, once for each storage scheme and each family.
#pragma once

#include "llas/blas/detail/matrix_vector.hpp"
#include "llas/blas/detail/rank_update.hpp"

namespace llas::detail {

template <class T>
bool overlap(const BandRef<T>& a, const Footprint& b) {
  const auto stored = [&](Index i) {
    const Range cols = a.cols_of(i);
    return footprint(a.row(i) + cols.begin, 1, cols.size(), 0);
  };
  const Index last = at_most(a.rows, a.cols + at_least(a.below, 0)) - 1;
  if (stored(last).end() <= b.address || b.end() <= stored(0).address) return false;
  for (Index i = 0; i <= last; ++i) {
    if (touches(b, stored(i).address, stored(i).end())) return true;
  }
  return false;
}

/// A vector as BLAS passes it.
template <class T>
struct VectorArgument {
  T* data;
  Index increment;

  [[nodiscard]] VectorRef<T> ref(Index n) const { return blas_vector(data, n, increment); }
  [[nodiscard]] Footprint memory(Index n) const { return footprint(data, n, increment); }
};

struct Level2Call {
  const char* routine;
  Order order;

  template <class T>
  BandRef<T> full(Index m, Index n, T* a, Index lda) const {
    check_size(routine, "m", m);
    check_size(routine, "n", n);
    const bool column_major = order == Order::column_major;
    check_leading(routine, "lda", lda, column_major ? m : n, column_major);
    return full_matrix(order, m, n, a, lda);
  }
  template <class T>
  BandRef<T> full(Uplo uplo, Index n, T* a, Index lda) const {
    check_size(routine, "n", n);
    check_leading(routine, "lda", lda, n, order == Order::column_major);
    return full_triangle(order, uplo, n, a, lda);
  }
  template <class T>
  BandRef<T> banded(Index m, Index n, Index kl, Index ku, T* a, Index lda) const {
    check_size(routine, "m", m);
    check_size(routine, "n", n);
    check_size(routine, "kl", kl);
    check_size(routine, "ku", ku);
    check_diagonals(lda, kl, ku);
    return band_matrix(order, m, n, kl, ku, a, lda);
  }
  template <class T>
  BandRef<T> banded(Uplo uplo, Index n, Index k, T* a, Index lda) const {
    check_size(routine, "n", n);
    check_size(routine, "k", k);
    check_diagonals(lda, k, 0);
    return band_triangle(order, uplo, n, k, a, lda);
  }
  template <class T>
  BandRef<T> packed(Uplo uplo, Index n, T* a) const {
    check_size(routine, "n", n);
    return packed_triangle(order, uplo, n, a);
  }

  /// Checks y = alpha·A·x + beta·y, and says whether A has elements.
  template <class T>
  [[nodiscard]] bool has_product(T alpha, const BandRef<const T>& a, VectorArgument<const T> x,
                                 VectorArgument<T> y) const {
    if (!has_operands(a, x, y)) return false;
    if (alpha == T{0}) return true;
    const Footprint result = y.memory(a.result_rows());
    check_apart(routine, "y and A", a, result);
    check_apart(routine, "y and x", result, x.memory(a.result_cols()));
    return true;
  }

  /// Checks A += alpha·x·yᵀ, and says whether A changes.
  template <class T>
  [[nodiscard]] bool has_update(T alpha, VectorArgument<const T> x, VectorArgument<const T> y,
                                const BandRef<T>& a) const {
    if (!has_operands(a, x, y) || alpha == T{0}) return false;
    check_apart(routine, "A and x", a, x.memory(a.result_rows()));
    check_apart(routine, "A and y", a, y.memory(a.result_cols()));
    return true;
  }

  template <class T>
  void multiply(Symmetry symmetry, T alpha, const BandRef<const T>& a, VectorArgument<const T> x,
                T beta, VectorArgument<T> y) const {
    if (has_product(alpha, a, x, y))
      multiply_symmetric(symmetry, alpha, a, x.ref(a.rows), beta, y.ref(a.rows));
  }

  template <class T>
  void multiply(const BandRef<const T>& a, Trans trans, Diag diag, VectorArgument<T> x) const {
    if (has_triangle(a, diag, x)) multiply_triangular(op(trans, a), diag, x.ref(a.rows));
  }

  template <class T>
  void solve(const BandRef<const T>& a, Trans trans, Diag diag, VectorArgument<T> x) const {
    if (has_triangle(a, diag, x)) solve_triangular(op(trans, a), diag, x.ref(a.rows));
  }

  template <class T>
  void update(Symmetry symmetry, T alpha, VectorArgument<const T> x, const BandRef<T>& a) const {
    if (has_update(alpha, x, x, a)) update_symmetric(symmetry, alpha, x.ref(a.rows), a);
  }

  template <class T>
  void update(Symmetry symmetry, T alpha, VectorArgument<const T> x, VectorArgument<const T> y,
              const BandRef<T>& a) const {
    if (has_update(alpha, x, y, a))
      update_symmetric(symmetry, alpha, x.ref(a.rows), y.ref(a.rows), a);
  }

 private:
  void check_diagonals(Index lda, Index below, Index above) const {
    if (lda <= below || lda - below <= above) {
      fail(routine, ": lda is ", lda, ", too few for the main diagonal and ",
           static_cast<std::uint64_t>(below) + static_cast<std::uint64_t>(above), " more");
    }
  }

  template <class A, class X, class Y>
  [[nodiscard]] bool has_operands(const BandRef<A>& a, VectorArgument<X> x,
                                  VectorArgument<Y> y) const {
    if (x.increment == 0) fail(routine, ": incx is 0");
    if (y.increment == 0) fail(routine, ": incy is 0");
    if (a.rows == 0 || a.cols == 0) return false;
    check_not_null(routine, a.data, x.data, y.data);
    return true;
  }

  template <class T>
  [[nodiscard]] bool has_triangle(const BandRef<const T>& a, Diag diag, VectorArgument<T> x) const {
    if (!has_operands(a, x, x)) return false;
    check_apart(routine, "x and A", diag == Diag::unit ? a.without_diagonal() : a,
                x.memory(a.rows));
    return true;
  }
};

}  // namespace llas::detail
