#include "onnx/graph.hpp"

namespace llas_onnx {

void check_nesting(int depth) {
  if (depth <= most_nesting) return;
  throw llas::Error(
      "its graphs and functions are nested more than " + std::to_string(most_nesting) + " deep",
      ErrorKind::limit);
}

void check_entry_count(Index count) {
  if (count <= most_entries) return;
  throw llas::Error("its graph has more than " + std::to_string(most_entries) +
                        " nodes, initializers, inputs and outputs",
                    ErrorKind::limit);
}

std::vector<std::string> Node::operands() const {
  std::vector<std::string> names = inputs;
  for (const auto* more : {&absorbed.batch_norm, &absorbed.addends, &captures})
    names.insert(names.end(), more->begin(), more->end());
  return names;
}

std::vector<std::string> Node::reads() const {
  std::vector<std::string> names = operands();
  std::erase(names, "");
  return names;
}

std::vector<std::shared_ptr<Graph>> Node::subgraphs() const {
  std::vector<std::shared_ptr<Graph>> graphs;
  for (const auto& entry : attributes) {
    if (const auto* graph = std::get_if<std::shared_ptr<Graph>>(&entry.second))
      graphs.push_back(*graph);
  }
  return graphs;
}

void Node::drop_trailing_gaps() {
  for (auto* names : {&inputs, &outputs}) {
    while (!names->empty() && names->back().empty()) names->pop_back();
  }
}

std::string Node::title() const {
  return op + " '" + (name.empty() && !outputs.empty() ? outputs[0] : name) + "'";
}

}  // namespace llas_onnx
