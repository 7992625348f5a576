// llas-onnx emit-cpp: the walk over the graph.
#include <algorithm>
#include <iostream>

#include "onnx/commands/emit/generated_files.hpp"
#include "onnx/commands/emit/writer.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/program.hpp"

namespace llas_onnx {
namespace emit {
namespace {

const Writer* find_writer(const std::string& op) {
  static const std::map<std::string, Writer> writers = [] {
    std::map<std::string, Writer> all;
    for (const auto family :
         {elementwise_writers, layer_writers, layout_writers, reduction_writers}) {
      for (const Writer& writer : family()) all.emplace(writer.op, writer);
    }
    return all;
  }();
  return writers.contains(op) ? &writers.at(op) : nullptr;
}

/// Runs each node on the sample inputs. What depends only on constants and shapes is a constant,
/// whatever its operator, and the rest is written.
class Walk final : Setup::Loader {
 public:
  Walk(const Graph& graph, const Inputs& inputs) : graph_(graph) {
    for (const Port& port : graph.inputs) {
      if (port.has_default) continue;
      const Value sample = inputs.at(port.name);
      note(port.name, sample, source_.add_input(port.name, sample));
    }
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.reads()) last_readers_[name] = &node;
    }
    for (const Port& output : graph.outputs) last_readers_[output.name] = nullptr;
    for (const Node& node : graph.nodes) {
      in_node(node.title() + " cannot be emitted", [&] { add(node); });
      for (const std::string& name : node.reads()) {
        if (last_readers_[name] == &node) samples_.erase(name);
      }
    }
  }

  void save(const GeneratedFiles& files) {
    std::vector<DType> input_types;
    for (const Port& port : graph_.inputs) {
      if (!port.has_default) input_types.push_back(port.type());
    }
    std::vector<Term> outputs;
    outputs.reserve(graph_.outputs.size());
    for (const Port& port : graph_.outputs) outputs.push_back(term(port.name));
    files.save(source_.text(outputs), main_program(input_types, outputs.size()), source_.weights());
  }

 private:
  const Value* constant(const std::string& name) override {
    return variables_.contains(name) ? nullptr : &sample(name);
  }

  std::shared_ptr<const Program> compile(const Graph& /*subgraph*/,
                                         const Node& /*owner*/) override {
    throw llas::Error("emit-cpp writes no control flow", ErrorKind::unsupported);
  }

  const Value& sample(const std::string& name) {
    if (!samples_.contains(name)) samples_[name] = graph_.initializers.at(name).load();
    return samples_[name];
  }

  Term term(const std::string& name) {
    if (variables_.contains(name)) return variables_[name];
    if (!members_.contains(name)) members_[name] = source_.add_constant(sample(name));
    return members_[name];
  }

  /// A tensor without elements is constant too.
  void note(const std::string& name, const Value& value, const Term& variable) {
    samples_[name] = value;
    if (value.size() > 0) variables_[name] = variable;
  }

  /// Null if the node's outputs are constant.
  [[nodiscard]] const Writer* writer_for(const Node& node) const {
    const auto varies = [&](const std::string& name) { return variables_.contains(name); };
    if (node.op == "Shape" || node.op == "Size" || std::ranges::none_of(node.reads(), varies))
      return nullptr;
    const Writer* writer = find_writer(node.op);
    require(writer != nullptr, "emit-cpp lacks the operator", ErrorKind::unsupported);
    for (const std::size_t index : writer->fixed)
      require(index >= node.inputs.size() || !varies(node.inputs[index]),
              "its shape depends on the inputs' values", ErrorKind::unsupported);
    return writer;
  }

  void add(const Node& node) {
    Setup setup(node, graph_.opset, this);
    const Kernel kernel = find_operator(node.op)->prepare(setup);
    require(setup.is_pure, "its outputs differ from run to run", ErrorKind::unsupported);
    const Writer* writer = writer_for(node);
    std::vector<Call::Operand> operands;
    for (const std::string& name : node.operands())
      operands.push_back({name.empty() ? nullptr : &sample(name)});
    Call call(operands, node.inputs.size());
    const std::vector<Value> results = kernel(call).values;
    require(results.size() >= node.outputs.size(), "it gives fewer outputs than it names");
    if (writer != nullptr && std::ranges::any_of(results, &Value::size))
      return write(*writer, {setup, call, results, source_,
                             [&](const std::string& name) { return term(name); }});
    for (std::size_t i = 0; i < node.outputs.size(); ++i) samples_[node.outputs[i]] = results[i];
  }

  void write(const Writer& writer, const Site& site) {
    const Node& node = site.node.node;
    source_.start_section(node.title() + ": " + to_string(site.output_shape()));
    const std::vector<Term> terms = writer.write(site).terms;
    for (std::size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i].empty()) continue;
      require_writable(i < terms.size(), "its output " + std::to_string(i));
      Term output = cast(terms[i], site.results[i].type());
      output.rank = site.results[i].rank();
      const bool is_named = output.code.find('.') == std::string::npos;
      note(node.outputs[i], site.results[i], is_named ? output : site.line(output, "$0", output));
    }
  }

  const Graph& graph_;
  ModelSource source_;
  std::map<std::string, Value> samples_;
  std::map<std::string, const Node*> last_readers_;
  std::map<std::string, Term> variables_;  ///< The values that are not constant.
  std::map<std::string, Term> members_;    ///< The constants that the code reads as they are.
};

}  // namespace
}  // namespace emit

/// The usual cause of a failure is a symbolic extent that was taken as 1.
static emit::Walk walk_at_fixed_shapes(const Graph& graph, const Inputs& inputs) try {
  return {graph, inputs};
} catch (const llas::Error& error) {
  if (error.kind() != ErrorKind::invalid_argument) throw;
  std::string message = error.what();
  for (const auto& [name, array] : inputs)
    message += "; " + name + " has shape " + to_string(shape_of(array));
  throw llas::Error(message + ", which --shape changes");
}

int emit_command(const Options& options) {
  const Model model(options.model);
  cli::FileUses uses = files_read(model, options);
  const GeneratedFiles files(options.output_folder, uses);
  const Inputs inputs = sample_inputs(model, options);
  require(inputs.size() == model.required_inputs().size(),
          "an input that has a default cannot be given here");
  Graph graph = read_graph(options.model);
  optimize(graph, /*only_standard=*/true);
  emit::Walk walk = walk_at_fixed_shapes(graph, inputs);
  model.run(inputs);  // checks their shapes against the declared ones; the walk has refused loops
  walk.save(files);
  for (const auto& [name, array] : inputs)
    std::cout << llas::printable(name) << " is fixed at " << shape_of(array) << '\n';
  std::cout << "wrote model.hpp, weights.safetensors and main.cpp to "
            << llas::printable(options.output_folder) << '\n';
  return 0;
}

}  // namespace llas_onnx
