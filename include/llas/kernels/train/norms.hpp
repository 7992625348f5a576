/// @file
/// The backward pass of row normalisation, and both passes of normalisation by channels.
#pragma once

#include "llas/kernels/gemm/tile.hpp"
#include "llas/kernels/nn/layers.hpp"
#include "llas/kernels/vector/binary.hpp"

namespace llas::detail {

/// For each column: (x - centre)·scale + shift + other·other_scale.
template <Real T>
struct ColumnAffine {
  T* centre;
  T* scale;
  T* shift;
  T* other_scale;
};

/// A gradient that has yet to pass back through a ReLU: it counts only where
/// (x - centre)·scale + shift is positive. With null pointers, it counts everywhere.
template <Real T>
struct ReluGate {
  const T* scale = nullptr;
  const T* shift = nullptr;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/train/norms.inl"
#include "llas/simd/for_each_isa.inl"
