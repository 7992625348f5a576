/// @file
/// The product of plain matrices, unchecked: what the public routines and the layers call.
#pragma once

#include "llas/gemm/detail/long_product.hpp"
#include "llas/gemm/detail/plan.hpp"

namespace llas::detail {

/// Only plain tiles tell `done` of each block while it is in the cache.
template <class T>
[[gnu::noinline]] void multiply_as_planned(const PlainKernel<T>& kernel, const Product<T>& given,
                                           Plan plan, BlockDone done = {}) {
  if (plan.method == Method::tiles && !plan.transposes)
    return multiply_by_tiles(kernel, given, done);
  const auto run = [&](const Product<T>& product) {
    if (plan.method == Method::tiles) multiply_by_tiles(kernel, product, {});
    if (plan.method == Method::dots) multiply_by_dots(kernel, product);
    if (plan.method == Method::rows) multiply_by_rows(kernel, product);
    if (plan.method == Method::folds) multiply_by_folds(kernel, product);
  };
  plan.transposes ? run(given.transposed()) : run(given);
  if (done) done({0, given.m()}, {0, given.n()});
}

/// A product with any extents. C has dense rows, and A and B have dense rows or columns.
template <class T>
[[gnu::noinline]] void multiply(const Product<T>& product, BlockDone done = {}) {
  if (!product.reads_operands())
    return multiply_nothing<T>({product.c, product.alpha, product.beta, done});
  const PlainKernel<T>& kernel = plain_kernel<T>();
  const Range rows{0, product.m()};
  const Index n = product.n();
  if (product.k() <= 8 && !done && is_tiny<T>(product.m(), n, product.k()) &&
      product.b.bytes() <= level1_bytes / 2 && !product.a.is_conjugated())
    return multiply_packing_on_stack(kernel, product, false);
  if constexpr (Complex<T>) {
    // Tiles read a small A in place, and cannot conjugate it.
    if (product.a.is_conjugated() && product.a.bytes() <= level1_bytes && n > 1) {
      const Index k = product.k();
      const Scratch<T> copy(product.m() * k);
      kernel.copy(product.a, copy.data(), k);
      return multiply<T>({row_major(copy.data(), product.m(), k, k), product.b, product.c,
                          product.alpha, product.beta},
                         done);
    }
  }
  if (product.k() > longest_plain_sum(product.m(), n)) {
    multiply_pairwise<T>(product, [](const Product<T>& part) { multiply(part); });
    if (done) done(rows, {0, n});
    return;
  }
  const Plan plan = choose_plan(kernel, product);
  const Index tiled = done ? n : columns_for_tiles(kernel, product, plan);
  if (tiled == n) return multiply_as_planned(kernel, product, plan, done);
  multiply_as_planned(kernel, product.block(rows, {0, tiled}), plan);
  multiply(product.block(rows, {tiled, n}));
}

/// multiply(), or the same in another arithmetic.
template <class T>
using Multiply = void (*)(const Product<T>& product, BlockDone done);

/// multiply(), but a tiny product goes straight to its tiles, as it takes little longer than a few
/// calls. It must read its operands.
template <class T>
LLAS_INLINE void multiply_inline(const Product<T>& product) {
  const PlainKernel<T>& kernel = plain_kernel<T>();
  const auto& [a, b, c, alpha, beta] = product;
  if (b.has_dense_rows() && kernel.masks_loads && !product.has_conjugate() &&
      is_tiny<T>(c.rows, c.cols, a.cols))
    return multiply_directly(kernel, product, kernel.in_place(b), true);
  // A copy, so that the path above need not store the product.
  multiply(Product<T>{a, b, c, alpha, beta});
}

}  // namespace llas::detail
