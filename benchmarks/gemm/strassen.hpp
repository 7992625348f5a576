// One level of Strassen's scheme: seven products of quadrants instead of eight. As in Huang et al.,
// "Strassen's algorithm reloaded" (2016), the sums of quadrants are formed while gemm packs them,
// and each product is added to C while it is in the cache.
//
// It pays only for very large matrices, and its error is bounded only relative to the whole of
// them, so a small element beside large ones can lose all its digits. The library does not use it.
#pragma once

#include "blas/workload.hpp"
#include "llas/blas/all.hpp"

namespace bench::seven_products {

using llas::detail::MatrixRef;
using llas::detail::Range;
using llas::detail::Scratch;

/// Quadrant `first`, plus `sign` times quadrant `second`. They are numbered row by row.
struct Pair {
  int first;
  int second = 0;
  int sign = 0;
};

/// The product of a sum in A and one in B, which is added to the two places in C.
struct Step {
  Pair a;
  Pair b;
  Pair c;
};

/// The first three steps are the first to write their `c.first`.
inline constexpr Step steps[] = {{{0, 3, 1}, {0, 3, 1}, {0, 3, 1}}, {{2, 3, 1}, {0}, {2, 3, -1}},
                                 {{0}, {1, 3, -1}, {1, 3, 1}},      {{3}, {2, 0, -1}, {0, 2, 1}},
                                 {{0, 1, 1}, {3}, {1, 0, -1}},      {{2, 0, -1}, {0, 1, 1}, {3}},
                                 {{1, 3, -1}, {2, 3, 1}, {0}}};

/// An odd last row or column belongs to none.
template <class T>
MatrixRef<T> quadrant(const MatrixRef<T>& whole, int index) {
  const Range rows{0, whole.rows / 2};
  const Range cols{0, whole.cols / 2};
  return whole.block(rows.shifted(index / 2 * rows.end), cols.shifted(index % 2 * cols.end));
}

/// y += sign·x.
template <class T>
void add(Index count, int sign, const T* x, T* y) {
  LLAS_DISPATCH(update_vectors<llas::detail::Update::add, T>)(count, const_cast<T*>(x), 1, y, 1,
                                                              static_cast<T>(sign), T{});
}

template <class T>
class SumStrips final : public llas::detail::StripSource {
 public:
  SumStrips(const MatrixRef<const T>& a, Pair pair)
      : first_(quadrant(a, pair.first)), second_(quadrant(a, pair.second)), sign_(pair.sign) {
    most_rows = 2052;  // B's sums cost more to pack than plain blocks, so it is done less often
  }

  llas::detail::Strips fetch(Range rows, Range depth, std::byte* scratch,
                             Index row_stride) const override {
    constexpr Index height = 16;
    const auto& kernel = llas::detail::plain_kernel<T>();
    const Index ld = row_stride / Index{sizeof(T)};
    const Scratch<T> other(height * ld);
    for (const Range part : blocks(rows, height)) {
      T* to = reinterpret_cast<T*>(scratch) + (part.begin - rows.begin) * ld;
      kernel.copy(first_.block(part, depth), to, ld);
      if (sign_ == 0) continue;
      kernel.copy(second_.block(part, depth), other.data(), ld);
      for (Index i = 0; i < part.size(); ++i)
        add(depth.size(), sign_, other.data() + i * ld, to + i * ld);
    }
    return {scratch, row_stride, sizeof(T)};
  }

 private:
  MatrixRef<const T> first_;
  MatrixRef<const T> second_;
  int sign_;
};

template <class T>
class SumPanels final : public llas::detail::PanelSource {
 public:
  SumPanels(const MatrixRef<const T>& b, Pair pair)
      : PanelSource(b.rows / 2, block_depth(llas::detail::plain_kernel<T>(), b.rows / 2)),
        first_(kernel_, quadrant(b, pair.first)),
        second_(kernel_, quadrant(b, pair.second)),
        sign_(pair.sign) {}

