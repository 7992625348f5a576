/// @file
/// The text of the emitted class, and its weights.
#pragma once

#include <llas/io/safetensors.hpp>

#include "onnx/commands/emit/term.hpp"

namespace llas_onnx::emit {

class ModelSource {
 public:
  /// Adds a parameter to run(), and the check of its shape.
  Term add_input(const std::string& name, const Value& sample);
  /// Adds a tensor to the weights, and gives the expression that loads it.
  std::string add_weight(const Value& value);
  /// Adds a member that the constructor makes from `arguments`, and gives its name.
  std::string add_member(const std::string& type, const std::string& arguments);
  /// Adds a member that holds a tensor of the weights.
  Term add_constant(const Value& value);

  /// Puts a comment before the lines that follow.
  void start_section(const std::string& comment) { section_ = comment; }
  /// Adds a line to run(), and gives its variable, which has the type, rank and layout of `like`.
  Term add_line(Term like, const std::string& expression);

  /// model.hpp
  [[nodiscard]] std::string text(const std::vector<Term>& outputs) const;
  [[nodiscard]] const std::vector<llas::SafetensorsItem>& weights() const { return weights_; }

 private:
  struct Line {
    std::string section;
    DType type;
    std::string expression;
  };

  /// The lines that `result` needs, with each variable released after its last reader.
  [[nodiscard]] std::string body(const std::string& result) const;

  std::vector<llas::SafetensorsItem> weights_;
  std::vector<std::string> parameters_;
  std::string checks_;
  int member_count_ = 0;
  std::string members_;
  std::string initializers_;
  std::string section_;
  std::vector<Line> lines_;  ///< Line i makes the variable vi.
};

/// main.cpp, for a model with inputs of those types.
std::string main_program(const std::vector<DType>& inputs, std::size_t output_count);

}  // namespace llas_onnx::emit
