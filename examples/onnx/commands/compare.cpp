// llas-onnx check and diff.
#include <filesystem>
#include <iostream>

#include "onnx/commands/inputs.hpp"
#include "onnx/operator.hpp"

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
std::string fault_of(const Array& output, const Initializer& wanted, const Options& options) {
  if (type_of(output) != wanted.loaded_type() || shape_of(output) != wanted.shape) {
    return "is " + name_of(type_of(output)) + " " + to_string(shape_of(output)) + ", not " +
           name_of(wanted.loaded_type()) + " " + to_string(wanted.shape);
  }
  const Stored actual = to_stored(output);
  const Stored expected = wanted.load();
  const Tensor<double> errors = distances(to_doubles(actual), to_doubles(expected));
  const bool right =
      is_real(wanted.loaded_type())
          ? llas::all(errors <= options.absolute_tolerance +
                                    options.tolerance * finite_sizes(to_doubles(expected)))
          : llas::array_equal(std::get<Tensor<Index>>(actual), std::get<Tensor<Index>>(expected));
  return right ? "" : "is off by up to " + literal(llas::max(errors));
}

/// What is wrong with the model's outputs on the folder's data sets, or "".
std::string fault_in_folder(const fs::path& folder, const Options& options) {
  const Model model(folder / "model.onnx");
  const std::vector<Port> ports = model.required_inputs();
  require(is_listed(folder / "test_data_set_0"), "it has no test_data_set_0");
  for (int set = 0; is_listed(folder / ("test_data_set_" + std::to_string(set))); ++set) {
    const auto tensor = [&](const std::string& stem, std::size_t index) {
      return read_tensor_file(folder / ("test_data_set_" + std::to_string(set)) /
                              (stem + std::to_string(index) + ".pb"));
    };
    Inputs inputs;
    for (std::size_t i = 0; i < ports.size(); ++i) {
      const Initializer input = tensor("input_", i);
      inputs[ports[i].name] = to_array(input.load(), input.loaded_type());
    }
    for (int pass = 0; pass < 2; ++pass) {  // the first makes the plan, and the second follows it
      const std::vector<Array> outputs = model.run(inputs);
      for (std::size_t i = 0; i < outputs.size(); ++i) {
        const std::string fault = fault_of(outputs[i], tensor("output_", i), options);
        if (!fault.empty()) return "'" + model.graph().outputs[i].name + "' " + fault;
      }
    }
  }
  return "";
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
      std::string verdict;
      std::string detail;
      try {
        detail = fault_in_folder(test, options);
        verdict = detail.empty() ? "passed" : "wrong";
      } catch (const llas::Error& error) {
        detail = error.what();
        verdict = error.kind() == ErrorKind::unsupported ? "refused" : "failed";
      }
      ++counts[verdict];
      std::cout << verdict << ' '
                << llas::printable(test.string() + (detail.empty() ? "" : ": " + detail)) << '\n';
    }
  }
  std::cout << counts["passed"] << " passed, " << counts["refused"] << " refused, "
            << counts["wrong"] << " wrong"
            << (counts["failed"] > 0 ? ", " + std::to_string(counts["failed"]) + " failed" : "")
            << '\n';
  return counts["refused"] + counts["wrong"] + counts["failed"] == 0 ? 0 : 1;
}

int diff_command(const Options& options) {
  const Model model(options.model, {.optimize = false});
  int compared = 0;
  std::string first_difference;
  const auto compare = [&](const Node& node, const std::string& name, const Array& value) {
    const fs::path file = fs::path(options.reference_folder) / file_name_of(name);
    if (!first_difference.empty() || !is_listed(file)) return;
    ++compared;
    const Tensor<double> actual = to_doubles(to_stored(value));
    const Tensor<double> expected = to_doubles(to_stored(load_array(file, type_of(value))));
    const std::string where = node.title() + ": '" + name + "' ";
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
  static_cast<void>(model.trace(read_inputs(model, options), compare));
  require(compared > 0, "'" + options.reference_folder + "' holds none of the model's values");
  std::cout << (first_difference.empty()
                    ? "all " + std::to_string(compared) + " saved values agree"
                    : "first difference at " + llas::printable(first_difference))
            << '\n';
  return first_difference.empty() ? 0 : 1;
}

}  // namespace llas_onnx
