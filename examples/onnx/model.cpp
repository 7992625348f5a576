#include "onnx/model.hpp"

#include <chrono>

#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

/// Runs `action`, and names the node in any error.
void in_node(const Node& node, const auto& action) {
  try {
    action();
  } catch (const llas::Error& error) {
    throw llas::Error(node.title() + ": " + error.what(), error.kind());
  }
}

void mark_last_uses(Plan& plan) {
  std::set<int> later;
  for (const auto& output : plan.outputs) later.insert(output.first.slot);
  for (auto step = plan.steps.rbegin(); step != plan.steps.rend(); ++step) {
    if (!later.contains(step->slot)) {  // as when an operator wanted only a view's shape
      step->run = nullptr;
      continue;
    }
    for (const Source& operand : step->operands) {
      if (later.insert(operand.slot).second && operand.slot >= 0)
        step->last_uses.push_back(operand.slot);
    }
  }
  std::erase_if(plan.steps, [](const Step& step) { return !step.run; });
}

/// One pass over the graph with real tensors.
class Trace {
 public:
  Trace(const Graph& graph, const Inputs& inputs, const std::vector<Stored>& tensors,
        LayerCache* layers)
      : graph_(graph) {
    tracer_.layers = layers;
    tracer_.plan.nodes.resize(graph.nodes.size());
    for (const auto& [name, array] : inputs) {
      values_.insert(
          {name, {tensors[tracer_.slots], type_of(array), &tracer_, tracer_.slots, false}});
      ++tracer_.slots;
    }
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.reads()) ++reads_left_[name];
    }
    for (const Port& output : graph.outputs) ++reads_left_[output.name];
  }

  /// Gives the plan and the outputs.
  std::pair<Plan, std::vector<Array>> run(const Observer& observer) {
    for (const Node& node : graph_.nodes) {
      tracer_.node = &node - graph_.nodes.data();
      in_node(node, [&] { run_node(node); });
      for (const std::string& name : node.outputs) {
        if (observer && !name.empty()) observer(node, name, array_of(plain(find(name))));
        if (reads_left_[name] == 0) values_.erase(name);
      }
    }
    std::vector<Array> outputs;
    for (const Port& port : graph_.outputs) {
      const Value value = plain(find(port.name));
      tracer_.plan.outputs.emplace_back(value.source(), value.type);
      outputs.push_back(array_of(value));
    }
    tracer_.plan.slots = tracer_.slots;
    mark_last_uses(tracer_.plan);
    return {std::move(tracer_.plan), outputs};
  }

 private:
  static Array array_of(const Value& value) { return to_array(value.tensor, value.type); }

  /// An initializer is in memory only from its first reader to its last.
  const Value& find(const std::string& name) {
    if (!values_.contains(name)) {
      require(graph_.initializers.contains(name), "an input is missing");
      const Initializer& tensor = graph_.initializers.at(name);
      values_.insert({name, {tensor.load(), tensor.loaded_type(), &tracer_}});
    }
    return values_.at(name);
  }

  void run_node(const Node& node) {
    Call call(node, graph_.opset, tracer_,
              [this](const std::string& name) -> const Value& { return find(name); });
    const Value first = operators().at(node.op).lower(call);
    bool is_fixed = true;
    for (const std::string& name : node.reads()) {
      is_fixed = is_fixed && find(name).is_fixed;
      if (--reads_left_[name] == 0) values_.erase(name);
    }
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      Value output = i == 0 ? first : call.more_outputs[i - 1];
      output.is_fixed = is_fixed;
      tracer_.plan.nodes[tracer_.node].shapes.push_back(graph_shape(output));
      values_.insert_or_assign(node.outputs[i], output);
    }
  }

  const Graph& graph_;
  Tracer tracer_;
  std::map<std::string, Value> values_;
  std::map<std::string, int> reads_left_;
};

