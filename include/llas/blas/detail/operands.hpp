/// @file
/// From BLAS's arguments to the operands of the unchecked routines. Every storage scheme and both
/// orders end here.
#pragma once

#include "llas/blas/arguments.hpp"
#include "llas/core/detail/band_ref.hpp"
#include "llas/core/detail/vector_ref.hpp"
#include "llas/gemm/detail/checks.hpp"

namespace llas::detail {

/// How the triangle that is not stored follows from the one that is.
enum class Symmetry {
  symmetric,
  hermitian,  ///< By conjugation. The imaginary parts of the diagonal count as zero.
};

constexpr Uplo flipped(Uplo uplo, bool wanted = true) {
  return (uplo == Uplo::lower) != wanted ? Uplo::lower : Uplo::upper;
}

/// Element 0 of a BLAS vector: with a negative increment it lies at the far end.
template <class T>
LLAS_INLINE T* first_element(T* x, Index n, Index increment) {
  return increment < 0 && n > 0 ? x - (n - 1) * increment : x;
}

template <class T>
LLAS_INLINE VectorRef<T> blas_vector(T* x, Index n, Index increment) {
  return {first_element(x, n, increment), n, increment};
}

/// op(X), which is `rows` × `cols`.
template <class T>
LLAS_INLINE MatrixArgument<T> argument(Order order, Trans trans, T* data, Index rows, Index cols,
                                       Index ld) {
  const bool column_major = order == Order::column_major;
  return {trans.transposes != column_major, data, rows, cols, ld, trans.conjugates, column_major};
}

/// An m × n matrix with `kl` diagonals below the main one and `ku` above. Each row, or each column,
/// has `ld` places, and the main diagonal lies in the same place of all.
template <class T>
BandRef<T> band_matrix(Order order, Index m, Index n, Index kl, Index ku, T* data, Index ld) {
  if (order == Order::row_major) return {data, m, n, kl, ku, kl, ld - 1};
  return {data, n, m, ku, kl, ku, ld - 1, 0, true};
}

template <class T>
BandRef<T> band_triangle(Order order, Uplo uplo, Index n, Index k, T* data, Index ld) {
  const bool lower = uplo == Uplo::lower;
  return band_matrix(order, n, n, lower ? k : 0, lower ? 0 : k, data, ld);
}

template <class T>
BandRef<T> full_matrix(Order order, Index m, Index n, T* data, Index ld) {
  if (order == Order::row_major) return {data, m, n, m, n, 0, ld};
  return {data, n, m, n, m, 0, ld, 0, true};
}

template <class T>
BandRef<T> full_triangle(Order order, Uplo uplo, Index n, T* data, Index ld) {
  BandRef<T> a = full_matrix(order, n, n, data, ld);
  (flipped(uplo, a.transposes) == Uplo::lower ? a.above : a.below) = 0;
  return a;
}

/// A triangle whose rows, or columns, follow each other with no gaps.
template <class T>
BandRef<T> packed_triangle(Order order, Uplo uplo, Index n, T* data) {
  BandRef<T> a = full_triangle(order, uplo, n, data, 0);
  a.stride = a.is_lower() ? 1 : n - 1;
  a.growth = a.is_lower() ? 1 : -1;
  return a;
}

template <class T>
BandRef<T> op(Trans trans, BandRef<T> a) {
  a.transposes = a.transposes != trans.transposes;
  a.conjugates = Complex<T> && trans.conjugates;
  return a;
}

}  // namespace llas::detail
