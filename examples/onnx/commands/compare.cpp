// llas-onnx check and diff.
#include <algorithm>
#include <filesystem>
#include <iostream>

#include "onnx/commands/array_files.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/commands/literal.hpp"
#include "onnx/graph.hpp"
#include "onnx/value.hpp"

namespace llas_onnx {
namespace {

namespace fs = std::filesystem;

/// A dangling link counts, so that reading it gives an error and it is not passed over.
bool is_listed(const fs::path& path) { return fs::exists(fs::symlink_status(path)); }

/// |actual - expected|, where equal infinities and two NaN count as equal and one NaN as infinitely
/// far.
Tensor<double> distances(const Tensor<double>& actual, const Tensor<double>& expected) {
  return llas::map(actual, expected, [](double a, double b) {
    if (a == b || (std::isnan(a) && std::isnan(b))) return 0.0;
    return std::isfinite(a - b) ? std::abs(a - b) : HUGE_VAL;
  });
}

Tensor<double> finite_sizes(const Tensor<double>& x) {
  return llas::map(x, [](double value) { return std::isfinite(value) ? std::abs(value) : 0; });
}

/// What is wrong with an output, or "".
std::string fault_of(const Value& actual, const Value& expected, const Options& options) {
  if (actual.type() != expected.type() || actual.shape() != expected.shape()) {
    return "is " + name_of(actual.type()) + " " + to_string(actual.shape()) + ", not " +
           name_of(expected.type()) + " " + to_string(expected.shape());
  }
  const Tensor<double> errors = distances(actual.as<double>(), expected.as<double>());
  const bool right =
      is_real(expected.type())
          ? llas::all(errors <= options.absolute_tolerance +
                                    options.tolerance * finite_sizes(expected.as<double>()))
          : llas::array_equal(actual.as<Index>(), expected.as<Index>());
  return right ? "" : "is off by up to " + literal(llas::max(errors));
}

/// Runs the model on other values of the same shapes, so that whatever it wrongly keeps from one
/// run spoils the next. They are halved, as some of them may be sizes or counts.
void run_on_other_values(const Model& model, Inputs inputs) {
  for (auto& entry : inputs) {
    const DType type = type_of(entry.second);
    const auto other = [&](double x) {
      return x == 0 ? 1 : is_real(type) ? x / 2 : std::trunc(x / 2);
    };
    entry.second = cast(Array(llas::map(to_doubles(entry.second), other)), type);
  }
  try {
    model.run(inputs);
  } catch (const llas::Error&) {
    return;  // the model need not accept them
  }
}

bool draws_random_numbers(const Graph& graph) {
  return std::ranges::any_of(graph.nodes, [](const Node& node) {
    return node.op.starts_with("Random") || node.op == "Bernoulli" || node.op == "Multinomial" ||
           std::ranges::any_of(node.subgraphs(),
                               [](const auto& inner) { return draws_random_numbers(*inner); });
  });
}

/// Whether an output changes from run to run. A few coin tosses may well come out the same twice.
bool varies(const Model& model, const Inputs& inputs, std::size_t output) {
  const Tensor<double> first = to_doubles(model.run(inputs)[output]);
  for (int run = 0; run < 16; ++run) {
    const Tensor<double> again = to_doubles(model.run(inputs)[output]);
    if (again.shape() != first.shape() || llas::any(distances(again, first))) return true;
  }
  return false;
}

struct Verdict {
  std::string word = "passed";
  std::string detail{};
};

Verdict judge(const fs::path& folder, const Options& options) {
  const Model model(folder / "model.onnx");
  Verdict verdict;
  const std::vector<Port> ports = model.required_inputs();
  const auto data_set = [&](int set) { return folder / ("test_data_set_" + std::to_string(set)); };
  require(is_listed(data_set(0)), "it has no test_data_set_0");
  for (int set = 0; is_listed(data_set(set)); ++set) {
    const auto file = [&](const std::string& stem, std::size_t index) {
      return data_set(set) / (stem + std::to_string(index) + ".pb");
    };
    const auto tensor = [&](const std::string& stem, std::size_t index) {
      return read_tensor_file(file(stem, index)).load();
    };
    Inputs inputs;
    std::size_t count = 0;
    for (const Port& port : ports) inputs[port.name] = tensor("input_", count++);
    for (const Port& port : model.inputs()) {  // further files replace the defaults
      if (port.has_default && is_listed(file("input_", count)))
        inputs[port.name] = tensor("input_", count++);
    }
    for (int pass = 0; pass < 2; ++pass) {
      run_on_other_values(model, inputs);
      const std::vector<Array> outputs = model.run(inputs);
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const Array expected = tensor("output_", i);
        const std::string fault = fault_of(outputs[i], expected, options);
        if (fault.empty()) continue;
        const std::string name = "'" + model.outputs()[i].name + "' ";
        if (type_of(outputs[i]) != type_of(expected) ||
            shape_of(outputs[i]) != shape_of(expected) ||
            !draws_random_numbers(read_graph(folder / "model.onnx")) || !varies(model, inputs, i))
          return {"wrong", name + fault};
        verdict = {"random", name + "has the right type and shape"};
      }
    }
  }
  return verdict;
}

/// The folder itself if it is one test, or else the tests in it.
std::set<fs::path> tests_in(const fs::path& folder) {
  if (is_listed(folder / "model.onnx")) return {folder};
  require(fs::is_directory(folder), "'" + folder.string() + "' is not a folder");
  std::set<fs::path> tests;
  for (const fs::path& entry : fs::directory_iterator(folder)) {
    if (is_listed(entry / "model.onnx") || !fs::exists(entry)) tests.insert(entry);
  }
  require(!tests.empty(), "'" + folder.string() + "' holds no model.onnx");
  return tests;
}

}  // namespace

