/// @file
/// Givens rotations, plain and modified: finding one, and applying it to two vectors.
#pragma once

#include "llas/blas/level1_updates.hpp"

namespace llas {

/// Rotates each point: x, y = c·x + s·y, c·y - s·x.
template <Scalar T>
  requires std::floating_point<RealOf<T>>
void rot(Index n, T* x, Index incx, T* y, Index incy, RealOf<T> c, RealOf<T> s) {
  if (!detail::has_pairs("rot", n, x, incx, y, incy)) return;
  if (incx != 0 && incy != 0 && detail::cblas::rot<T>(n, x, incx, y, incy, c, s)) return;
  detail::update_parts<detail::Update::rotate>(n, x, incx, y, incy, c, s);
}

/// Finds the c and s that rotate (a, b) to (r, 0). `*a` becomes r, and `*b` becomes BLAS's z, from
/// which c and s can be recovered.
template <std::floating_point T>
void rotg(T* a, T* b, T* c, T* s) {
  detail::check_not_null("rotg", a, b, c, s);
  if (*b == 0) {
    *c = 1;
    *s = *b = 0;
    return;
  }
  const T point[] = {*a, *b};
  const bool a_leads = detail::magnitude(*a) > detail::magnitude(*b);
  const T r = ((a_leads ? *a : *b) < 0 ? -1 : 1) * nrm2(2, point, 1);
  *c = *a / r;
  *s = *b / r;
  *a = r;
  if (a_leads) {
    *b = *s;
  } else {
    *b = *c == 0 ? 1 : 1 / *c;
  }
}

/// Finds the real c and the complex s for which c·a + s·b = r and c·b - conj(s)·a = 0. `*a` becomes
/// r, which has the phase of a.
template <Complex T>
void rotg(T* a, const T* b, RealOf<T>* c, T* s) {
  detail::check_not_null("rotg", a, b, c, s);
  if (*b == T{0}) {
    *c = 1;
    *s = 0;
    return;
  }
  // Scaled, so that lengths near either end of the range keep their digits.
  const auto largest_part = [](T z) { return amax(2, detail::as_parts(&z), 1); };
  const RealOf<T> of_a = largest_part(*a);
  const RealOf<T> scale = of_a > largest_part(*b) ? of_a : largest_part(*b);
  const T point[] = {*a / scale, *b / scale};
  const RealOf<T> length = nrm2(2, point, 1);
  const T direction = of_a == 0 ? T{1} : *a / of_a;
  const T phase = direction / nrm2(1, &direction, 1);
  *c = nrm2(1, point, 1) / length;
  *s = detail::times(phase, detail::conjugate(point[1])) / length;
  *a = phase * length * scale;
}

/// Applies the 2 × 2 matrix H that rotmg() finds to each point: x, y = h11·x + h12·y, h21·x +
/// h22·y.
template <std::floating_point T>
void rotm(Index n, T* x, Index incx, T* y, Index incy, const T* param) {
  if (!detail::has_pairs("rotm", n, x, incx, y, incy)) return;
  detail::check_not_null("rotm", param);
  detail::rotate_modified(detail::blas_vector(x, n, incx), detail::blas_vector(y, n, incy), param);
}

/// Gentleman's rotation without square roots, which takes the point (√d1·x1, √d2·y1) to the first
/// axis and updates d1, d2 and x1. `param` gets a flag, and then h11, h21, h12 and h22. Those that
/// the flag implies are not written: 0 means ones on the diagonal, 1 means h12 = 1 and h21 = -1,
/// -2 means the identity, and -1 implies nothing.
template <std::floating_point T>
void rotmg(T* d1, T* d2, T* x1, Coefficient<T> y1, T* param) {
  detail::check_not_null("rotmg", d1, d2, x1, param);
  const T weighted[] = {*d1 * *x1, *d2 * y1};
  if (*d1 >= 0 && weighted[1] == 0) {
    param[0] = -2;
    return;
  }
  const T squares[] = {weighted[0] * *x1, weighted[1] * y1};
  const bool x_leads = detail::magnitude(squares[0]) > detail::magnitude(squares[1]);
  T h[2][2] = {{x_leads ? 1 : weighted[0] / weighted[1], x_leads ? weighted[1] / weighted[0] : 1},
               {x_leads ? -y1 / *x1 : -1, x_leads ? 1 : *x1 / y1}};
  const T determinant = h[0][0] * h[1][1] - h[0][1] * h[1][0];
  if (*d1 < 0 || (x_leads ? determinant <= 0 : squares[1] < 0)) {  // no real rotation does it
    param[0] = -1;
    param[1] = param[2] = param[3] = param[4] = *d1 = *d2 = *x1 = 0;
    return;
  }
  T weights[] = {(x_leads ? *d1 : *d2) / determinant, (x_leads ? *d2 : *d1) / determinant};
  *x1 = (x_leads ? *x1 : y1) * determinant;

  // The weights only shrink, so a power of two moves from each to its row of H now and then.
  constexpr T gamma = 4096;
  bool rescaled = false;
  for (const int row : {0, 1}) {
    while (weights[row] != 0 && __builtin_isfinite(weights[row])) {
      const T size = detail::magnitude(weights[row]);
      if (size > 1 / (gamma * gamma) && size < gamma * gamma) break;
      const T factor = size < 1 ? 1 / gamma : gamma;
      weights[row] /= factor * factor;
      h[row][0] *= factor;
      h[row][1] *= factor;
      if (row == 0) *x1 *= factor;
      rescaled = true;
    }
  }
  *d1 = weights[0];
  *d2 = weights[1];
  param[0] = rescaled ? -1 : x_leads ? 0 : 1;
  if (rescaled || !x_leads) {
    param[1] = h[0][0];
    param[4] = h[1][1];
  }
  if (rescaled || x_leads) {
    param[2] = h[1][0];
    param[3] = h[0][1];
  }
}

}  // namespace llas