std::vector<Array> replay(const Graph& graph, const Plan& plan, std::vector<Stored> slots,
                          std::vector<double>* seconds) {
  slots.resize(plan.slots);
  const auto tensor_of = [&](const Source& source) {
    return source.slot < 0 ? &source.constant : &slots[source.slot];
  };
  if (seconds != nullptr) seconds->resize(graph.nodes.size());
  auto last = std::chrono::steady_clock::now();
  std::vector<const Stored*> operands;
  for (const Step& step : plan.steps) {
    operands.clear();
    for (const Source& source : step.operands) operands.push_back(tensor_of(source));
    in_node(graph.nodes[step.node], [&] { slots[step.slot] = step.run(operands); });
    for (const int slot : step.last_uses) slots[slot] = {};
    if (seconds == nullptr) continue;
    const auto before = std::exchange(last, std::chrono::steady_clock::now());
    (*seconds)[step.node] += std::chrono::duration<double>(last - before).count();
  }
  std::vector<Array> outputs;
  outputs.reserve(plan.outputs.size());
  for (const auto& [source, type] : plan.outputs)
    outputs.push_back(to_array(*tensor_of(source), type));
  return outputs;
}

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

bool fits(const Port& port, const Array& array) {
  const Shape& shape = shape_of(array);
  return type_of(array) == port.type() &&
         (!port.extents || std::equal(shape.begin(), shape.end(), port.extents->begin(),
                                      port.extents->end(), [](Index extent, const auto& declared) {
                                        return declared.index() == 1 ||
                                               std::get<Index>(declared) == extent;
                                      }));
}

}  // namespace

Model::Model(const std::string& path, const LoadOptions& options) : graph_(read_graph(path)) {
  require_supported(graph_, path);
  for (const std::string& name : options.keep) {
    const bool known = graph_.initializers.contains(name) ||
                       std::any_of(graph_.nodes.begin(), graph_.nodes.end(), [&](const Node& node) {
                         return std::count(node.outputs.begin(), node.outputs.end(), name) > 0;
                       });
    require(known && !name.empty(), "no node makes a value named '" + name + "'");
    graph_.outputs.push_back({name, 0, {}});
  }
  if (options.optimize) optimize(graph_);
}

std::vector<Port> Model::required_inputs() const {
  std::vector<Port> ports = graph_.inputs;
  std::erase_if(ports, [&](const Port& port) { return graph_.initializers.contains(port.name); });
  return ports;
}

std::vector<Stored> Model::checked(const Inputs& inputs) const {
  std::size_t known = 0;
  for (const Port& port : graph_.inputs) {
    const auto given = inputs.find(port.name);
    if (given == inputs.end()) {
      require(graph_.initializers.contains(port.name), "the input '" + port.name + "' is missing");
    } else if (++known; !fits(port, given->second)) {
      throw llas::Error("the input '" + port.name + "' is " + name_of(type_of(given->second)) +
                        " " + to_string(shape_of(given->second)) + ", not " + port.describe());
    }
  }
  require(known >= inputs.size(), "an input was given that the model does not have");
  std::vector<Stored> tensors;
  for (const auto& entry : inputs) tensors.push_back(to_stored(entry.second));
  return tensors;
}

std::vector<Array> Model::run(const Inputs& inputs, std::vector<double>* seconds) const {
  constexpr std::size_t most_plans = 64;
  std::vector<Stored> tensors = checked(inputs);
  std::string key;
  for (const auto& [name, array] : inputs) key += name + '\0' + to_string(shape_of(array));
  std::unique_lock lock(mutex_);
  if (!plans_.contains(key)) {
    auto [plan, outputs] = Trace(graph_, inputs, tensors, &layers_).run({});
    if (plans_.size() == most_plans) plans_.clear();
    if (!plan.depends_on_data) plans_[key] = std::make_shared<const Plan>(std::move(plan));
    return outputs;
  }
  const std::shared_ptr<const Plan> plan = plans_.at(key);
  lock.unlock();
  const llas::TensorPool::Scope reuse(pool_);
  return replay(graph_, *plan, std::move(tensors), seconds);
}

Plan Model::trace(const Inputs& inputs, const Observer& observer) const {
  return Trace(graph_, inputs, checked(inputs), nullptr).run(observer).first;
}

}  // namespace llas_onnx
