/// @file
/// Complex and real transforms along one axis of a tensor.
#pragma once

#include "llas/fft/detail/real_halves.hpp"
#include "llas/fft/detail/rows.hpp"

namespace llas::detail {

/// `x` as T and dense, cut or padded with zeros to `n` along `axis`.
template <Element T, Element From>
Tensor<T> fitted(const Tensor<From>& x, int axis, Index n) {
  if (n <= x.shape(axis)) return as_type<T>(x.slice(axis, 0, n)).contiguous();
  Shape shape = x.shape();
  shape[axis] = n;
  Tensor<T> padded(shape);
  padded.slice(axis, 0, x.shape(axis)).copy_(x);
  return padded;
}

/// The same with `axis` swapped to the end.
template <Element T, Element From>
Tensor<T> fitted_rows(const Tensor<From>& x, int axis, Index n) {
  return fitted<T>(x.transpose(axis, -1), x.rank() - 1, n);
}

template <Element T, Element Like>
Tensor<T> rows_like(const Tensor<Like>& x, Index length) {
  Shape shape = x.shape();
  shape[-1] = length;
  return empty<T>(shape);
}

template <ComplexOfReal T, Element From>
Tensor<T> complex_transform(const Tensor<From>& x, int axis, Index n, bool inverse,
                            RealOf<T> scale) {
  constexpr Index longest_column = 8192;  // whose block still fits the second-level cache
  const Index inner = extents_between(x.shape(), axis + 1, x.rank()).numel();
  if (inner < 4 || n > longest_column || !is_smooth(n)) {
    const Tensor<T> rows = fitted_rows<T>(x, axis, n);
    Tensor<T> result = empty<T>(rows.shape());
    transform_rows<T>(n, {rows.size() / n, rows.data(), n, result.data(), n, inverse, scale});
    return result.transpose(axis, -1).contiguous();
  }
  const Tensor<T> dense = fitted<T>(x, axis, n);
  Tensor<T> result = empty<T>(dense.shape());
  const auto plan = cached_plan<Stockham<T>>(n);
  const Index across = ceil_div(inner, plan->block_width());
  parallel_for(dense.size() / (n * inner) * across, fft_threads(dense.size()), [&](Index task) {
    const Index first = task / across * n * inner;
    plan->run_block({.count = inner,
                     .from = {dense.data() + first, inner, 1},
                     .to = {result.data() + first, inner, 1},
                     .conjugates_input = inverse,
                     .conjugates_output = inverse,
                     .scale = scale},
                    task % across);
  });
  return result;
}

/// The first n / 2 + 1 elements of the transform of reals.
template <ComplexOfReal T, RealElement From>
Tensor<T> real_transform(const Tensor<From>& x, int axis, Index n, RealOf<T> scale) {
  const Index half = n / 2;
  if (n % 2 != 0)
    return complex_transform<T>(x, axis, n, false, scale).slice(axis, 0, half + 1).clone();
  const Tensor<RealOf<T>> rows = fitted_rows<RealOf<T>>(x, axis, n);
  Tensor<T> result = rows_like<T>(rows, half + 1);
  const Index count = rows.size() / n;
  transform_rows<T>(half, {count, reinterpret_cast<const T*>(rows.data()), half, result.data(),
                           half + 1, false, scale});
  const auto halves = cached_plan<RealHalves<T>>(n);
  parallel_for(count, fft_threads(result.size()),
               [&](Index row) { halves->join(result.data() + row * (half + 1)); });
  return result.transpose(axis, -1).contiguous();
}

/// The `n` reals of whose transform `x` is the start.
template <ComplexOfReal T, Element From>
Tensor<RealOf<T>> inverse_real_transform(const Tensor<From>& x, int axis, Index n,
                                         RealOf<T> scale) {
  const Index half = n / 2;
  if (n % 2 != 0) {  // the elements that are left out add the conjugates of the others
    Tensor<T> doubled = fitted<T>(x.slice(axis, 0, half + 1), axis, half + 1) * 2;
    doubled.select(axis, 0).copy_(real(doubled.select(axis, 0)) / 2);
    return real(complex_transform<T>(doubled, axis, n, true, scale)).clone();
  }
  const Tensor<T> rows = fitted_rows<T>(x, axis, half + 1);
  Tensor<T> packed = rows_like<T>(rows, half);
  Tensor<RealOf<T>> result = rows_like<RealOf<T>>(rows, n);
  const Index count = packed.size() / half;
  const auto halves = cached_plan<RealHalves<T>>(n);
  parallel_for(count, fft_threads(rows.size()), [&](Index row) {
    halves->separate(rows.data() + row * (half + 1), packed.data() + row * half);
  });
  transform_rows<T>(
      half, {count, packed.data(), half, reinterpret_cast<T*>(result.data()), half, true, scale});
  return result.transpose(axis, -1).contiguous();
}

}  // namespace llas::detail
