/// @file
/// Static quantisation in the QDQ form, where each float operator stands between DequantizeLinear
/// and QuantizeLinear nodes.
#pragma once

#include "onnx/wiring.hpp"

namespace llas_onnx {

/// If `node` quantises a product, a sum, a pooling or a view of dequantised bytes, one node that
/// works on the bytes.
std::optional<Node> between_quantizers(const Node& node, const Wiring& wiring);

}  // namespace llas_onnx
