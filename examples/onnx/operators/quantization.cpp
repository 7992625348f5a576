// Operators on quantised tensors.
#include "onnx/operators/convolution.hpp"
#include "onnx/operators/stretching.hpp"
#include "onnx/operators/tail.hpp"

namespace llas_onnx {
namespace {

bool is_byte(DType type) { return type == DType::u8 || type == DType::i8; }

/// Reals rounded, halves to even, plus the zero points, and saturated. NaN gives 0.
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

/// One number for a whole tensor of that rank, or a list of them given the place of `axis`.
/// Anything else broadcasts as it is.
Value placed_along(const Value& numbers, Index axis, int rank) {
  if (numbers.size() == 1 && numbers.rank() <= 1) return reshape(numbers, Shape());
  if (numbers.rank() != 1) return numbers;
  Shape shape = numbers.shape();
  for (int i = normalized(axis, rank) + 1; i < rank; ++i) shape.push_back(1);
  return reshape(numbers, shape);
}

/// The same for numbers that must not widen a tensor of that shape.
Value fitted_along(const Value& numbers, Index axis, const Shape& shape) {
  Value placed = placed_along(numbers, axis, shape.rank());
  if (!stretches_to(placed.shape(), shape))
    throw llas::Error("scales or zero points of shape " + to_string(numbers.shape()) +
                      " do not fit shape " + to_string(shape));
  return placed;
}

/// An input of zero points, which are 0 if it is left out.
Value zero_points_at(const Call& call, std::size_t index, DType type) {
  if (!call.has_input(index)) return scalar(0, type);
  require_type(call.stored(index), type);
  return call.input(index);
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
  Tensor<float> x = call.take(0).as<float>();
  const float lowest = x.empty() ? 0 : std::min<float>(llas::min(x), 0);
  const float highest = x.empty() ? 0 : std::max<float>(llas::max(x), 0);
  const float scale = highest == lowest ? 1 : (highest - lowest) / 255;
  const float zero_point = std::fmin(std::nearbyint(-lowest / scale), 255.0F);
  const Value levels = (llas::round(std::move(x) / scale) + zero_point).astype<std::uint8_t>();
  return {with_layout(levels, layout), llas::full(Shape(), scale),
          llas::full(Shape(), static_cast<std::uint8_t>(zero_point))};
}

// Products and convolutions

/// Where a node has a quantised tensor and its zero points among its inputs.
struct QuantizedInput {
  std::size_t levels;
  std::size_t zero_points;

  [[nodiscard]] DType type(const Call& call) const {
    const DType stored = call.stored(levels).type();
    if (!is_byte(stored)) refuse_type(stored);
    return stored;
  }

  /// One zero point, or one for each index of `axis`.
  [[nodiscard]] Value zeros(const Call& call, Index axis) const {
    return fitted_along(zero_points_at(call, zero_points, type(call)), axis,
                        graph_shape(call.stored(levels)));
  }

