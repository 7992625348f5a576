// Operators on each element of one tensor, which work in any layout.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// The kernel for a function of tensors whose working types are `T`.
template <class... T>
Kernel mapping(auto function) {
  return [function](Call& call) {
    const bool layout = call.stored(0).channels_last;
    return with_layout(compute<T...>(function, call.take(0)), layout);
  };
}

Kernel real_mapping(auto function) { return mapping<float, double>(function); }

template <llas::Real T>
using Unary = Tensor<T> (*)(Tensor<T>);

/// For one of llas's functions of reals.
Prepare real_function(Unary<float> of_floats, Unary<double> of_doubles) {
  return always(real_mapping([=]<class T>(Tensor<T> x) {
    return std::get<Unary<T>>(std::pair(of_floats, of_doubles))(std::move(x));
  }));
}

Prepare number_function(auto function) { return always(mapping<float, double, Index>(function)); }

Kernel activation(llas::Activation kind) {
  return [kind](Call& call) { return activate(call.take(0), kind); };
}

template <llas::Real T>
Tensor<T> softplus(Tensor<T> x) {
  return llas::logaddexp(std::move(x), T{0});
}

template <llas::Real T>
Tensor<T> mish(Tensor<T> x) {
  return llas::tanh(softplus(x)) * std::move(x);
}

template <llas::Real T>
Tensor<T> softsign(Tensor<T> x) {
  return x / (1 + llas::abs(x));
}

/// gamma·x for a positive x, and otherwise gamma·alpha·(e^(x / spread) - 1).
Kernel exponential_unit(float gamma, float alpha, float spread) {
  return real_mapping([=](const auto& x) {
    return gamma * llas::where(x < 0, alpha * llas::expm1(x / spread), x);
  });
}

Kernel elu(Setup& node) { return exponential_unit(1, node.real("alpha", 1), 1); }
Kernel celu(Setup& node) {
  return exponential_unit(1, node.real("alpha", 1), node.real("alpha", 1));
}
Kernel selu(Setup& node) {
  return exponential_unit(node.real("gamma", 1.05070102F), node.real("alpha", 1.67326319F), 1);
}

Kernel leaky_relu(Setup& node) {
  const float alpha = node.real("alpha", 0.01F);
  if (alpha > 0 && alpha <= 1)
    return real_mapping([alpha](const auto& x) { return llas::maximum(alpha * x, x); });
  return real_mapping([alpha](const auto& x) { return llas::where(x < 0, alpha * x, x); });
}

Kernel thresholded_relu(Setup& node) {
  return real_mapping(
      [alpha = node.real("alpha", 1)](const auto& x) { return llas::where(x > alpha, x, 0); });
}

Kernel shrink(Setup& node) {
  return [bias = node.real("bias", 0), limit = node.real("lambd", 0.5F)](Call& call) {
    const Tensor<double> x = call.input(0).as<double>();
    return cast(Value(llas::where(x < -limit, x + bias, llas::where(x > limit, x - bias, 0))),
                call.stored(0).type());
  };
}

Kernel hard_sigmoid(Setup& node) {
  return real_mapping([alpha = node.real("alpha", 0.2F), beta = node.real("beta", 0.5F)](auto x) {
    return llas::clamp(alpha * std::move(x) + beta, 0, 1);
  });
}

Kernel swish(Setup& node) {
  const float alpha = node.real("alpha", 1);
  if (alpha == 1) return activation(llas::Activation::silu);
  return real_mapping([alpha](const auto& x) { return llas::sigmoid(alpha * x) * x; });
}

Kernel gelu(Setup& node) {
  return activation(node.word("approximate", {"none", "tanh"}) == "tanh"
                        ? llas::Activation::gelu_tanh
                        : llas::Activation::gelu);
}

Kernel is_inf(Setup& node) {
  // Nothing equals NaN.
  const double above = node.flag("detect_positive", true) ? HUGE_VAL : NAN;
  const double below = node.flag("detect_negative", true) ? -HUGE_VAL : NAN;
  return real_mapping([=](const auto& x) { return (x == above) | (x == below); });
}

Value logical_not(Call& call) {
  const Value& x = call.stored(0);
  return with_layout(!x.as<bool>(), x.channels_last);
}

DType target_type(Setup& node) {
  const std::optional<DType> type = node.type("to");
  require(type.has_value(), "it names no type", ErrorKind::bad_file);
  return type.value_or(DType::f32);
}

Kernel cast_to(Setup& node) {
  node.ignore({"saturate", "round_mode"});  // they concern the 8-bit floats
  return [type = target_type(node)](Call& call) { return cast(call.take(0), type); };
}

