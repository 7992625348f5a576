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
  void forward(const Tensor<T>& images, Tensor<T> out, const Tensor<T>* positions = nullptr) const {
    const Shape shape = output_shape(images);
    detail::check_shape("patch_embedding", "the output", out.shape(), shape);
    detail::check_writable("patch_embedding", detail::loop_operand(out));
    if (positions != nullptr) {
      detail::check_shape("patch_embedding", "the table of positions", positions->shape(),
                          {shape[1], shape[2]});
    }
    if (out.empty()) return;
    if (detail::overlap(out, images) ||
        (positions != nullptr && detail::overlap(out, *positions))) {
      out.copy_((*this)(images, positions));
      return;
    }
    // A block is whole rows of patches, or else a part of one row, so its tokens are neighbours.
    const Index down = images.shape(2) / patch_;
    const Index across = images.shape(3) / patch_;
    const Index most_patches = detail::ceil_div(block_elements, projection_.inputs());
    const Index block_cols = detail::at_most(across, most_patches);
    const Index block_rows = detail::at_most(down, most_patches / block_cols);
    for (Index i = 0; i < images.shape(0); ++i) {
      for (const detail::Range rows : detail::blocks({0, down}, block_rows)) {
        for (const detail::Range cols : detail::blocks({0, across}, block_cols)) {
          project_block(images.select(0, i), rows, cols, out.select(0, i), positions);
        }
      }
    }
  }

 private:
  /// Bounds the scratch for gathered patches. A 224 × 224 RGB image fits in one block.
  static constexpr Index block_elements = Index{1} << 18;

  /// Writes the tokens for some rows and columns of one image's grid of patches.
  void project_block(const Tensor<T>& image, detail::Range rows, detail::Range cols,
                     const Tensor<T>& tokens, const Tensor<T>* positions) const {
    const Index channels = image.shape(0);
    const Index count = rows.size() * cols.size();
    const detail::Scratch<T> memory(count * projection_.inputs());
    wrap(memory.data(), {rows.size(), cols.size(), channels, patch_, patch_})
        .permute({2, 0, 3, 1, 4})
        .copy_(image.slice(1, rows.begin * patch_, rows.end * patch_)
                   .slice(2, cols.begin * patch_, cols.end * patch_)
                   .reshape({channels, rows.size(), patch_, cols.size(), patch_}));
    const Index first = rows.begin * (image.shape(2) / patch_) + cols.begin;
    const Tensor<T> added =
        positions != nullptr ? positions->slice(0, first, first + count) : Tensor<T>();
    projection_.forward(wrap(memory.data(), {count, projection_.inputs()}),
                        tokens.slice(0, first, first + count),
                        {.residual = positions != nullptr ? &added : nullptr});
  }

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
