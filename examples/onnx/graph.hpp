/// @file
/// An ONNX graph as its file describes it.
#pragma once

#include <llas/io/stored_tensor.hpp>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "onnx/array.hpp"

namespace llas_onnx {

/// ONNX's numbers for the 16-bit floats, which are widened to float.
inline constexpr int onnx_float16 = 10;
inline constexpr int onnx_bfloat16 = 16;

/// The type that stands for one of ONNX's numbered element types, if there is one.
std::optional<DType> type_numbered(Index number);
/// ONNX's name for a numbered element type.
std::string name_of_type(Index number);

/// A TensorProto. Its values are the stored tensor's bytes if it has raw or external data, and
/// otherwise a list of numbers in the message.
struct Initializer : llas::StoredTensor {
  int type_number = 0;
  std::string_view message;              ///< In the mapping of `file`, unless the data is external.
  std::optional<std::size_t> raw_bytes;  ///< The size of the raw or external data.

  [[nodiscard]] bool is_supported() const { return type != DType::unknown; }
  /// The type that the model sees. Throws if it is not supported.
  [[nodiscard]] DType loaded_type() const;
  [[nodiscard]] Stored load() const;
};

/// The first alternative stands for the kinds that no supported operator takes, such as graphs.
using Attribute = std::variant<std::monostate, float, Index, std::string, Initializer,
                               std::vector<float>, std::vector<Index>>;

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

  /// Every value that it reads.
  [[nodiscard]] std::vector<std::string> reads() const;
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

/// An input or an output, as declared.
struct Port {
  std::string name;
  int type_number = 0;
  /// Each extent is a number or a symbol, which may be empty. Absent if not even the rank is known.
  std::optional<std::vector<std::variant<Index, std::string>>> extents;

  /// Throws if the type is not supported.
  [[nodiscard]] DType type() const;
  [[nodiscard]] std::string describe() const;
};

struct Graph {
  Index opset = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::map<std::string, Initializer> initializers;
  std::vector<Node> nodes;         ///< Each comes after those that make its inputs.
  std::vector<std::string> files;  ///< The model's own, and those of its external data.
};

/// Reads a model, and checks that each value is made once and before its use.
Graph read_graph(const std::string& path);
/// Reads a file that holds one TensorProto.
Initializer read_tensor_file(const std::string& path);

/// One line for each operator, attribute or type in the graph that cannot be run.
std::vector<std::string> find_unsupported(const Graph& graph);

/// Fuses what can run as one step, and drops what no output needs.
void optimize(Graph& graph);

}  // namespace llas_onnx