  /// The levels less their zero points.
  [[nodiscard]] Value centred(const Call& call, Index axis, DType real) const {
    return on_reals(std::minus(), cast(call.input(levels), real), cast(zeros(call, axis), real));
  }
};

/// Constant weights as the signed bytes that the integer kernels take.
struct SignedWeights {
  Tensor<std::int8_t> levels;
  Tensor<std::int8_t> zero_points;  ///< One for each output.
};

/// None unless the weights and their zero points are constant bytes.
std::optional<SignedWeights> signed_weights(Setup& node, const QuantizedInput& input,
                                            Index output_axis) {
  const std::optional<Value> levels = node.constant(input.levels);
  if (!levels || !is_byte(levels->type()) || levels->rank() < 2 || levels->size() == 0) return {};
  const Shape outputs{levels->shape()[output_axis]};
  const std::optional<Value> zero_points = node.has_input(input.zero_points)
                                               ? node.constant(input.zero_points)
                                               : scalar(0, levels->type());
  if (!zero_points || zero_points->type() != levels->type() ||
      !stretches_to(zero_points->shape(), outputs))
    return {};
  const auto as_signed = [](const Value& x) {
    return x.type() == DType::i8 ? x.as<std::int8_t>().contiguous()
                                 : (x.as<float>() - 128).astype<std::int8_t>().contiguous();
  };
  return SignedWeights{as_signed(*levels), as_signed(expand(*zero_points, outputs))};
}

/// `function` of a tensor of either type of byte.
Value on_bytes(const auto& function, const Value& x) {
  return x.type() == DType::u8 ? function(x.as<std::uint8_t>()) : function(x.as<std::int8_t>());
}

/// The exact product of two quantised tensors. A constant matrix on the right is packed for the
/// integer kernels, and any other is multiplied as doubles.
class IntegerProduct {
 public:
  IntegerProduct(Setup& node, const QuantizedInput& a, const QuantizedInput& b) : a_(a), b_(b) {
    const std::optional<SignedWeights> weights = signed_weights(node, b, -1);
    if (!weights || weights->levels.rank() != 2) return;
    const Tensor<std::int8_t>& matrix = weights->levels;
    packed_ = llas::PackedInt8<>(false, matrix.shape(0), matrix.shape(1), matrix.data(),
                                 matrix.shape(1), weights->zero_points.data());
    node.keep(b.levels);
  }

  /// As int32.
  [[nodiscard]] Value sums(Call& call) const {
    if (packed_.rows() == 0) {
      const Tensor<double> a = a_.centred(call, -2, DType::f64).as<double>();
      const Value y = llas::matmul(a, b_.centred(call, -1, DType::f64).as<double>());
      call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(a.shape(-1));
      return cast(y, DType::i32);
    }
    const Value zeros = a_.zeros(call, -2);
    const Value a = call.input(a_.levels);
    if (zeros.size() == 1) return multiply_packed<std::int32_t>(call, a, zeros);
    // Each row's zero point takes away that many times the sums of the columns.
    require(zeros.shape().back() == 1, "its zero points vary along a row");
    const Value none = scalar(0, a.type());
    const Value ones = expand(scalar(1, a.type()), {packed_.rows()});
    return add(multiply_packed<std::int32_t>(call, a, none),
               multiply(multiply_packed<std::int32_t>(call, ones, none),
                        cast(Value(-zeros.as<Index>()), DType::i32)));
  }

  /// The sums as floats, times `scales`.
  [[nodiscard]] Value scaled(Call& call, const Value& scales) const {
    if (packed_.rows() > 0 && scales.type() == DType::f32 &&
        stretches_to(scales.shape(), {packed_.cols()})) {
      if (const Value zeros = a_.zeros(call, -2); zeros.size() == 1) {
        const Tensor<float> each = expand(scales, {packed_.cols()}).as<float>().contiguous();
        return multiply_packed<float>(call, call.input(a_.levels), zeros, each.data());
      }
    }
    return multiply(cast(sums(call), DType::f32), scales);
  }

 private:
  template <llas::IntegerResult Out>
  Value multiply_packed(Call& call, const Value& a, const Value& zero_point,
                        const float* scales = nullptr) const {
    const Index inputs = packed_.rows();
    if (a.rank() == 0 || a.shape().back() != inputs)
      throw llas::Error("shape " + to_string(a.shape()) + " does not end in the weights' " +
                        std::to_string(inputs) + " rows");
    Shape shape = a.shape();
    shape[-1] = packed_.cols();
    Tensor<Out> y = llas::empty<Out>(shape);
    call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(inputs);
    const llas::Requantization epilogue{.input_zero_point = zero_point.as<std::int32_t>().item(),
                                        .scales = scales};
    const auto run = [&](const auto& rows) {
      llas::gemm_int8(false, a.size() / inputs, rows.contiguous().data(), inputs, packed_, y.data(),
                      packed_.cols(), epilogue);
      return Value(std::move(y));
    };
    return on_bytes(run, a);
  }

