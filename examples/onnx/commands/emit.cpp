// llas-onnx emit-cpp: a plan as C++.
#include <iostream>
#include <llas/io/safetensors.hpp>
#include <sstream>

#include "onnx/commands/generated_files.hpp"
#include "onnx/commands/inputs.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

/// A name from the model, with nothing in it that could end a comment or continue it.
std::string comment_text(std::string name) {
  for (char& c : name) {
    if (c < ' ' || c > '~' || c == '\\' || c == '?') c = '_';
  }
  return name;
}

class Emitter {
 public:
  Emitter(const Model& model, const Inputs& inputs)
      : model_(model), inputs_(inputs), plan_(model.trace(inputs)) {
    if (plan_.depends_on_data) {
      throw llas::Error(model.graph().nodes[*plan_.depends_on_data].title() +
                            " cannot be emitted: its shape depends on the inputs' values",
                        ErrorKind::unsupported);
    }
  }

  void save(const GeneratedFiles& files) {
    const std::string header = model_header();  // which collects the weights
    files.save(header, main_program(), weights_);
  }

 private:
  /// Adds a constant to the weights, and gives the expression that loads it.
  std::string load(const Stored& constant) {
    const std::string name = GeneratedFiles::weight_name(weights_.size());
    std::visit([&](const auto& tensor) { weights_.emplace_back(name, tensor); }, constant);
    return "weights.load<" + cpp_name(type_of(constant)) + ">(\"" + name + "\")";
  }

  /// A variable of run(), or a member that holds a constant.
  std::string name_of(const Source& source) {
    if (source.slot >= 0) return "v" + std::to_string(source.slot);
    const std::string name = GeneratedFiles::weight_name(weights_.size());
    add_member("llas::Tensor<" + cpp_name(type_of(source.constant)) + ">", name,
               load(source.constant));
    return name;
  }

  void add_member(const std::string& type, const std::string& name, const std::string& arguments) {
    members_ << "  " << type << ' ' << name << ";\n";
    initializers_ << ",\n        " << name << '(' << arguments << ')';
  }

  static std::string spelled(const Code& code,
                             const std::function<std::string(const Source&)>& name_of) {
    std::string text;
    auto source = code.sources.begin();
    for (const char c : code.text) text += c == '\1' ? name_of(*source++) : std::string(1, c);
    for (std::size_t at = 0; (at = text.find(".template ", at)) != text.npos;)
      text.erase(at + 1, 9);
    return text;
  }

  /// Writes the checks of the inputs, and gives the list of parameters.
  std::string take_inputs(std::ostream& body) const {
    std::string parameters;
    int position = 0;
    for (const Port& port : model_.required_inputs()) {
      const std::string name = "input" + std::to_string(position++);
      const Shape& shape = shape_of(inputs_.at(port.name));
      parameters += (parameters.empty() ? "const llas::Tensor<" : ", const llas::Tensor<") +
                    cpp_name(port.type()) + ">& " + name;
      body << "    // " << comment_text(port.name) << "\n    if (" << name
           << ".shape() != " << literal(shape) << ") {\n"
           << "      throw llas::Error(\"" << name << " must have shape " << shape
           << "\");\n    }\n"
           << "    [[maybe_unused]] auto v"
           << std::distance(inputs_.begin(), inputs_.find(port.name)) << " = " << name
           << (is_real(port.type()) ? "" : ".astype<llas::Index>()") << ";\n";
    }
    return parameters;
  }

  std::string model_header() {
    for (std::size_t i = 0; i < plan_.layers.size(); ++i) {
      const std::string text =
          spelled(plan_.layers[i], [&](const Source& source) { return load(source.constant); });
      const std::size_t open = text.find('(');
      add_member(text.substr(0, open), "layer" + std::to_string(i),
                 text.substr(open + 1, text.size() - open - 2));
    }
    std::ostringstream body;
    const std::string parameters = take_inputs(body);
    std::optional<std::size_t> node;
    for (const Step& step : plan_.steps) {
      if (std::exchange(node, step.node) != step.node) {
        body << "\n    // " << comment_text(model_.graph().nodes[step.node].title()) << ": "
             << plan_.nodes[step.node].shapes[0] << '\n';
      }
      body << "    auto v" << step.slot << " = "
           << spelled(step.code, [&](const Source& source) { return name_of(source); }) << ";\n";
      for (const int slot : step.last_uses) body << "    release(v" << slot << ");\n";
    }
    std::string results;
    for (const auto& [source, type] : plan_.outputs) {
      results +=
          (results.empty() ? "" : ", ") + name_of(source) + ".astype<" + cpp_name(type) + ">()";
    }
    return std::string(GeneratedFiles::heading) + R"(
#pragma once

#include <cmath>
#include <llas/io/safetensors.hpp>
#include <llas/llas.hpp>
#include <tuple>

class Model {
  llas::TensorPool pool;
)" + members_.str() +
           R"(
  template <class T>
  [[gnu::noinline]] static void release(llas::Tensor<T>& tensor) { tensor = llas::Tensor<T>(); }

 public:
  explicit Model([[maybe_unused]] const llas::SafetensorsFile& weights)
      : pool())" +
           initializers_.str() + R"( {}

