/// @file
/// The level-1 routines that write to vectors.
///
/// As in reference BLAS, a negative increment starts at the far end, and an increment of 0 uses
/// one element again and again, in order. Two vectors may be the same one; any other overlap
/// is an error.
#pragma once

#include "llas/blas/detail/vector_updates.hpp"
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

/// scal for complex numbers, each of whose parts is multiplied by a real alpha.
template <Complex T, Number Factor>
void scal(Index n, Factor alpha, T* x, Index incx) {
  if (!detail::has_elements("scal", n, x) || incx < 1) return;
  detail::update_parts<detail::Update::scale>(n, x, incx, x, incx, static_cast<RealOf<T>>(alpha));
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

}  // namespace llas
