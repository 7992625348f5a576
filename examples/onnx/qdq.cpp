#include "onnx/qdq.hpp"

#include <algorithm>

namespace llas_onnx {
namespace {

/// A QuantizeLinear or a DequantizeLinear with constant float scales and zero points.
struct Quantizer {
  const Node* node;
  DType type;  ///< Of the levels.
  Tensor<double> scales;
  Tensor<double> zero_points;

  [[nodiscard]] bool has_bytes() const { return type == DType::u8 || type == DType::i8; }
  [[nodiscard]] bool is_per_tensor() const { return scales.size() == 1 && zero_points.size() == 1; }
  /// Whether there is one scale, or one for each index of `axis` among `rank`.
  [[nodiscard]] bool varies_only_along(Index axis, int rank) const {
    const auto given = node->get<Index>("axis", 1);
    return is_per_tensor() || given == axis || given == axis - rank;
  }
  /// The levels, the scales and the zero points.
  [[nodiscard]] std::vector<std::string> inputs() const {
    std::vector<std::string> names = node->inputs;
    names.resize(3);
    return names;
  }
};

const Initializer* constant_up_to(int most_axes, const std::string& name, const Wiring& wiring) {
  const Initializer* found = wiring.constant(name);
  return found != nullptr && found->shape.rank() <= most_axes ? found : nullptr;
}

std::optional<Quantizer> quantizer_of(const Node* node, const Wiring& wiring) {
  if (node == nullptr || node->get<Index>("block_size", 0) != 0 || node->has("output_dtype") ||
      node->has("precision"))
    return {};
  const Initializer* scales = constant_up_to(1, node->inputs[1], wiring);
  const bool has_zeros = node->inputs.size() == 3;
  // Without zero points, only constant levels tell their type.
  const Initializer* typed =
      constant_up_to(has_zeros ? 1 : llas::max_rank, node->inputs[has_zeros ? 2 : 0], wiring);
  if (scales == nullptr || scales->type != DType::f32 || typed == nullptr) return {};
  Quantizer found{node, typed->type, to_doubles(scales->load()),
                  has_zeros ? to_doubles(typed->load()) : Tensor<double>(1)};
  const bool is_usual = !found.scales.empty() && !found.zero_points.empty() &&
                        llas::min(found.scales) > 1e-30 && llas::max(found.scales) < 1e3;
  return is_usual ? std::optional(found) : std::nullopt;
}

/// Whether the levels of a bias are in the units of the sums of `x` and `w`, and so can be added to
/// them.
bool fits_sums(const Quantizer& bias, const Quantizer& x, const Quantizer& w) {
  if (bias.type != DType::i32 || llas::any(bias.zero_points) ||
      (bias.scales.size() != w.scales.size() && bias.scales.size() != 1 && w.scales.size() != 1))
    return false;
  return llas::max(llas::abs(x.scales.item() * w.scales / bias.scales - 1)) < 1e-6;
}

}  // namespace

std::optional<Node> between_quantizers(const Node& node, const Wiring& wiring) {
  if (node.op != "QuantizeLinear" || node.inputs.size() < 3 || !wiring.only_reader(node.inputs[0]))
    return {};
  const std::optional<Quantizer> y = quantizer_of(&node, wiring);
  if (!y || !y->has_bytes() || !y->is_per_tensor()) return {};
  const Node* middle = wiring.maker(node.inputs[0]);
  // Saturation at a lowest level that stands for zero does the work of a Relu.
  if (middle != nullptr && middle->op == "Relu" &&
      y->zero_points.item() == (y->type == DType::u8 ? 0 : -128) &&
      wiring.only_reader(middle->inputs[0]))
    middle = wiring.maker(middle->inputs[0]);
  if (middle == nullptr || (middle->op != "Conv" && middle->op != "MatMul" && middle->op != "Add"))
    return {};
  const auto operand = [&](std::size_t index) {
    return quantizer_of(wiring.maker(middle->inputs[index], "DequantizeLinear"), wiring);
  };
  const std::optional<Quantizer> x = operand(0);
  const std::optional<Quantizer> w = operand(1);
  if (!x || !w || !x->has_bytes() || !w->has_bytes() || !x->is_per_tensor()) return {};

  Node fused{"", "QLinear" + middle->op, x->inputs(), {}, middle->attributes};
  std::ranges::copy(w->inputs(), std::back_inserter(fused.inputs));
  fused.inputs.insert(fused.inputs.end(), node.inputs.begin() + 1, node.inputs.end());
  if (middle->op == "Add") {
    fused.op = "llas.QuantizedAdd";
    const bool fits = w->is_per_tensor() && x->type == y->type && w->type == y->type &&
                      std::ranges::count(fused.inputs, "") == 0;
    return fits ? std::optional(fused) : std::nullopt;
  }
  // Only constant weights are packed for the integer kernels, and narrow groups are faster as
  // floats.
  const Initializer* weights = constant_up_to(4, w->node->inputs[0], wiring);
  const bool is_conv = middle->op == "Conv";
  if (weights == nullptr || (weights->shape.rank() == 2) == is_conv ||
      middle->get<Index>("group", 1) != 1 || weights->shape.rank() < 2 ||
      !w->varies_only_along(is_conv ? 0 : 1, weights->shape.rank()))
    return {};
  if (middle->inputs.size() == 3) {
    const std::optional<Quantizer> bias = operand(2);
    if (!bias || !fits_sums(*bias, *x, *w)) return {};
    fused.inputs.push_back(bias->node->inputs[0]);
  }
  return fused;
}

}  // namespace llas_onnx
