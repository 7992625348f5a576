// Rewrites of the graph. They need no shapes: where a fused step turns out not to fit its operands,
// its operator falls back to separate ones.
#include <cmath>
#include <functional>

#include "onnx/graph.hpp"

namespace llas_onnx {
namespace {

/// Who makes and who reads each value.
class Wiring {
 public:
  explicit Wiring(const Graph& graph) : graph_(graph) {
    for (const Port& input : graph.inputs) inputs_.insert(input.name);
    for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
      for (const std::string& name : graph.nodes[i].outputs) makers_[name] = i;
      for (const std::string& name : graph.nodes[i].reads()) readers_[name].push_back(i);
    }
    for (const Port& output : graph.outputs) readers_[output.name].push_back(graph.nodes.size());
  }

  [[nodiscard]] const Node* maker(const std::string& name) const {
    return makers_.contains(name) ? &graph_.nodes[makers_.at(name)] : nullptr;
  }

  /// The node that reads the value, if nothing else does.
  [[nodiscard]] std::optional<std::size_t> only_reader(const std::string& name) const {
    const auto found = readers_.find(name);
    if (found == readers_.end() || found->second.size() != 1 ||
        found->second[0] == graph_.nodes.size())
      return {};
    return found->second[0];
  }

  /// A tensor of that rank that no caller can replace.
  [[nodiscard]] const Initializer* constant(const std::string& name, int rank) const {
    const Initializer* tensor = nullptr;
    if (const Node* node = maker(name);
        node != nullptr && node->op == "Constant" && node->has("value")) {
      tensor = std::get_if<Initializer>(&node->attributes.at("value"));
    } else if (graph_.initializers.contains(name) && !inputs_.contains(name)) {
      tensor = &graph_.initializers.at(name);
    }
    return tensor != nullptr && tensor->shape.rank() == rank ? tensor : nullptr;
  }

  /// The value of a constant with one element, or NaN.
  [[nodiscard]] double number(const std::string& name, int rank = 0) const {
    const Initializer* tensor = constant(name, rank);
    return tensor != nullptr && tensor->shape.numel() == 1 ? to_doubles(tensor->load()).item()
                                                           : NAN;
  }

