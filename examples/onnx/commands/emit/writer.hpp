/// @file
/// What the writer of an operator is given, and the lists of writers.
#pragma once

#include "onnx/commands/emit/model_source.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx::emit {

/// A node that is being written. It has just run, so its attributes and shapes are known to fit.
struct Site {
  Setup& node;
  const Call& call;  ///< On the sample inputs.
  const std::vector<Value>& results;
  ModelSource& source;
  std::function<Term(const std::string& name)> term_named;

  /// An operand as it is stored, which may be with its channels last.
  [[nodiscard]] Term stored(std::size_t index) const {
    return term_named(node.node.operands().at(index));
  }
  /// An operand with the axes that ONNX gives it.
  [[nodiscard]] Term input(std::size_t index) const { return plain(stored(index)); }

  /// As ONNX gives them.
  [[nodiscard]] Shape input_shape(std::size_t index) const {
    return graph_shape(call.stored(index));
  }
  [[nodiscard]] Shape output_shape(std::size_t index = 0) const {
    return graph_shape(results[index]);
  }

  /// Writes a line, whose variable has the type, rank and layout of `like`. See fill().
  [[nodiscard]] Term line(const Term& like, std::string_view pattern,
                          const auto&... arguments) const {
    return source.add_line(like, fill(pattern, arguments...));
  }
};

/// A node's outputs, which are then converted to their types and given their ranks.
struct Terms {
  std::vector<Term> terms;

  Terms(Term only) : terms{std::move(only)} {}
  Terms(std::vector<Term> all) : terms(std::move(all)) {}
};

using Write = std::function<Terms(const Site&)>;

struct Writer {
  std::string op;
  Write write;
  std::vector<std::size_t> fixed{};  ///< The inputs that decide shapes, and so must be constant.
};

std::vector<Writer> elementwise_writers();
std::vector<Writer> layer_writers();
std::vector<Writer> layout_writers();
std::vector<Writer> reduction_writers();

// What several families use.

/// Writes a pattern of $0 and $1, in their working type and in whichever layout avoids a copy.
Term combine(const Site& site, std::string_view pattern, const Term& a, const Term& b);
Term activate(const Site& site, const Term& x, llas::Activation activation);
/// With the four operands from `first` on as its parameters.
Term batch_norm(const Site& site, const Term& input, std::size_t first, float epsilon);
/// For what the interpreter can do and a writer cannot.
inline void require_writable(bool condition, const std::string& what) {
  require(condition, what + " is not supported", ErrorKind::unsupported);
}

}  // namespace llas_onnx::emit
