#include "onnx/qdq.hpp"

#include <algorithm>

#include "onnx/operators/quantization.hpp"

namespace llas_onnx {
namespace {

/// A QuantizeLinear or a DequantizeLinear with constant float scales and zero points.
struct Quantizer {
  const Node* node;
  DType type;  ///< Of the levels.
  Tensor<double> scales;
  Tensor<double> zero_points;

  [[nodiscard]] bool has_bytes() const { return is_byte(type); }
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

/// The levels of operand `index` of a node.
std::optional<Quantizer> operand_of(const Node& node, std::size_t index, const Wiring& wiring) {
  return quantizer_of(wiring.maker(node.inputs[index], "DequantizeLinear"), wiring);
}

/// A node that only picks or moves elements, on the levels themselves if they keep their meaning.
std::optional<Node> on_levels(Node node, const Quantizer& x, const Quantizer& y) {
  if (node.outputs.size() != 1 || x.type != y.type || x.scales.item() != y.scales.item() ||
      x.zero_points.item() != y.zero_points.item())
    return {};
  node.inputs[0] = x.node->inputs[0];
  return node;
}

/// The axis of a product's constant weights that counts its outputs. None if the integer kernels
/// do not take them.
std::optional<Index> output_axis(const Node& product, const Shape& weights) {
  if (product.op == "Conv") {
    const bool is_wide = product.get<Index>("group", 1) == 1 ||
                         (weights.rank() > 1 && weights[1] >= least_integer_group);
    return weights.rank() > 2 && is_wide ? std::optional<Index>(0) : std::nullopt;
  }
  if (weights.rank() != 2 || product.get<Index>("transA", 0) != 0 ||
      product.get("alpha", 1.0F) != 1 || product.get("beta", 1.0F) != 1)
    return {};
  return product.get<Index>("transB", 0) != 0 ? 0 : 1;
}

/// An Add, Conv, Gemm or MatMul as an operator with the inputs of QLinearConv.
std::optional<Node> in_integers(const Node& node, const Quantizer& x, const Quantizer& y,
                                const Wiring& wiring) {
  const std::optional<Quantizer> w = operand_of(node, 1, wiring);
  if (!w || !w->has_bytes()) return {};
  Node fused{node.name, "QLinear" + node.op, x.inputs(), {}, node.attributes};
  std::ranges::copy(w->inputs(), std::back_inserter(fused.inputs));
  fused.inputs.insert(fused.inputs.end(), y.node->inputs.begin() + 1, y.node->inputs.end());
  if (node.op == "Add") {
    fused.op = "llas.QuantizedAdd";
    const bool fits = w->is_per_tensor() && x.type == y.type && w->type == y.type &&
                      std::ranges::count(fused.inputs, "") == 0;
    return fits ? std::optional(fused) : std::nullopt;
  }
  if (node.op == "Gemm") {
    fused.op = "llas.QLinearGemm";
    fused.attributes = {{"transB", node.get<Index>("transB", 0)}};
  }
  const Initializer* weights = constant_up_to(4, w->node->inputs[0], wiring);
  const auto axis = weights != nullptr ? output_axis(node, weights->shape) : std::nullopt;
  if (!axis || !w->varies_only_along(*axis, weights->shape.rank())) return {};
  if (node.inputs.size() == 3) {
    const std::optional<Quantizer> bias = operand_of(node, 2, wiring);
    if (!bias || !fits_sums(*bias, x, *w) || wiring.constant(bias->node->inputs[0], 1) == nullptr)
      return {};
    fused.inputs.push_back(bias->node->inputs[0]);
  }
  return fused;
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
  if (middle == nullptr || middle->inputs.empty()) return {};
  const std::optional<Quantizer> x = operand_of(*middle, 0, wiring);
  if (!x || !x->has_bytes() || !x->is_per_tensor()) return {};
  static const std::set<std::string> selecting{"Flatten", "MaxPool",   "Reshape",
                                               "Squeeze", "Transpose", "Unsqueeze"};
  static const std::set<std::string> computing{"Add", "Conv", "Gemm", "MatMul"};
  if (selecting.contains(middle->op)) return on_levels(*middle, *x, *y);
  if (computing.contains(middle->op)) return in_integers(*middle, *x, *y, wiring);
  return {};
}

}  // namespace llas_onnx
