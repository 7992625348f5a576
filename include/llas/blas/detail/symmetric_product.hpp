/// @file
/// The product with a symmetric or Hermitian matrix, unchecked: gemm, with the missing triangle
/// filled in while packing.
#pragma once

#include "llas/blas/detail/operands.hpp"
#include "llas/gemm/detail/plain_sources.hpp"

namespace llas::detail {

/// A matrix of which one triangle is stored, as two that are each right in one triangle.
template <class T>
struct SymmetricMatrix {
  MatrixRef<const T> lower;
  MatrixRef<const T> upper;
  bool hermitian;

  SymmetricMatrix(const MatrixRef<const T>& stored, Uplo uplo, Symmetry symmetry)
      : lower(stored), upper(stored), hermitian(symmetry == Symmetry::hermitian) {
    (uplo == Uplo::lower ? upper : lower) = stored.transposed().conjugated(hermitian);
  }

  [[nodiscard]] SymmetricMatrix transposed() const {
    return {lower.transposed(), Uplo::upper, hermitian ? Symmetry::hermitian : Symmetry::symmetric};
  }

  [[nodiscard]] T value(Index row, Index col) const {
    if (hermitian && row == col) return real_part(lower(row, col));
    return (col <= row ? lower : upper).value(row, col);
  }
};

/// Writes out a block of it.
template <class T>
void expand_symmetric(const SymmetricMatrix<T>& a, Range rows, Range cols, T* to, Index to_stride) {
  for (const Range strip : blocks(rows, 16)) {
    const auto clamped = [&](Index col) {
      return col < cols.begin ? cols.begin : at_most(col, cols.end);
    };
    const Range diagonal{clamped(strip.begin), clamped(strip.end)};
    const auto target = [&](Index row, Index col) {
      return to + (row - rows.begin) * to_stride + (col - cols.begin);
    };
    const auto copy = [&](const MatrixRef<const T>& from, Range part) {
      if (part.size() == 0) return;
      plain_kernel<T>().copy(from.block(strip, part), target(strip.begin, part.begin), to_stride);
    };
    copy(a.lower, {cols.begin, diagonal.begin});
    copy(a.upper, {diagonal.end, cols.end});
    for (Index i = strip.begin; i < strip.end; ++i) {
      for (Index j = diagonal.begin; j < diagonal.end; ++j) *target(i, j) = a.value(i, j);
    }
  }
}

/// A symmetric matrix as B.
template <class T>
class SymmetricPanels final : public PanelSource {
 public:
  explicit SymmetricPanels(const SymmetricMatrix<T>& b)
      : PanelSource(b.lower.rows, block_depth(plain_kernel<T>(), b.lower.rows)), b_(b) {}

  Panels fetch(Range rows, Range cols, std::byte* scratch) const override {
    const PlainKernel<T>& kernel = plain_kernel<T>();
    for (const Range panel : blocks(cols, kernel.nr)) {
      T* to = reinterpret_cast<T*>(scratch) + (panel.begin - cols.begin) * rows.size();
      const Index width = kernel.padded_cols(panel.size());
      if (width != panel.size()) scale_matrix(row_major(to, rows.size(), width, width), T{0});
      expand_symmetric(b_, rows, panel, to, width);
    }
    return kernel.panels(rows.size(), cols.size(), scratch);
  }

 private:
  SymmetricMatrix<T> b_;
};

/// The product of `general` and the symmetric matrix on its `side`, into a C that is not empty and
/// has dense rows or dense columns.
template <class T>
void multiply_symmetric(Side side, const SymmetricMatrix<T>& a, const MatrixRef<const T>& general,
                        const Output<T>& out) {
  if (out.c.col_stride != 1) {
    return multiply_symmetric(side == Side::left ? Side::right : Side::left, a.transposed(),
                              general.transposed(), {out.c.transposed(), out.alpha, out.beta});
  }
  if (out.alpha == T{0}) return multiply_nothing(out);
  const PlainKernel<T>& kernel = plain_kernel<T>();
  if (side == Side::left) {
    const auto expand = [&](Range rows, Range depth, T* to, Index to_stride) {
      expand_symmetric(a, rows, depth, to, to_stride);
    };
    Driver<T>{kernel, ComputedStrips<T>(expand), MatrixPanels<T>(kernel, general), out}.run();
  } else {
    const SymmetricPanels<T> b(a);
    Driver<T>{kernel, plain_strips(kernel, general, b.k, b.depth), b, out}.run();
  }
}

}  // namespace llas::detail
