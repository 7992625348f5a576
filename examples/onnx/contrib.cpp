#include "onnx/contrib.hpp"

#include <algorithm>
#include <functional>

#include "onnx/program.hpp"

namespace llas_onnx {
namespace {

using Attributes = std::map<std::string, Attribute>;
using Names = std::vector<std::string>;

/// Writes the nodes that stand for one.
class Spelling {
 public:
  Spelling(const Node& spelled, std::vector<Node>& nodes) : node(spelled), nodes_(nodes) {}

  const Node& node;

  /// Empty for one that is left out.
  [[nodiscard]] std::string input(std::size_t index) const {
    return index < node.inputs.size() ? node.inputs[index] : "";
  }

  /// The node's attributes but those that were taken. They go to the
  /// operator that does the work, which refuses those that it does not know.
  [[nodiscard]] const Attributes& rest() const { return rest_; }
  template <class T>
  T take(const std::string& attribute, const T& fallback) {
    rest_.erase(attribute);
    return node.get(attribute, fallback);
  }

  /// Gives the name of the new node's output.
  std::string add(const std::string& op, Names inputs, Attributes attributes = {}) {
    return add_many(op, std::move(inputs), 1, std::move(attributes))[0];
  }
  Names add_many(const std::string& op, Names inputs, int count, Attributes attributes = {}) {
    Names outputs(count);
    for (std::string& name : outputs) name = node.outputs[0] + " part " + std::to_string(++parts_);
    write(op, std::move(inputs), outputs, std::move(attributes));
    return outputs;
  }
  /// The node that makes the outputs of the one that is spelled.
  void finish(const std::string& op, Names inputs, Attributes attributes = {}) {
    write(op, std::move(inputs), node.outputs, std::move(attributes));
  }
  void write(const std::string& op, Names inputs, Names outputs, Attributes attributes = {}) {
    nodes_.push_back({node.name.empty() ? node.outputs[0] : node.name, op, std::move(inputs),
                      std::move(outputs), std::move(attributes)});
    nodes_.back().drop_trailing_gaps();
  }

  /// A number of the type of another value.
  std::string number_like(float number, const std::string& other) {
    return add("CastLike", {add("Constant", {}, {{"value_float", number}}), other});
  }
  std::string dequantized(std::size_t levels, std::size_t scales, std::size_t zero_points) {
    if (input(levels).empty()) return "";
    return add("DequantizeLinear", {input(levels), input(scales), input(zero_points)});
  }
  std::string plus(const std::string& x, std::size_t addend) {
    return input(addend).empty() ? x : add("Add", {x, input(addend)});
  }

