// Operators that normalise.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// Zero mean and unit variance in each row of `x` as that matrix; or a unit mean square, unless it
/// `centres`.
Value standardize(const Value& x, const Shape& matrix, float epsilon, bool centres = true) {
  const auto normalize = [&](const auto& rows) {
    return centres ? llas::nn::layer_norm(rows, {}, {}, epsilon)
                   : llas::nn::rms_norm(rows, {}, epsilon);
  };
  return reshape(on_reals(normalize, reshape(widened(x), matrix)), x.shape());
}

/// unit·scale + bias for inputs 1 and 2, in the type of input 0. With `per_channel`, they lie along
/// axis 1.
Value scale_and_shift(const Call& call, Value unit, bool per_channel = false) {
  const DType type = unit.type();
  const auto parameter = [&, rank = unit.rank()](std::size_t index) {
    const Value given = cast(call.input(index), type);
    Shape shape{given.size()};
    while (shape.rank() + 1 < rank) shape.push_back(1);
    return per_channel ? reshape(given, shape) : given;
  };
  unit = multiply(std::move(unit), parameter(1));
  return cast(call.has_input(2) ? add(std::move(unit), parameter(2)) : std::move(unit),
              call.stored(0).type());
}

Kernel layer_normalization(Setup& node) {
  const Index axis = node.integer("axis", -1);
  const float epsilon = node.real("epsilon", 1e-5F);
  node.one_of("stash_type", {1});
  // The parameters are small, so the plain ones stay too, for an input that they do not fit.
  std::optional<llas::nn::LayerNorm<float>> layer;
  const auto scale = packable(node, 1);
  const auto bias = packable(node, 2);
  if (scale && scale->rank() == 1 && (bias ? bias->shape() == scale->shape() : !node.has_input(2)))
    layer.emplace(scale->as<float>(), bias ? bias->as<float>() : Tensor<float>(), epsilon);
  return [=, has_statistics = node.node.outputs.size() > 1](Call& call) {
    const Value x = call.input(0);
    const int first = normalized(axis, x.rank());
    const bool fits = layer && first + 1 == x.rank() && working_type(x.type()) == DType::f32 &&
                      call.stored(1).size() == x.shape().back();
    std::vector<Value> results{
        fits ? cast(Value((*layer)(x.as<float>())), x.type())
             : scale_and_shift(call, standardize(x, as_matrix(x.shape(), first), epsilon))};
    if (has_statistics) {
      const llas::Axes axes(axis_range(first, x.rank()));
      const Tensor<double> values = x.as<double>();
      results.push_back(cast(Value(llas::mean(values, axes, true)), DType::f32));
      results.push_back(
          cast(Value(1 / llas::sqrt(llas::var(values, axes, true) + epsilon)), DType::f32));
    }
    return results;
  };
}

Kernel rms_normalization(Setup& node) {
  node.one_of("stash_type", {1});
  return [axis = node.integer("axis", -1), epsilon = node.real("epsilon", 1e-5F)](Call& call) {
    const Value x = call.input(0);
    return scale_and_shift(
        call, standardize(x, as_matrix(x.shape(), normalized(axis, x.rank())), epsilon, false));
  };
}

/// Each sample's channels in `groups` groups, or each on its own. Opset 18 has parameters for each
/// group.
Kernel grouped_normalization(std::optional<Index> groups, float epsilon) {
  return [=](Call& call) {
    Value x = call.input(0);
    require(x.rank() >= 2, "the input has no channels");
    const Index channels = x.shape()[1];
    const Index count = groups.value_or(channels);
    if (x.size() == 0) return x;
    require(count > 0 && channels % count == 0, "its groups do not divide its channels");
    const Index rows = x.shape()[0] * count;
    const Value unit = standardize(x, {rows, x.size() / rows}, epsilon);
    const Index parts = call.stored(1).size() == count ? count : channels;
    return reshape(scale_and_shift(call, reshape(unit, {x.shape()[0], parts, -1}), true),
                   x.shape());
  };
}

Kernel instance_normalization(Setup& node) {
  return grouped_normalization({}, node.real("epsilon", 1e-5F));
}

Kernel group_normalization(Setup& node) {
  node.one_of("stash_type", {1});
  return grouped_normalization(node.required<Index>("num_groups"), node.real("epsilon", 1e-5F));
}

Kernel batch_normalization(Setup& node) {
  node.ignore({"momentum"});
  node.one_of("spatial", {1});
  node.one_of("training_mode", {0});
  return [epsilon = node.real("epsilon", 1e-5F)](Call& call) {
    const Value& input = call.stored(0);
    const auto layout =
        input.channels_last ? llas::nn::ImageLayout::nhwc : llas::nn::ImageLayout::nchw;
    const auto normalize = [&]<class T>(const Tensor<T>& x) {
      const auto parameter = [&](std::size_t index) { return call.input(index).as<T>(); };
      return llas::nn::batch_norm(x.rank() == 1 ? x.unsqueeze(1) : x, parameter(1), parameter(2),
                                  parameter(3), parameter(4), epsilon, layout)
          .reshape(x.shape());
    };
    return with_layout(on_reals(normalize, input), input.channels_last);
  };
}

/// The sums over neighbouring channels are a pooling, with the channels as the height.
Kernel local_response_normalization(Setup& node) {
  const auto size = node.required<Index>("size");
  require(size > 0, "its size is not positive");
  const llas::nn::PoolOptions window{.kernel = {size, 1},
                                     .stride = {1, 1},
                                     .padding = {(size - 1) / 2, 0, size / 2, 0},
                                     .count_include_pad = true,
                                     .layout = llas::nn::ImageLayout::nhwc};
  return [window, alpha = node.real("alpha", 1e-4F), beta = node.real("beta", 0.75F),
          bias = node.real("bias", 1)](Call& call) {
    require(call.stored(0).rank() >= 2, "the input has no channels");
    const auto normalize = [&](const auto& x) {
      const Shape columns{x.shape(0), x.shape(1), 1, as_matrix(x.shape(), 2)[1]};
      const auto means = llas::nn::avg_pool2d((x * x).reshape(columns), window).reshape(x.shape());
      return x * llas::exp(beta * -llas::log(bias + alpha * means));
    };
    return on_reals(normalize, call.input(0));
  };
}

Kernel lp_normalization(Setup& node) {
  return [axis = node.integer("axis", -1), p = node.one_of("p", {2, 1})](Call& call) {
    const auto normalize = [&](const auto& x) {
      const auto norms = p == 2 ? llas::norm(x, axis, true) : llas::sum(llas::abs(x), axis, true);
      return x / llas::where(norms == 0, 1, norms);
    };
    return on_reals(normalize, call.input(0));
  };
}

Kernel mean_variance_normalization(Setup& node) {
  return [axes = llas::Axes(node.get<std::vector<Index>>("axes", {0, 2, 3}))](Call& call) {
    const Tensor<double> x = call.input(0).as<double>();
    return cast(
        Value((x - llas::mean(x, axes, true)) / (llas::sqrt(llas::var(x, axes, true)) + 1e-9)),
        call.stored(0).type());
  };
}

}  // namespace

std::vector<Operator> normalization_operators() {
  return {{"BatchNormalization", batch_normalization, 5},
          {"GroupNormalization", group_normalization, 3},
          {"InstanceNormalization", instance_normalization, 3},
          {"LRN", local_response_normalization},
          {"LayerNormalization", layer_normalization, 2, 3, 3},
          {"LpNormalization", lp_normalization},
          {"MeanVarianceNormalization", mean_variance_normalization},
          {"RMSNormalization", rms_normalization, 2}};
}

}  // namespace llas_onnx
