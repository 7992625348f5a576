// Writers of products and convolutions, whose constant weights become layers that are packed once.
#include "onnx/commands/emit/writer.hpp"
#include "onnx/operators/convolution.hpp"
#include "onnx/operators/tail.hpp"

namespace llas_onnx::emit {
namespace {

/// Writes the additions and the activation that a product has absorbed, one by one.
Term finish(const Site& site, const Tail& tail, Term y) {
  const DType type = site.results[0].type();
  for (const std::size_t addend : tail.addends)
    y = combine(site, "$0 + $1", cast(y, type), site.stored(addend));
  return activate(site, cast(y, type), tail.activation);
}

/// Calls a layer whose output has that shape, as ONNX gives it, and fuses what fits.
Term apply_layer(const Site& site, const Tail& tail, const std::string& layer, const Term& x,
                 const Shape& shape) {
  if (tail.addends.empty())
    return site.line(
        x, tail.activation == llas::Activation::none ? "$0($1)" : "$0($1, {.activation = $2})",
        layer, x, tail.activation);
  const Term addend = site.stored(tail.addends[0]);
  if (tail.addends.size() > 1 || site.input_shape(tail.addends[0]) != shape ||
      addend.channels_last != x.channels_last || addend.type != x.type)
    return finish(site, tail, site.line(x, "$0($1)", layer, x));
  return site.line(x, "$0($1, {.residual = &$2, .activation = $3})", layer, x, addend,
                   tail.activation);
}

/// x·W and then the tail, for a constant (inputs, outputs) matrix. Without a `bias`, the first
/// addend becomes one if it can.
Term linear(const Site& site, const Term& x, Shape shape, const Tensor<float>& weights,
            Tensor<float> bias) {
  Tail tail(site.node.node);
  if (bias.empty() && !tail.addends.empty() && site.node.constant(tail.addends[0]) &&
      site.input_shape(tail.addends[0]) == Shape{weights.shape(1)}) {
    bias = site.call.input(tail.addends[0]).as<float>();
    tail.addends.erase(tail.addends.begin());
  }
  std::vector<std::string> arguments{site.source.add_weight(weights.transpose())};
  if (!bias.empty()) arguments.push_back(site.source.add_weight(bias));
  shape[-1] = weights.shape(1);
  return apply_layer(site, tail,
                     site.source.add_member("llas::nn::Linear<float>", joined(arguments)),
                     widened(x), shape);
}

Term product(const Site& site, const Term& a, const Term& b) {
  // A vector's axis is gone from the result.
  const int vectors = (a.rank == 1 ? 1 : 0) + (b.rank == 1 ? 1 : 0);
  const Term like{"", working_type(a.type), std::max({a.rank, b.rank, 2}) - vectors};
  return site.line(like, "llas::matmul($0, $1)", widened(a), widened(b));
}

Term matmul(const Site& site) {
  if (const auto weights = packable(site.node, 1); weights && weights->rank() == 2)
    return linear(site, site.input(0), site.input_shape(0), weights->as<float>(), {});
  return finish(site, Tail(site.node.node), product(site, site.input(0), site.input(1)));
}

Term gemm(const Site& site) {
  const float alpha = site.node.real("alpha", 1);
  const float beta = site.node.real("beta", 1);
  const bool has_c = site.node.has_input(2) && beta != 0;
  const bool transposes_a = site.node.flag("transA");
  const bool transposes_b = site.node.flag("transB");
  Term a = site.input(0);
  Shape shape = site.input_shape(0);
  if (transposes_a && a.rank > 1) {
    a.code += ".transpose(-1, -2)";
    std::swap(shape[-1], shape[-2]);
  }
  if (const auto b = packable(site.node, 1)) {
    const Tensor<float> weights = transposes_b ? b->as<float>().transpose() : b->as<float>();
    const Index outputs = weights.shape(1);
    const std::optional<Value> c = has_c ? packable(site.node, 2) : std::nullopt;
    if (!has_c || (c && (c->shape() == Shape{outputs} || c->shape() == Shape{1, outputs})))
      return linear(site, a, shape, alpha * weights,
                    c ? beta * c->as<float>().flatten() : Tensor<float>());
  }
  const auto scaled = [&](const Term& x, float factor) {
    return factor == 1 ? x : site.line(widened(x), "$0 * $1", factor, widened(x));
  };
  Term y = scaled(product(site, a, transposes_b ? permute(site.input(1), {1, 0}) : site.input(1)),
                  alpha);
  if (has_c) y = combine(site, "$0 + $1", y, scaled(site.stored(2), beta));
  return finish(site, Tail(site.node.node), y);
}

/// The extents of the kernel in input 1.
std::vector<Index> kernel_of(const Site& site) {
  const Shape shape = site.input_shape(1);
  require_writable(shape.rank() <= 4, "convolution in three dimensions");
  return {shape.begin() + 2, shape.end()};
}

/// Input 0 with its channels last, and in double if a sum over the window would lose digits.
Term images_of(const Site& site, const Filters& filters) {
  const Term x = site.stored(0);
  return channels_last(filters.needs_doubles() ? cast(x, DType::f64) : widened(x), x.rank);
}

/// With the axes of the kernel first.
Term as_filters(const Term& weights) {
  return permute(weights, weights.rank == 3 ? llas::Axes{2, 1, 0} : llas::Axes{2, 3, 1, 0});
}

std::string bias_of(const Site& site, DType type) {
  return site.node.has_input(2) ? cast(site.input(2), type).code : tensor_name(type) + "()";
}

llas::nn::ConvOptions convolution_options(const Site& site) {
  return conv_options(Window(site.node).axes(site.input_shape(0), kernel_of(site)),
                      site.node.integer("group", 1));
}

Term conv(const Site& site) {
  const Call& call = site.call;
  const Absorbed& absorbed = site.node.node.absorbed;
  const Tail tail(site.node.node);
  const std::size_t norm = call.input_count();
  llas::nn::ConvOptions options = convolution_options(site);
  Filters filters(call.input(1), call.optional_input(2));
  const Term x = images_of(site, filters);
  bool is_packed = x.type == DType::f32;
  for (std::size_t i = 1; i < norm + absorbed.batch_norm.size(); ++i)
    is_packed = is_packed && site.node.constant(i);
  if (!is_packed) {
    options.winograd = llas::nn::Winograd::never;
    const Term y =
        site.line(x, "llas::nn::conv2d($0, $1, $2, $3)", x, cast(as_filters(site.input(1)), x.type),
                  bias_of(site, x.type), options);
    return finish(site, tail,
                  absorbed.batch_norm.empty() ? y : batch_norm(site, y, norm, absorbed.epsilon));
  }
  if (!absorbed.batch_norm.empty())
    filters.fold_batch_norm(
        {call.input(norm), call.input(norm + 1), call.input(norm + 2), call.input(norm + 3)},
        absorbed.epsilon);
  const std::string arguments = joined({site.source.add_weight(filters.weights),
                                        site.source.add_weight(filters.bias), literal(options)});
  // An addend may broadcast the result, so the layer's own shape is worked out.
  Shape shape = site.input_shape(0);
  const WindowAxes axes = Window(site.node).axes(shape, filters.kernel());
  shape[1] = filters.weights.shape().back();
  for (int i = 0; i < std::ssize(axes); ++i) shape[i + 2] = axes[i].outputs(shape[i + 2]);
  return apply_layer(site, tail, site.source.add_member("llas::nn::Conv2d<float>", arguments), x,
                     shape);
}

Term conv_transpose(const Site& site) {
  const auto [axes, extras] =
      TransposedWindow(site.node).axes(site.input_shape(0), kernel_of(site));
  const Term x = images_of(site, Filters(site.call.input(1), {}));
  return site.line(x, "llas::nn::conv_transpose2d($0, $1, $2, $3, $4)", x,
                   cast(as_filters(site.input(1)), x.type), bias_of(site, x.type),
                   conv_options(axes, site.node.integer("group", 1)),
                   llas::nn::Extent2d{extras.size() > 1 ? extras[0] : 0, extras.back()});
}

/// An input less its zero point, if it has one, as double, in which sums of 8-bit products are
/// exact. A zero point for each index of `axis` is given that axis.
Term centred(const Site& site, std::size_t index, int axis) {
  Term x = cast(site.input(index), DType::f64);
  if (!site.node.has_input(index + 2)) return x;
  Term zero = cast(site.input(index + 2), DType::f64);
  if (zero.rank == 1 && x.rank > 1) {
    for (int i = normalized(axis, x.rank) + 1; i < x.rank; ++i) zero.code += ".unsqueeze(-1)";
  }
  return site.line(x, "$0 - $1", x, zero);
}

Term matmul_integer(const Site& site) {
  const Term a = centred(site, 0, -2);
  return product(site, a, centred(site, 1, -1));
}

Term conv_integer(const Site& site) {
  llas::nn::ConvOptions options = convolution_options(site);
  options.winograd = llas::nn::Winograd::never;
  const Term x = channels_last(centred(site, 0, -1), site.stored(0).rank);
  return site.line(x, "llas::nn::conv2d($0, $1, {}, $2)", x, as_filters(centred(site, 1, 0)),
                   options);
}

}  // namespace

std::vector<Writer> layer_writers() {
  return {{"Conv", conv},
          {"ConvInteger", conv_integer},
          {"ConvTranspose", conv_transpose},
          {"Gemm", gemm},
          {"MatMul", matmul},
          {"MatMulInteger", matmul_integer}};
}

}  // namespace llas_onnx::emit
