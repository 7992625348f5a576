/// @file
/// The tokens before the patches, and the learned positions of both.
#pragma once

#include <array>

#include "vit/checkpoint.hpp"

namespace vit {

/// The tensors of the tokens that may come before the patches, in their order.
inline constexpr std::array prefix_tokens{"cls_token", "dist_token", "reg_token"};

/// Whether the input has another grid of patches than the positions were learned for.
bool needs_resized_positions(const Checkpoint& checkpoint);

/// From a row for each patch of the learned grid to a row for each of the input's, which is a
/// linear map. Throws if the model does not take that input.
Tensor fit_positions(const Checkpoint& checkpoint, const Tensor& positions);

}  // namespace vit