 private:
  const Graph& graph_;
  std::set<std::string> inputs_;
  std::map<std::string, std::size_t> makers_;
  std::map<std::string, std::vector<std::size_t>> readers_;
};

/// A tree of operators, whose leaves are variables or numbers. Add and Mul match in either order.
struct Pattern {
  std::string word;  ///< An operator, a variable, or empty for a number.
  std::vector<Pattern> operands{};
  double number = 0;
};

using Bindings = std::map<std::string, std::string>;

Pattern number(double value) { return {"", {}, value}; }
Pattern operator+(const Pattern& a, const Pattern& b) { return {"Add", {a, b}}; }
Pattern operator-(const Pattern& a, const Pattern& b) { return {"Sub", {a, b}}; }
Pattern operator*(const Pattern& a, const Pattern& b) { return {"Mul", {a, b}}; }
Pattern operator/(const Pattern& a, const Pattern& b) { return {"Div", {a, b}}; }
Pattern apply(const char* op, const Pattern& a) { return {op, {a}}; }

bool averages_last_axis(const Node& node, const Wiring& wiring) {
  const bool last = node.inputs.size() == 2
                        ? wiring.number(node.inputs[1], 1) == -1
                        : node.get<std::vector<Index>>("axes", {}) == std::vector<Index>{-1};
  return last && node.get<Index>("keepdims", 1) == 1;
}

bool matches(const Pattern& pattern, const std::string& value, const Wiring& wiring,
             Bindings& bindings) {
  if (pattern.word.empty()) return std::abs(wiring.number(value) / pattern.number - 1) < 1e-6;
  if (pattern.operands.empty()) return bindings.emplace(pattern.word, value).first->second == value;
  const Node* node = wiring.maker(value);
  if (node == nullptr || node->op != pattern.word) return false;
  if (node->op == "ReduceMean" && !averages_last_axis(*node, wiring)) return false;
  for (std::size_t swapped = 0; swapped < (node->op == "Add" || node->op == "Mul" ? 2U : 1U);
       ++swapped) {
    Bindings tried = bindings;
    bool all = true;
    for (std::size_t i = 0; i < pattern.operands.size(); ++i) {
      all = all && matches(pattern.operands[i], node->inputs[i ^ swapped], wiring, tried);
    }
    if (!all) continue;
    bindings = tried;
    return true;
  }
  return false;
}

/// What exporters write for GELU, SiLU and layer normalisation, each with the node that replaces
/// it.
struct Rule {
  Pattern pattern;
  Node replacement;  ///< Its inputs are the pattern's variables.
};

std::vector<Rule> rules() {
  const Pattern x{"x"};
  const Pattern half = number(0.5);
  const Pattern cubic = x + Pattern{"Pow", {x, number(3)}} * number(0.044715);
  std::vector<Rule> all{{x * apply("Sigmoid", x), {"", "Swish", {"x"}, {}}}};
  for (const auto& [approximation, curve] :
       {std::pair("none", apply("Erf", x / number(M_SQRT2))),
        std::pair("none", apply("Erf", x * number(M_SQRT1_2))),
        std::pair("tanh", apply("Tanh", cubic * number(std::sqrt(M_2_PI))))}) {
    const Pattern gate = curve + number(1);
    for (const Pattern& gelu : {(x * gate) * half, (x * half) * gate, x * (gate * half)}) {
      all.push_back({gelu, {"", "Gelu", {"x"}, {}, {{"approximate", std::string(approximation)}}}});
    }
  }
  const Pattern centred = x - apply("ReduceMean", x);
  for (const Pattern& squared : {Pattern{"Pow", {centred, number(2)}}, centred * centred}) {
    const Pattern unit = centred / apply("Sqrt", apply("ReduceMean", squared) + Pattern{"epsilon"});
    all.push_back({unit * Pattern{"scale"} + Pattern{"bias"},
                   {"", "LayerNormalization", {"x", "scale", "bias"}, {}}});
  }
  return all;
}

/// Only a pattern's last node is replaced. The others go later, unless something else reads them.
void replace_patterns(Graph& graph) {
  const Wiring wiring(graph);
  const std::vector<Rule> all = rules();
  for (Node& node : graph.nodes) {
    for (const Rule& rule : all) {
      Bindings bindings;
      if (!matches(rule.pattern, node.outputs[0], wiring, bindings)) continue;
      Node replacement = rule.replacement;
      if (bindings.contains("epsilon")) {
        const double epsilon = wiring.number(bindings["epsilon"]);
        if (!(epsilon >= 0)) continue;
        replacement.attributes["epsilon"] = static_cast<float>(epsilon);
      }
      for (std::string& input : replacement.inputs) input = bindings[input];
      replacement.name = node.name;
      replacement.outputs = node.outputs;
      node = replacement;
    }
  }
}

llas::Activation activation_of(const Node& node, const Wiring& wiring) {
  using enum llas::Activation;
  if (node.op == "Relu") return relu;
  if (node.op == "HardSwish") return hard_swish;
  if (node.op == "Swish" && node.get("alpha", 1.0F) == 1) return silu;
  if (node.op == "Gelu")
    return node.get<std::string>("approximate", "none") == "tanh" ? gelu_tanh : gelu;
  if (node.op != "Clip") return none;
  const bool given = node.inputs.size() == 3;
  const double low = given ? wiring.number(node.inputs[1]) : node.get("min", NAN);
  const double high = given ? wiring.number(node.inputs[2]) : node.get("max", NAN);
  return low == 0 && high == 6 ? relu6 : none;
}

bool absorb(Node& product, const Node& next, const Wiring& wiring) {
  Absorbed& absorbed = product.absorbed;
  const bool comes_first = next.inputs[0] == product.outputs[0];
  if (absorbed.activation != llas::Activation::none) return false;
  if (next.op == "BatchNormalization" && product.op == "Conv" && comes_first &&
      absorbed.batch_norm.empty() && absorbed.addends.empty()) {
    absorbed.batch_norm.assign(next.inputs.begin() + 1, next.inputs.end());
    absorbed.epsilon = next.get("epsilon", 1e-5F);
  } else if (next.op == "Add" && absorbed.addends.size() < 2) {
    absorbed.addends.push_back(next.inputs[comes_first ? 1 : 0]);
  } else if (comes_first && activation_of(next, wiring) != llas::Activation::none) {
    absorbed.activation = activation_of(next, wiring);
  } else {
    return false;
  }
  product.outputs = next.outputs;
  return true;
}

/// A product takes the place of the node that it absorbs, where all its operands are ready, and
/// gets another turn there.
void absorb_into_products(Graph& graph) {
  const Wiring wiring(graph);
  for (Node& node : graph.nodes) {
    if (node.op != "Conv" && node.op != "Gemm" && node.op != "MatMul") continue;
    const auto reader = wiring.only_reader(node.outputs[0]);
    if (reader && absorb(node, graph.nodes[*reader], wiring))
      graph.nodes[*reader] = std::exchange(node, {});
  }
}

void drop_unused(Graph& graph) {
  std::set<std::string> needed;
  for (const Port& output : graph.outputs) needed.insert(output.name);
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::none_of(node->outputs.begin(), node->outputs.end(),
                     [&](const auto& name) { return needed.contains(name); })) {
      *node = {};
    }
    for (const std::string& name : node->reads()) needed.insert(name);
  }
  std::erase_if(graph.nodes, [](const Node& node) { return node.outputs.empty(); });
}

}  // namespace

void optimize(Graph& graph) {
  replace_patterns(graph);
  drop_unused(graph);
  absorb_into_products(graph);
  drop_unused(graph);
}

}  // namespace llas_onnx
