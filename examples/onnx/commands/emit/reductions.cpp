// Writers of the operators that reduce, pool or normalise.
#include "onnx/commands/emit/writer.hpp"
#include "onnx/operators/pooling.hpp"

namespace llas_onnx::emit {
namespace {

using llas::Axes;

/// Leaves the channels last if that can be.
Term reduce(const Site& site, const std::string& function, Axes axes, bool keep) {
  Term x = function == "mean" ? as_real(site.stored(0)) : widened(site.stored(0));
  for (Index& axis : axes) axis = normalized(axis, x.rank);
  if (!keep && axes != Axes(axis_range(2, x.rank))) x = plain(x);
  for (Index& axis : axes) axis = stored_axis(x, axis);
  x.channels_last = x.channels_last && keep;
  return site.line(x, "llas::$0($1, $2, $3)", function, x, axes, keep);
}

Write reducing(const char* function) {
  return [function](const Site& site) {
    Axes axes(site.call.integers_or(1, site.node.integers("axes")));
    if (axes.empty() && site.node.flag("noop_with_empty_axes")) return site.stored(0);
    if (axes.empty()) axes = Axes(axis_range(0, site.stored(0).rank));
    return reduce(site, function, axes, site.node.flag("keepdims", true));
  };
}

Write global_pool(const char* function) {
  return [function](const Site& site) {
    return reduce(site, function, Axes(axis_range(2, site.stored(0).rank)), true);
  };
}

Term arg_max(const Site& site) {
  const Term x = widened(site.input(0));
  const int axis = normalized(site.node.integer("axis", 0), x.rank);
  const char* pattern = site.node.flag("select_last_index")
                            ? "$3 - llas::argmax($0.flip($1), $1, $2)"
                            : "llas::argmax($0, $1, $2)";
  return site.line(x.of_type(DType::i64), pattern, x, axis, site.node.flag("keepdims", true),
                   site.input_shape(0)[axis] - 1);
}

/// Softmax and its kin. Before opset 13, the axes from `axis` on count as one.
Write along_axis(const char* pattern) {
  return [pattern](const Site& site) {
    const bool flattens = site.node.opset < 13;
    const Term x = widened(site.input(0));
    const int axis = normalized(site.node.integer("axis", flattens ? 1 : -1), x.rank);
    if (!flattens || axis + 1 == x.rank) return site.line(x, pattern, x, axis);
    const Shape shape = site.input_shape(0);
    return reshape(site.line(x, pattern, reshape(x, as_matrix(shape, axis)), 1), shape);
  };
}

Write pool(const char* pattern) {
  return [pattern](const Site& site) {
    const Pooling pooling(site.node);
    const WindowAxes axes = pooling.axes(site.input_shape(0));
    const Term input = site.stored(0);
    Term x =
        channels_last(is_real(input.type) ? widened(input) : cast(input, DType::f32), input.rank);
    if (axes.size() <= 2)
      return site.line(x, pattern, x,
                       pooling.options(axes.size() == 2 ? axes[0] : WindowAxis(), axes.back()));
    // Both kinds of pooling can be done one axis at a time.
    Shape shape = channels_last(site.call.stored(0), x.rank).shape();
    for (int axis = 1; axis + 1 < x.rank; ++axis) {
      const Shape columns{as_matrix(shape, axis)[0], shape[axis], 1, as_matrix(shape, axis + 1)[1]};
      x = site.line(x, pattern, reshape(x, columns), pooling.options(axes[axis - 1], {}));
      shape[axis] = site.output_shape()[axis + 1];
    }
    return site.line(x, "$0.reshape($1)", x, shape);
  };
}

/// Zero mean and unit variance in each row of the input as that matrix, and then the scale and the
/// bias, which are given the shape of `parameters` if there is one.
Term standardize(const Site& site, const Shape& matrix, const std::optional<Shape>& parameters) {
  const Term x = widened(site.input(0));
  const auto parameter = [&](std::size_t index) {
    const Term given = cast(site.input(index), x.type);
    return parameters ? reshape(given, *parameters) : given;
  };
  const Term unit = site.line(x, "llas::nn::layer_norm($0, {}, {}, $1)", reshape(x, matrix),
                              site.node.real("epsilon", 1e-5F));
  const Term scaled = combine(site, "$0 * $1", reshape(unit, site.input_shape(0)), parameter(1));
  return site.node.has_input(2) ? combine(site, "$0 + $1", scaled, parameter(2)) : scaled;
}

Term instance_normalization(const Site& site) {
  const Shape shape = site.input_shape(0);
  Shape parameters{shape[1]};
  while (parameters.rank() + 1 < shape.rank()) parameters.push_back(1);
  return standardize(site, as_matrix(shape, 2), parameters);
}

Terms layer_normalization(const Site& site) {
  const Shape shape = site.input_shape(0);
  const int first = normalized(site.node.integer("axis", -1), shape.rank());
  const float epsilon = site.node.real("epsilon", 1e-5F);
  const Term x = widened(site.input(0));
  const auto fits = [&](std::size_t index) {
    return site.node.constant(index) && site.input_shape(index) == Shape{shape.back()};
  };
  const auto weight = [&](std::size_t index) {
    return site.node.has_input(index) ? site.source.add_weight(site.call.input(index).as<float>())
                                      : "llas::Tensor<float>()";
  };
  std::vector<Term> outputs;
  if (x.type == DType::f32 && first + 1 == x.rank && fits(1) &&
      (!site.node.has_input(2) || fits(2))) {
    const std::string arguments = joined({weight(1), weight(2), literal(epsilon)});
    outputs.push_back(
        site.line(x, "$0($1)", site.source.add_member("llas::nn::LayerNorm<float>", arguments), x));
  } else {
    outputs.push_back(standardize(site, as_matrix(shape, first), {}));
  }
  // Lines that nothing reads are dropped.
  const Term exact = cast(x, DType::f64);
  const Axes axes(axis_range(first, x.rank));
  outputs.push_back(site.line(exact, "llas::mean($0, $1, true)", exact, axes));
  outputs.push_back(
      site.line(exact, "1 / llas::sqrt(llas::var($0, $1, true) + $2)", exact, axes, epsilon));
  return outputs;
}

Term batch_normalization(const Site& site) {
  require_writable(!site.node.flag("training_mode"), "training mode");
  return batch_norm(site, site.stored(0), 1, site.node.real("epsilon", 1e-5F));
}

/// The sums over neighbouring channels are a pooling, with the channels as the height.
Term local_response_normalization(const Site& site) {
  const auto size = site.node.required<Index>("size");
  const llas::nn::PoolOptions window{.kernel = {size, 1},
                                     .stride = {1, 1},
                                     .padding = {(size - 1) / 2, 0, size / 2, 0},
                                     .count_include_pad = true,
                                     .layout = llas::nn::ImageLayout::nhwc};
  const Term x = widened(site.input(0));
  const Shape shape = site.input_shape(0);
  const Term means = site.line(x, "llas::nn::avg_pool2d(($0 * $0).reshape($1), $2)", x,
                               Shape{shape[0], shape[1], 1, as_matrix(shape, 2)[1]}, window);
  return site.line(x, "$0 * llas::exp($1 * -llas::log($2 + $3 * $4))", x,
                   site.node.real("beta", 0.75F), site.node.real("bias", 1),
                   site.node.real("alpha", 1e-4F), reshape(means, shape));
}

}  // namespace

Term batch_norm(const Site& site, const Term& input, std::size_t first, float epsilon) {
  using enum llas::nn::ImageLayout;
  const Term x = widened(input);
  std::vector<std::string> parameters(4);
  for (std::size_t i = 0; i < 4; ++i) parameters[i] = cast(site.input(first + i), x.type).code;
  return site.line(x,
                   x.rank == 1 ? "llas::nn::batch_norm($0.unsqueeze(1), $1, $2, $3).flatten()"
                               : "llas::nn::batch_norm($0, $1, $2, $3)",
                   x, joined(parameters), epsilon, x.channels_last ? nhwc : nchw);
}

std::vector<Writer> reduction_writers() {
  return {{"ArgMax", arg_max},
          {"AveragePool", pool("llas::nn::avg_pool2d($0, $1)")},
          {"BatchNormalization", batch_normalization},
          {"GlobalAveragePool", global_pool("mean")},
          {"GlobalMaxPool", global_pool("max")},
          {"InstanceNormalization", instance_normalization},
          {"LRN", local_response_normalization},
          {"LayerNormalization", layer_normalization},
          {"LogSoftmax", along_axis("llas::log_softmax($0, $1)")},
          {"MaxPool", pool("llas::nn::max_pool2d($0, $1)")},
          {"ReduceMax", reducing("max"), {1}},
          {"ReduceMean", reducing("mean"), {1}},
          {"ReduceMin", reducing("min"), {1}},
          {"ReduceSum", reducing("sum"), {1}},
          {"Softmax", along_axis("llas::softmax($0, $1)")}};
}

}  // namespace llas_onnx::emit
