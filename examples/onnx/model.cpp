#include "onnx/model.hpp"

#include <algorithm>

#include "onnx/program.hpp"

namespace llas_onnx {
namespace {

void require_supported(const Graph& graph, const std::string& path) {
  constexpr std::size_t most_listed = 20;
  const std::vector<std::string> lines = find_unsupported(graph);
  std::string list;
  for (std::size_t i = 0; i < std::min(lines.size(), most_listed); ++i)
    list += (i == 0 ? "" : "; ") + lines[i];
  if (lines.size() > most_listed)
    list += "; and " + std::to_string(lines.size() - most_listed) +
            " more, which `llas-onnx info` lists";
  require(lines.empty(), "cannot run '" + path + "': " + list, ErrorKind::unsupported);
}

void add_output(Graph& graph, const std::string& name) {
  const auto makes_it = [&](const Node& node) {
    return std::ranges::count(node.outputs, name) > 0;
  };
  require(!name.empty() &&
              (graph.initializers.contains(name) || std::ranges::any_of(graph.nodes, makes_it)),
          "no node makes a value named '" + name + "'");
  graph.outputs.push_back({name, 0, {}});
}

bool fits(const Port& port, const Array& array) {
  const Shape& shape = shape_of(array);
  const auto agrees = [](Index extent, const auto& declared) {
    return declared.index() == 1 || std::get<Index>(declared) == extent;
  };
  return type_of(array) == port.type() &&
         (!port.extents || std::ranges::equal(shape, *port.extents, agrees));
}

}  // namespace

struct Model::Parts {
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<std::string> files;
  Inputs defaults;
  Program program;
  llas::TensorPool pool{};  ///< Without it, MobileNet spends an eighth of its time on fresh memory.
};

Model::Model(const std::string& path, const LoadOptions& options) {
  Graph graph = read_graph(path);
  require_supported(graph, path);
  for (const std::string& name : options.keep) add_output(graph, name);
  if (options.optimize) optimize(graph);
  Inputs defaults;
  for (const Port& port : graph.inputs) {
    if (port.has_default) defaults[port.name] = graph.initializers.at(port.name).load();
  }
  parts_ =
      std::make_shared<const Parts>(Parts{graph.inputs, graph.outputs, graph.files,
                                          std::move(defaults), compile(graph, options.optimize)});
}

const std::vector<Port>& Model::inputs() const { return parts_->inputs; }
const std::vector<Port>& Model::outputs() const { return parts_->outputs; }
const std::vector<std::string>& Model::files() const { return parts_->files; }

std::vector<Port> Model::required_inputs() const {
  std::vector<Port> ports = inputs();
  std::erase_if(ports, [](const Port& port) { return port.has_default; });
  return ports;
}

std::vector<Array> Model::run(const Inputs& inputs, const Observer& observer) const {
  std::vector<Value> arguments;
  std::size_t known = 0;
  for (const Port& port : parts_->inputs) {
    const auto given = inputs.find(port.name);
    if (given == inputs.end()) {
      require(port.has_default, "the input '" + port.name + "' is missing");
      arguments.emplace_back(parts_->defaults.at(port.name));
    } else if (++known; fits(port, given->second)) {
      arguments.emplace_back(given->second);
    } else {
      throw llas::Error("the input '" + port.name + "' is " + name_of(type_of(given->second)) +
                        " " + to_string(shape_of(given->second)) + ", not " + port.describe());
    }
  }
  if (known != inputs.size()) {
    for (const auto& given : inputs) {
      require(std::ranges::count(parts_->inputs, given.first, &Port::name) > 0,
              "the model has no input '" + given.first + "'");
    }
  }
  std::vector<Value> results = [&] {
    const llas::TensorPool::Scope reuse(parts_->pool);
    return parts_->program.run(std::move(arguments), observer);
  }();
  std::vector<Array> outputs;
  outputs.reserve(results.size());
  for (Value& value : results) outputs.push_back(dense_copy(plain(std::move(value))));
  return outputs;
}

}  // namespace llas_onnx
