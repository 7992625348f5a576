// Writers of the operators on each element, which work in any layout.
#include "onnx/commands/emit/writer.hpp"

namespace llas_onnx::emit {
namespace {

using llas::Activation;

/// A pattern of the input, $0, and of the numbers after it.
Term map_input(const Site& site, std::string_view pattern, auto... numbers) {
  const Term x = widened(site.stored(0));
  return site.line(x, pattern, x, numbers...);
}

Write unary(const char* pattern) {
  return [pattern](const Site& site) { return map_input(site, pattern); };
}

Write activation(Activation kind) {
  return [kind](const Site& site) { return activate(site, site.stored(0), kind); };
}

Term combine_all(const Site& site, std::string_view pattern) {
  Term result = site.stored(0);
  for (std::size_t i = 1; i < site.call.input_count(); ++i)
    result = cast(combine(site, pattern, result, site.stored(i)), result.type);
  return result;
}

Write folding(const char* pattern) {
  return [pattern](const Site& site) { return combine_all(site, pattern); };
}

Write predicate(const char* pattern) {
  return [pattern](const Site& site) {
    Term both[] = {site.stored(0), site.stored(1)};
    for (Term& x : both) x = x.type == DType::boolean ? x : widened(x);
    const Term like = align_layouts(both).of_type(DType::boolean);
    return site.line(like, pattern, both[0], both[1]);
  };
}

Term quotient(const Site& site) {
  return combine_all(site, is_real(site.stored(0).type) ? "$0 / $1" : "llas::trunc_divide($0, $1)");
}

Term mod(const Site& site) {
  return combine_all(site,
                     site.node.flag("fmod") ? "llas::fmod($0, $1)" : "llas::remainder($0, $1)");
}

Term power(const Site& site) {
  const Term base = widened(site.stored(0));
  const std::optional<Value> fixed = site.node.constant(1);
  if (is_real(base.type) && fixed && fixed->rank() == 0 && fixed->as<double>().item() == 2)
    return map_input(site, "llas::square($0)");
  const Term exponent = site.stored(1);
  const DType common = is_real(base.type) || !is_real(exponent.type) ? base.type : DType::f64;
  return combine(site, "llas::pow($0, $1)", cast(base, common), cast(exponent, common));
}

Term clip(const Site& site) {
  Term x = site.stored(0);
  for (const int i : {0, 1}) {
    const char* pattern = i == 0 ? "llas::maximum($0, $1)" : "llas::minimum($0, $1)";
    if (site.node.has_input(i + 1)) x = combine(site, pattern, x, site.stored(i + 1));
    if (const auto bound = site.node.optional<float>(i == 0 ? "min" : "max"))
      x = combine(site, pattern, x, site.source.add_constant(scalar(*bound, x.type)));
  }
  return x;
}

Term choose(const Site& site) {
  Term all[] = {cast(site.stored(0), DType::boolean), site.stored(1), site.stored(2)};
  const Term like = align_layouts(all).of_type(all[1].type);
  return site.line(like, "llas::where($0, $1, $2)", all[0], all[1], all[2]);
}

Term elu(const Site& site) {
  return map_input(site, "llas::where($0 < 0, $1 * llas::expm1($0), $0)",
                   site.node.real("alpha", 1));
}

Term leaky_relu(const Site& site) {
  const float alpha = site.node.real("alpha", 0.01F);
  return map_input(
      site,
      alpha > 0 && alpha <= 1 ? "llas::maximum($1 * $0, $0)" : "llas::where($0 < 0, $1 * $0, $0)",
      alpha);
}

Term hard_sigmoid(const Site& site) {
  return map_input(site, "llas::clamp($1 * $0 + $2, 0, 1)", site.node.real("alpha", 0.2F),
                   site.node.real("beta", 0.5F));
}

Term swish(const Site& site) {
  const float alpha = site.node.real("alpha", 1);
  return alpha == 1 ? activate(site, site.stored(0), Activation::silu)
                    : map_input(site, "llas::sigmoid($1 * $0) * $0", alpha);
}

Term gelu(const Site& site) {
  const bool is_exact = site.node.get<std::string>("approximate", "none") == "none";
  return activate(site, site.stored(0), is_exact ? Activation::gelu : Activation::gelu_tanh);
}

Term is_nan(const Site& site) {
  const Term x = widened(site.stored(0));
  return site.line(x.of_type(DType::boolean), "llas::isnan($0)", x);
}

Term logical_not(const Site& site) {
  const Term x = cast(site.stored(0), DType::boolean);
  return site.line(x, "!$0", x);
}

/// Every output is converted to its type anyway.
Term unchanged(const Site& site) { return site.stored(0); }

Terms dropout(const Site& site) {
  require_writable(!site.call.has_input(2) || site.call.integer(2) == 0, "training mode");
  std::vector<Term> outputs{site.stored(0)};
  if (site.node.has_output(1)) outputs.push_back(site.source.add_constant(site.results[1]));
  return outputs;
}

}  // namespace

Term combine(const Site& site, std::string_view pattern, const Term& a, const Term& b) {
  Term both[] = {widened(a), widened(b)};
  const Term like = align_layouts(both);
  return site.line(like, pattern, both[0], both[1]);
}

Term activate(const Site& site, const Term& x, Activation activation) {
  if (activation == Activation::none) return x;
  const Term y = widened(x);
  if (is_real(y.type)) return site.line(y, "llas::nn::activate($0, $1)", y, activation);
  return site.line(
      y, activation == Activation::relu ? "llas::maximum($0, 0)" : "llas::clamp($0, 0, 6)", y);
}

std::vector<Writer> elementwise_writers() {
  return {{"Abs", unary("llas::abs($0)")},
          {"Add", folding("$0 + $1")},
          {"And", predicate("$0 & $1")},
          {"Cast", unchanged},
          {"CastLike", unchanged},
          {"Ceil", unary("llas::ceil($0)")},
          {"Clip", clip},
          {"Cos", unary("llas::cos($0)")},
          {"Div", quotient},
          {"Dropout", dropout, {2}},
          {"Elu", elu},
          {"Equal", predicate("$0 == $1")},
          {"Erf", unary("llas::erf($0)")},
          {"Exp", unary("llas::exp($0)")},
          {"Floor", unary("llas::floor($0)")},
          {"Gelu", gelu},
          {"Greater", predicate("$1 < $0")},
          {"GreaterOrEqual", predicate("$1 <= $0")},
          {"HardSigmoid", hard_sigmoid},
          {"HardSwish", activation(Activation::hard_swish)},
          {"Identity", unchanged},
          {"IsNaN", is_nan},
          {"LeakyRelu", leaky_relu},
          {"Less", predicate("$0 < $1")},
          {"LessOrEqual", predicate("$0 <= $1")},
          {"Log", unary("llas::log($0)")},
          {"Max", folding("llas::maximum($0, $1)")},
          {"Min", folding("llas::minimum($0, $1)")},
          {"Mod", mod},
          {"Mul", folding("$0 * $1")},
          {"Neg", unary("-$0")},
          {"Not", logical_not},
          {"Or", predicate("$0 | $1")},
          {"PRelu", folding("llas::where($0 < 0, $0 * $1, $0)")},
          {"Pow", power},
          {"Reciprocal", unary("llas::reciprocal($0)")},
          {"Relu", activation(Activation::relu)},
          {"Sigmoid", unary("llas::sigmoid($0)")},
          {"Sin", unary("llas::sin($0)")},
          {"Sqrt", unary("llas::sqrt($0)")},
          {"Sub", folding("$0 - $1")},
          {"Sum", folding("$0 + $1")},
          {"Swish", swish},
          {"Tanh", unary("llas::tanh($0)")},
          {"Where", choose}};
}

}  // namespace llas_onnx::emit
