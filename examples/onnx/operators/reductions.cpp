// Operators that reduce or normalise along axes.
#include "onnx/operators/fused.hpp"

namespace llas_onnx {
namespace {

using Reduction = Value (*)(const Value& x, const llas::Axes& axes, bool keep);

Value sum_over(const Value& x, const llas::Axes& axes, bool keep) {
  return wrapped(STEP((x, axes, keep), llas::sum(x, axes, keep)));
}

Value mean_over(const Value& values, const llas::Axes& axes, bool keep) {
  const Value x = is_real(values.type) ? values : cast(values, DType::f64);
  return cast(REAL_STEP((x, axes, keep), llas::mean(x, axes, keep)), values.type);
}

/// The extreme of nothing is the other end of the type's range.
template <bool Largest>
Value extreme_over(const Value& x, const llas::Axes& axes, bool keep) {
  if (x.shape().numel() > 0) {
    return Largest ? STEP((x, axes, keep), llas::max(x, axes, keep))
                   : STEP((x, axes, keep), llas::min(x, axes, keep));
  }
  const std::map<DType, std::pair<double, double>> ranges{{DType::i32, {INT32_MIN, INT32_MAX}},
                                                          {DType::i8, {INT8_MIN, INT8_MAX}},
                                                          {DType::u8, {0, UINT8_MAX}},
                                                          {DType::boolean, {0, 1}}};
  const auto range = ranges.contains(x.type) ? ranges.at(x.type) : std::pair(-HUGE_VAL, HUGE_VAL);
  return cast({llas::full(sum_over(x, axes, keep).shape(), Largest ? range.first : range.second),
               DType::f64, x.tracer},
              x.type);
}

/// Reduces axes that are numbered as in NCHW, without leaving NHWC if that can be.
Value reduce(Reduction reduction, const Value& x, llas::Axes axes, bool keep) {
  for (Index& axis : axes) axis = normalized(axis, x.rank());

  if (!x.channels_last || !(keep || axes == llas::Axes{2, 3} || axes == llas::Axes{3, 2}))
    return reduction(plain(x), axes, keep);
  for (Index& axis : axes) axis = stored_axis(x, axis);
  return with_layout(reduction(x, axes, keep), keep);
}

template <Reduction Function>
Value reduce_axes(Call& call) {
  const Value& x = call.stored(0);
  const llas::Axes axes(call.list("axes", 1));
  if (axes.empty() && call.integer("noop_with_empty_axes", 0) != 0) return x;
  return reduce(Function, x, axes.empty() ? llas::Axes(axis_range(0, x.rank())) : axes,
                call.integer("keepdims", 1) != 0);
}

template <Reduction Function>
Value global_pool(Call& call) {
  return reduce(Function, call.stored(0), llas::Axes(axis_range(2, call.stored(0).rank())), true);
}

Value argmax(Call& call) {
  const Value x = call.input(0);
  const int axis = normalized(call.integer("axis", 0), x.rank());
  const bool keep = call.integer("keepdims", 1) != 0;
  const Index last = x.shape()[axis] - 1;
  Value y = call.integer("select_last_index", 0) != 0
                ? STEP((x, axis, keep, last), last - llas::argmax(x.flip(axis), axis, keep))
                : STEP((x, axis, keep), llas::argmax(x, axis, keep));
  y.type = DType::i64;
  return y;
}

/// Before opset 13, the axes from `axis` on count as one.
template <bool Logarithmic>
Value softmax(Call& call) {
  Value x = call.input(0);
  const Shape shape = x.shape();
  int axis = normalized(call.integer("axis", call.opset < 13 ? 1 : -1), x.rank());
  if (call.opset < 13 && axis + 1 < x.rank())
    x = reshape(x, as_matrix(shape, std::exchange(axis, 1)));
  if (!Logarithmic) return reshape(REAL_STEP((x, axis), llas::softmax(x, axis)), shape);
  return reshape(REAL_STEP((x, axis), llas::log_softmax(x, axis)), shape);
}

/// Zero mean and unit variance over the axes from `axis` on.
Value standardize(const Value& x, int axis, float epsilon) {
  const Value rows = reshape(x, as_matrix(x.shape(), axis));
  return reshape(REAL_STEP((rows, epsilon), llas::nn::layer_norm(rows, {}, {}, epsilon)),
                 x.shape());
}

Value layer_normalization(Call& call) {
  const Value x = call.input(0);
  const Value scale = call.input(1);
  const Value bias =
      call.has_input(2) ? call.input(2) : call.constant(zeros(x.type, scale.shape()), x.type);
  const int axis = normalized(call.integer("axis", -1), x.rank());
  const float epsilon = call.real("epsilon", 1e-5F);
  if (call.node.outputs.size() > 1) {
    const llas::Axes axes(axis_range(axis, x.rank()));
    call.more_outputs = {
        cast(mean_over(x, axes, true), DType::f32),
        cast(REAL_STEP((x, axes, epsilon), 1 / llas::sqrt(llas::var(x, axes, true) + epsilon)),
             DType::f32)};
  }
  const Shape row{x.shape().back()};
  if (axis + 1 == x.rank() && is_weight(scale) && is_weight(bias) && scale.shape() == row &&
      bias.shape() == row) {
    const auto layer =
        LAYER((scale, bias, epsilon), llas::nn::LayerNorm<float>(scale, bias, epsilon));
    return FLOAT_STEP((x, layer), layer(x));
  }
  const Value unit = standardize(x, axis, epsilon);
  return REAL_STEP((unit, scale, bias), unit * scale + bias);
}

Value instance_normalization(Call& call) {
  const Value x = call.input(0);
  require(x.rank() >= 2, "the input has no channels");
  Shape shape{x.shape()[1]};
  while (shape.rank() + 1 < x.rank()) shape.push_back(1);
  const Value unit = standardize(x, 2, call.real("epsilon", 1e-5F));
  const Value scale = reshape(call.input(1), shape);
  const Value bias = reshape(call.input(2), shape);
  return REAL_STEP((unit, scale, bias), unit * scale + bias);
}

Value batch_normalization(Call& call) {
  const Value x = call.stored(0).rank() == 1 ? reshape(call.input(0), {-1, 1}) : call.stored(0);
  const Value scale = cast(call.input(1), x.type);
  const Value bias = cast(call.input(2), x.type);
  const Value mean = cast(call.input(3), x.type);
  const Value variance = cast(call.input(4), x.type);
  const float epsilon = call.real("epsilon", 1e-5F);
  const auto layout = x.channels_last ? llas::nn::ImageLayout::nhwc : llas::nn::ImageLayout::nchw;
  const Value y = REAL_STEP((x, scale, bias, mean, variance, epsilon, layout),
                            llas::nn::batch_norm(x, scale, bias, mean, variance, epsilon, layout));
  return with_layout(reshape(y, call.stored(0).shape()), x.channels_last);
}

/// The sums over neighbouring channels are a pooling, with the channels as the height.
Value local_response_normalization(Call& call) {
  const Value x = call.input(0);
  const Index size = call.integer("size", 0);
  require(x.rank() >= 2 && size > 0, "it needs channels and a size");
  const Shape shape{x.shape()[0], x.shape()[1], 1, as_matrix(x.shape(), 2)[1]};
  const llas::nn::PoolOptions window{.kernel = {size, 1},
                                     .stride = {1, 1},
                                     .padding = {(size - 1) / 2, 0, size / 2, 0},
                                     .count_include_pad = true,
                                     .layout = llas::nn::ImageLayout::nhwc};
  const Value means =
      reshape(REAL_STEP((x, shape, window), llas::nn::avg_pool2d((x * x).reshape(shape), window)),
              x.shape());
  const float alpha = call.real("alpha", 1e-4F);
  const float beta = call.real("beta", 0.75F);
  const float bias = call.real("bias", 1);
  return REAL_STEP((x, means, alpha, beta, bias),
                   x * llas::exp(beta * -llas::log(bias + alpha * means)));
}

}  // namespace

std::vector<Operator> reduction_operators() {
  const std::string reducing = "axes keepdims noop_with_empty_axes";
  return {{"ArgMax", argmax, 1, 1, "axis keepdims select_last_index"},
          {"BatchNormalization", batch_normalization, 5, 5,
           "epsilon momentum spatial=1 training_mode=0"},
          {"GlobalAveragePool", global_pool<mean_over>, 1, 1},
          {"GlobalMaxPool", global_pool<extreme_over<true>>, 1, 1},
          {"InstanceNormalization", instance_normalization, 3, 3, "epsilon"},
          {"LRN", local_response_normalization, 1, 1, "alpha beta bias size"},
          {"LayerNormalization", layer_normalization, 2, 3, "axis epsilon stash_type=1", 3},
          {"LogSoftmax", softmax<true>, 1, 1, "axis"},
          {"ReduceMax", reduce_axes<extreme_over<true>>, 1, 2, reducing},
          {"ReduceMean", reduce_axes<mean_over>, 1, 2, reducing},
          {"ReduceMin", reduce_axes<extreme_over<false>>, 1, 2, reducing},
          {"ReduceSum", reduce_axes<sum_over>, 1, 2, reducing},
          {"Softmax", softmax<false>, 1, 1, "axis"}};
}

}  // namespace llas_onnx
