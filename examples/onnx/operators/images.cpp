// Convolution and pooling, which work in NHWC.
#include "onnx/operators/fused.hpp"

namespace llas_onnx {
namespace {

namespace nn = llas::nn;

/// A window's attributes along one axis.
struct WindowAxis {
  Index kernel = 1;
  Index stride = 1;
  Index dilation = 1;
  Index before = 0;
  Index after = 0;

  [[nodiscard]] Index reach() const { return (kernel - 1) * dilation + 1; }

  /// Splits `total` padding; an odd pixel goes to the end for SAME_UPPER.
  void pad(Index total, bool upper) {
    const Index less = total >> 1;
    before = upper ? less : total - less;
    after = total - before;
  }
};

std::vector<Index> attribute_list(const Call& call, const char* name, std::size_t size,
                                  Index fallback) {
  auto list = call.node.get(name, std::vector<Index>(size, fallback));
  require(list.size() == size,
          std::string(name) + " must hold " + std::to_string(size) + " numbers");
  for (const Index value : list)
    require(value >= fallback && value < 1 << 30, std::string(name) + " is out of range");
  return list;
}

/// For an input of that NCHW shape.
std::vector<WindowAxis> window_axes(const Call& call, const Shape& input,
                                    const std::vector<Index>& kernel) {
  const std::size_t count = kernel.size();
  require(input.rank() == std::ssize(kernel) + 2 && count > 0,
          "the kernel does not match shape " + to_string(input));
  require(call.node.get("kernel_shape", kernel) == kernel,
          "kernel_shape does not match the weights");
  const auto strides = attribute_list(call, "strides", count, 1);
  const auto dilations = attribute_list(call, "dilations", count, 1);
  const auto pads = attribute_list(call, "pads", 2 * count, 0);
  const std::string mode = call.text("auto_pad", "NOTSET");
  std::vector<WindowAxis> axes;
  for (std::size_t i = 0; i < count; ++i) {
    WindowAxis axis{kernel[i], strides[i], dilations[i], pads[i], pads[count + i]};
    const Index size = input[static_cast<Index>(i) + 2];
    const Index needed = (size - 1) / axis.stride * axis.stride + axis.reach() - size;
    if (mode != "NOTSET")
      axis.pad(mode == "VALID" ? 0 : std::max<Index>(needed, 0), mode == "SAME_UPPER");
    axes.push_back(axis);
  }
  return axes;
}

/// A row becomes an image of height 1.
Value as_image(const Value& x) {
  return channels_last(x.rank() == 3 ? reshape(x, {x.shape()[0], x.shape()[1], 1, x.shape()[2]})
                                     : x);
}

Value as_row(const Value& image) {
  const Value x = plain(image);
  return reshape(x, {x.shape()[0], x.shape()[1], x.shape()[3]});
}

/// The operands of any convolution, in NHWC and HWIO.
struct Convolution {
  bool is_row;
  DType type;
  Value x;
  Value w;
  Value bias;
  std::vector<WindowAxis> axes;

  Convolution(const Call& call, const Value& input, Value weights,
              const std::optional<Value>& given_bias)
      : is_row(input.rank() == 3),
        type(input.type),
        x(input),
        w(std::move(weights)),
        bias(given_bias.value_or(call.constant(zeros(x.type, {0}), x.type))) {
    require(w.rank() == 3 || w.rank() == 4,
            "only convolution in one or two dimensions is supported", ErrorKind::unsupported);
    axes = window_axes(call, graph_shape(x), {w.shape().begin() + 2, w.shape().end()});
    if (is_row) axes.insert(axes.begin(), WindowAxis());
    x = as_image(x);
    w = permute(reshape(w, {w.shape()[0], w.shape()[1], axes[0].kernel, axes[1].kernel}),
                {2, 3, 1, 0});
    constexpr Index most_taps_in_float = 4096;  // the sum over a larger window would lose digits
    if (type == DType::f32 && axes[0].kernel * axes[1].kernel > most_taps_in_float) {
      for (Value* operand : {&x, &w, &bias}) *operand = cast(*operand, DType::f64);
    }
  }