Kernel cast_like(Setup& node) {
  node.ignore({"saturate", "round_mode"});
  return [](Call& call) { return cast(call.take(0), call.stored(1).type()); };
}

Kernel reinterpret(Setup& node) {
  return [type = target_type(node)](Call& call) {
    // Any byte may be there, and a bool must be 0 or 1.
    return cast(bit_cast(call.stored(0), type == DType::boolean ? DType::u8 : type), type);
  };
}

Kernel dropout(Setup& node) {
  node.ignore({"ratio", "seed"});
  const std::optional<Value> ratio = node.has_input(1) ? node.constant(1) : scalar(0.5, DType::f32);
  if (const std::optional<Value> trains = node.constant(2);
      trains && ratio && llas::any(trains->as<bool>()) && llas::any(ratio->as<double>()))
    node.refuse("training mode");
  return [has_mask = node.has_output(1), is_old = node.opset < 10](Call& call) {
    require(!call.has_input(2) || call.integer(2) == 0 || (call.has_input(1) && call.real(1) == 0),
            "training mode is not supported", ErrorKind::unsupported);
    std::vector<Value> results{call.take(0)};
    if (has_mask)
      results.push_back(
          expand(scalar(1, is_old ? results[0].type() : DType::boolean), graph_shape(results[0])));
    return results;
  };
}

}  // namespace

Value activate(Value x, llas::Activation activation) {
  using enum llas::Activation;
  if (activation == none) return x;
  const bool layout = x.channels_last;
  if (!is_real(x.type()) && (activation == relu || activation == relu6)) {
    const Index most = activation == relu ? INT64_MAX : 6;
    return with_layout(
        compute<Index>([most](const auto& y) { return llas::clamp(y, 0, most); }, std::move(x)),
        layout);
  }
  return with_layout(
      on_reals([=](auto y) { return llas::nn::activate(std::move(y), activation); }, std::move(x)),
      layout);
}

std::vector<Operator> unary_operators() {
  using llas::Activation;
  return {{"Abs", number_function([](auto x) { return llas::abs(std::move(x)); })},
          {"Acos", real_function(llas::acos, llas::acos)},
          {"Acosh", real_function(llas::acosh, llas::acosh)},
          {"Asin", real_function(llas::asin, llas::asin)},
          {"Asinh", real_function(llas::asinh, llas::asinh)},
          {"Atan", real_function(llas::atan, llas::atan)},
          {"Atanh", real_function(llas::atanh, llas::atanh)},
          {"BitCast", reinterpret},
          {"Cast", cast_to},
          {"CastLike", cast_like, 2},
          {"Ceil", real_function(llas::ceil, llas::ceil)},
          {"Celu", celu},
          {"Cos", real_function(llas::cos, llas::cos)},
          {"Cosh", real_function(llas::cosh, llas::cosh)},
          {"Dropout", dropout, 1, 3, 2},
          {"Elu", elu},
          {"Erf", real_function(llas::erf, llas::erf)},
          {"Exp", real_function(llas::exp, llas::exp)},
          {"Floor", real_function(llas::floor, llas::floor)},
          {"Gelu", gelu},
          {"HardSigmoid", hard_sigmoid},
          {"HardSwish", always(activation(Activation::hard_swish))},
          {"Identity", always(activation(Activation::none))},
          {"IsInf", is_inf},
          {"IsNaN", always(real_mapping([](const auto& x) { return llas::isnan(x); }))},
          {"LeakyRelu", leaky_relu},
          {"Log", real_function(llas::log, llas::log)},
          {"Mish", real_function(mish, mish)},
          {"Neg", number_function([](auto x) { return -std::move(x); })},
          {"Not", always(logical_not)},
          {"Reciprocal", real_function(llas::reciprocal, llas::reciprocal)},
          {"Relu", always(activation(Activation::relu))},
          {"Round", always(real_mapping([](auto x) { return llas::round(std::move(x)); }))},
          {"Selu", selu},
          {"Shrink", shrink},
          {"Sigmoid", real_function(llas::sigmoid, llas::sigmoid)},
          {"Sign", number_function([](auto x) { return llas::sign(std::move(x)); })},
          {"Sin", real_function(llas::sin, llas::sin)},
          {"Sinh", real_function(llas::sinh, llas::sinh)},
          {"Softplus", real_function(softplus, softplus)},
          {"Softsign", real_function(softsign, softsign)},
          {"Sqrt", real_function(llas::sqrt, llas::sqrt)},
          {"Swish", swish},
          {"Tan", real_function(llas::tan, llas::tan)},
          {"Tanh", real_function(llas::tanh, llas::tanh)},
          {"ThresholdedRelu", thresholded_relu}};
}

}  // namespace llas_onnx
