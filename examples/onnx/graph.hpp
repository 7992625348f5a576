/// @file
/// An ONNX graph as its file describes it.
#pragma once

#include <llas/io/stored_tensor.hpp>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "onnx/port.hpp"

namespace llas_onnx {

/// The most graphs and functions that may lie inside one another.
inline constexpr int most_nesting = 32;
/// The most nodes, initializers, inputs and outputs of all a model's graphs, with its functions
/// inlined.
inline constexpr Index most_entries = 1'000'000;

/// These throw beyond those limits.
void check_nesting(int depth);
void check_entry_count(Index count);

/// A TensorProto. Its values are the stored tensor's bytes if it has raw or external data, and
/// otherwise a list of numbers in the message.
struct Initializer : llas::StoredTensor {
  int type_number = 0;
  std::string_view message;              ///< In the mapping of `file`.
  std::optional<std::size_t> raw_bytes;  ///< The size of the raw or external data.
  std::string external_path;             ///< That file is open only while load() reads it.

  [[nodiscard]] bool is_supported() const { return type != DType::unknown; }
  /// Throws if the type is not supported.
  [[nodiscard]] Array load() const;
};

struct Graph;

/// In a function's body, stands for the attribute of that name of the node that calls it.
struct AttributeReference {
  std::string name;
};

/// The first alternative stands for the kinds that no supported operator takes.
using Attribute = std::variant<std::monostate, float, Index, std::string, Initializer,
                               std::vector<float>, std::vector<Index>, std::vector<std::string>,
                               std::shared_ptr<Graph>, AttributeReference>;

/// The nodes that a Conv, Gemm or MatMul has absorbed, in the order in which they apply.
struct Absorbed {
  std::vector<std::string> batch_norm;  ///< Scale, bias, mean and variance.
  float epsilon = 0;
  std::vector<std::string> addends;
  llas::Activation activation = llas::Activation::none;
};

struct Node {
  std::string name;
  std::string op;
  std::vector<std::string> inputs;  ///< An empty name is an optional one that is left out.
  std::vector<std::string> outputs;
  std::map<std::string, Attribute> attributes{};
  Absorbed absorbed{};
  std::vector<std::string> captures{};  ///< What its subgraphs read from the graphs around them.

  /// Its inputs, those of the nodes that it has absorbed, and its captures, in that order.
  [[nodiscard]] std::vector<std::string> operands() const;
  /// The same without those that are left out.
  [[nodiscard]] std::vector<std::string> reads() const;
  [[nodiscard]] std::vector<std::shared_ptr<Graph>> subgraphs() const;
  /// Forgets the inputs and outputs at the end that are left out.
  void drop_trailing_gaps();
  /// For messages: "Conv 'stem'".
  [[nodiscard]] std::string title() const;
  [[nodiscard]] bool has(const std::string& attribute) const {
    return attributes.contains(attribute);
  }

  template <class T>
  [[nodiscard]] T get(const std::string& attribute, const T& fallback) const {
    const auto found = attributes.find(attribute);
    if (found == attributes.end()) return fallback;
    if (const T* value = std::get_if<T>(&found->second)) return *value;
    throw llas::Error("the attribute " + attribute + " is of the wrong kind", ErrorKind::bad_file);
  }
};

struct Graph {
  Index opset = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Port> described;  ///< The inner values whose shapes the file happens to state.
  std::map<std::string, Initializer> initializers;
  std::vector<Node> nodes;         ///< Each comes after those that make its inputs.
  std::vector<std::string> files;  ///< The model's own, and those of its external data.
};

/// Reads a model, inlines its functions, and puts the nodes in an order in which they can run.
Graph read_graph(const std::string& path);
/// Reads a file that holds one TensorProto.
Initializer read_tensor_file(const std::string& path);

/// One line for each operator, attribute or type in the graph that cannot be run.
std::vector<std::string> find_unsupported(const Graph& graph);

/// Fuses what can run as one step, and drops what no output needs. With `only_standard`, it makes
/// no operators of llas's own.
void optimize(Graph& graph, bool only_standard = false);

}  // namespace llas_onnx
