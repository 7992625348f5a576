// Views and conversions that many operators use. Images stay NHWC from one convolution to the next,
// and become NCHW, as a view, only for an operator that needs it.
#include "onnx/operator.hpp"

namespace llas_onnx {

Shape as_matrix(const Shape& shape, int axis) {
  Shape matrix{1, 1};
  for (int i = 0; i < shape.rank(); ++i) matrix[i < axis ? 0 : 1] *= shape[i];
  return matrix;
}

Value reshape(const Value& x, const Shape& shape) {
  return x.shape() == shape ? x : STEP((x, shape), x.reshape(shape));
}

Value permute(const Value& x, const llas::Axes& order) {
  return STEP((x, order), x.permute(order));
}

Value slice(const Value& x, Index axis, Index start, Index stop) {
  return STEP((x, axis, start, stop), x.slice(axis, start, stop));
}

Value with_layout(Value x, bool is_channels_last) {
  x.channels_last = is_channels_last;
  return x;
}

Shape graph_shape(const Value& x) {
  const Shape& shape = x.shape();
  return x.channels_last ? Shape{shape[0], shape[3], shape[1], shape[2]} : shape;
}

int stored_axis(const Value& x, Index axis) {
  const int from_front = normalized(axis, x.rank());
  return x.channels_last ? std::array{0, 3, 1, 2}[from_front] : from_front;
}

Value plain(const Value& x) { return x.channels_last ? permute(x, {0, 3, 1, 2}) : x; }

Value channels_last(const Value& x) {
  if (x.channels_last || x.rank() == 0) return x;
  Shape shape = x.shape();
  while (shape.rank() < 4) shape.insert(0, 1);
  return with_layout(permute(reshape(x, shape), {0, 2, 3, 1}), true);
}

bool align_layouts(std::vector<Value>& values) {
  const bool any =
      std::any_of(values.begin(), values.end(), [](const Value& x) { return x.channels_last; });
  const bool fit =
      std::all_of(values.begin(), values.end(), [](const Value& x) { return x.rank() <= 4; });
  for (Value& value : values) value = any && fit ? channels_last(value) : plain(value);
  return any && fit;
}

Value cast(const Value& x, DType type) {
  if (x.type == type) return x;
  Value y = x;
  if (type == DType::f32) y = STEP((x), x.template astype<float>());
  if (type == DType::f64) y = STEP((x), x.template astype<double>());
  if (type == DType::boolean) y = STEP((x), x.template astype<bool>());
  if (!is_real(type) && is_real(y.type)) y = REAL_STEP((x), x.template astype<llas::Index>());
  // Narrow integers wrap around.
  if (type == DType::i32)
    y = INTEGER_STEP((y), y.template astype<std::int32_t>().template astype<llas::Index>());
  if (type == DType::i8)
    y = INTEGER_STEP((y), y.template astype<std::int8_t>().template astype<llas::Index>());
  if (type == DType::u8)
    y = INTEGER_STEP((y), y.template astype<std::uint8_t>().template astype<llas::Index>());
  y.type = type;
  return with_layout(y, x.channels_last);
}

Value wrapped(Value x) {
  if (is_real(x.type)) return x;
  const DType type = std::exchange(x.type, DType::i64);
  return cast(x, type);
}

}  // namespace llas_onnx
