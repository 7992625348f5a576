// Operators on each element, which work in any layout.
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

using Binary = Value (*)(const Value&, const Value&);

Value combine(Binary function, const Value& a, const Value& b) {
  std::vector<Value> both{a, b};
  const bool layout = align_layouts(both);
  return with_layout(function(both[0], both[1]), layout);
}

/// Combines all the inputs, from the left.
template <Binary Function>
Value fold(Call& call) {
  Value result = call.stored(0);
  for (std::size_t i = 1; i < call.node.inputs.size(); ++i)
    result = combine(Function, result, call.stored(i));
  return result;
}

template <Value (*Function)(const Value&, const Call&)>
Value each(Call& call) {
  return with_layout(Function(call.stored(0), call), call.stored(0).channels_last);
}

template <llas::Activation Kind>
Value activation(Call& call) {
  return activate(call.stored(0), Kind);
}

Value sum_of(const Value& a, const Value& b) { return wrapped(STEP((a, b), a + b)); }
Value difference(const Value& a, const Value& b) { return wrapped(STEP((a, b), a - b)); }
Value product_of(const Value& a, const Value& b) { return wrapped(STEP((a, b), a * b)); }
Value quotient(const Value& a, const Value& b) {
  return is_real(a.type) ? REAL_STEP((a, b), a / b)
                         : wrapped(INTEGER_STEP((a, b), llas::trunc_divide(a, b)));
}
Value larger(const Value& a, const Value& b) { return STEP((a, b), llas::maximum(a, b)); }
Value smaller(const Value& a, const Value& b) { return STEP((a, b), llas::minimum(a, b)); }
Value is_equal(const Value& a, const Value& b) { return STEP((a, b), a == b); }
Value is_less(const Value& a, const Value& b) { return STEP((a, b), a < b); }
Value is_at_most(const Value& a, const Value& b) { return STEP((a, b), a <= b); }
Value is_greater(const Value& a, const Value& b) { return is_less(b, a); }
Value is_at_least(const Value& a, const Value& b) { return is_at_most(b, a); }
Value leaky(const Value& x, const Value& slope) {
  return wrapped(STEP((x, slope), llas::where(x < 0, x * slope, x)));
}

Value power(const Value& base, const Value& exponent) {
  const DType common = is_real(base.type)       ? base.type
                       : is_real(exponent.type) ? DType::f64
                                                : DType::i64;
  const Value a = cast(base, common);
  const Value b = cast(exponent, common);
  return cast(STEP((a, b), llas::pow(a, b)), base.type);
}

/// With the dividend's sign.
Value truncated_remainder(const Value& a, const Value& b) {
  if (!is_real(a.type)) return INTEGER_STEP((a, b), llas::fmod(a, b));
  return REAL_STEP((a, b), llas::fmod(a, b));
}

/// With the divisor's sign.
Value floored_remainder(const Value& a, const Value& b) {
  const Value r = truncated_remainder(a, b);
  return STEP((r, b), llas::where(llas::sign(r) * llas::sign(b) < 0, r + b, r));
}

Value mod(Call& call) {
  return call.integer("fmod", 0) == 1 ? fold<truncated_remainder>(call)
                                      : fold<floored_remainder>(call);
}

Value negation(const Value& x, const Call& /*call*/) { return wrapped(STEP((x), -x)); }
Value magnitude(const Value& x, const Call& /*call*/) { return wrapped(STEP((x), llas::abs(x))); }
Value logical_not(const Value& x, const Call& /*call*/) { return INTEGER_STEP((x), x == 0); }
Value is_nan(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::isnan(x)); }
Value square_root(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::sqrt(x)); }
Value exponential(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::exp(x)); }
Value logarithm(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::log(x)); }
Value error_function(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::erf(x)); }
Value hyperbolic_tangent(const Value& x, const Call& /*call*/) {
  return REAL_STEP((x), llas::tanh(x));
}
Value reciprocal(const Value& x, const Call& /*call*/) { return REAL_STEP((x), 1 / x); }
Value round_down(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::floor(x)); }
Value round_up(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::ceil(x)); }
Value sigmoid(const Value& x, const Call& /*call*/) { return REAL_STEP((x), llas::sigmoid(x)); }

Value leaky_relu(const Value& x, const Call& call) {
  const float alpha = call.real("alpha", 0.01F);
  if (alpha > 0 && alpha <= 1) return REAL_STEP((x, alpha), llas::maximum(x, alpha * x));
  return REAL_STEP((x, alpha), llas::where(x < 0, alpha * x, x));
}

Value elu(const Value& x, const Call& call) {
  const float alpha = call.real("alpha", 1);
  return REAL_STEP((x, alpha), llas::where(x < 0, alpha * llas::expm1(x), x));
}

Value hard_sigmoid(const Value& x, const Call& call) {
  const float alpha = call.real("alpha", 0.2F);
  const float beta = call.real("beta", 0.5F);
  return REAL_STEP((x, alpha, beta), llas::clamp(alpha * x + beta, 0, 1));
}

Value swish(const Value& x, const Call& call) {
  const float alpha = call.real("alpha", 1);
  return alpha == 1 ? activate(x, llas::Activation::silu)
                    : REAL_STEP((x, alpha), x / (1 + llas::exp(alpha * -x)));
}

