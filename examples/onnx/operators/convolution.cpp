// Convolution, which works with the channels last.
#include "onnx/operators/convolution.hpp"

#include "onnx/operators/tail.hpp"

namespace llas_onnx {
namespace {

namespace nn = llas::nn;

Shape convolved_shape(Shape shape, const WindowAxes& axes, Index outputs) {
  for (int i = 0; i < std::ssize(axes); ++i) shape[i + 1] = axes[i].outputs(shape[i + 1]);
  shape[-1] = outputs;
  return shape;
}

/// Each pixel of `shape` meets each of the weights.
double operations_of(Shape shape, Index weights) {
  shape[-1] = 1;
  return 2 * static_cast<double>(shape.numel()) * static_cast<double>(weights);
}

/// Applies `planar` to the planes of volumes, which it takes as a batch of images.
template <llas::Real T>
Tensor<T> on_planes(const Tensor<T>& planes, const auto& planar) {
  const Tensor<T> images = planar(planes.flatten(0, 1));
  return images.reshape(
      {planes.shape(0), planes.shape(1), images.shape(1), images.shape(2), images.shape(3)});
}

/// `count` planes, from `first` on and `step` apart.
template <llas::Real T>
Tensor<T> planes_of(const Tensor<T>& volume, Index first, Index count, Index step) {
  return volume.slice(1, first, {}, step).slice(1, 0, count);
}

template <llas::Real T>
Tensor<T> convolve_tensors(const Tensor<T>& x, const Tensor<T>& filters, const Tensor<T>& bias,
                           const WindowAxes& axes, Index groups) {
  nn::ConvOptions options =
      conv_options({axes.begin() + (axes.size() == 3 ? 1 : 0), axes.end()}, groups);
  options.winograd = nn::Winograd::never;
  if (axes.size() < 3) return nn::conv2d(x, filters, bias, options);
  // A volume is the sum of a plane convolution for each tap in depth.
  const WindowAxis& depth = axes[0];
  const Tensor<T> padded = llas::pad(x, {{0}, {depth.before, depth.after}, {0}, {0}, {0}});
  require(padded.shape(1) >= depth.reach(), "the window does not fit in the depth");
  Tensor<T> sums;
  for (Index tap = 0; tap < depth.kernel; ++tap) {
    Tensor<T> part =
        on_planes(planes_of(padded, tap * depth.dilation, depth.outputs(x.shape(1)), depth.stride),
                  [&](const Tensor<T>& images) {
                    return nn::conv2d(images, filters[tap], tap == 0 ? bias : Tensor<T>(), options);
                  });
    sums = tap == 0 ? part : std::move(part) + sums;
  }
  return sums;
}

template <llas::Real T>
Tensor<T> spread_tensors(const Tensor<T>& x, const Tensor<T>& filters, const Tensor<T>& bias,
                         const WindowAxes& axes, const std::vector<Index>& extras, Index groups) {
  const nn::ConvOptions options =
      conv_options({axes.begin() + (axes.size() == 3 ? 1 : 0), axes.end()}, groups);
  const nn::Extent2d extra{extras.size() > 1 ? extras.end()[-2] : 0, extras.back()};
  if (axes.size() < 3) return nn::conv_transpose2d(x, filters, bias, options, extra);
  const WindowAxis& depth = axes[0];
  const Index planes =
      Shape{x.shape(1), depth.stride}.numel() - depth.stride + depth.reach() + extras[0];
  require(planes > depth.before + depth.after, "the padding leaves nothing of the depth");
  Tensor<T> sums;
  for (Index tap = 0; tap < depth.kernel; ++tap) {
    const Tensor<T> part = on_planes(x, [&](const Tensor<T>& images) {
      return nn::conv_transpose2d(images, filters[tap], {}, options, extra);
    });
    if (tap == 0) sums = Tensor<T>(x.shape(0), planes, part.shape(2), part.shape(3), part.shape(4));
    planes_of(sums, tap * depth.dilation, x.shape(1), depth.stride) += part;
  }
  if (!bias.empty()) sums += bias;
  return sums.slice(1, depth.before, planes - depth.after);
}

/// `function(x, weights, bias)` in the type that the filters need, with the channels last.
Value with_filters(const Value& x, const Filters& filters, const auto& function) {
  const DType type = filters.needs_doubles() ? DType::f64 : filters.weights.type();
  require_type(filters.weights, working_type(x.type()));
  const Value y = on_reals(function, cast(channels_last(x, x.rank()), type),
                           cast(filters.weights, type), cast(filters.bias, type));
  return with_layout(cast(y, x.type()), true);
}

/// The filters of a Conv whose operands are all constant floats.
std::optional<Filters> constant_filters(Setup& node) {
  const std::size_t end = node.node.inputs.size() + node.node.absorbed.batch_norm.size();
  std::vector<Value> operands;
  for (std::size_t i = 1; i < end; ++i) {
    const std::optional<Value> operand = packable(node, i);
    if (!operand) return std::nullopt;
    operands.push_back(*operand);
  }
  if (operands[0].rank() != 3 && operands[0].rank() != 4) return std::nullopt;
  Filters filters(operands[0], node.has_input(2) ? std::optional(operands[1]) : std::nullopt);
  if (filters.needs_doubles()) return std::nullopt;
  if (!node.node.absorbed.batch_norm.empty())
    filters.fold_batch_norm({operands.end() - 4, operands.end()}, node.node.absorbed.epsilon);
  for (std::size_t i = 1; i < end; ++i) node.keep(i);
  return filters;
}

Kernel packed_conv(const Filters& filters, const Window& window, Index groups, const Tail& tail) {
  const std::vector<Index> kernel = filters.kernel();
  const bool pads_first = window.pads_by_size();
  nn::ConvOptions options =
      conv_options(window.axes(filters.weights.shape(), kernel), groups);  // any extents will do
  if (pads_first) options.padding = 0;
  const auto layer = std::make_shared<const nn::Conv2d<float>>(filters.weights.as<float>(),
                                                               filters.bias.as<float>(), options);
  return [=, weights = filters.weights.size()](Call& call) {
    if (working_type(call.stored(0).type()) != DType::f32) require_type(call.stored(0), DType::f32);
    const WindowAxes axes = window.axes(graph_shape(call.stored(0)), kernel);
    Value x = channels_last(call.stored(0), call.stored(0).rank());
    const Shape shape = convolved_shape(x.shape(), axes, layer->outputs());
    call.operations += operations_of(shape, weights);
    if (pads_first) {
      std::vector<llas::Padding> widths(x.rank(), {0});
      for (std::size_t i = 0; i < axes.size(); ++i) widths[i + 1] = {axes[i].before, axes[i].after};
      x = cast(Value(llas::pad(x.as<float>(), widths), true), x.type());
    }
    return tail.apply(call, *layer, x, shape);
  };
}

Kernel conv(Setup& node) {
  const Window window(node);
  const Index groups = node.integer("group", 1);
  if (window.kernel_shape.size() > 3) node.refuse("convolution in more than three dimensions");
  if (const std::optional<Filters> filters = constant_filters(node))
    return packed_conv(*filters, window, groups, Tail(node.node));
  return [=, tail = Tail(node.node), has_norm = !node.node.absorbed.batch_norm.empty(),
          epsilon = node.node.absorbed.epsilon](Call& call) {
    Filters filters(call.input(1), call.optional_input(2));
    const std::size_t first = call.input_count();
    if (has_norm)
      filters.fold_batch_norm(
          {call.input(first), call.input(first + 1), call.input(first + 2), call.input(first + 3)},
          epsilon);
    const Value& x = call.stored(0);
    return tail.finish(
        call, convolve(call, x, filters, window.axes(graph_shape(x), filters.kernel()), groups));
  };
}

Kernel conv_transpose(Setup& node) {
  const TransposedWindow window(node);
  if (window.window.kernel_shape.size() > 3)
    node.refuse("convolution in more than three dimensions");
  return [window, groups = node.integer("group", 1)](Call& call) {
    const Filters filters(call.input(1), call.optional_input(2));
    const Value& x = call.stored(0);
    const auto axes = window.axes(graph_shape(x), filters.kernel());
    call.operations += operations_of(channels_last(x, x.rank()).shape(), filters.weights.size());
    return with_filters(x, filters, [&](const auto& images, const auto& weights, const auto& bias) {
      return spread_tensors(images, weights, bias, axes.first, axes.second, groups);
    });
  };
}

}  // namespace

Filters::Filters(const Value& given, const std::optional<Value>& given_bias) {
  require(given.rank() >= 3, "its weights have fewer than three axes");
  require(given.rank() <= 5, "convolution in more than three dimensions is not supported",
          ErrorKind::unsupported);
  llas::Axes order(axis_range(2, given.rank()));
  order.push_back(1);
  order.push_back(0);
  weights = permute(widened(given), order);
  bias = given_bias ? cast(*given_bias, weights.type()) : Value(zeros(weights.type(), {0}));
}

void Filters::fold_batch_norm(const std::vector<Value>& parameters, float epsilon) {
  for (const Value& parameter : parameters)
    require(parameter.shape() == Shape{weights.shape().back()},
            "the batch normalisation after it does not match its channels");
  const auto fold = [&]<class T>(const Tensor<T>& given) {
    const Tensor<T> factor = parameters[0].as<T>() / llas::sqrt(parameters[3].as<T>() + epsilon);
    bias = ((bias.size() > 0 ? bias.as<T>() : Tensor<T>(1)) - parameters[2].as<T>()) * factor +
           parameters[1].as<T>();
    return given * factor;
  };
  weights = on_reals(fold, weights);
}

Value convolve(Call& call, const Value& x, const Filters& filters, const WindowAxes& axes,
               Index groups) {
  Value y =
      with_filters(x, filters, [&](const auto& images, const auto& weights, const auto& bias) {
        return convolve_tensors(images, weights, bias, axes, groups);
      });
  call.operations += operations_of(y.shape(), filters.weights.size());
  return y;
}

std::pair<WindowAxes, std::vector<Index>> TransposedWindow::axes(
    const Shape& input, const std::vector<Index>& kernel) const {
  WindowAxes all = window.axes(input, kernel);
  std::vector<Index> extras = checked_list("output_padding", output_padding, all.size(), 0);
  const std::vector<Index> sizes = checked_list("output_shape", output_shape, all.size(), 0);
  for (int i = 0;
       i < std::ssize(all) && (!output_shape.empty() || window.auto_pad.starts_with("SAME")); ++i) {
    WindowAxis& axis = all[i];
    const Index strided = Shape{input[i + 2], axis.stride}.numel();
    const Index surplus = strided - axis.stride + extras[i] + axis.reach() -
                          (output_shape.empty() ? strided : sizes[i]);
    axis.pad(std::max<Index>(surplus, 0), window.auto_pad == "SAME_UPPER");
    extras[i] -= std::min<Index>(surplus, 0);
  }
  return {all, extras};
}

std::vector<Operator> convolution_operators() {
  return {{"Conv", conv, 2, 3}, {"ConvTranspose", conv_transpose, 2, 3}};
}

}  // namespace llas_onnx