  [[nodiscard]] nn::ConvOptions options(const Call& call) const {
    return {{axes[0].stride, axes[1].stride},
            {axes[0].dilation, axes[1].dilation},
            {axes[0].before, axes[1].before, axes[0].after, axes[1].after},
            call.integer("group", 1),
            nn::ImageLayout::nhwc};
  }

  [[nodiscard]] Shape output_shape() const {
    Shape shape{x.shape()[0], 0, 0, w.shape()[3]};
    for (int i = 0; i < 2; ++i) {
      shape[i + 1] =
          std::max<Index>(x.shape()[i + 1] + axes[i].before + axes[i].after - axes[i].reach(), 0) /
              axes[i].stride +
          1;
    }
    return shape;
  }

  [[nodiscard]] Value restore(const Value& y) const {
    const Value image = cast(with_layout(y, true), type);
    return is_row ? as_row(image) : image;
  }
};

std::optional<Value> optional_input(const Call& call, std::size_t index) {
  return call.has_input(index) ? std::optional(call.input(index)) : std::nullopt;
}

void fold_batch_norm(const Call& call, Convolution& conv) {
  const auto parameter = [&](int index) {
    Value value = cast(plain(call.stored(call.node.absorbed.batch_norm[index])), conv.w.type);
    require(value.shape() == Shape{conv.w.shape()[3]},
            "the batch normalisation after it does not match its channels");
    return value;
  };
  const Value scale = parameter(0);
  const Value shift = parameter(1);
  const Value mean = parameter(2);
  const Value variance = parameter(3);
  const float epsilon = call.node.absorbed.epsilon;
  const Value factor =
      REAL_STEP((scale, variance, epsilon), scale / llas::sqrt(variance + epsilon));
  const Value w = conv.w;
  const Value bias = call.has_input(2) ? conv.bias : call.constant(zeros(w.type, {1}), w.type);
  conv.w = REAL_STEP((w, factor), w * factor);
  conv.bias = REAL_STEP((bias, mean, factor, shift), (bias - mean) * factor + shift);
}

Value convolve(const Call& call, const Convolution& conv) {
  const Value& x = conv.x;
  const Value& w = conv.w;
  const Value& bias = conv.bias;
  const Shape shape = conv.output_shape();
  call.count_operations(2 * static_cast<double>(Shape{shape[0], shape[1], shape[2]}.numel()) *
                        static_cast<double>(w.shape().numel()));
  nn::ConvOptions options = conv.options(call);
  // Winograd's larger weights pay only if enough tiles share them.
  const bool pays = shape[1] * shape[2] >= 144 && std::min(w.shape()[2], w.shape()[3]) >= 16;
  options.winograd = pays && is_weight(w) ? nn::Winograd::always : nn::Winograd::never;
  if (!is_weight(w) || !is_weight(bias)) {
    return Tail(call).finish(
        conv.restore(REAL_STEP((x, w, bias, options), llas::nn::conv2d(x, w, bias, options))));
  }
  const auto layer = LAYER((w, bias, options), llas::nn::Conv2d<float>(w, bias, options));
  if (conv.is_row) return Tail(call).finish(conv.restore(FLOAT_STEP((x, layer), layer(x))));
  return Tail(call).apply(layer, x, shape);
}

Value conv(Call& call) {
  Convolution operands(call, call.stored(0), call.input(1), optional_input(call, 2));
  if (!call.node.absorbed.batch_norm.empty()) fold_batch_norm(call, operands);
  return convolve(call, operands);
}

Value conv_integer(Call& call) {
  return cast(convolve(call, {call, centred(call, 0, -1), centred(call, 1, 0), {}}), DType::i32);
}

Value conv_transpose(Call& call) {
  Convolution conv(call, call.stored(0), call.input(1), optional_input(call, 2));
  const std::size_t given = conv.is_row ? 1 : 2;
  std::vector<Index> extras = attribute_list(call, "output_padding", given, 0);
  std::vector<Index> sizes = attribute_list(call, "output_shape", given, 0);
  extras.insert(extras.begin(), 2 - given, 0);
  sizes.insert(sizes.begin(), 2 - given, 1);
  const std::string mode = call.text("auto_pad", "NOTSET");
  for (int i = 0; i < 2 && (call.node.has("output_shape") || mode.starts_with("SAME")); ++i) {
    WindowAxis& axis = conv.axes[i];
    const Index size = conv.x.shape()[i + 1];
    const Index wanted = call.node.has("output_shape") ? sizes[i] : size * axis.stride;
    const Index surplus = (size - 1) * axis.stride + extras[i] + axis.reach() - wanted;
    axis.pad(std::max<Index>(surplus, 0), mode == "SAME_UPPER");
    extras[i] -= std::min<Index>(surplus, 0);
  }
  const Value& x = conv.x;
  const Value& w = conv.w;
  const Value& bias = conv.bias;
  const nn::ConvOptions options = conv.options(call);
  const nn::Extent2d extra{extras[0], extras[1]};
  call.count_operations(
      2 * static_cast<double>(Shape{x.shape()[0], x.shape()[1], x.shape()[2]}.numel()) *
      static_cast<double>(w.shape().numel()));
  return conv.restore(REAL_STEP((x, w, bias, options, extra),
                                llas::nn::conv_transpose2d(x, w, bias, options, extra)));
}

template <bool Largest>
Value pool_image(const Call& call, const Value& x, const WindowAxis& down,
                 const WindowAxis& across) {
  const nn::PoolOptions options{
      {down.kernel, across.kernel},
      {down.stride, across.stride},
      {down.dilation, across.dilation},
      {down.before, across.before, down.after, across.after},
      call.integer("ceil_mode", 0) != 0 && call.text("auto_pad", "NOTSET") == "NOTSET",
      call.integer("count_include_pad", 0) != 0,
      nn::ImageLayout::nhwc};
  return Largest ? REAL_STEP((x, options), llas::nn::max_pool2d(x, options))
                 : REAL_STEP((x, options), llas::nn::avg_pool2d(x, options));
}

template <bool Largest>
Value pool(Call& call) {
  const DType type = call.stored(0).type;
  Value x = cast(call.stored(0), is_real(type) ? type : DType::f32);
  require(call.node.has("kernel_shape"), "it has no kernel_shape");
  const auto axes = window_axes(call, graph_shape(x),
                                attribute_list(call, "kernel_shape", std::max(x.rank() - 2, 0), 1));
  if (axes.size() == 2)
    return cast(with_layout(pool_image<Largest>(call, channels_last(x), axes[0], axes[1]), true),
                type);
  // Both kinds of pooling can be done one axis at a time.
  for (int axis = 2; axis < x.rank(); ++axis) {
    Shape shape = x.shape();
    Shape column{1, shape[axis], 1, 1};
    for (int i = 0; i < x.rank(); ++i) column[i < axis ? 0 : 3] *= i == axis ? 1 : shape[i];
    x = pool_image<Largest>(call, reshape(x, column), axes[axis - 2], {});
    shape[axis] = x.shape()[1];
    x = reshape(x, shape);
  }
  return cast(x, type);
}

}  // namespace

std::vector<Operator> image_operators() {
  const std::string window =
      "auto_pad=NOTSET|SAME_UPPER|SAME_LOWER|VALID dilations kernel_shape pads strides ";
  return {{"AveragePool", pool<false>, 1, 1, window + "ceil_mode count_include_pad"},
          {"Conv", conv, 2, 3, window + "group"},
          {"ConvInteger", conv_integer, 2, 4, window + "group"},
          {"ConvTranspose", conv_transpose, 2, 3, window + "group output_padding output_shape"},
          {"MaxPool", pool<true>, 1, 1, window + "ceil_mode storage_order"}};
}

}  // namespace llas_onnx
