// llas-onnx run.
#include <iomanip>
#include <iostream>
#include <llas/io/text.hpp>

#include "cli/file_series.hpp"
#include "cli/labels.hpp"
#include "cli/timing.hpp"
#include "onnx/commands/classes.hpp"
#include "onnx/commands/dump.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

void print_profile(const Model& model, const Inputs& inputs) {
  constexpr int passes = 5;
  const std::vector<NodeFacts> facts = model.trace(inputs).nodes;
  std::vector<double> seconds;
  model.run(inputs);
  for (int i = 0; i < passes; ++i) model.run(inputs, &seconds);
  require(seconds.size() == facts.size(),
          "a model whose shapes depend on its data cannot be profiled");
  const auto print = [](const std::string& title, double time, double operations) {
    std::cerr << std::setw(10) << cli::fixed(1e3 * time / passes, 3) << std::setw(10)
              << (operations > 0 ? cli::fixed(operations * passes / time / 1e9, 1) : "") << "  "
              << llas::printable(title) << '\n';
  };
  std::map<std::string, std::pair<double, double>> by_operator;
  std::cerr << "        ms   GFLOP/s  node\n";
  for (std::size_t i = 0; i < facts.size(); ++i) {
    if (seconds[i] == 0) continue;  // folded into constants
    const Node& node = model.graph().nodes[i];
    print(node.title() + " " + to_string(facts[i].shapes[0]), seconds[i], facts[i].operations);
    by_operator[node.op].first += seconds[i];
    by_operator[node.op].second += facts[i].operations;
  }
  std::cerr << "\n        ms   GFLOP/s  operator\n";
  for (const auto& [op, total] : by_operator) print(op, total.first, total.second);
}

}  // namespace

int run_command(const Options& options) {
  const Model model(options.model, {.keep = options.keep});
  cli::FileUses uses = files_read(model, options);
  const Inputs inputs = read_inputs(model, options);
  const auto labels =
      options.labels.empty() ? std::vector<std::string>() : cli::read_labels(options.labels);

  // A classified picture leaves no files unless a folder is named.
  const bool saves = options.image.empty() || !options.output_folder.empty();
  const std::string folder = options.output_folder.empty() ? "." : options.output_folder;
  const cli::NumberedNames names{"output_", ".npy"};
  cli::FileSeries files(folder, "outputs");
  if (saves) {
    uses.makes_folder("--output-dir", folder);
    files.declare(uses, "--output-dir", names.first(model.graph().outputs.size()),
                  [&](const std::string& name) { return names.contains(name); });
  }
  std::optional<Dump> dump;
  if (!options.dump_folder.empty()) dump.emplace(options, inputs, uses);

  const std::vector<Array> outputs = model.run(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (saves) files.save(names[i], [&](const std::string& path) { save_array(path, outputs[i]); });
    std::cout << llas::printable(model.graph().outputs[i].name) << ": "
              << name_of(type_of(outputs[i])) << ' ' << shape_of(outputs[i]) << '\n';
  }
  if (dump) dump->save();
  if (!outputs.empty() && (!options.image.empty() || !options.labels.empty()))
    print_classes(model.graph(), outputs[0], labels, options);
  if (options.bench_passes > 0)
    std::cerr << "bench: " << cli::bench(options.bench_passes, [&] { model.run(inputs); }) << '\n';
  if (options.profile) print_profile(model, inputs);
  return 0;
}

}  // namespace llas_onnx