  QuantizedInput a_;
  QuantizedInput b_;
  llas::PackedInt8<> packed_;  ///< Has no rows if the weights are not packed.
};

/// The exact convolution of two quantised tensors, as int32 with the channels last.
class IntegerConvolution {
 public:
  /// The `bias` is added only if the weights are packed.
  IntegerConvolution(Setup& node, const QuantizedInput& x, const QuantizedInput& w,
                     const Tensor<std::int32_t>& bias = {})
      : x_(x), w_(w), window_(node), groups_(node.integer("group", 1)) {
    if (window_.kernel_shape.size() > 3) node.refuse("convolution in more than three dimensions");
    const std::optional<SignedWeights> weights = signed_weights(node, w, 0);
    if (!weights || window_.pads_by_size()) return;
    const Shape& shape = weights->levels.shape();
    constexpr Index least_group = 16;  // narrower ones are faster as floats
    if (shape.rank() < 3 || shape.rank() > 4 || (groups_ != 1 && shape[1] < least_group)) return;
    kernel_.assign(shape.begin() + 2, shape.end());
    taps_ = as_matrix(shape, 1)[1];
    const llas::Axes order = shape.rank() == 3 ? llas::Axes{2, 1, 0} : llas::Axes{2, 3, 1, 0};
    layer_ = std::make_shared<const Layer>(weights->levels.permute(order), bias,
                                           conv_options(window_.axes(shape, kernel_), groups_),
                                           weights->zero_points);
    node.keep(w.levels);
  }

  [[nodiscard]] bool is_packed() const { return layer_ != nullptr; }

  [[nodiscard]] Value sums(Call& call) const {
    if (is_packed()) return run_layer(call);
    require(x_.zeros(call, 1).size() == 1, "its input has more than one zero point");
    return sums_as_reals(call);
  }

  /// With packed weights. `requantization` is nothing, or the scales and the output's zero point.
  [[nodiscard]] Value run_layer(Call& call, const auto&... requantization) const {
    const Value zero_point = x_.zeros(call, 1);
    require(zero_point.size() == 1, "its input has more than one zero point");
    const Value& x = call.stored(x_.levels);
    static_cast<void>(window_.axes(graph_shape(x), kernel_));  // checks the rank
    const auto run = [&]<class T>(const Tensor<T>& images) {
      return Value((*layer_)(images, zero_point.as<T>().item(), requantization...), true);
    };
    Value y = on_bytes(run, channels_last(x, x.rank()));
    call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(taps_);
    return y;
  }

 private:
  using Layer = llas::nn::Conv2dInt8<std::int8_t>;

  [[nodiscard]] Value sums_as_reals(Call& call) const {
    constexpr Index most_float_taps = 256;  // so that a sum stays below 2^24
    const Shape shape = graph_shape(call.stored(w_.levels));
    const DType real = as_matrix(shape, 1)[1] <= most_float_taps ? DType::f32 : DType::f64;
    const Value x = x_.centred(call, 1, real);
    const Filters filters(w_.centred(call, 0, real), {});
    return cast(convolve(call, x, filters, window_.axes(x.shape(), filters.kernel()), groups_),
                DType::i32);
  }