  llas::detail::Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    const llas::detail::Panels panels = first_.fetch(rows, cols, scratch);
    if (sign_ == 0) return panels;
    const Index count = rows.size() * kernel_.padded_cols(cols.size());
    const Scratch<T> other(count);
    second_.fetch(rows, cols, reinterpret_cast<std::byte*>(other.data()));
    add(count, sign_, other.data(), reinterpret_cast<T*>(scratch));
    return panels;
  }

  [[nodiscard]] llas::detail::PrefetchRange locate(Range rows, Range cols) const override {
    return first_.locate(rows, cols);
  }

 private:
  const llas::detail::PlainKernel<T>& kernel_ = llas::detail::plain_kernel<T>();
  llas::detail::MatrixPanels<T> first_;
  llas::detail::MatrixPanels<T> second_;
  int sign_;
};

/// The even part of the product.
template <class T>
void multiply_quadrants(const llas::detail::Product<T>& product) {
  const Index m = product.m() / 2;
  const Index n = product.n() / 2;
  const Index ld = n + 16;  // keeps the rows out of each other's cache sets
  const auto spare = llas::detail::allocate_aligned<T>(m * ld);
  for (int index = 0; index < 7; ++index) {
    const auto& [a, b, c] = steps[index];
    const MatrixRef<T> first = quadrant(product.c, c.first);
    const MatrixRef<T> second = quadrant(product.c, c.second);
    const bool is_direct = index < 3 || c.sign == 0;
    const MatrixRef<T> sums = is_direct ? first : llas::detail::row_major(spare.get(), m, n, ld);
    const auto share_out = [&, sign = c.sign](Range rows, Range cols) {
      if (index == 0) {
        llas::detail::plain_kernel<T>().copy(sums.block(rows, cols),
                                             &second(rows.begin, cols.begin), second.row_stride);
        return;
      }
      for (Index i = rows.begin; i < rows.end && sign != 0; ++i) {
        if (!is_direct) add(cols.size(), 1, &sums(i, cols.begin), &first(i, cols.begin));
        add(cols.size(), sign, &sums(i, cols.begin), &second(i, cols.begin));
        for (Index j = 0; j < cols.size() * Index{sizeof(T)}; j += 64) {  // the next strip's rows
          llas::detail::Prefetcher::line(&first(i, cols.begin),
                                         rows.size() * first.row_stride * Index{sizeof(T)} + j);
          llas::detail::Prefetcher::line(&second(i, cols.begin),
                                         rows.size() * first.row_stride * Index{sizeof(T)} + j);
        }
      }
    };
    llas::detail::Driver<T>{llas::detail::plain_kernel<T>(),
                            SumStrips<T>(product.a, a),
                            SumPanels<T>(product.b, b),
                            {sums, 1, c.sign == 0 ? T{1} : T{0}, share_out}}
        .run();
  }
}

}  // namespace bench::seven_products

namespace bench {

template <class T>
void strassen(const Gemm<T>& g) {
  using llas::detail::op;
  const llas::detail::Product<T> product{op(g.trans_a, g.a, g.m, g.k, g.lda),
                                         op(g.trans_b, g.b, g.k, g.n, g.ldb),
                                         op(false, g.c, g.m, g.n, g.ldc)};
  if (g.m < 2 || g.n < 2 || g.k < 2) return multiply(product);
  seven_products::multiply_quadrants(product);
  // An odd extent leaves one step of k, one column or one row to the plain product.
  const Index m = g.m & -2;
  const Index n = g.n & -2;
  if (g.k % 2 != 0) multiply(product.block({0, m}, {0, n}).terms({g.k - 1, g.k}));
  if (n < g.n) multiply(product.block({0, m}, {n, g.n}));
  if (m < g.m) multiply(product.block({m, g.m}, {0, g.n}));
}

}  // namespace bench
