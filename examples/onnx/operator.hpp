/// @file
/// What an operator is given, and the registry of operators.
#pragma once

#include "onnx/trace.hpp"

namespace llas_onnx {

/// One node during a trace.
class Call {
 public:
  Call(const Node& traced, Index opset_version, Tracer& tracer,
       std::function<const Value&(const std::string&)> find)
      : node(traced), opset(opset_version), tracer_(tracer), find_(std::move(find)) {}

  const Node& node;
  const Index opset;
  /// The outputs after the first, for the operators that have several.
  std::vector<Value> more_outputs;

  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < node.inputs.size() && !node.inputs[index].empty();
  }
  /// A value as it is stored, which may be with its channels last.
  [[nodiscard]] const Value& stored(const std::string& name) const { return find_(name); }
  [[nodiscard]] const Value& stored(std::size_t index) const;
  /// An input with the axes that ONNX gives it.
  [[nodiscard]] Value input(std::size_t index) const;

  /// The elements of an input on which shapes depend.
  [[nodiscard]] std::vector<Index> integers(std::size_t index) const;
  [[nodiscard]] std::vector<double> reals(std::size_t index) const;
  /// A list that is an attribute in old opsets and an input in new ones. Empty if it is neither.
  [[nodiscard]] std::vector<Index> list(const std::string& attribute, std::size_t index) const;

  [[nodiscard]] Index integer(const std::string& attribute, Index fallback) const {
    return node.get(attribute, fallback);
  }
  [[nodiscard]] float real(const std::string& attribute, float fallback) const {
    return node.get(attribute, fallback);
  }
  [[nodiscard]] std::string text(const std::string& attribute, const std::string& fallback) const {
    return node.get(attribute, fallback);
  }

  [[nodiscard]] Value constant(Stored tensor, DType type) const {
    return {std::move(tensor), type, &tracer_};
  }
  void count_operations(double count) const {
    tracer_.plan.nodes[tracer_.node].operations += count;
  }

 private:
  [[nodiscard]] Value known(std::size_t index) const;

  Tracer& tracer_;
  std::function<const Value&(const std::string&)> find_;
};

struct Operator {
  std::string name;
  Value (*lower)(Call& call);
  std::size_t least_inputs;
  std::size_t most_inputs;
  /// The attributes that it heeds. `mode=a|b` lists the values that it supports.
  std::string attributes{};
  std::size_t most_outputs = 1;
};

inline constexpr std::size_t any_number = SIZE_MAX;

// Each of these files ends in the list of its operators.
std::vector<Operator> elementwise_operators();
std::vector<Operator> image_operators();
std::vector<Operator> product_operators();
std::vector<Operator> reduction_operators();
std::vector<Operator> resize_operators();
std::vector<Operator> shape_operators();

const std::map<std::string, Operator>& operators();

/// Throws `reason` unless the condition holds.
void require(bool condition, const std::string& reason,
             ErrorKind kind = ErrorKind::invalid_argument);
/// `axis` counted from the front.
int normalized(Index axis, int rank);

/// The axes from `first` up to `rank`.
std::vector<Index> axis_range(Index first, Index rank);

/// The shape as a matrix whose columns are the axes from `axis` on.
Shape as_matrix(const Shape& shape, int axis);
Value reshape(const Value& x, const Shape& shape);
Value permute(const Value& x, const llas::Axes& order);
Value slice(const Value& x, Index axis, Index start, Index stop);
/// The shape that ONNX gives the value.
Shape graph_shape(const Value& x);
/// Where one of the axes that ONNX gives the value is stored.
int stored_axis(const Value& x, Index axis);
/// The value with the axes that ONNX gives it.
Value plain(const Value& x);
/// The NHWC form of a value, which broadcasts to four axes if it has fewer.
Value channels_last(const Value& x);
/// Marks a result as the NHWC form of the graph's value, or not.
Value with_layout(Value x, bool is_channels_last);
/// Gives all the values one layout, for an element-wise operation. Says whether it is NHWC.
bool align_layouts(std::vector<Value>& values);
/// Converts as Cast does.
Value cast(const Value& x, DType type);
/// Brings the result of integer arithmetic back into the range of its type.
Value wrapped(Value x);
/// The element-wise sum, in whichever layout avoids a copy.
Value add(const Value& first, const Value& second);
Value activate(const Value& x, llas::Activation activation);

}  // namespace llas_onnx
