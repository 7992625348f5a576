#include "onnx/value.hpp"

#include <algorithm>
#include <numeric>

namespace llas_onnx {
namespace {

Value viewed(const Value& x, const auto& view) {
  return std::visit([&](const auto& tensor) -> Value { return view(tensor); }, x.array);
}

}  // namespace

void require(bool condition, std::string_view reason, ErrorKind kind) {
  if (!condition) throw llas::Error(std::string(reason), kind);
}

void require_type(const Value& x, DType other) {
  if (x.type() != other)
    throw llas::Error("it mixes " + name_of(x.type()) + " and " + name_of(other));
}

void require_same_type(const Value& a, const Value& b) {
  if (a.array.index() != b.array.index()) require_type(a, b.type());
}

void refuse_type(DType type) {
  throw llas::Error("it does not take " + name_of(type), ErrorKind::unsupported);
}

Value cast(Value x, DType type) {
  if (x.type() != type) x.array = cast(std::move(x.array), type);
  return x;
}

Value widened(Value x) {
  const DType type = x.type();
  x = cast(std::move(x), working_type(type));
  require(type != DType::u64 || x.size() == 0 || llas::min(x.as<Index>()) >= 0,
          "arithmetic on a uint64 of 2^63 or more is not supported", ErrorKind::unsupported);
  return x;
}

Value scalar(double number, DType type) { return cast(Value(llas::full(Shape(), number)), type); }

Value reshape(const Value& x, const Shape& shape) {
  return viewed(x, [&](const auto& tensor) { return tensor.reshape(shape); });
}

Value permute(const Value& x, const llas::Axes& order) {
  return viewed(x, [&](const auto& tensor) { return tensor.permute(order); });
}

Value last_axes_swapped(const Value& x) {
  llas::Axes order(axis_range(0, x.rank()));
  std::swap(order[-1], order[-2]);
  return permute(x, order);
}

Value slice(const Value& x, Index axis, Index start, Index stop, Index step) {
  return with_layout(
      viewed(x, [&](const auto& tensor) { return tensor.slice(axis, start, stop, step); }),
      x.channels_last);
}

Value expand(const Value& x, const Shape& shape) {
  static_cast<void>(shape.numel());  // no -1 here
  return viewed(x, [&](const auto& tensor) { return tensor.expand(shape); });
}

Array dense_copy(const Value& x) {
  return viewed(x, [](const auto& tensor) { return tensor.clone(); }).array;
}

DType carrier_of(DType type) {
  const Index width = llas::row_bytes(type, 1);
  return width == 1 ? DType::u8 : width == 2 ? DType::u16 : width == 4 ? DType::f32 : DType::i64;
}

Value bit_cast(const Value& x, DType type) {
  if (x.type() == type) return x;
  if (carrier_of(x.type()) != carrier_of(type))
    throw llas::Error(name_of(x.type()) + " and " + name_of(type) + " differ in width");
  const auto owner = std::make_shared<const Array>(x.array);
  const auto where = [](const auto& tensor) {
    return std::pair<const void*, llas::Strides>(tensor.data(), tensor.strides());
  };
  const auto elements = std::visit(where, *owner);
  const auto wrap = [&]<class T>(const Tensor<T>& /*tag*/) -> Array {
    return llas::wrap(static_cast<T*>(const_cast<void*>(elements.first)), x.shape(),
                      elements.second, owner);
  };
  return {std::visit(wrap, empty_array(type)), x.channels_last};
}

Value with_layout(Value x, bool is_channels_last) {
  x.channels_last = is_channels_last;
  return x;
}

int stored_axis(const Value& x, Index axis) {
  const int from_front = normalized(axis, x.rank());
  if (!x.channels_last || from_front == 0) return from_front;
  return from_front == 1 ? x.rank() - 1 : from_front - 1;
}

Shape graph_shape(const Value& x) {
  Shape shape = x.shape();
  for (int axis = 1; x.channels_last && axis < shape.rank(); ++axis)
    shape[axis] = x.shape()[stored_axis(x, axis)];
  return shape;
}

Value plain(Value x) {
  if (!x.channels_last) return x;
  llas::Axes order;
  for (int axis = 0; axis < x.rank(); ++axis) order.push_back(stored_axis(x, axis));
  return permute(x, order);
}

Value channels_last(Value x, int rank) {
  if (x.channels_last && x.rank() == rank) return x;
  x = plain(std::move(x));
  Shape shape = x.shape();
  while (shape.rank() < rank) shape.insert(0, 1);
  llas::Axes order{0};
  for (int axis = 2; axis < rank; ++axis) order.push_back(axis);
  order.push_back(1);
  return with_layout(permute(reshape(x, shape), order), true);
}

bool align_layouts(std::span<Value> values) {
  int rank = 0;
  for (const Value& x : values) rank = std::max(rank, x.rank());
  const bool any = std::ranges::any_of(
      values, [&](const Value& x) { return x.channels_last && x.rank() == rank; });
  for (Value& x : values) {
    if (x.rank() > 0 && (any || x.channels_last))
      x = any ? channels_last(std::move(x), rank) : plain(std::move(x));
  }
  return any;
}

int normalized(Index axis, int rank) {
  if (axis < -rank || axis >= rank)
    throw llas::Error("axis " + std::to_string(axis) + " is out of range for rank " +
                      std::to_string(rank));
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

std::vector<Index> axis_range(Index first, Index rank) {
  std::vector<Index> axes(std::max<Index>(rank - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Shape as_matrix(const Shape& shape, int axis) {
  Shape matrix{1, 1};
  for (int i = 0; i < shape.rank(); ++i) matrix[i < axis ? 0 : 1] *= shape[i];
  return matrix;
}

}  // namespace llas_onnx
