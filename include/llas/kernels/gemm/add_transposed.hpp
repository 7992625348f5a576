/// @file
/// Moves sums that were computed for Cᵀ into C. It is bound by its narrow stores, so 16-byte
/// vectors serve every instruction set.
#pragma once

#include "llas/core/detail/matrix_ref.hpp"
#include "llas/kernels/vector/transpose.hpp"

LLAS_BEGIN_KERNELS
namespace llas::detail::portable {

/// add_transposed() for `Count` rows of sums, at most a vector's lanes.
template <int Count, Real T>
void add_transposed_rows(const T* sums, Index ld, Index cols, T beta, T* c, Index ldc) {
  for (Index col = 0; col < cols; col += lanes<T>) {
    Vec<T> square[lanes<T>];
    LLAS_UNROLL
    for (Index i = 0; i < lanes<T>; ++i) square[i] = load(sums + at_most(i, Count - 1) * ld + col);
    transpose_groups<T>(square);
    if (beta == 0 && col + lanes<T> <= cols) [[likely]] {
      LLAS_UNROLL
      for (Index j = 0; j < lanes<T>; ++j) store_first(c + (col + j) * ldc, square[j], Count);
      continue;
    }
    LLAS_UNROLL
    for (Index j = 0; j < lanes<T>; ++j) {
      if (col + j >= cols) return;
      T* to = c + (col + j) * ldc;
      store_first(to, beta == 0 ? square[j] : square[j] + beta * load_first(to, Count), Count);
    }
  }
}

/// C = sums + beta·C for a C with dense columns. The rows of `sums` lie `ld` apart, and are padded
/// to 16 bytes.
template <class T>
[[gnu::noinline]] void add_transposed(const T* sums, Index ld, T beta, const MatrixRef<T>& c) {
  constexpr int most = Real<T> ? lanes<T> : 1;
  for (Index row = 0; row < c.rows; row += most, sums += most * ld) {
    T* const to = c.data + row;
    if constexpr (Real<T>) {
      constexpr decltype(&add_transposed_rows<1, T>) of_count[] = {
          add_transposed_rows<1, T>, add_transposed_rows<2, T>,
          add_transposed_rows<at_most(3, most), T>, add_transposed_rows<most, T>};
      of_count[at_most(c.rows - row, most) - 1](sums, ld, c.cols, beta, to, c.col_stride);
    } else {
      for (Index col = 0; col < c.cols; ++col) {
        T& element = to[col * c.col_stride];
        element = beta == T{0}
                      ? sums[col]
                      : static_cast<T>(sums[col] + (beta == T{1} ? element : times(beta, element)));
      }
    }
  }
}

}  // namespace llas::detail::portable
LLAS_END_KERNELS