  /// Gives a tuple of the outputs. Several threads may call it at once.
  auto run()" +
           parameters + ") const {\n    const llas::TensorPool::Scope reuse(pool);\n" + body.str() +
           "    return std::make_tuple(" + results + ");\n  }\n};\n";
  }

  [[nodiscard]] std::string main_program() const {
    std::ostringstream text;
    const std::vector<Port> ports = model_.required_inputs();
    std::string usage = " WEIGHTS";
    std::string arguments;
    for (std::size_t i = 0; i < ports.size() + plan_.outputs.size(); ++i)
      usage += i < ports.size() ? " INPUT.npy" : " OUTPUT.npy";
    text << GeneratedFiles::heading << R"( Build it with
//   g++ -std=c++20 -O2 -fopenmp -I LLAS/include main.cpp -ljsoncpp
#include <filesystem>
#include <iostream>
#include <llas/io/npy.hpp>

#include "model.hpp"

static bool same_file(const char* a, const char* b) {
  namespace fs = std::filesystem;
  std::error_code missing;
  if (fs::exists(a, missing)) return fs::is_regular_file(a) && fs::equivalent(a, b, missing);
  return fs::weakly_canonical(fs::absolute(a)) == fs::weakly_canonical(fs::absolute(b));
}

int main(int argc, char** argv) try {
  if (argc != )"
         << 2 + ports.size() + plan_.outputs.size() << R"() {
    std::cerr << "usage: " << argv[0] << ")"
         << usage << R"(\n";
    return 2;
  }
  for (int output = )"
         << 2 + ports.size() << R"(; output < argc; ++output) {
    for (int other = 1; other < output; ++other) {
      if (!same_file(argv[output], argv[other])) continue;
      std::cerr << "the output " << argv[output] << " would overwrite " << argv[other] << '\n';
      return 1;
    }
  }
  const Model model{llas::SafetensorsFile(argv[1])};
)";
    for (std::size_t i = 0; i < ports.size(); ++i) {
      text << "  const auto input" << i << " = llas::load_npy<" << cpp_name(ports[i].type())
           << ">(argv[" << 2 + i << "]);\n";
      arguments += (i == 0 ? "input" : ", input") + std::to_string(i);
    }
    text << "  const auto outputs = model.run(" << arguments << ");\n";
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i) {
      text << "  llas::save_npy(argv[" << 2 + ports.size() + i << "], std::get<" << i
           << ">(outputs));\n";
    }
    text << "} catch (const std::exception& error) {\n  std::cerr << error.what() << '\\n';\n  "
            "return 1;\n}\n";
    return text.str();
  }

  const Model& model_;
  const Inputs& inputs_;
  Plan plan_;
  std::vector<llas::SafetensorsItem> weights_;
  std::ostringstream members_;
  std::ostringstream initializers_;
};

}  // namespace

int emit_command(const Options& options) {
  const Model model(options.model);
  cli::FileUses uses = files_read(model, options);
  const GeneratedFiles files(options.output_folder, uses);
  const Inputs inputs = sample_inputs(model, options);
  require(inputs.size() == model.required_inputs().size(),
          "an input that has a default cannot be given here");
  Emitter(model, inputs).save(files);
  for (const auto& [name, array] : inputs)
    std::cout << llas::printable(name) << " is fixed at " << shape_of(array) << '\n';
  std::cout << "wrote model.hpp, weights.safetensors and main.cpp to "
            << llas::printable(options.output_folder) << '\n';
  return 0;
}

}  // namespace llas_onnx
