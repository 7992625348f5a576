/// @file
/// Softmax along any axis.
#pragma once

#include "llas/kernels/math/softmax.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// eˣ / Σeˣ along `axis`, safe for large values.
template <RealElement From>
Tensor<detail::Fractional<From>> softmax(const Tensor<From>& x, Index axis = -1) {
  using T = detail::Fractional<From>;
  const int along = detail::checked_axis("softmax", axis, x.rank());
  Tensor<T> result = empty<T>(x.shape());
  if (x.empty()) return result;
  const Tensor<T> dense = detail::as_type<T>(x).contiguous();
  const Index length = x.shape(along);
  const Index inner = result.stride(along);
  const Index outer = x.size() / (length * inner);
  const int threads =
      detail::threads_for(static_cast<double>(x.size()), detail::tuning().grain.costly_elements);
  if (inner == 1) {
    detail::parallel_ranges(outer, 1, threads, [&](detail::Range rows) {
      const Index first = rows.begin * length;
      LLAS_DISPATCH(softmax_rows<T>)
      (rows.size(), length, dense.data() + first, length, result.data() + first, length);
    });
    return result;
  }
  const Index strips = detail::ceil_div(inner, 512);
  detail::parallel_for(outer * strips, threads, [&](Index task) {
    const detail::Range cols = detail::split_range(inner, 128, strips, task % strips);
    const Index first = task / strips * length * inner + cols.begin;
    LLAS_DISPATCH(softmax_columns<T>)
    (length, cols.size(), dense.data() + first, inner, result.data() + first, inner);
  });
  return result;
}

}  // namespace llas