int check_command(const Options& options) {
  std::map<std::string, int> counts;
  for (const std::string& folder : options.test_folders) {
    for (const fs::path& test : tests_in(folder)) {
      Verdict verdict;
      try {
        verdict = judge(test, options);
      } catch (const llas::Error& error) {
        verdict = {error.kind() == ErrorKind::unsupported ? "refused" : "failed", error.what()};
      }
      ++counts[verdict.word];
      const std::string detail = verdict.detail.empty() ? "" : ": " + verdict.detail;
      std::cout << verdict.word << ' ' << llas::printable(test.string() + detail) << '\n';
    }
  }
  std::cout << counts["passed"] << " passed, " << counts["refused"] << " refused, "
            << counts["wrong"] << " wrong";
  for (const char* rare : {"failed", "random"}) {
    if (counts[rare] > 0) std::cout << ", " << counts[rare] << ' ' << rare;
  }
  std::cout << '\n';
  return counts["refused"] + counts["wrong"] + counts["failed"] == 0 ? 0 : 1;
}

int diff_command(const Options& options) {
  const Model model(options.model, {.optimize = false});
  int compared = 0;
  std::string first_difference;
  const auto compare = [&](const NodeRun& node, const std::string& name, const Array& value) {
    const fs::path file = fs::path(options.reference_folder) / file_name_of(name);
    if (!first_difference.empty() || !is_listed(file)) return;
    ++compared;
    const Tensor<double> actual = to_doubles(value);
    const Tensor<double> expected = to_doubles(load_array(file, type_of(value)));
    const std::string where = node.title + ": '" + name + "' ";
    if (actual.shape() != expected.shape()) {
      first_difference =
          where + "has shape " + to_string(actual.shape()) + ", not " + to_string(expected.shape());
    } else if (!actual.empty()) {
      const double error = llas::max(distances(actual, expected));
      const double size = llas::max(finite_sizes(expected));
      if (error <= (is_real(type_of(value)) ? options.tolerance * size : 0)) return;
      first_difference =
          where + "is off by " + literal(error) + ", where the largest value is " + literal(size);
    }
  };
  model.run(read_inputs(model, options), [&](const NodeRun& node) {
    for (const auto& [name, value] : node.outputs) compare(node, name, value);
  });
  require(compared > 0, "'" + options.reference_folder + "' holds none of the model's values");
  std::cout << (first_difference.empty()
                    ? "all " + std::to_string(compared) + " saved values agree"
                    : "first difference at " + llas::printable(first_difference))
            << '\n';
  return first_difference.empty() ? 0 : 1;
}

}  // namespace llas_onnx
