// The table of product kernels.

#include "llas/kernels/gemm/prefetch.inl"

#include "llas/kernels/gemm/tile.inl"

#include "llas/kernels/gemm/dots.inl"
#include "llas/kernels/gemm/pack.inl"
#include "llas/kernels/gemm/row.inl"

template <class T>
void multiply_small(const Product<T>& product, const MatrixView<T>& b, Index few) {
  alignas(cache_line_bytes) std::byte memory[small_b_size<T> * sizeof(T)];
  T* packed = reinterpret_cast<T*>(memory);
  const auto [m, n, k, alpha, a, beta, c, ldc] = product;
  const Index tiled = n - few;
  if (tiled > 0)
    multiply_block<T>(
        {m, tiled, k, alpha, a, beta, c, ldc},
        b.has_dense_rows() ? pack_tail(k, tiled, b, packed) : pack(k, tiled, b, packed), {});
  if (few > 0) multiply_by_dots(transposed_from(product, tiled, b), a.transposed(), ldc, packed);
}

template <class T>
inline constexpr GemmKernels<T> gemm_table{
    lanes<T>,        tile_rows,         tile_cols<T>,      narrow_cols<T>,      multiply_narrow<T>,
    multiply_row<T>, multiply_block<T>, multiply_small<T>, multiply_by_dots<T>, pack<T>,
    pack_tail<T>,    copy_block<T>};

template <class T>
inline constexpr const GemmKernels<T>* gemm_table_address = &gemm_table<T>;
