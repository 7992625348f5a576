/// @file
/// The first layer of a Vision Transformer.
#pragma once

#include "llas/nn/linear.hpp"

namespace llas::nn {

/// Cuts images into square patches, row by row, and projects each to a token. Pixels beyond the
/// last whole patch are left out, as by a convolution whose stride is its size.
template <Real T = float>
class PatchEmbedding {
 public:
  /// A layer with no outputs.
  PatchEmbedding() = default;

  /// From a convolution's (width, channels, patch, patch) weights. An empty bias is zero.
  explicit PatchEmbedding(const Tensor<T>& weight, const Tensor<T>& bias = {},
                          Precision precision = Precision::f32) {
    if (weight.rank() != 4 || weight.shape(2) != weight.shape(3) || weight.empty()) {
      detail::fail("patch_embedding: the weight's shape ", weight.shape(),
                   " is not (width, channels, patch, patch)");
    }
    projection_ = Linear<T>(weight.flatten(1), bias, precision);
    patch_ = weight.shape(2);
  }

  /// (images, channels, height, width) to (images, patches, the tokens' width). `positions`, of
  /// shape (patches, the tokens' width), is added to each image's tokens.
  Tensor<T> operator()(const Tensor<T>& images, const Tensor<T>* positions = nullptr) const {
    Tensor<T> out = empty<T>(output_shape(images));
    forward(images, out, positions);
    return out;
  }

  /// The same, into `out`.
  void forward(const Tensor<T>& images, const Tensor<T>& out,
               const Tensor<T>* positions = nullptr) const {
    detail::check_shape("patch_embedding", "the output", out.shape(), output_shape(images));
    if (detail::overlap(out, images) ||
        (positions != nullptr && detail::overlap(out, *positions))) {
      Tensor<T>(out).copy_((*this)(images, positions));
      return;
    }
    const Index down = images.shape(2) / patch_;
    const Index across = images.shape(3) / patch_;
    const Index channels = images.shape(1);
    const detail::Scratch<T> memory(down * across * projection_.inputs());
    const Tensor<T> patches = wrap(memory.data(), {down, across, channels, patch_, patch_});
    const Tensor<T> cropped = images.slice(2, 0, down * patch_).slice(3, 0, across * patch_);
    for (Index i = 0; i < images.shape(0); ++i) {
      patches.permute({2, 0, 3, 1, 4})
          .copy_(cropped.select(0, i).reshape({channels, down, patch_, across, patch_}));
      projection_.forward(patches.reshape({down * across, projection_.inputs()}), out.select(0, i),
                          {.residual = positions});
    }
  }

 private:
  [[nodiscard]] Shape output_shape(const Tensor<T>& images) const {
    const Index channels = projection_.inputs() / (patch_ * patch_);
    if (images.rank() != 4 || images.shape(1) != channels) {
      detail::fail("patch_embedding: shape ", images.shape(), " is not (images, ", channels,
                   ", height, width)");
    }
    return {images.shape(0), (images.shape(2) / patch_) * (images.shape(3) / patch_),
            projection_.outputs()};
  }

  Linear<T> projection_;
  Index patch_ = 1;
};

}  // namespace llas::nn