  QuantizedInput x_;
  QuantizedInput w_;
  Window window_;
  Index groups_;
  std::vector<Index> kernel_;
  Index taps_ = 0;  ///< The weights of one output channel.
  std::shared_ptr<const Layer> layer_;
};

Kernel matmul_integer(Setup& node) {
  return
      [product = IntegerProduct(node, {0, 2}, {1, 3})](Call& call) { return product.sums(call); };
}

/// MatMulInteger, a Cast to float, a Mul by input 4, and the tail.
Kernel scaled_matmul_integer(Setup& node) {
  return [product = IntegerProduct(node, {0, 2}, {1, 3}), tail = Tail(node.node)](Call& call) {
    return tail.finish(call, product.scaled(call, call.input(4)));
  };
}

Kernel conv_integer(Setup& node) {
  return [convolution = IntegerConvolution(node, {0, 2}, {1, 3})](Call& call) {
    return convolution.sums(call);
  };
}

/// The output of a QLinear operator from its sums. Its two operands may have a scale for each index
/// of these axes of the sums.
Value requantized(const Call& call, const Value& sums, Index first_axis, Index second_axis) {
  const auto along = [&, shape = graph_shape(sums)](std::size_t index, Index axis) {
    return fitted_along(call.input(index), axis, shape).as<float>();
  };
  const Value factors = along(1, first_axis) * along(4, second_axis) / along(6, first_axis);
  std::array all{multiply(cast(sums, DType::f32), factors), Value(along(7, first_axis))};
  const bool layout = align_layouts(all);
  return with_layout(to_levels(std::move(all[0]), all[1], call.stored(7).type()), layout);
}

Kernel qlinear_matmul(Setup& node) {
  return [product = IntegerProduct(node, {0, 2}, {3, 5})](Call& call) {
    return requantized(call, product.sums(call), -2, -1);
  };
}

Kernel qlinear_conv(Setup& node) {
  const std::optional<Value> weights = node.constant(3);
  const std::optional<Value> bias = node.constant(8);
  const Shape outputs{weights && weights->rank() > 0 ? weights->shape()[0] : 0};
  const bool packs_bias = bias && bias->type() == DType::i32 && bias->shape() == outputs;
  const IntegerConvolution convolution(
      node, {0, 2}, {3, 5}, packs_bias ? bias->as<std::int32_t>() : Tensor<std::int32_t>());
  const bool adds_bias = node.has_input(8) && !(packs_bias && convolution.is_packed());
  return [=](Call& call) {
    const auto is_single = [&](std::size_t index) { return call.stored(index).size() == 1; };
    if (convolution.is_packed() && !adds_bias && is_single(1) && is_single(6) && is_single(7) &&
        is_byte(call.stored(7).type())) {
      const Tensor<float> scales = call.stored(1).as<float>().item() *
                                   expand(call.input(4), outputs).as<float>() /
                                   call.stored(6).as<float>().item();
      return on_bytes(
          [&](const auto& zero) { return convolution.run_layer(call, scales, zero.item()); },
          call.stored(7));
    }
    Value sums = convolution.sums(call);
    if (adds_bias) {
      const Value terms = fitted_along(call.input(8), 1, graph_shape(sums));
      sums = add(std::move(sums), terms);
    }
    return requantized(call, sums, 1, 1);
  };
}

/// Two DequantizeLinear, Add and QuantizeLinear, with one scale and one zero point for each tensor.
Value quantized_add(Call& call) {
  Value both[] = {call.stored(0), call.stored(3)};
  const bool layout = align_layouts(both);
  const auto levels_at = [&](std::size_t scale) {
    return llas::nn::Quantization{call.stored(scale).as<float>().item(),
                                  call.stored(scale + 1).as<std::int32_t>().item()};
  };
  for (const Value& x : both) require_type(x, call.stored(7).type());
  const auto sum = [&]<class T>(const Tensor<T>& a) {
    return Value(
        llas::nn::add_quantized(a, levels_at(1), both[1].as<T>(), levels_at(4), levels_at(6)),
        layout);
  };
  return on_bytes(sum, both[0]);
}

/// ONNX Runtime's MatMulNBits. Each output has a row of weights of a few bits, in blocks with a
/// scale and a zero point. They are packed as floats.
class LowBitProduct {
 public:
  explicit LowBitProduct(Setup& node)
      : inputs_(node.required<Index>("K")),
        outputs_(node.required<Index>("N")),
        block_size_(node.required<Index>("block_size")),
        bits_(node.one_of("bits", {4, 2, 8})) {
    node.ignore({"accuracy_level"});  // it allows less precision, and asks for none
    if (node.has_input(4)) node.refuse("the input g_idx");
    require(inputs_ > 0 && outputs_ > 0 && block_size_ > 0 && block_size_ % 8 == 0,
            "K, N or block_size is out of range");
    const std::optional<Value> levels = node.constant(1);
    const std::optional<Value> scales = node.constant(2);
    const std::optional<Value> zero_points = node.constant(3);
    if (!levels || !scales || (node.has_input(3) && !zero_points)) return;
    layer_ = layer_of(*levels, *scales, zero_points);
    for (const std::size_t index : {1, 2, 3}) node.keep(index);
  }