Value gelu(Call& call) {
  const bool approximate = call.text("approximate", "none") == "tanh";
  return activate(call.stored(0),
                  approximate ? llas::Activation::gelu_tanh : llas::Activation::gelu);
}

Value clip(Call& call) {
  Value x = call.stored(0);
  for (const auto& [name, index, limit] :
       {std::tuple<const char*, int, Binary>("min", 1, larger), {"max", 2, smaller}}) {
    if (call.has_input(index)) x = combine(limit, x, call.stored(index));
    if (!call.node.has(name)) continue;
    x = combine(limit, x,
                cast(call.constant(llas::full(Shape(), call.real(name, 0)), DType::f32), x.type));
  }
  return x;
}

Value where(Call& call) {
  const Integers mask{call.input(0)};
  const Value a = call.input(1);
  const Value b = call.input(2);
  return STEP((mask, a, b), llas::where(mask.template astype<bool>(), a, b));
}

/// The 16-bit floats exist only as rounded floats.
Value cast_to(Call& call) {
  const Index to = call.integer("to", 0);
  require(call.node.has("to"), "it names no type");
  Value x = cast(call.stored(0), type_numbered(to).value_or(DType::f32));
  if (to != onnx_float16) return x;
  return with_layout(FLOAT_STEP((x), x.template astype<llas::Float16>().template astype<float>()),
                     x.channels_last);
}

Value dropout(Call& call) {
  require(!call.has_input(2) || call.integers(2) == std::vector<Index>{0},
          "training mode is not supported", ErrorKind::unsupported);
  if (call.node.outputs.size() > 1) {
    const Value mask = call.constant(llas::ones<Index>(call.input(0).shape()), DType::boolean);
    call.more_outputs = {call.opset < 10 ? cast(mask, call.stored(0).type) : mask};
  }
  return call.stored(0);
}

}  // namespace

Value add(const Value& first, const Value& second) { return combine(sum_of, first, second); }

Value activate(const Value& x, llas::Activation activation) {
  using enum llas::Activation;
  if (activation == none) return x;
  if (!is_real(x.type) && activation == relu)
    return with_layout(INTEGER_STEP((x), llas::maximum(x, 0)), x.channels_last);
  if (!is_real(x.type) && activation == relu6)
    return with_layout(INTEGER_STEP((x), llas::clamp(x, 0, 6)), x.channels_last);
  return with_layout(REAL_STEP((x, activation), llas::nn::activate(x, activation)),
                     x.channels_last);
}

std::vector<Operator> elementwise_operators() {
  return {{"Abs", each<magnitude>, 1, 1},
          {"Add", fold<sum_of>, 2, 2},
          {"And", fold<smaller>, 2, 2},
          {"Cast", cast_to, 1, 1, "to=1|2|3|6|7|9|10|11 saturate round_mode"},
          {"Ceil", each<round_up>, 1, 1},
          {"Clip", clip, 1, 3, "min max"},
          {"Div", fold<quotient>, 2, 2},
          {"Dropout", dropout, 1, 3, "ratio seed", 2},
          {"Elu", each<elu>, 1, 1, "alpha"},
          {"Equal", fold<is_equal>, 2, 2},
          {"Erf", each<error_function>, 1, 1},
          {"Exp", each<exponential>, 1, 1},
          {"Floor", each<round_down>, 1, 1},
          {"Gelu", gelu, 1, 1, "approximate=none|tanh"},
          {"Greater", fold<is_greater>, 2, 2},
          {"GreaterOrEqual", fold<is_at_least>, 2, 2},
          {"HardSigmoid", each<hard_sigmoid>, 1, 1, "alpha beta"},
          {"HardSwish", activation<llas::Activation::hard_swish>, 1, 1},
          {"Identity", activation<llas::Activation::none>, 1, 1},
          {"IsNaN", each<is_nan>, 1, 1},
          {"LeakyRelu", each<leaky_relu>, 1, 1, "alpha"},
          {"Less", fold<is_less>, 2, 2},
          {"LessOrEqual", fold<is_at_most>, 2, 2},
          {"Log", each<logarithm>, 1, 1},
          {"Max", fold<larger>, 1, any_number},
          {"Min", fold<smaller>, 1, any_number},
          {"Mod", mod, 2, 2, "fmod=0|1"},
          {"Mul", fold<product_of>, 2, 2},
          {"Neg", each<negation>, 1, 1},
          {"Not", each<logical_not>, 1, 1},
          {"Or", fold<larger>, 2, 2},
          {"PRelu", fold<leaky>, 2, 2},
          {"Pow", fold<power>, 2, 2},
          {"Reciprocal", each<reciprocal>, 1, 1},
          {"Relu", activation<llas::Activation::relu>, 1, 1},
          {"Sigmoid", each<sigmoid>, 1, 1},
          {"Sqrt", each<square_root>, 1, 1},
          {"Sub", fold<difference>, 2, 2},
          {"Sum", fold<sum_of>, 1, any_number},
          {"Swish", each<swish>, 1, 1, "alpha"},
          {"Tanh", each<hyperbolic_tangent>, 1, 1},
          {"Where", where, 3, 3}};
}

}  // namespace llas_onnx
