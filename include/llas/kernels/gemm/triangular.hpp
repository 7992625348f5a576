/// @file
/// Multiplying and solving with a small triangular matrix.
#pragma once

#include "llas/kernels/gemm/plain.hpp"

namespace llas::detail {

/// What is done with a triangular matrix L: X = L·X, or X = L⁻¹·X.
enum class TriangularOp { multiply, solve };

/// A lower-triangular matrix, and one packed panel of X. Any stride may be negative.
template <class T>
struct TriangularPanel {
  MatrixRef<const T> lower;
  bool unit_diagonal;
  T* x;
  Index row_stride;
  Index width;  ///< Whole vectors, at most a tile's.
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/gemm/triangular.inl"
#include "llas/simd/for_each_isa.inl"
