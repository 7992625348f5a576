/// @file
/// The level-1 routines that write to vectors.
///
/// As in reference BLAS, a negative increment starts at the far end, and an increment of 0 uses
/// one element again and again, in order. Two vectors may be the same one; any other overlap
/// is an error.
#pragma once

#include "llas/blas/level1_reductions.hpp"

namespace llas {
namespace detail {

/// Checks two vectors of which a routine writes at least one, and says whether they have elements.
template <class T>
bool has_pairs(const char* routine, Index n, const T* x, Index incx, const T* y, Index incy) {
  if (!has_elements(routine, n, x, y)) return false;
  if (x != y || (incx != incy && n > 1))
    check_apart(routine, "x and y", footprint(x, n, incx), footprint(y, n, incy));
  return true;
}

/// Only a swap or a rotation writes to `x`.
template <Update Kind, class T>
void update_vector(Index n, const T* x, Index incx, T* y, Index incy, T a = T{}, T b = T{}) {
  T* const first_x = first_element(const_cast<T*>(x), n, incx);
  T* const first_y = first_element(y, n, incy);
  const auto kernel = LLAS_DISPATCH_FOR(T, update_vectors<Kind, T>);
  const int threads = incx == 0 || incy == 0 ? 1 : threads_for_bytes(2 * n * bytes_of<T>);
  parallel_ranges(n, 1024, threads, [&](Range part) {
    kernel(part.size(), first_x + part.begin * incx, incx, first_y + part.begin * incy, incy, a, b);
  });
}

}  // namespace detail

/// y = alpha·x + y. With alpha = 0, nothing is read.
template <Scalar T>
void axpy(Index n, Coefficient<T> alpha, const T* x, Index incx, T* y, Index incy) {
  if (!detail::has_pairs("axpy", n, x, incx, y, incy) || alpha == T{0}) return;
  if (incx != 0 && incy != 0 && detail::cblas::axpy<T>(n, alpha, x, incx, y, incy)) return;
  detail::update_vector<detail::Update::add>(n, x, incx, y, incy, alpha);
}

/// x = alpha·x. It is a true product: 0 times NaN or ∞ is NaN. An increment below 1 does nothing.
template <Scalar T>
void scal(Index n, Coefficient<T> alpha, T* x, Index incx) {
  if (!detail::has_elements("scal", n, x) || incx < 1) return;
  if (alpha != T{0} && detail::cblas::scal<T>(n, alpha, x, incx)) return;
  detail::update_vector<detail::Update::scale>(n, x, incx, x, incx, alpha);
}

/// y = x.
template <Scalar T>
void copy(Index n, const T* x, Index incx, T* y, Index incy) {
  if (!detail::has_pairs("copy", n, x, incx, y, incy)) return;
  if (incx != 0 && incy != 0 && detail::cblas::copy<T>(n, x, incx, y, incy)) return;
  detail::update_vector<detail::Update::copy>(n, x, incx, y, incy);
}

/// Exchanges x and y.
template <Scalar T>
void swap(Index n, T* x, Index incx, T* y, Index incy) {
  if (!detail::has_pairs("swap", n, x, incx, y, incy)) return;
  if (incx != 0 && incy != 0 && detail::cblas::swap<T>(n, x, incx, y, incy)) return;
  detail::update_vector<detail::Update::swap>(n, x, incx, y, incy);
}

/// Rotates each point: x, y = c·x + s·y, c·y - s·x.
template <std::floating_point T>
void rot(Index n, T* x, Index incx, T* y, Index incy, Coefficient<T> c, Coefficient<T> s) {
  if (!detail::has_pairs("rot", n, x, incx, y, incy)) return;
  if (incx != 0 && incy != 0 && detail::cblas::rot<T>(n, x, incx, y, incy, c, s)) return;
  detail::update_vector<detail::Update::rotate>(n, x, incx, y, incy, c, s);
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

}  // namespace llas
