/// @file
/// What an operator is given, and the registry of operators.
///
/// An operator is a function that is called once for each node, as the model loads. It reads the
/// attributes, packs the constants that it wants, and returns a Kernel, which takes its shapes from
/// its inputs at each run. Any number of threads call a kernel at once.
#pragma once

#include <functional>

#include "onnx/graph.hpp"
#include "onnx/value.hpp"

namespace llas_onnx {

class Program;

/// One run of one node.
class Call {
 public:
  /// A null value is an input that is left out, or that the operator keeps for itself.
  struct Operand {
    const Value* value = nullptr;
    Value* dying = nullptr;  ///< The same, if nothing reads it afterwards.
  };

  /// The first `input_count` operands are the node's own inputs. See Node::operands().
  Call(std::span<const Operand> operands, std::size_t input_count)
      : operands_(operands), input_count_(input_count) {}

  double operations = 0;  ///< In products and convolutions, for a profile.

  [[nodiscard]] std::size_t input_count() const { return input_count_; }
  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < input_count_ && operands_[index].value != nullptr;
  }
  [[nodiscard]] std::span<const Operand> operands() const { return operands_; }

  /// An operand as it is stored, which may be with its channels last.
  [[nodiscard]] const Value& stored(std::size_t index) const;
  /// The same for the last time, so that a result may take over its memory.
  [[nodiscard]] Value take(std::size_t index) const;
  /// An operand with the axes that ONNX gives it.
  [[nodiscard]] Value input(std::size_t index) const { return plain(stored(index)); }

  /// The same for an input that may be left out.
  [[nodiscard]] std::optional<Value> optional_input(std::size_t index) const {
    return has_input(index) ? std::optional(input(index)) : std::nullopt;
  }
  /// The elements of an input of integers.
  [[nodiscard]] Tensor<Index> indices(std::size_t index) const;
  [[nodiscard]] std::vector<Index> integers(std::size_t index) const;
  /// An input if it is there, and otherwise `fallback`, such as the attribute that it was in old
  /// opsets.
  [[nodiscard]] std::vector<Index> integers_or(std::size_t index,
                                               const std::vector<Index>& fallback) const {
    return has_input(index) ? integers(index) : fallback;
  }
  [[nodiscard]] std::vector<double> reals(std::size_t index) const;
  /// An input of one element.
  [[nodiscard]] Index integer(std::size_t index) const { return indices(index).item(); }
  [[nodiscard]] double real(std::size_t index) const { return stored(index).as<double>().item(); }

 private:
  std::span<const Operand> operands_;
  std::size_t input_count_;
};

/// A node's outputs, in order. There may be more than the node names.
struct Results {
  std::vector<Value> values;

  Results(Value only) { values.push_back(std::move(only)); }
  template <llas::Element T>
  Results(Tensor<T> only) : Results(Value(std::move(only))) {}
  Results(std::vector<Value> all) : values(std::move(all)) {}
};

using Kernel = std::function<Results(Call&)>;

/// A node as the model loads. An attribute that its operator does not ask for is refused by name.
class Setup {
 public:
  /// What the model provides. Without it, as when a graph is only checked, nothing is constant.
  class Loader {
   public:
    virtual ~Loader() = default;
    virtual const Value* constant(const std::string& name) = 0;
    virtual std::shared_ptr<const Program> compile(const Graph& subgraph, const Node& owner) = 0;
  };

  Setup(const Node& loaded, Index opset_version, Loader* loader = nullptr)
      : node(loaded), opset(opset_version), loader_(loader) {}

  const Node& node;
  const Index opset;
  /// Clear it if equal inputs may give different outputs, so that the node is never folded.
  bool is_pure = true;
  /// As the graph is checked, the type that the file states for the first input or output, if any.
  DType stated_type = DType::unknown;

  [[nodiscard]] bool has_input(std::size_t index) const {
    return index < node.inputs.size() && !node.inputs[index].empty();
  }
  [[nodiscard]] bool has_output(std::size_t index) const {
    return index < node.outputs.size() && !node.outputs[index].empty();
  }

  /// An operand that is the same at each run, with the axes that ONNX gives it.
  std::optional<Value> constant(std::size_t index);
  /// Says that the kernel has what it needs of a constant, which is freed unless another node reads
  /// it.
  void keep(std::size_t index) { kept_.insert(index); }
  [[nodiscard]] bool keeps(std::size_t index) const { return kept_.contains(index); }

  template <class T>
  T get(const std::string& attribute, const T& fallback) {
    heeded_.insert(attribute);
    return node.get(attribute, fallback);
  }
  /// Throws if the attribute is not there.
  template <class T>
  T required(const std::string& attribute) {
    require(node.has(attribute), "it has no " + attribute, ErrorKind::bad_file);
    return get(attribute, T());
  }
  template <class T>
  std::optional<T> optional(const std::string& attribute) {
    return node.has(attribute) ? std::optional(get(attribute, T())) : std::nullopt;
  }
  Index integer(const std::string& attribute, Index fallback) { return get(attribute, fallback); }
  bool flag(const std::string& attribute, bool fallback = false) {
    return integer(attribute, fallback ? 1 : 0) != 0;
  }
  float real(const std::string& attribute, float fallback) { return get(attribute, fallback); }
  std::vector<Index> integers(const std::string& attribute) {
    return get(attribute, std::vector<Index>());
  }
  /// One of the words, of which the first is the default. Any other is refused.
  std::string word(const std::string& attribute, const std::vector<std::string>& words);
  /// Likewise.
  Index one_of(const std::string& attribute, const std::vector<Index>& numbers);
  /// An element type by ONNX's number, which is refused if llas lacks it. 0 means none.
  std::optional<DType> type(const std::string& attribute);
  /// When a graph is only checked, one element stands in for the data.
  Value tensor(const std::string& attribute);
  /// Is null when a graph is only checked. Run it with run_subgraph().
  std::shared_ptr<const Program> subgraph(const std::string& attribute);
  /// For attributes that change no result.
  void ignore(const std::vector<std::string>& attributes) {
    heeded_.insert(attributes.begin(), attributes.end());
  }

  /// Notes that `what` is not supported, so that the model will not load.
  void refuse(const std::string& what) { refusals_.push_back(what); }
  /// For an operator that works in float32 alone.
  void refuse_doubles() {
    if (stated_type == DType::f64) refuse("float64");
  }
  /// Those, and the attributes that were not asked for.
  [[nodiscard]] std::vector<std::string> refusals() const;

 private:
  Loader* loader_;
  std::set<std::string> heeded_;
  std::set<std::size_t> kept_;
  std::vector<std::string> refusals_;
};

using Prepare = std::function<Kernel(Setup&)>;

/// For an operator that has no attributes and packs nothing.
inline Prepare always(Kernel kernel) {
  return [kernel = std::move(kernel)](Setup& /*node*/) { return kernel; };
}

inline constexpr std::size_t any_number = SIZE_MAX;

struct Operator {
  std::string name;  ///< Outside the standard, with its domain: "com.example.Scale".
  Prepare prepare;
  std::size_t least_inputs = 1;
  std::size_t most_inputs = least_inputs;
  std::size_t most_outputs = 1;
};

/// Adds an operator for the models that are loaded from now on. Throws if the name is taken.
void register_operator(Operator op);
/// Null if there is none.
const Operator* find_operator(const std::string& name);
/// In alphabetical order.
std::vector<std::string> operator_names();

}  // namespace llas_onnx
