// llas-onnx ops, info and dot.
#include <iostream>

#include "cli/timing.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/commands/literal.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

/// Text for a quoted label of dot's, which heeds backslashes and HTML's entities.
std::string dot_text(const std::string& text) {
  std::string escaped;
  for (const char c : llas::printable(text.substr(0, 1000))) {
    if (c == '"' || c == '\\') escaped += '\\';
    escaped += c == '&' ? "&amp;" : std::string(1, c);
  }
  return escaped;
}

std::string label_of(const Node& node) {
  std::string label = dot_text(node.op);
  if (!node.absorbed.batch_norm.empty()) label += " + BatchNorm";
  for (std::size_t i = 0; i < node.absorbed.addends.size(); ++i) label += " + Add";
  if (node.absorbed.activation != llas::Activation::none) {
    const std::string activation = literal(node.absorbed.activation);
    label += " + " + activation.substr(activation.rfind(':') + 1);
  }
  return node.name.empty() ? label : label + "\\n" + dot_text(node.name);
}

/// The shape of each value for which one is known, as text.
using ShapeTexts = std::map<std::string, std::string>;

void print_dot(const Graph& graph, ShapeTexts shapes) {
  std::map<std::string, std::string> makers;  // the vertex of each value
  const auto vertex = [](const std::string& id, const std::string& label, const char* style) {
    std::cout << "  " << id << " [label=\"" << label << '"' << style << "];\n";
  };
  const auto edge = [&](const std::string& value, const std::string& id) {
    if (makers.contains(value))
      std::cout << "  " << makers[value] << " -> " << id << " [label=\" " << dot_text(shapes[value])
                << "\"];\n";
  };
  std::cout << "digraph model {\n  node [shape=box, fontname=Helvetica];\n  edge "
               "[fontname=Helvetica, fontsize=10];\n";
  for (const Port& port : graph.inputs) {
    if (graph.initializers.contains(port.name)) continue;
    const std::string id = "input" + std::to_string(makers.size());
    vertex(id, dot_text(port.name) + "\\n" + dot_text(port.describe()), ", shape=ellipse");
    makers[port.name] = id;
  }
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    const Node& node = graph.nodes[i];
    if (node.op == "Constant") continue;  // like the initializers, they would hide the flow
    const std::string id = "node" + std::to_string(i);
    vertex(id, label_of(node), "");
    for (const std::string& name : node.reads()) edge(name, id);
    for (const std::string& name : node.outputs) makers[name] = id;
  }
  for (std::size_t i = 0; i < graph.outputs.size(); ++i) {
    vertex("output" + std::to_string(i), dot_text(graph.outputs[i].name), ", shape=ellipse");
    edge(graph.outputs[i].name, "output" + std::to_string(i));
  }
  std::cout << "}\n";
}

ShapeTexts declared_shapes(const Graph& graph) {
  ShapeTexts shapes;
  for (const auto* ports : {&graph.described, &graph.inputs, &graph.outputs}) {
    for (const Port& port : *ports) {
      const std::string text = port.describe();
      if (port.extents) shapes[port.name] = text.substr(text.find('('));
    }
  }
  return shapes;
}

/// What a run on zeros, at the shapes of --shape, shows.
struct SampleRun {
  Inputs inputs;
  ShapeTexts shapes;
  double operations = 0;

  explicit SampleRun(const Options& options) {
    const Model model(options.model, {.optimize = options.optimized});
    inputs = sample_inputs(model, options);
    for (const auto& [name, array] : inputs) shapes[name] = to_string(shape_of(array));
    model.run(inputs, [&](const NodeRun& node) {
      for (const auto& [name, array] : node.outputs) shapes[name] = to_string(shape_of(array));
      operations += node.operations;
    });
  }
};

}  // namespace

int ops_command(const Options& /*options*/) {
  for (const std::string& name : operator_names()) std::cout << name << '\n';
  return 0;
}

int info_command(const Options& options) {
  const Graph graph = read_graph(options.model);
  std::cout << "opset: " << graph.opset << '\n';
  for (const Port& port : graph.inputs) {
    if (!graph.initializers.contains(port.name))
      std::cout << llas::printable("input " + port.name + ": " + port.describe()) << '\n';
  }
  for (const Port& port : graph.outputs)
    std::cout << llas::printable("output " + port.name + ": " + port.describe()) << '\n';
  std::map<std::string, int> counts;
  for (const Node& node : graph.nodes) ++counts[node.op];
  std::cout << "nodes: " << graph.nodes.size() << '\n';
  for (const auto& [op, count] : counts)
    std::cout << "  " << llas::printable(op) << ": " << count << '\n';
  double parameters = 0;
  for (const auto& entry : graph.initializers)
    parameters += static_cast<double>(entry.second.shape.numel());
  std::cout << "parameters: " << cli::fixed(parameters, 0) << '\n';

  const std::vector<std::string> unsupported = find_unsupported(graph);
  for (const std::string& line : unsupported)
    std::cout << "unsupported: " << llas::printable(line) << '\n';
  if (!unsupported.empty() || options.shapes.empty()) return 0;
  const SampleRun run(options);
  std::cout << "operations in products and convolutions: " << cli::fixed(run.operations, 0);
  for (const auto& [name, array] : run.inputs)
    std::cout << ", " << llas::printable(name) << " being " << shape_of(array);
  std::cout << '\n';
  return 0;
}

int dot_command(const Options& options) {
  Graph graph = read_graph(options.model);
  ShapeTexts shapes = options.shapes.empty() ? declared_shapes(graph) : SampleRun(options).shapes;
  if (options.optimized) {
    if (const auto unsupported = find_unsupported(graph); !unsupported.empty())
      throw llas::Error("cannot optimize it: " + unsupported[0], ErrorKind::unsupported);
    optimize(graph);
  }
  print_dot(graph, std::move(shapes));
  return 0;
}

}  // namespace llas_onnx
