// llas-onnx run.
#include <filesystem>
#include <iomanip>
#include <llas/io/atomic_file.hpp>
#include <sstream>

#include "cli/predictions.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

/// One label a line.
std::vector<std::string> read_labels(const std::string& path) {
  const llas::MappedFile file(path);
  std::string_view text = file.text();
  if (text.find('\0') != text.npos)
    file.reject("a list of labels", "it is UTF-16 or binary; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string> labels;
  std::istringstream lines{std::string(text.substr(0, text.find_last_not_of(" \t\r\n") + 1))};
  for (std::string line; std::getline(lines, line, text.find('\n') == text.npos ? '\r' : '\n');) {
    labels.push_back(line.substr(0, line.find_last_not_of(" \t\r") + 1));
  }
  return labels;
}

void print_classes(const Array& output, const Options& options) {
  Tensor<float> scores = to_doubles(to_stored(output)).astype<float>().flatten();
  require(!scores.empty(), "the first output is empty");
  const std::vector<std::string> labels =
      options.labels.empty() ? std::vector<std::string>() : read_labels(options.labels);
  require(options.labels.empty() || std::ssize(labels) == scores.size(),
          "'" + options.labels + "' has " + std::to_string(labels.size()) + " labels for " +
              std::to_string(scores.size()) + " classes");
  // Some models end in a softmax, which must not be applied twice.
  if (llas::min(scores) >= 0 && std::abs(llas::sum(scores) - 1) < 1e-4) scores = llas::log(scores);
  cli::print_predictions(
      cli::predict(scores, llas::softmax(scores), options.top_k, [&](Index index) {
        return labels.empty() ? "class " + std::to_string(index) : labels[index];
      }));
}

void dump_values(const Options& options, const Inputs& inputs) {
  const std::filesystem::path folder = options.dump_folder;
  std::filesystem::create_directories(folder);
  std::ostringstream listing;
  listing << "name\tfile\ttype\tshape\tminimum\tmaximum\n";
  const auto save = [&](const Node& /*node*/, const std::string& name, const Array& value) {
    save_array(folder / file_name_of(name), value);
    const Tensor<double> numbers = to_doubles(to_stored(value));
    listing << llas::printable(name) << '\t' << file_name_of(name) << '\t'
            << to_string(type_of(value)) << '\t' << numbers.shape() << '\t'
            << (numbers.empty() ? NAN : llas::min(numbers)) << '\t'
            << (numbers.empty() ? NAN : llas::max(numbers)) << '\n';
  };
  for (const auto& [name, value] : inputs) save({}, name, value);
  static_cast<void>(Model(options.model, {.optimize = false}).trace(inputs, save));
  llas::save_file(folder / "values.txt", listing.str());
}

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
  const Inputs inputs = read_inputs(model, options);
  const std::vector<Array> outputs = model.run(inputs);
  // A classified picture leaves no files unless a folder is named.
  const bool saves = options.image.empty() || !options.output_folder.empty();
  const std::filesystem::path folder = options.output_folder.empty() ? "." : options.output_folder;
  if (saves) std::filesystem::create_directories(folder);
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (saves) save_array(folder / ("output_" + std::to_string(i) + ".npy"), outputs[i]);
    std::cout << llas::printable(model.graph().outputs[i].name) << ": "
              << to_string(type_of(outputs[i])) << ' ' << shape_of(outputs[i]) << '\n';
  }
  if (!outputs.empty() && (!options.image.empty() || !options.labels.empty()))
    print_classes(outputs[0], options);
  if (!options.dump_folder.empty()) dump_values(options, inputs);
  if (options.bench_passes > 0)
    std::cerr << "bench: " << cli::bench(options.bench_passes, [&] { model.run(inputs); }) << '\n';
  if (options.profile) print_profile(model, inputs);
  return 0;
}

}  // namespace llas_onnx
