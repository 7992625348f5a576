// From a graph to a Program.
#include <algorithm>

#include "onnx/program.hpp"

namespace llas_onnx {

/// A constant is in memory from its first reader to its last, and afterwards only if a step reads
/// it as it is. So weights are never held both plain and packed.
class Compiler final : Setup::Loader {
 public:
  Compiler(const Graph& graph, Index opset, bool folds)
      : graph_(graph), opset_(opset), folds_(folds) {
    for (const Port& input : graph.inputs) add_argument(input.name);
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.reads()) ++reads_left_[name];
    }
    for (const Port& output : graph.outputs) ++reads_left_[output.name];
  }

  Program finish() {
    for (const Node& node : graph_.nodes) {
      in_node(node.title(), [&] { add(node); });
      for (const std::string& name : node.reads()) {
        if (--reads_left_[name] == 0) loaded_.erase(name);
      }
    }
    for (const Port& output : graph_.outputs) program_.outputs_.push_back(source_of(output.name));
    mark_last_uses();
    return std::move(program_);
  }

 private:
  using Id = Program::Id;

  const Value* constant(const std::string& name) override {
    if (ids_.contains(name)) return nullptr;
    const auto [entry, is_new] = loaded_.try_emplace(name);
    if (is_new) entry->second = graph_.initializers.at(name).load();
    return &entry->second;
  }

  std::shared_ptr<const Program> compile(const Graph& subgraph, const Node& owner) override {
    Compiler inner(subgraph, opset_, folds_);
    std::set<std::string> made;
    for (const Node& node : subgraph.nodes) made.insert(node.outputs.begin(), node.outputs.end());
    for (const std::string& name : owner.captures) {
      // Another of the node's subgraphs may be the one that captures it, and this one have its own.
      const bool is_hidden =
          inner.ids_.contains(name) || subgraph.initializers.contains(name) || made.contains(name);
      if (const Value* value = constant(name); value == nullptr) {
        inner.add_argument(is_hidden ? "" : name);
      } else if (!is_hidden) {
        inner.loaded_[name] = *value;
      }
    }
    return std::make_shared<const Program>(inner.finish());
  }

  void add_argument(const std::string& name) {
    ids_[name] = program_.value_count_++;
    ++program_.argument_count_;
  }

  Program::Source source_of(const std::string& name) {
    if (ids_.contains(name)) return {ids_[name]};
    const auto [entry, is_new] =
        constant_ids_.try_emplace(name, static_cast<Id>(program_.constants_.size()));
    if (is_new) program_.constants_.push_back(*constant(name));
    return {entry->second, true};
  }

  void add(const Node& node) {
    Setup setup(node, opset_, this);
    Program::Step step{find_operator(node.op)->prepare(setup), {}, node.inputs.size()};
    if (const auto refusals = setup.refusals(); !refusals.empty())
      throw llas::Error(refusals[0] + " is not supported", ErrorKind::unsupported);
    std::vector<std::string> operands = node.operands();
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const bool is_capture = i + node.captures.size() >= operands.size();
      if (setup.keeps(i) || (is_capture && !ids_.contains(operands[i]))) operands[i].clear();
    }
    if (folds_ && setup.is_pure && fold(node, step.kernel, operands)) return;

    for (const std::string& name : operands)
      step.operands.push_back(name.empty() ? Program::Source() : source_of(name));
    for (const std::string& name : node.outputs)
      step.outputs.push_back(name.empty() ? Program::none : ids_[name] = program_.value_count_++);
    step.op = node.op;
    step.title = node.title();
    step.output_names = node.outputs;
    program_.steps_.push_back(std::move(step));
  }

  /// Runs a node if all its operands are constant, and says whether it did.
  bool fold(const Node& node, const Kernel& kernel, const std::vector<std::string>& names) {
    if (std::ranges::any_of(
            names, [&](const std::string& name) { return !name.empty() && ids_.contains(name); }))
      return false;
    std::vector<Call::Operand> operands(names.size());
    for (std::size_t i = 0; i < names.size(); ++i)
      operands[i].value = names[i].empty() ? nullptr : constant(names[i]);
    Call call(operands, node.inputs.size());
    std::vector<Value> results;
    try {
      results = kernel(call).values;
    } catch (const llas::Error&) {
      return false;  // it may lie in a branch that is never taken; if not, the run reports it
    }
    if (results.size() < node.outputs.size()) return false;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (reads_left_[node.outputs[i]] > 0) loaded_[node.outputs[i]] = std::move(results[i]);
    }
    return true;
  }

  void mark_last_uses() {
    std::vector<bool> is_read_later(program_.value_count_);
    const auto is_value = [](const Program::Source& source) {
      return source.id != Program::none && !source.is_constant;
    };
    for (const Program::Source& output : program_.outputs_) {
      if (is_value(output)) is_read_later[output.id] = true;
    }
    for (auto step = program_.steps_.rbegin(); step != program_.steps_.rend(); ++step) {
      for (const Id id : step->outputs) {
        if (id != Program::none && !is_read_later[id]) step->dead.push_back(id);
      }
      std::map<Id, int> uses;
      for (const Program::Source& source : step->operands) {
        if (is_value(source) && !is_read_later[source.id]) ++uses[source.id];
      }
      for (Program::Source& source : step->operands)
        source.is_last_use = is_value(source) && uses.contains(source.id) && uses[source.id] == 1;
      for (const auto& entry : uses) {
        is_read_later[entry.first] = true;
        step->dead.push_back(entry.first);
      }
    }
  }

  const Graph& graph_;
  Index opset_;
  bool folds_;
  Program program_;
  std::map<std::string, Id> ids_;  ///< Of the values that are not constant.
  std::map<std::string, Id> constant_ids_;
  std::map<std::string, Value> loaded_;
  std::map<std::string, int> reads_left_;
};

Program compile(const Graph& graph, bool folds) {
  return Compiler(graph, graph.opset, folds).finish();
}

}  // namespace llas_onnx
