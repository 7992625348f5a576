// From reals to levels and back.
#include "onnx/operators/quantization.hpp"

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// One number for a whole tensor of that rank, or a list of them given the place of `axis`.
/// Anything else broadcasts as it is.
Value placed_along(const Value& numbers, Index axis, int rank) {
  if (numbers.size() == 1 && numbers.rank() <= 1) return reshape(numbers, Shape());
  if (numbers.rank() != 1) return numbers;
  Shape shape = numbers.shape();
  for (int i = normalized(axis, rank) + 1; i < rank; ++i) shape.push_back(1);
  return reshape(numbers, shape);
}

/// The one float scale of a whole tensor of bytes, and its zero point, if inputs 1 and 2 are such.
std::optional<llas::nn::Quantization> single_quantization(const Call& call, DType levels) {
  const auto is_single = [](const Value& x) { return x.size() == 1 && x.rank() <= 1; };
  const Value zero_points = zero_points_at(call, 2, levels);
  if (!is_byte(levels) || call.stored(1).type() != DType::f32 || !is_single(call.stored(1)) ||
      !is_single(zero_points))
    return {};
  return {{call.stored(1).as<float>().item(), zero_points.as<std::int32_t>().item()}};
}

/// Which elements share a scale and a zero point in QuantizeLinear and DequantizeLinear.
class Granularity {
 public:
  explicit Granularity(Setup& node)
      : axis_(node.integer("axis", 1)), block_size_(node.integer("block_size", 0)) {
    require(block_size_ >= 0, "its block size is negative");
  }

  /// Scales or zero points in a shape that broadcasts to `shape`.
  [[nodiscard]] Value spread(const Value& numbers, Shape shape) const {
    if (block_size_ == 0 || numbers.size() == 1) return fitted_along(numbers, axis_, shape);
    const int axis = normalized(axis_, shape.rank());
    Tensor<Index> blocks(Shape{shape[axis]});
    for (Index i = 0; i < blocks.size(); ++i) blocks(i) = i / block_size_;
    shape[axis] = blocks.empty() ? 0 : blocks(blocks.size() - 1) + 1;
    if (numbers.shape() != shape)
      throw llas::Error("its blocks need scales and zero points of shape " + to_string(shape));
    return take(numbers, blocks, axis);
  }

  /// Input 0, its scales and its zero points, in one layout.
  [[nodiscard]] std::array<Value, 3> operands(const Call& call, DType levels) const {
    const Shape shape = graph_shape(call.stored(0));
    std::array all{Value(), spread(call.input(1), shape),
                   spread(zero_points_at(call, 2, levels), shape)};
    all[0] = call.take(0);
    align_layouts(all);
    return all;
  }

 private:
  Index axis_;
  Index block_size_;
};

Kernel quantize_linear(Setup& node) {
  node.ignore({"saturate"});  // it concerns the 8-bit floats
  return [granularity = Granularity(node), precision = node.type("precision"),
          output = node.type("output_dtype")](Call& call) {
    const DType levels = output.value_or(call.has_input(2) ? call.stored(2).type() : DType::u8);
    if (const auto single = single_quantization(call, levels);
        single && call.stored(0).type() == DType::f32 &&
        precision.value_or(DType::f32) == DType::f32) {
      const auto round = [&]<class T>(const Tensor<T>& /*tag*/) {
        return Value(llas::nn::quantize_linear<T>(call.stored(0).as<float>(), *single),
                     call.stored(0).channels_last);
      };
      return on_bytes(round, empty_array(levels));
    }
    auto [x, scales, zero_points] = granularity.operands(call, levels);
    const bool layout = x.channels_last;
    const DType type = precision.value_or(is_real(scales.type()) ? scales.type() : DType::f64);
    Value steps = on_reals(std::divides(), cast(std::move(x), type), cast(scales, type));
    return with_layout(to_levels(std::move(steps), zero_points, levels), layout);
  };
}

