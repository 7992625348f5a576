#include "onnx/commands/classes.hpp"

#include "cli/predictions.hpp"
#include "onnx/value.hpp"

namespace llas_onnx {
namespace {

constexpr float rounding = 1e-3F;

/// A value that mixes two of these is of the later kind.
enum class Meaning { constant, probabilities, logits };

/// The tensors of the file, under the name of each value that holds one, perhaps transposed.
using Constants = std::map<std::string, Initializer>;

void note_constant(const Node& node, Constants& constants) {
  if (node.op == "Constant" && node.has("value"))
    constants[node.outputs[0]] = node.get("value", Initializer());
  const std::set<std::string> keeping{"Cast", "Identity", "Transpose"};
  if (keeping.contains(node.op) && constants.contains(node.inputs[0]))
    constants[node.outputs[0]] = constants.at(node.inputs[0]);
}

/// Whether a product only groups or averages: its matrix holds zeros and ones, or shares that add
/// up to at most 1, and nothing is added.
bool only_groups(const Node& node, const Constants& constants) {
  if ((node.op != "MatMul" && node.op != "Gemm" && node.op != "Conv") ||
      node.get("alpha", 1.0F) != 1)
    return false;
  const auto values = [&](const std::string& name) {
    return constants.contains(name) ? to_doubles(constants.at(name).load()) : Tensor<double>();
  };
  for (const std::string& name : node.reads()) {
    if (name == node.inputs[0] || name == node.inputs[1]) continue;
    if (!constants.contains(name) || llas::any(values(name))) return false;
  }
  const Tensor<double> weights = values(node.inputs[constants.contains(node.inputs[0]) ? 0 : 1]);
  if (weights.empty() || weights.rank() == 0 || llas::min(weights) < 0) return false;
  const Tensor<double> matrix = weights.reshape({weights.shape(0), -1});
  return llas::array_equal(matrix, llas::sign(matrix)) ||
         llas::max(llas::sum(matrix, 0)) <= 1 + rounding ||
         llas::max(llas::sum(matrix, 1)) <= 1 + rounding;
}

/// Whether every way from the inputs to the first output passes a softmax or a sigmoid after its
/// last product that does more than group. The numbers cannot tell: logits may happen to add up to
/// 1, and sigmoids need not.
bool gives_probabilities(const Graph& graph) {
  // Exp stands for either of them written out.
  const std::set<std::string> squashing{"Exp", "HardSigmoid", "Sigmoid", "Softmax"};
  const std::set<std::string> scoring{"Conv",
                                      "ConvInteger",
                                      "ConvTranspose",
                                      "Gemm",
                                      "Log",
                                      "LogSoftmax",
                                      "MatMul",
                                      "MatMulInteger",
                                      "QLinearConv",
                                      "QLinearMatMul",
                                      "com.microsoft.MatMulNBits",
                                      "llas.QLinearGemm"};
  std::map<std::string, Meaning> meanings;
  std::map<std::string, std::string> sum_of;
  Constants constants = graph.initializers;
  for (const Port& input : graph.inputs) {
    if (!graph.initializers.contains(input.name)) meanings[input.name] = Meaning::logits;
  }
  for (const Node& node : graph.nodes) {
    note_constant(node, constants);
    Meaning meaning = Meaning::constant;
    for (const std::string& name : node.reads()) meaning = std::max(meaning, meanings[name]);
    if (node.op == "ReduceSum") sum_of[node.outputs[0]] = node.inputs[0];
    const bool normalizes = node.op == "Div" && sum_of[node.inputs[1]] == node.inputs[0];
    if (meaning == Meaning::constant || node.op == "Shape") continue;
    if (squashing.contains(node.op) || normalizes) meaning = Meaning::probabilities;
    if (meaning == Meaning::probabilities && scoring.contains(node.op) &&
        !only_groups(node, constants))
      meaning = Meaning::logits;
    for (const std::string& name : node.outputs) meanings[name] = meaning;
  }
  return meanings[graph.outputs[0].name] == Meaning::probabilities;
}

Tensor<float> probabilities_of(const Tensor<float>& scores, const Graph& graph) {
  if (!gives_probabilities(graph))
    return scores.size() == 1 ? 1 / (1 + llas::exp(-scores)) : llas::softmax(scores);
  require(!llas::any(scores < -rounding) && !llas::any(scores > 1 + rounding),
          "the first output comes from a softmax or a sigmoid, but does not lie between 0 and 1");
  return scores;
}

}  // namespace

void print_classes(const Graph& graph, const Array& output, const std::vector<std::string>& labels,
                   const Options& options) {
  const Tensor<float> scores = Value(output).as<float>().flatten();
  const std::string subject = options.image.empty() ? "the inputs" : "'" + options.image + "'";
  const std::string not_a_number = "the model gives NaN or an infinity for " + subject;
  require(!llas::any(llas::isnan(scores)), not_a_number);
  const Shape& shape = shape_of(output);
  const auto long_axes =
      std::count_if(shape.begin(), shape.end(), [](Index extent) { return extent > 1; });
  if (!is_real(type_of(output)) || scores.empty() || long_axes > 1) {
    const std::string reason = "the first output is " + name_of(type_of(output)) + " " +
                               to_string(shape) + ", not a row of class scores";
    require(options.labels.empty(), reason);
    std::cerr << "no classes are printed: " << reason << '\n';
    return;
  }
  require(options.labels.empty() || std::ssize(labels) == scores.size(),
          "'" + options.labels + "' has " + std::to_string(labels.size()) + " labels for " +
              std::to_string(scores.size()) + " classes");
  const Tensor<float> probabilities = probabilities_of(scores, graph);
  require(!llas::any(llas::isnan(probabilities)), not_a_number);
  cli::print_predictions(cli::predict(scores, probabilities, options.top_k, [&](Index index) {
    return labels.empty() ? "class " + std::to_string(index) : labels[index];
  }));
}

}  // namespace llas_onnx
