// llas-onnx run.
#include <iomanip>
#include <iostream>
#include <llas/io/text.hpp>

#include "cli/file_series.hpp"
#include "cli/labels.hpp"
#include "cli/timing.hpp"
#include "onnx/commands/array_files.hpp"
#include "onnx/commands/classes.hpp"
#include "onnx/commands/dump.hpp"
#include "onnx/commands/inputs.hpp"

namespace llas_onnx {
namespace {

struct Cost {
  double seconds = 0;
  double operations = 0;
};

void print_profile(const Model& model, const Inputs& inputs) {
  constexpr int passes = 5;
  std::vector<std::pair<std::string, Cost>> by_node;
  std::map<std::string, Cost> by_operator;
  model.run(inputs);
  for (int pass = 0; pass < passes; ++pass) {
    std::size_t position = 0;
    model.run(inputs, [&](const NodeRun& node) {
      if (pass == 0) {
        const std::string shape =
            node.outputs.empty() ? "" : " " + to_string(shape_of(node.outputs[0].second));
        by_node.emplace_back(node.title + shape, Cost());
      }
      for (Cost* cost : {&by_node[position++].second, &by_operator[node.op]}) {
        cost->seconds += node.seconds / passes;
        cost->operations += node.operations / passes;
      }
    });
  }
  const auto print = [](const std::string& title, const Cost& cost) {
    std::cerr << std::setw(10) << cli::fixed(1e3 * cost.seconds, 3) << std::setw(10)
              << (cost.operations > 0 ? cli::fixed(cost.operations / cost.seconds / 1e9, 1) : "")
              << "  " << llas::printable(title) << '\n';
  };
  std::cerr << "        ms   GFLOP/s  node\n";
  for (const auto& [title, cost] : by_node) print(title, cost);
  std::cerr << "\n        ms   GFLOP/s  operator\n";
  for (const auto& [op, cost] : by_operator) print(op, cost);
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
    files.declare(uses, "--output-dir", names.first(model.outputs().size()),
                  [&](const std::string& name) { return names.contains(name); });
  }
  std::optional<Dump> dump;
  if (!options.dump_folder.empty()) dump.emplace(options, inputs, uses);

  const std::vector<Array> outputs = model.run(inputs);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (saves) files.save(names[i], [&](const std::string& path) { save_array(path, outputs[i]); });
    std::cout << llas::printable(model.outputs()[i].name) << ": " << name_of(type_of(outputs[i]))
              << ' ' << shape_of(outputs[i]) << '\n';
  }
  if (dump) dump->save();
  if (!outputs.empty() && (!options.image.empty() || !options.labels.empty()))
    print_classes(read_graph(options.model), outputs[0], labels, options);
  if (options.bench_passes > 0)
    std::cerr << "bench: " << cli::bench(options.bench_passes, [&] { model.run(inputs); }) << '\n';
  if (options.profile) print_profile(model, inputs);
  return 0;
}

}  // namespace llas_onnx