Kernel dequantize_linear(Setup& node) {
  return [granularity = Granularity(node), output = node.type("output_dtype")](Call& call) {
    const DType levels = call.stored(0).type();
    if (is_real(levels)) refuse_type(levels);
    if (const auto single = single_quantization(call, levels);
        single && output.value_or(DType::f32) == DType::f32) {
      const auto restore = [&](const auto& x) {
        return Value(llas::nn::dequantize_linear(x, *single), call.stored(0).channels_last);
      };
      return on_bytes(restore, call.stored(0));
    }
    const auto [x, scales, zero_points] = granularity.operands(call, levels);
    const DType type = output.value_or(scales.type());
    // A float holds any difference of two 16-bit integers.
    const DType exact = llas::row_bytes(levels, 1) <= 2 ? working_type(type) : DType::f64;
    const auto restore = [](auto y, const auto& zero, const auto& scale) {
      return (std::move(y) - zero) * scale;
    };
    Value y = on_reals(restore, cast(x, exact), cast(zero_points, exact), cast(scales, exact));
    return with_layout(cast(std::move(y), type), x.channels_last);
  };
}

std::vector<Value> dynamic_quantize_linear(Call& call) {
  const bool layout = call.stored(0).channels_last;
  require_type(call.stored(0), DType::f32);
  const Tensor<float> x = call.stored(0).as<float>();
  const float lowest = x.empty() ? 0 : std::min<float>(llas::min(x), 0);
  const float highest = x.empty() ? 0 : std::max<float>(llas::max(x), 0);
  const float scale = highest == lowest ? 1 : (highest - lowest) / 255;
  const auto zero_point =
      static_cast<std::uint8_t>(std::fmin(std::nearbyint(-lowest / scale), 255.0F));
  const Value levels = llas::nn::quantize_linear<std::uint8_t>(x, {scale, zero_point});
  return {with_layout(levels, layout), llas::full(Shape(), scale), llas::full(Shape(), zero_point)};
}

/// Two DequantizeLinear, Add and QuantizeLinear, with one scale and one zero point for each tensor.
Value quantized_add(Call& call) {
  Value both[] = {call.take(0), call.take(3)};
  const bool layout = align_layouts(both);
  const auto levels_at = [&](std::size_t scale) {
    return llas::nn::Quantization{call.stored(scale).as<float>().item(),
                                  call.stored(scale + 1).as<std::int32_t>().item()};
  };
  for (const Value& x : both) require_type(x, call.stored(7).type());
  const auto sum = [&]<class T>(const Tensor<T>& /*tag*/) {
    const auto levels = [&](int index) {
      return std::get<Tensor<T>>(std::move(both[index].array));
    };
    return Value(
        llas::nn::add_quantized(levels(0), levels_at(1), levels(1), levels_at(4), levels_at(6)),
        layout);
  };
  return on_bytes(sum, call.stored(7));
}

}  // namespace

Value to_levels(Value x, const Value& zero_points, DType type) {
  const auto shifted = [&]<class T>(Tensor<T> y) {
    return llas::round(std::move(y)) + zero_points.as<T>();
  };
  x = on_reals(shifted, widened(std::move(x)));
  switch (type) {
    case DType::u8:
      return x.as<float>().astype<std::uint8_t>();
    case DType::i8:
      return x.as<float>().astype<std::int8_t>();
    case DType::u16:
      return x.as<float>().astype<std::uint16_t>();
    case DType::i16:
      return x.as<float>().astype<std::int16_t>();
    case DType::i32:
      return x.as<double>().astype<std::int32_t>();
    default:
      refuse_type(type);
  }
}

Value fitted_along(const Value& numbers, Index axis, const Shape& shape) {
  Value placed = placed_along(numbers, axis, shape.rank());
  if (!is_broadcastable(placed.shape(), shape))
    throw llas::Error("scales or zero points of shape " + to_string(numbers.shape()) +
                      " do not fit shape " + to_string(shape));
  return placed;
}

Value zero_points_at(const Call& call, std::size_t index, DType type) {
  if (!call.has_input(index)) return scalar(0, type);
  require_type(call.stored(index), type);
  return call.input(index);
}

std::vector<Operator> quantization_operators() {
  return {{"DequantizeLinear", dequantize_linear, 2, 3},
          {"DynamicQuantizeLinear", always(dynamic_quantize_linear), 1, 1, 3},
          {"QuantizeLinear", quantize_linear, 2, 3},
          {"llas.QuantizedAdd", always(quantized_add), 8}};
}

}  // namespace llas_onnx
