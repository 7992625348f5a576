/// @file
/// Kernels that only convolution calls.
#pragma once

#include <optional>

#include "llas/kernels/gemm/epilogue.hpp"
#include "llas/kernels/gemm/tile.hpp"

namespace llas::detail {

/// An activation that only clamps, and is thus cheap enough to put in every kernel.
template <Real T>
struct Bounds {
  T low = -infinity<T>;
  T high = infinity<T>;

  /// None for any other.
  static std::optional<Bounds> of(Activation activation) {
    if (activation == Activation::relu) return {{0}};
    if (activation == Activation::relu6) return {{0, 6}};
    return activation == Activation::none ? std::optional(Bounds()) : std::nullopt;
  }
};

/// C = clamp(C + bias[column] + residual). Each pointer stands at the first element of a block.
template <class T>
struct TileEpilogue {
  const T* c;
  const T* bias;
  const T* residual;  ///< Null, or with the strides of C.
  Bounds<T> bounds;
};

/// The outputs that a depthwise filter computes side by side.
inline constexpr int sliding_pixels = 7;

/// Some rows of a depthwise convolution of one image. A row has at least `sliding_pixels` outputs
/// and a vector of channels, and at most half the filter's width in padding at either end.
template <Real T>
struct FilterBand {
  const T* x;
  const T* weights;
  const T* bias;
  Bounds<T> bounds;
  T* out;  ///< The band's first row.
  Index rows;
  Index top;  ///< The input row of the first tap of the first row; it may lie in the padding.
  Index row_step;
  Index kernel_rows;
  Index input_rows;
  Index input_cols;
  Index output_cols;
  Index left_padding;
  Index channels;
};

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/nn/conv.inl"
#include "llas/simd/for_each_isa.inl"