 private:
  std::vector<Node>& nodes_;
  Attributes rest_ = node.attributes;
  int parts_ = 0;
};

using Speller = std::function<void(Spelling&)>;

Speller renamed_to(const char* op) {
  return [op](Spelling& out) { out.finish(op, out.node.inputs, out.rest()); };
}

/// `op` of the quantised tensors that start at `inputs`, each followed by its scale and its zero
/// point. Those of the result start at `result`.
void between_levels(Spelling& out, const char* op, const std::vector<std::size_t>& inputs,
                    std::size_t result, Names reals = {}) {
  for (const std::size_t first : inputs)
    reals.push_back(out.dequantized(first, first + 1, first + 2));
  if (out.node.get<Index>("channels_last", 0) == 0) out.take<Index>("channels_last", 0);
  const std::string y = out.add(op, reals, out.rest());
  const std::string zero = out.input(result + 1);
  out.finish("QuantizeLinear", {y, out.input(result),
                                zero.empty() ? out.number_like(0, out.input(inputs[0])) : zero});
}

Speller quantized_unary(const char* op) {
  return [op](Spelling& out) { between_levels(out, op, {0}, 3); };
}
Speller quantized_binary(const char* op) {
  return [op](Spelling& out) { between_levels(out, op, {0, 3}, 6); };
}

void quantized_softmax(Spelling& out) {
  out.take<Index>("opset", 0);  // the quantiser writes that of the graph
  between_levels(out, "Softmax", {0}, 3);
}

void quantized_concat(Spelling& out) {
  std::vector<std::size_t> inputs{2};
  while (inputs.back() + 3 < out.node.inputs.size()) inputs.push_back(inputs.back() + 3);
  between_levels(out, "Concat", inputs, 0);
}

void quantized_where(Spelling& out) { between_levels(out, "Where", {1, 4}, 7, {out.input(0)}); }

/// Its bias is in the units of the sums, and without an output scale its result is real.
void quantized_gemm(Spelling& out) {
  const auto transposes = out.node.get<Index>("transB", 0);
  const float alpha = out.node.get("alpha", 1.0F);
  if (alpha == 1 && out.node.get<Index>("transA", 0) == 0 && !out.input(8).empty()) {
    out.take("alpha", alpha);
    out.take<Index>("transA", 0);
    Names inputs = out.node.inputs;
    std::rotate(inputs.begin() + 6, inputs.begin() + 7, inputs.end());
    return out.finish("llas.QLinearGemm", inputs, out.rest());
  }
  Names reals{out.dequantized(0, 1, 2),
              out.add("DequantizeLinear", {out.input(3), out.input(4), out.input(5)},
                      {{"axis", Index{transposes != 0 ? 0 : 1}}})};
  if (!out.input(6).empty())
    reals.push_back(out.add("Mul", {out.add("CastLike", {out.input(6), out.input(1)}),
                                    out.add("Mul", {out.input(1), out.input(4)})}));
  Attributes attributes = out.rest();
  attributes["beta"] = alpha;
  if (out.input(7).empty()) return out.finish("Gemm", reals, attributes);
  out.finish("QuantizeLinear", {out.add("Gemm", reals, attributes), out.input(7), out.input(8)});
}

/// The product of A and B, given with their zero points, times two scales, plus a bias.
void scale_integer_product(Spelling& out, const Names& operands, const Names& scales,
                           std::size_t bias) {
  const std::string sums = out.add("MatMulInteger", operands, out.rest());
  const Names factors{out.add("Cast", {sums}, {{"to", float_type_number}}), out.add("Mul", scales)};
  if (out.input(bias).empty()) return out.finish("Mul", factors);
  out.finish("Add", {out.add("Mul", factors), out.input(bias)});
}

void integer_product_to_float(Spelling& out) {
  scale_integer_product(out, {out.input(0), out.input(1), out.input(4), out.input(5)},
                        {out.input(2), out.input(3)}, 6);
}

void dynamically_quantized_product(Spelling& out) {
  const Names a = out.add_many("DynamicQuantizeLinear", {out.input(0)}, 3);
  scale_integer_product(out, {a[0], out.input(1), a[2], out.input(3)}, {a[1], out.input(2)}, 4);
}

void quantized_attention(Spelling& out) {
  out.finish("com.microsoft.Attention",
             {out.dequantized(0, 3, 6), out.dequantized(1, 4, 7), out.input(2), out.input(5),
              out.input(8)},
             out.rest());
}

/// Inputs 2 to 6 are quantised, with their scales from 8 on and their zero points from 13 on.
void quantized_embedding(Spelling& out) {
  Names inputs{out.input(0), out.input(1)};
  for (std::size_t i = 2; i < 7; ++i) inputs.push_back(out.dequantized(i, i + 6, i + 11));
  inputs.push_back(out.input(7));
  out.finish("com.microsoft.EmbedLayerNormalization", inputs, out.rest());
}

/// Its fourth output is the sum.
void skip_rms_normalization(Spelling& out) {
  Names outputs = out.node.outputs;
  const std::string sum = out.plus(out.add("Add", {out.input(0), out.input(1)}), 3);
  if (outputs.size() == 4) out.write("Identity", {sum}, {std::exchange(outputs[3], "")});
  Attributes attributes = out.rest();
  attributes.try_emplace("epsilon", 1e-12F);
  out.write("RMSNormalization", {sum, out.input(2)}, outputs, attributes);
}

void quick_gelu(Spelling& out) {
  Attributes attributes = out.rest();
  attributes.try_emplace("alpha", 1.702F);
  out.finish("Swish", out.node.inputs, attributes);
}

void fused_matmul(Spelling& out) {
  Names operands;
  for (const std::string side : {"A", "B"}) {
    const std::string x = out.input(operands.size());
    const Attributes swap{{"equation", std::string("...ij->...ji")}};
    operands.push_back(out.take<Index>("trans" + side, 0) != 0 ? out.add("Einsum", {x}, swap) : x);
    if (out.node.get<Index>("transBatch" + side, 0) == 0) out.take<Index>("transBatch" + side, 0);
  }
  const float alpha = out.take("alpha", 1.0F);
  if (alpha == 1) return out.finish("MatMul", operands, out.rest());
  out.finish("Mul", {out.add("MatMul", operands, out.rest()), out.number_like(alpha, operands[1])});
}

const std::map<std::string, Speller>& spellers() {
  static const std::map<std::string, Speller> all{
      {"SimplifiedLayerNormalization", renamed_to("RMSNormalization")},
      {"com.microsoft.DequantizeLinear", renamed_to("DequantizeLinear")},
      {"com.microsoft.DynamicQuantizeMatMul", dynamically_quantized_product},
      {"com.microsoft.FusedMatMul", fused_matmul},
      {"com.microsoft.MatMulIntegerToFloat", integer_product_to_float},
      {"com.microsoft.QAttention", quantized_attention},
      {"com.microsoft.QEmbedLayerNormalization", quantized_embedding},
      {"com.microsoft.QGemm", quantized_gemm},
      {"com.microsoft.QLinearAdd", quantized_binary("Add")},
      {"com.microsoft.QLinearAveragePool", quantized_unary("AveragePool")},
      {"com.microsoft.QLinearConcat", quantized_concat},
      {"com.microsoft.QLinearGlobalAveragePool", quantized_unary("GlobalAveragePool")},
      {"com.microsoft.QLinearLeakyRelu", quantized_unary("LeakyRelu")},
      {"com.microsoft.QLinearMul", quantized_binary("Mul")},
      {"com.microsoft.QLinearSigmoid", quantized_unary("Sigmoid")},
      {"com.microsoft.QLinearSoftmax", quantized_softmax},
      {"com.microsoft.QLinearWhere", quantized_where},
      {"com.microsoft.QuantizeLinear", renamed_to("QuantizeLinear")},
      {"com.microsoft.QuickGelu", quick_gelu},
      {"com.microsoft.SkipSimplifiedLayerNormalization", skip_rms_normalization}};
  return all;
}

}  // namespace

void spell_out_contrib_operators(Graph& graph) {
  for (Node& node : std::exchange(graph.nodes, {})) {
    for (const std::shared_ptr<Graph>& subgraph : node.subgraphs())
      spell_out_contrib_operators(*subgraph);
    const auto speller = spellers().find(node.op);
    if (speller == spellers().end() || node.outputs.empty()) {
      graph.nodes.push_back(std::move(node));
      continue;
    }
    Spelling out(node, graph.nodes);
    in_node(node.title(), [&] { speller->second(out); });
  }
}

}  // namespace llas_onnx
