/// @file
/// Element-wise updates of BLAS vectors, unchecked.
#pragma once

#include "llas/blas/detail/operands.hpp"
#include "llas/cpu/threads.hpp"
#include "llas/kernels/vector/level1.hpp"

namespace llas::detail {

/// Only a swap or a rotation writes to `x`. Where the order could matter, it is the elements' own.
template <Update Kind, class T>
void update_vector(Index n, const T* x, Index incx, T* y, Index incy, T a = T{}, T b = T{}) {
  T* const first_x = first_element(const_cast<T*>(x), n, incx);
  T* const first_y = first_element(y, n, incy);
  const Footprint xs = footprint(x, n, incx);
  const Footprint ys = footprint(y, n, incy);
  const bool interleave = xs.address < ys.end() && ys.address < xs.end();
  if (incx == 0 || incy == 0 || (interleave && (x != y || incx != incy)))
    return LLAS_DISPATCH_FOR(T, update_in_order<Kind, T>)(n, first_x, incx, first_y, incy, a, b);
  const auto kernel = LLAS_DISPATCH_FOR(T, update_vectors<Kind, T>);
  parallel_ranges(n, 1024, threads_for_bytes(2 * n * bytes_of<T>), [&](Range part) {
    kernel(part.size(), first_x + part.begin * incx, incx, first_y + part.begin * incy, incy, a, b);
  });
}

/// update_vector() with real coefficients, which treat a complex number's parts alike.
template <Update Kind, class T>
void update_parts(Index n, const T* x, Index incx, T* y, Index incy, RealOf<T> a,
                  RealOf<T> b = {}) {
  constexpr Index parts = parts_of<T>;
  if (incx == 1 && incy == 1)
    return update_vector<Kind>(parts * n, as_parts(x), 1, as_parts(y), 1, a, b);
  for (Index part = 0; part < parts; ++part) {
    update_vector<Kind>(n, as_parts(x) + part, parts * incx, as_parts(y) + part, parts * incy, a,
                        b);
  }
}

/// Applies the modified rotation that `param` holds, in the form that rotmg() gives.
template <class T>
void rotate_modified(VectorRef<T> x, VectorRef<T> y, const T* param) {
  const T flag = param[0];
  if (flag == -2) return;
  const T h11 = flag == 0 ? 1 : param[1];
  const T h21 = flag > 0 ? -1 : param[2];
  const T h12 = flag > 0 ? 1 : param[3];
  const T h22 = flag == 0 ? 1 : param[4];
  for (Index i = 0; i < x.size; ++i) {
    const T old_x = x[i];
    const T old_y = y[i];
    x[i] = h11 * old_x + h12 * old_y;
    y[i] = h21 * old_x + h22 * old_y;
  }
}

}  // namespace llas::detail
