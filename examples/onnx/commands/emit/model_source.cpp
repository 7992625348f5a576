#include "onnx/commands/emit/model_source.hpp"

#include <set>

#include "onnx/commands/emit/generated_files.hpp"

namespace llas_onnx::emit {
namespace {

constexpr std::string_view input_check = R"(    // $0
    if ($1.shape() != $2) {
      throw llas::Error("$1 must have shape $3");
    }
)";

constexpr std::string_view model_class = R"(
#pragma once

#include <cmath>
#include <llas/io/safetensors.hpp>
#include <llas/llas.hpp>
#include <tuple>

class Model {
  llas::TensorPool pool;
$0
  template <class T>
  [[gnu::noinline]] static void release(llas::Tensor<T>& tensor) { tensor = llas::Tensor<T>(); }

 public:
  explicit Model([[maybe_unused]] const llas::SafetensorsFile& weights)
      : pool()$1 {}

  /// Gives a tuple of the outputs. Several threads may call it at once.
  auto run($2) const {
    const llas::TensorPool::Scope reuse(pool);
$3$4    return std::make_tuple($5);
  }
};
)";

constexpr std::string_view main_function = R"( Build it with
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
  if (argc != $0) {
    std::cerr << "usage: " << argv[0] << " WEIGHTS$1\n";
    return 2;
  }
  for (int output = $2; output < argc; ++output) {
    for (int other = 1; other < output; ++other) {
      if (!same_file(argv[output], argv[other])) continue;
      std::cerr << "the output " << argv[output] << " would overwrite " << argv[other] << '\n';
      return 1;
    }
  }
  const Model model{llas::SafetensorsFile(argv[1])};
$3  const auto outputs = model.run($4);
$5} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
)";

/// A name from the model, with nothing in it that could end a comment or continue it.
std::string comment_text(std::string name) {
  for (char& c : name) {
    if (c < ' ' || c > '~' || c == '\\' || c == '?') c = '_';
  }
  return name;
}

/// The numbers of the variables in an expression, where nothing else has a digit after a lone v.
std::set<int> variables_in(const std::string& expression) {
  std::set<int> numbers;
  for (std::size_t at = 0; (at = expression.find('v', at)) != expression.npos; ++at) {
    if ((at == 0 || std::isalnum(expression[at - 1]) == 0) && std::isdigit(expression[at + 1]) != 0)
      numbers.insert(std::stoi(expression.substr(at + 1, 10)));
  }
  return numbers;
}

}  // namespace

Term ModelSource::add_input(const std::string& name, const Value& sample) {
  Term input{"input" + std::to_string(parameters_.size()), sample.type(), sample.rank()};
  parameters_.push_back(fill("const $0& $1", tensor_name(input.type), input));
  checks_ +=
      fill(input_check, comment_text(name), input, sample.shape(), to_string(sample.shape()));
  return input;
}

std::string ModelSource::add_weight(const Value& value) {
  const std::string name = GeneratedFiles::weight_name(weights_.size());
  std::visit([&](const auto& tensor) { weights_.emplace_back(name, tensor); }, value.array);
  return fill("weights.load<$0>(\"$1\")", cpp_name(value.type()), name);
}

std::string ModelSource::add_member(const std::string& type, const std::string& arguments) {
  std::string name =
      (type.starts_with("llas::nn") ? "layer" : "constant") + literal(member_count_++);
  members_ += fill("  $0 $1;\n", type, name);
  initializers_ += fill(",\n        $0($1)", name, arguments);
  return name;
}

Term ModelSource::add_constant(const Value& value) {
  return {add_member(tensor_name(value.type()), add_weight(value)), value.type(), value.rank(),
          value.channels_last};
}

Term ModelSource::add_line(Term like, const std::string& expression) {
  like.code = "v" + std::to_string(lines_.size());
  lines_.push_back({section_, like.type, expression});
  return like;
}

std::string ModelSource::body(const std::string& result) const {
  std::set<int> needed = variables_in(result);
  std::map<int, std::string> releases;  // after each line
  for (int i = static_cast<int>(lines_.size()) - 1; i >= 0; --i) {
    if (!needed.contains(i)) continue;
    for (const int read : variables_in(lines_[i].expression)) {
      if (needed.insert(read).second) releases[i] += fill("    release(v$0);\n", read);
    }
  }
  std::string code;
  std::string section;
  for (const int i : needed) {
    const Line& line = lines_[i];
    if (std::exchange(section, line.section) != line.section)
      code += fill("\n    // $0\n", comment_text(section));
    code += fill("    $0 v$1 = $2;\n$3", tensor_name(line.type), i, line.expression, releases[i]);
  }
  return code;
}

std::string ModelSource::text(const std::vector<Term>& outputs) const {
  std::vector<std::string> copies;
  copies.reserve(outputs.size());
  for (const Term& output : outputs) copies.push_back(fill("$0.clone()", plain(output)));
  const std::string result = joined(copies);
  return GeneratedFiles::heading + fill(model_class, members_, initializers_, joined(parameters_),
                                        checks_, body(result), result);
}

std::string main_program(const std::vector<DType>& inputs, std::size_t output_count) {
  std::string usage;
  std::string loads;
  std::string saves;
  std::vector<std::string> arguments;
  int position = 2;
  for (const DType type : inputs) {
    usage += " INPUT.npy";
    arguments.push_back("input" + std::to_string(arguments.size()));
    loads += fill("  const auto $0 = llas::load_npy<$1>(argv[$2]);\n", arguments.back(),
                  cpp_name(type), position++);
  }
  const int first_output = position;
  for (std::size_t i = 0; i < output_count; ++i) {
    usage += " OUTPUT.npy";
    saves +=
        fill("  llas::save_npy(argv[$0], std::get<$1>(outputs));\n", position++, std::to_string(i));
  }
  return GeneratedFiles::heading +
         fill(main_function, position, usage, first_output, loads, joined(arguments), saves);
}

}  // namespace llas_onnx::emit
