/// @file
/// Givens's rotations, as the iterations on small matrices need them.
#pragma once

#include "llas/blas/level1_reductions.hpp"
#include "llas/factor/dense.hpp"

namespace llas::detail {

/// √(x² + y²), without overflow or underflow on the way.
template <Real R>
LLAS_INLINE R length_of(R x, R y) {
  using Limits = std::numeric_limits<R>;
  const R squares = x * x + y * y;
  if (squares >= Limits::min() / Limits::epsilon() && squares <= Limits::max()) [[likely]] {
    if constexpr (std::same_as<R, float>) return __builtin_sqrtf(squares);
    return static_cast<R>(__builtin_sqrt(squares));
  }
  return static_cast<R>(__builtin_hypot(x, y));
}

/// The rotation that takes (x, y) to (r, 0). x becomes r.
template <Real R>
LLAS_INLINE Rotation<R> make_rotation(R& x, R y) {
  const R length = length_of(x, y);
  if (length < std::numeric_limits<R>::min()) [[unlikely]]
    return {1, 0};
  return {std::exchange(x, length) / length, y / length};
}
template <ComplexOfReal T>
Rotation<T> make_rotation(T& x, T y) {
  using R = RealOf<T>;
  R length = modulus(x);
  const T phase = length < std::numeric_limits<R>::min() ? T{1} : x / length;
  const auto [c, s] = make_rotation(length, modulus(y));
  x = phase * length;
  return {c, s == 0 ? T{0} : times(phase, conjugate(y) / length)};
}

/// Rotates the rows i and k of A.
template <class T>
void rotate_rows(const MatrixRef<T>& a, Index i, Index k, Rotation<T> rotation) {
  const auto [c, s] = rotation;
  if constexpr (Real<T>) {
    LLAS_DISPATCH(update_vectors<Update::rotate, T>)
    (a.cols, a.data + i * a.row_stride, a.col_stride, a.data + k * a.row_stride, a.col_stride, c,
     s);
  } else {
    for (Index j = 0; j < a.cols; ++j) {
      const T x = a(i, j);
      a(i, j) = c * x + times(s, a(k, j));
      a(k, j) = c * a(k, j) - times(conjugate(s), x);
    }
  }
}

/// Multiplies A from the right by the adjoint of that rotation.
template <class T>
void rotate_columns(const MatrixRef<T>& a, Index j, Index k, Rotation<T> rotation) {
  rotate_rows<T>(a.transposed(), j, k, {rotation.c, conjugate(rotation.s)});
}

/// Rotates each of the columns `cols` with the next, in turn.
template <Real R>
void rotate_in_turn(const MatrixRef<R>& a, Range cols, const Rotation<R>* rotations) {
  if (a.rows > 0) LLAS_DISPATCH(rotate_neighbours<R>)(rotations + cols.begin, a.col_block(cols));
}

}  // namespace llas::detail
