// Level 1 as the reference means it: no argument is an error, and vectors may overlap.
#pragma once

#include "blas/call.hpp"
#include "llas/blas/rotations.hpp"

namespace blas {

/// The place of an element, counted from 1, or 0 if there is none.
struct Ordinal {
  Index value;
};

template <class T>
llas::RealOf<T> asum(Length n, const T* x, Index incx) {
  return llas::asum(n.value, x, incx);
}

template <class T>
llas::RealOf<T> nrm2(Length n, const T* x, Index incx) {
  return llas::nrm2(n.value, x, incx);
}

template <class T>
T dot(Length n, const T* x, Index incx, const T* y, Index incy) {
  return llas::dot(n.value, x, incx, y, incy);
}

template <class T>
T dotc(Length n, const T* x, Index incx, const T* y, Index incy) {
  return llas::dotc(n.value, x, incx, y, incy);
}

inline double dsdot(Length n, const float* x, Index incx, const float* y, Index incy) {
  return llas::dsdot(n.value, x, incx, y, incy);
}

inline float sdsdot(Length n, float start, const float* x, Index incx, const float* y, Index incy) {
  return llas::sdsdot(n.value, start, x, incx, y, incy);
}

template <class T>
llas::RealOf<T> cabs1(T z) {
  return core::taxicab_size(z);
}

/// llas stops at the first NaN. The reference passes over any but the first element's.
template <class T>
Ordinal iamax(Length n, const T* x, Index incx) {
  if (n.value == 0 || incx < 1) return {0};
  const auto size_at = [&](Index i) { return core::taxicab_size(x[i * incx]); };
  Index best = llas::iamax(n.value, x, incx);
  if (__builtin_isnan(size_at(best))) {
    best = 0;
    for (Index i = 1; i < n.value; ++i) best = size_at(i) > size_at(best) ? i : best;
  }
  return {best + 1};
}

template <class T>
void axpy(Length n, T alpha, const T* x, Index incx, T* y, Index incy) {
  if (n.value > 0 && alpha != T{0})
    core::update_vector<core::Update::add>(n.value, x, incx, y, incy, alpha);
}

template <class T, class Factor = T>
void scal(Length n, Factor alpha, T* x, Index incx) {
  if (alpha != Factor{1}) llas::scal(n.value, alpha, x, incx);
}

template <class T>
constexpr auto scal_by_real = scal<T, llas::RealOf<T>>;

template <class T>
void copy(Length n, const T* x, Index incx, T* y, Index incy) {
  if (n.value > 0) core::update_vector<core::Update::copy>(n.value, x, incx, y, incy);
}

template <class T>
void swap(Length n, T* x, Index incx, T* y, Index incy) {
  if (n.value > 0) core::update_vector<core::Update::swap>(n.value, x, incx, y, incy);
}

template <class T>
void rot(Length n, T* x, Index incx, T* y, Index incy, llas::RealOf<T> c, llas::RealOf<T> s) {
  if (n.value > 0) core::update_parts<core::Update::rotate>(n.value, x, incx, y, incy, c, s);
}

template <class T>
void rotg(T* a, T* b, llas::RealOf<T>* c, T* s) {
  llas::rotg(a, b, c, s);
}

template <class T>
void rotm(Length n, T* x, Index incx, T* y, Index incy, const T* param) {
  if (n.value == 0) return;
  core::rotate_modified(core::blas_vector(x, n.value, incx), core::blas_vector(y, n.value, incy),
                        param);
}

template <class T>
void rotmg(T* d1, T* d2, T* x1, T y1, T* param) {
  llas::rotmg(d1, d2, x1, y1, param);
}

}  // namespace blas
