/// @file
/// The tensors that flow between operators, and the two ways to work on one of any type: to move
/// its elements by their width, or to compute in its working type.
#pragma once

#include <vector>

#include "onnx/array.hpp"

namespace llas_onnx {

/// Throws `reason` unless the condition holds.
void require(bool condition, std::string_view reason, ErrorKind kind = ErrorKind::invalid_argument);

struct Value {
  Array array;
  /// Whether `array` has the channels, which are ONNX's axis 1, last. Images stay so from one
  /// convolution to the next, and are permuted back only for an operator that needs it.
  bool channels_last = false;

  Value() = default;
  Value(Array elements, bool has_channels_last = false)
      : array(std::move(elements)), channels_last(has_channels_last) {}
  template <llas::Element T>
  Value(Tensor<T> elements) : array(std::move(elements)) {}

  [[nodiscard]] DType type() const { return type_of(array); }
  /// As it is stored.
  [[nodiscard]] const Shape& shape() const { return shape_of(array); }
  [[nodiscard]] int rank() const { return shape().rank(); }
  [[nodiscard]] Index size() const { return shape().numel(); }

  /// The elements, converted if they are of another type.
  template <llas::Element T>
  [[nodiscard]] Tensor<T> as() const {
    const auto* same = std::get_if<Tensor<T>>(&array);
    return same != nullptr ? *same : std::get<Tensor<T>>(cast(array, llas::dtype_of<T>));
  }
};

Value cast(Value x, DType type);
/// The value in its working type. Throws for a uint64 that an Index cannot hold.
Value widened(Value x);
/// A tensor of rank 0.
Value scalar(double number, DType type);

// Views, of the axes as they are stored.

Value reshape(const Value& x, const Shape& shape);
Value permute(const Value& x, const llas::Axes& order);
Value last_axes_swapped(const Value& x);
Value slice(const Value& x, Index axis, Index start, Index stop, Index step = 1);
Value expand(const Value& x, const Shape& shape);
/// The same bits as another type of that width.
Value bit_cast(const Value& x, DType type);
/// A dense copy.
Array dense_copy(const Value& x);

// Layouts

/// The shape that ONNX gives the value.
Shape graph_shape(const Value& x);
/// Where one of the axes that ONNX gives the value is stored.
int stored_axis(const Value& x, Index axis);
/// The value with the axes that ONNX gives it.
Value plain(Value x);
/// The form with the channels last, after broadcasting to `rank` axes.
Value channels_last(Value x, int rank);
Value with_layout(Value x, bool is_channels_last);
/// Gives all the values one layout, for an element-wise operation. Says whether it has the channels
/// last.
bool align_layouts(std::span<Value> values);

// Axes

/// `axis` counted from the front.
int normalized(Index axis, int rank);
/// The axes from `first` up to `rank`.
std::vector<Index> axis_range(Index first, Index rank);
/// The shape as a matrix whose columns are the axes from `axis` on.
Shape as_matrix(const Shape& shape, int axis);

/// Whether `from` broadcasts to `to` and leaves it as it is.
inline bool is_broadcastable(const Shape& from, const Shape& to) {
  if (from.rank() > to.rank()) return false;
  for (int axis = -from.rank(); axis < 0; ++axis) {
    if (from[axis] != 1 && from[axis] != to[axis]) return false;
  }
  return true;
}

/// Throws unless `x` has the type of what it is combined with.
void require_type(const Value& x, DType other);
void require_same_type(const Value& a, const Value& b);
[[noreturn]] void refuse_type(DType type);

/// `function` of the values, which are all of one type, as dying tensors of their working type.
/// That must be one of `T`. A result of the working type is converted back.
template <llas::Element... T, std::same_as<Value>... Others>
Value compute(const auto& function, Value first, Others... others) {
  const DType type = first.type();
  (require_same_type(first, others), ...);
  std::optional<Value> result;
  const auto attempt = [&]<class Element>(Element /*tag*/) {
    if (working_type(type) != llas::dtype_of<Element>) return;
    const auto tensor = [](Value& x) {
      return std::get<Tensor<Element>>(widened(std::move(x)).array);
    };
    result = function(tensor(first), tensor(others)...);
  };
  (attempt(T{}), ...);
  if (!result) refuse_type(type);
  return result->type() == working_type(type) ? cast(*std::move(result), type) : *std::move(result);
}

/// `on_reals([](auto x) { return llas::exp(std::move(x)); }, value)`
Value on_reals(const auto& function, std::same_as<Value> auto... values) {
  return compute<float, double>(function, std::move(values)...);
}
Value on_numbers(const auto& function, std::same_as<Value> auto... values) {
  return compute<float, double, Index>(function, std::move(values)...);
}

/// The type that stands for all those of one width.
DType carrier_of(DType type);

/// For a `function(tag)` that only moves elements of that type: it reads each operand by
/// `bits_of(value, tag)`, and is compiled once for each width.
Value by_width(DType type, const auto& function) {
  switch (carrier_of(type)) {
    case DType::u8:
      return bit_cast(function(std::uint8_t{}), type);
    case DType::u16:
      return bit_cast(function(std::uint16_t{}), type);
    case DType::f32:
      return bit_cast(function(float{}), type);
    default:
      return bit_cast(function(Index{}), type);
  }
}

template <llas::Element Carrier>
Tensor<Carrier> bits_of(const Value& x, Carrier /*tag*/) {
  return std::get<Tensor<Carrier>>(bit_cast(x, llas::dtype_of<Carrier>).array);
}

}  // namespace llas_onnx
