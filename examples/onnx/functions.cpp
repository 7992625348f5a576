#include "onnx/functions.hpp"

namespace llas_onnx {
namespace {

/// Copies a function's nodes for one call.
class Instance {
 public:
  /// The function's own values get names that start with `prefix`.
  Instance(const Function& function, const Node& call, std::string prefix, Index& entries)
      : function_(function), call_(call), prefix_(std::move(prefix)), entries_(entries) {
    if (call.inputs.size() > function.inputs.size() ||
        call.outputs.size() > function.outputs.size())
      throw llas::Error(call.title() + " has more inputs or outputs than its function");
    for (std::size_t i = 0; i < function.inputs.size(); ++i)
      names_[function.inputs[i]] = i < call.inputs.size() ? call.inputs[i] : "";
  }

  std::vector<Node> nodes() {
    std::vector<Node> forwarding;  // for an output that is an input, or another output
    for (std::size_t i = 0; i < call_.outputs.size(); ++i) {
      const std::string& name = call_.outputs[i];
      if (!name.empty() && !names_.emplace(function_.outputs[i], name).second)
        forwarding.push_back({"", "Identity", {renamed(function_.outputs[i])}, {name}});
    }
    std::vector<Node> copies = function_.nodes;
    for (Node& node : copies) adapt(node);
    copies.insert(copies.end(), forwarding.begin(), forwarding.end());
    return copies;
  }

 private:
  [[nodiscard]] std::string renamed(const std::string& name) const {
    const auto found = names_.find(name);
    return found != names_.end() ? found->second : name.empty() ? name : prefix_ + name;
  }

  void adapt(Node& node) {
    check_entry_count(++entries_);
    for (auto* names : {&node.inputs, &node.outputs}) {
      for (std::string& name : *names) name = renamed(name);
    }
    node.drop_trailing_gaps();
    for (auto& [name, attribute] : std::exchange(node.attributes, {})) {
      if (const auto* reference = std::get_if<AttributeReference>(&attribute)) {
        const auto& given = call_.has(reference->name) ? call_.attributes : function_.defaults;
        if (given.contains(reference->name))
          node.attributes[name] = copy_of(given.at(reference->name));
        continue;
      }
      if (auto* graph = std::get_if<std::shared_ptr<Graph>>(&attribute)) {
        *graph = std::make_shared<Graph>(**graph);
        adapt(**graph);
      }
      node.attributes[name] = std::move(attribute);
    }
  }

  void adapt(Graph& graph) {
    check_entry_count(entries_ += std::ssize(graph.inputs) + std::ssize(graph.outputs) +
                                  std::ssize(graph.initializers));
    for (auto* ports : {&graph.inputs, &graph.outputs}) {
      for (Port& port : *ports) port.name = renamed(port.name);
    }
    for (auto& [name, tensor] : std::exchange(graph.initializers, {}))
      graph.initializers[renamed(name)] = std::move(tensor);
    for (Node& node : graph.nodes) adapt(node);
  }

  /// Later passes change graphs in place, so no two nodes may share one.
  Attribute copy_of(const Attribute& attribute) {
    const auto* graph = std::get_if<std::shared_ptr<Graph>>(&attribute);
    if (graph == nullptr) return attribute;
    auto copy = std::make_shared<Graph>(**graph);
    for (Node& node : copy->nodes) {
      check_entry_count(++entries_);
      for (auto& entry : node.attributes) entry.second = copy_of(entry.second);
    }
    return copy;
  }

  const Function& function_;
  const Node& call_;
  std::string prefix_;
  Index& entries_;
  std::map<std::string, std::string> names_;
};

struct Inliner {
  const Functions& functions;
  Index calls = 0;
  Index entries = 0;

  void append(std::vector<Node> nodes, int depth, std::vector<Node>& to) {
    check_nesting(depth);
    for (Node& node : nodes) {
      if (const auto function = functions.find(node.op); function != functions.end()) {
        check_entry_count(++entries);
        append(
            Instance(function->second, node, "function " + std::to_string(++calls) + "/", entries)
                .nodes(),
            depth + 1, to);
        continue;
      }
      for (const std::shared_ptr<Graph>& graph : node.subgraphs())
        append(std::exchange(graph->nodes, {}), depth + 1, graph->nodes);
      to.push_back(std::move(node));
    }
  }
};

}  // namespace

void inline_functions(Graph& graph, const Functions& functions) {
  if (!functions.empty()) Inliner{functions}.append(std::exchange(graph.nodes, {}), 1, graph.nodes);
}

}  // namespace llas_onnx
