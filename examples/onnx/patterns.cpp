#include "onnx/patterns.hpp"

#include <cfloat>
#include <functional>

#include "onnx/qdq.hpp"

namespace llas_onnx {
namespace {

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

/// What exporters write for an operator, with the node that replaces it.
struct Rule {
  Pattern pattern;
  Node replacement;  ///< Its inputs are the pattern's variables.
};

std::vector<Rule> standard_rules() {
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

std::vector<Rule> root_mean_square_rules() {
  const Pattern x{"x"};
  std::vector<Rule> all;
  for (const Pattern& squared : {Pattern{"Pow", {x, number(2)}}, x * x}) {
    const Pattern root = apply("Sqrt", apply("ReduceMean", squared) + Pattern{"epsilon"});
    for (const Pattern& unit : {x / root, x * (number(1) / root), x * apply("Reciprocal", root)})
      all.push_back({unit, {"", "llas.UnitMeanSquare", {"x"}, {}}});
  }
  return all;
}

std::optional<Node> by_rules(const std::vector<Rule>& rules, const Node& node,
                             const Wiring& wiring) {
  for (const Rule& rule : rules) {
    Bindings bindings;
    if (!matches(rule.pattern, node.outputs[0], wiring, bindings)) continue;
    Node replacement = rule.replacement;
    if (bindings.contains("epsilon")) {
      const double epsilon = wiring.number(bindings["epsilon"]);
      // The attribute is a float, in which the epsilon of a model of doubles may vanish.
      if (!(epsilon == 0 || (epsilon >= FLT_MIN && epsilon <= FLT_MAX))) continue;
      replacement.attributes["epsilon"] = static_cast<float>(epsilon);
    }
    for (std::string& input : replacement.inputs) input = bindings[input];
    return replacement;
  }
  return {};
}

/// Mul(Cast(MatMulInteger(...)), scales), which ONNX Runtime's quantize_dynamic writes.
std::optional<Node> scaled_integer_product(const Node& node, const Wiring& wiring) {
  for (std::size_t side = 0; node.op == "Mul" && side < 2; ++side) {
    const Node* cast = wiring.maker(node.inputs[side], "Cast");
    if (cast == nullptr || cast->get<Index>("to", 0) != float_type_number) continue;
    const Node* product = wiring.maker(cast->inputs[0], "MatMulInteger");
    if (product == nullptr || !wiring.only_reader(cast->inputs[0]) ||
        !wiring.only_reader(cast->outputs[0]))
      continue;
    Node fused{"", "llas.ScaledMatMulInteger", product->inputs, {}};
    fused.inputs.resize(4);
    fused.inputs.push_back(node.inputs[1 - side]);
    return fused;
  }
  return {};
}

/// The inputs of llas.Attention.
struct AttentionInputs {
  std::string queries, keys, values, mask, query_factor, key_factor, factor, divisor;
};

/// Matches a product of queries and keys, either of which may be scaled.
bool match_product(const std::string& value, const Wiring& wiring, AttentionInputs& found) {
  const Node* product = wiring.maker(value, "MatMul");
  // A product with weights is faster by itself, as it packs them once.
  if (product == nullptr || wiring.is_initializer(product->inputs[1])) return false;
  const auto factors = [&](const std::string& name) -> std::pair<std::string, std::string> {
    const Node* scaling = wiring.maker(name, "Mul");
    if (scaling == nullptr || !wiring.only_reader(name)) return {name, ""};
    return {scaling->inputs[0], scaling->inputs[1]};
  };
  std::tie(found.queries, found.query_factor) = factors(product->inputs[0]);
  std::tie(found.keys, found.key_factor) = factors(product->inputs[1]);
  return true;
}

using AttentionMatcher = bool (*)(const std::string&, const Wiring&, AttentionInputs&);

/// If `op` makes the value from what `inner` matches and from something else, sets `other` to that.
bool match_around(const char* op, AttentionMatcher inner, std::string& other,
                  const std::string& value, const Wiring& wiring, AttentionInputs& found) {
  const Node* node = wiring.maker(value, op);
  for (std::size_t side = 0; node != nullptr && side < (node->op == "Div" ? 1U : 2U); ++side) {
    if (!inner(node->inputs[side], wiring, found)) continue;
    other = node->inputs[1 - side];
    return true;
  }
  return false;
}

bool match_scaled_product(const std::string& value, const Wiring& wiring, AttentionInputs& found) {
  return match_product(value, wiring, found) ||
         match_around("Mul", match_product, found.factor, value, wiring, found) ||
         match_around("Div", match_product, found.divisor, value, wiring, found);
}

/// The x of Where(IsNaN(x), 0, x), or else the value itself.
std::string before_zeroing_nan(const std::string& value, const Wiring& wiring) {
  const Node* choice = wiring.maker(value, "Where");
  if (choice == nullptr) return value;
  const Node* test = wiring.maker(choice->inputs[0], "IsNaN");
  const bool is_zero =
      wiring.number(choice->inputs[1]) == 0 || wiring.number(choice->inputs[1], 1) == 0;
  return is_zero && test != nullptr && test->inputs[0] == choice->inputs[2] ? choice->inputs[2]
                                                                            : value;
}

std::optional<Node> exported_attention(const Node& node, const Wiring& wiring) {
  if (node.op != "MatMul" || !wiring.only_reader(node.inputs[0])) return {};
  const std::string weights = before_zeroing_nan(node.inputs[0], wiring);
  const Node* softmax = wiring.maker(weights, "Softmax");
  AttentionInputs found;
  found.values = node.inputs[1];
  if (softmax == nullptr ||
      !(match_scaled_product(softmax->inputs[0], wiring, found) ||
        match_around("Add", match_scaled_product, found.mask, softmax->inputs[0], wiring, found)))
    return {};
  Node fused{"",
             "llas.Attention",
             {found.queries, found.keys, found.values, found.mask, found.query_factor,
              found.key_factor, found.factor, found.divisor},
             {},
             softmax->attributes};
  fused.attributes["zeroes_nan"] = Index{weights != node.inputs[0] ? 1 : 0};
  fused.drop_trailing_gaps();
  return fused;
}

/// `find` gives the node that can take the place of one, if there is any.
void replace_nodes(Graph& graph,
                   const std::function<std::optional<Node>(const Node&, const Wiring&)>& find) {
  const Wiring wiring(graph);
  for (Node& node : graph.nodes) {
    std::optional<Node> replacement = find(node, wiring);
    if (!replacement) continue;
    if (replacement->name.empty()) replacement->name = node.name;
    replacement->outputs = node.outputs;
    node = *std::move(replacement);
  }
}

}  // namespace

void replace_with_standard_operators(Graph& graph) {
  replace_nodes(graph, std::bind_front(by_rules, standard_rules()));
}

void replace_with_own_operators(Graph& graph) {
  replace_nodes(graph, std::bind_front(by_rules, root_mean_square_rules()));
  replace_nodes(graph, between_quantizers);
  replace_nodes(graph, scaled_integer_product);
  replace_nodes(graph, exported_attention);
}

}  // namespace llas_onnx
