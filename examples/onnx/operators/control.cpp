// Operators that run subgraphs.
#include <algorithm>

#include "onnx/operators/all.hpp"
#include "onnx/program.hpp"

namespace llas_onnx {
namespace {

bool is_true(const Value& condition) {
  require(condition.size() == 1, "its condition is not a single value");
  return condition.as<bool>().item();
}

Kernel branch(Setup& node) {
  return [if_true = node.subgraph("then_branch"),
          if_false = node.subgraph("else_branch")](Call& call) {
    return run_subgraph(is_true(call.stored(0)) ? *if_true : *if_false, {}, call);
  };
}

/// The values that each iteration gives for one output, to be stacked.
class Collected {
 public:
  explicit Collected(Port declared) : declared_(std::move(declared)) {}

  void add(const Value& value) { slices_.push_back(plain(value)); }

  Value stacked(Index given_axis = 0, bool reverses = false) && {
    if (slices_.empty()) return nothing(given_axis);
    if (reverses) std::ranges::reverse(slices_);
    const int axis = normalized(given_axis, slices_[0].rank() + 1);
    const Shape each = slices_[0].shape();
    Shape shape = each;
    shape.insert(axis, 1);
    for (Value& value : slices_) {
      require(value.shape() == each, "an output changes its shape from one iteration to the next");
      value = reshape(value, shape);
    }
    return concat(slices_, axis);
  }

 private:
  /// Without an iteration, only the declaration tells the type and the shape.
  [[nodiscard]] Value nothing(Index axis) const {
    Shape shape;
    for (const auto& extent : declared_.extents.value_or(decltype(declared_.extents)::value_type()))
      shape.push_back(extent.index() == 0 ? std::get<Index>(extent) : 0);
    shape.insert(declared_.extents ? normalized(axis, shape.rank() + 1) : 0, 0);
    return zeros(type_numbered(declared_.type_number).value_or(DType::f32), shape);
  }

  Port declared_;
  std::vector<Value> slices_;
};

/// One for each output of the node's body after the first `skipped`.
std::vector<Collected> collectors(const Node& node, std::size_t skipped) {
  const std::vector<Port>& outputs = node.get<std::shared_ptr<Graph>>("body", {})->outputs;
  require(outputs.size() >= skipped, "its body gives too few outputs", ErrorKind::bad_file);
  return {outputs.begin() + static_cast<Index>(skipped), outputs.end()};
}

/// The body takes the iteration's number, the condition and the state. It gives the condition, the
/// state and the values to collect.
Kernel loop(Setup& node) {
  const auto body = node.subgraph("body");
  const std::size_t carried = std::max<std::size_t>(node.node.inputs.size(), 2) - 2;
  return [=, empty = collectors(node.node, 1 + carried)](Call& call) {
    std::vector<Collected> collected = empty;
    std::vector<Value> state{call.has_input(1) ? call.stored(1) : scalar(1, DType::boolean)};
    for (std::size_t i = 0; i < carried; ++i) state.push_back(call.take(2 + i));
    const Index most = call.has_input(0) ? call.integer(0) : INT64_MAX;
    for (Index turn = 0; turn < most && is_true(state[0]); ++turn) {
      state.insert(state.begin(), llas::full(Shape(), turn));
      state = run_subgraph(*body, std::move(state), call);
      for (std::size_t i = 0; i < collected.size(); ++i) collected[i].add(state[1 + carried + i]);
      state.resize(1 + carried);
    }
    state.erase(state.begin());
    for (Collected& output : collected) state.push_back(std::move(output).stacked());
    return state;
  };
}

/// An attribute with a number for each of `count` tensors, 0 by default.
std::vector<Index> for_each_scanned(Setup& node, const std::string& attribute, std::size_t count) {
  std::vector<Index> numbers = node.get(attribute, std::vector<Index>(count));
  require(numbers.size() == count, attribute + " has the wrong length", ErrorKind::bad_file);
  return numbers;
}

/// The body takes the state and a slice of each scanned input. It gives the state and the values to
/// collect.
Kernel scan(Setup& node) {
  const auto body = node.subgraph("body");
  const auto scanned = static_cast<std::size_t>(node.required<Index>("num_scan_inputs"));
  if (node.opset < 9) {
    node.refuse("the batched form of opset 8");
    return {};
  }
  require(scanned >= 1 && scanned <= node.node.inputs.size(), "num_scan_inputs is out of range",
          ErrorKind::bad_file);
  const std::size_t carried = node.node.inputs.size() - scanned;
  const std::vector<Collected> empty = collectors(node.node, carried);
  const auto input_axes = for_each_scanned(node, "scan_input_axes", scanned);
  const auto input_directions = for_each_scanned(node, "scan_input_directions", scanned);
  const auto output_axes = for_each_scanned(node, "scan_output_axes", empty.size());
  const auto output_directions = for_each_scanned(node, "scan_output_directions", empty.size());
  return [=](Call& call) {
    const auto length_of = [&](std::size_t i) {
      const Shape shape = graph_shape(call.stored(carried + i));
      return shape[normalized(input_axes[i], shape.rank())];
    };
    const Index length = length_of(0);
    for (std::size_t i = 1; i < scanned; ++i)
      require(length_of(i) == length, "its scanned inputs differ in length");
    std::vector<Collected> collected = empty;
    std::vector<Value> state(carried);
    for (std::size_t i = 0; i < carried; ++i) state[i] = call.take(i);
    for (Index turn = 0; turn < length; ++turn) {
      for (std::size_t i = 0; i < scanned; ++i) {
        const Index position = input_directions[i] == 0 ? turn : length - 1 - turn;
        const Value x = call.input(carried + i);
        Shape shape = x.shape();
        shape.erase(normalized(input_axes[i], x.rank()));
        state.push_back(reshape(slice(x, input_axes[i], position, position + 1), shape));
      }
      state = run_subgraph(*body, std::move(state), call);
      for (std::size_t i = 0; i < collected.size(); ++i) collected[i].add(state[carried + i]);
      state.resize(carried);
    }
    for (std::size_t i = 0; i < collected.size(); ++i)
      state.push_back(std::move(collected[i]).stacked(output_axes[i], output_directions[i] != 0));
    return state;
  };
}

}  // namespace

std::vector<Operator> control_operators() {
  return {{"If", branch, 1, 1, any_number},
          {"Loop", loop, 0, any_number, any_number},
          {"Scan", scan, 1, any_number, any_number}};
}

}  // namespace llas_onnx