  Results operator()(Call& call) const {
    const Value x = call.input(0);
    if (working_type(x.type()) != DType::f32) refuse_type(x.type());
    const Tensor<float> rows = x.as<float>();
    const auto zero_points = call.has_input(3) ? std::optional(call.input(3)) : std::nullopt;
    call.operations += 2 * static_cast<double>(x.size()) * static_cast<double>(outputs_);
    Value y = layer_ ? (*layer_)(rows) : layer_of(call.input(1), call.input(2), zero_points)(rows);
    y = cast(std::move(y), x.type());
    return call.has_input(5) ? add(std::move(y), call.input(5)) : std::move(y);
  }

 private:
  /// `count` numbers for each output, from bytes whose lowest bits come first.
  [[nodiscard]] Tensor<float> unpacked(const Value& packed, Index count) const {
    require_type(packed, DType::u8);
    const Index per_byte = 8 / bits_;
    const Tensor<std::uint8_t> bytes =
        packed.as<std::uint8_t>().reshape({outputs_, (count - 1) / per_byte + 1});
    Tensor<float> numbers(Shape{outputs_, count});
    for (Index row = 0; row < outputs_; ++row) {
      for (Index i = 0; i < count; ++i)
        numbers(row, i) = static_cast<float>(bytes(row, i / per_byte) >> (i % per_byte * bits_) &
                                             ((1 << bits_) - 1));
    }
    return numbers;
  }

  [[nodiscard]] llas::nn::Linear<float> layer_of(const Value& levels, const Value& scales,
                                                 const std::optional<Value>& zero_points) const {
    const Index blocks = (inputs_ - 1) / block_size_ + 1;
    const Index padded = Shape{blocks, block_size_}.numel();
    const Shape each_block{outputs_, blocks, 1};
    Value zeros = scalar(1 << (bits_ - 1), DType::f32);
    if (zero_points)
      zeros = reshape(is_real(zero_points->type()) ? *zero_points : unpacked(*zero_points, blocks),
                      each_block);
    const Tensor<float> weights =
        (unpacked(levels, padded).reshape({outputs_, blocks, block_size_}) - zeros.as<float>()) *
        scales.as<float>().reshape(each_block);
    return llas::nn::Linear<float>(weights.reshape({outputs_, padded}).slice(1, 0, inputs_));
  }

  Index inputs_;
  Index outputs_;
  Index block_size_;
  Index bits_;
  std::optional<llas::nn::Linear<float>> layer_;
};

}  // namespace

std::vector<Operator> quantization_operators() {
  return {{"ConvInteger", conv_integer, 2, 4},
          {"DequantizeLinear", dequantize_linear, 2, 3},
          {"DynamicQuantizeLinear", always(dynamic_quantize_linear), 1, 1, 3},
          {"MatMulInteger", matmul_integer, 2, 4},
          {"QLinearConv", qlinear_conv, 8, 9},
          {"QLinearMatMul", qlinear_matmul, 8},
          {"QuantizeLinear", quantize_linear, 2, 3},
          {"com.microsoft.MatMulNBits", [](Setup& node) { return LowBitProduct(node); }, 3, 6},
          {"llas.QuantizedAdd", always(quantized_add), 8},
          {"llas.ScaledMatMulInteger", scaled_matmul_integer, 5}};
}

}  // namespace llas_onnx
