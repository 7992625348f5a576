/// @file
/// The kernels for products whose operands and result have one type.
#pragma once

#include "llas/kernels/gemm/tile.hpp"
#include "llas/kernels/vector/level1.hpp"
#include "llas/kernels/vector/transpose.hpp"

namespace llas::detail {

/// C = alpha·A·B + beta·C. Where beta is 0, C is not read.
template <class T>
struct Product {
  MatrixRef<const T> a;
  MatrixRef<const T> b;
  MatrixRef<T> c;
  T alpha{1};
  T beta{0};

  [[nodiscard]] LLAS_INLINE Index m() const { return c.rows; }
  [[nodiscard]] LLAS_INLINE Index n() const { return c.cols; }
  [[nodiscard]] LLAS_INLINE Index k() const { return a.cols; }

  /// Whether A and B play any part.
  [[nodiscard]] bool reads_operands() const {
    return m() > 0 && n() > 0 && k() > 0 && alpha != T{0};
  }

  /// Tiles take no conjugate, so such an operand must be packed.
  [[nodiscard]] LLAS_INLINE bool has_conjugate() const {
    return a.is_conjugated() || b.is_conjugated();
  }

  /// The same sums, as Cᵀ = Bᵀ·Aᵀ.
  [[nodiscard]] Product transposed() const {
    return {b.transposed(), a.transposed(), c.transposed(), alpha, beta};
  }

  /// The product for a block of C.
  [[nodiscard]] Product block(Range rows, Range cols) const {
    return {a.row_block(rows), b.col_block(cols), c.block(rows, cols), alpha, beta};
  }

  /// The terms for a run of k. All runs but the first add to C.
  [[nodiscard]] Product terms(Range depth) const {
    return {a.col_block(depth), b.row_block(depth), c, alpha, depth.begin == 0 ? beta : T{1}};
  }
};

/// Beside the tiles, these have the kernels for shapes that do not fill a tile. No extent is zero.
template <class T>
struct PlainKernel : Kernel<T, MatrixRef<const T>, T> {
  bool masks_loads;  ///< Whether tiles can read a tail of any width in place.
  /// Covers `rows` rows from `first` with tiles of one width.
  void (*multiply_rows)(const Tiles<T>& tiles, Index first, Index rows);
  /// For one row of A and of C, and a B with dense rows. Takes a multiple of `row_depth` along k.
  void (*multiply_row)(const Product<T>& product);
  /// For a B with dense columns. A is copied to `scratch`, which holds m + 1 rows of whole vectors.
  void (*multiply_by_dots)(const Product<T>& product, T* scratch);
  /// With `rows` rows of a gapless C in each vector; one load must span as many rows of A. B has
  /// dense rows, at most `most_folded_depth` of them. Only for kernels that mask loads.
  void (*multiply_folded)(const Product<T>& product, Index rows);

  [[nodiscard]] Index lanes() const { return this->col_step; }

  /// Packs `b` at `to`, and describes the copy.
  LLAS_INLINE Panels pack(const MatrixRef<const T>& b, std::byte* to) const {
    this->pack_rhs(b, to);
    const Index whole = b.cols & -this->nr;
    const Index stride = this->nr * bytes_of<T>;
    return {to, stride, b.rows * stride, to + b.rows * whole * bytes_of<T>,
            this->padded_cols(b.cols - whole) * bytes_of<T>};
  }

  /// Describes a B with dense rows where it lies.
  [[nodiscard]] LLAS_INLINE Panels in_place(const MatrixRef<const T>& b) const {
    const Index stride = b.row_stride * bytes_of<T>;
    return {as_bytes(b.data), stride, this->nr * bytes_of<T>,
            as_bytes(b.data + (b.cols & -this->nr)), stride};
  }

  /// The same, but a tail that needs padding is packed at `to`.
  Panels pack_tail(const MatrixRef<const T>& b, std::byte* to) const {
    Panels panels = in_place(b);
    const Range tail{b.cols & -this->nr, b.cols};
    if (!masks_loads && tail.size() > 0 && tail.size() < lanes()) {
      this->pack_rhs(b.col_block(tail), to);
      panels.tail = to;
      panels.tail_step_stride = lanes() * bytes_of<T>;
    }
    return panels;
  }

  /// Copies a matrix to one with dense rows.
  void copy(const MatrixRef<const T>& from, T* to, Index to_stride) const {
    this->pack_lhs(from, reinterpret_cast<std::byte*>(to), to_stride * bytes_of<T>);
  }
};

/// The rows of B that `multiply_row` reads side by side.
inline constexpr int row_depth = 8;
inline constexpr Index most_folded_depth = 16;

}  // namespace llas::detail

#include "llas/kernels/gemm/add_transposed.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/gemm/plain.inl"
#include "llas/simd/for_each_isa.inl"

namespace llas::detail {

template <class T>
const PlainKernel<T>& plain_kernel() {
  return *LLAS_DISPATCH_FOR(T, plain_kernel_address<T>);
}

}  // namespace llas::detail
