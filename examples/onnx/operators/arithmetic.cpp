// Operators on the elements of two or more tensors, which work in any layout.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

using Binary = Value (*)(Value, Value);

Value combine(Binary function, Value a, Value b) {
  Value both[] = {std::move(a), std::move(b)};
  const bool layout = align_layouts(both);
  return with_layout(function(std::move(both[0]), std::move(both[1])), layout);
}

/// Combines all the inputs, from the left.
Value combine_all(Binary function, const Call& call) {
  Value result = call.take(0);
  for (std::size_t i = 1; i < call.input_count(); ++i)
    result = combine(function, std::move(result), call.take(i));
  return result;
}

Prepare folding(Binary function) {
  return always([function](Call& call) { return combine_all(function, call); });
}

/// A Binary from a function of tensors of any numbers.
template <class Function>
constexpr Binary of_numbers(Function /*function*/) {
  return [](Value a, Value b) { return on_numbers(Function(), std::move(a), std::move(b)); };
}

/// The same for a function whose low bits do not depend on the sign, and so takes any uint64.
template <class Function>
constexpr Binary wrapping(Function /*function*/) {
  return [](Value a, Value b) {
    if (a.type() != DType::u64 || b.type() != DType::u64)
      return on_numbers(Function(), std::move(a), std::move(b));
    Value result = Function()(a.as<Index>(), b.as<Index>());
    return result.type() == DType::boolean ? result : cast(std::move(result), DType::u64);
  };
}

template <class Function>
Binary of_bits(Function /*function*/) {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a Binary
  return [](Value a, Value b) {
    require_same_type(a, b);
    if (is_real(a.type())) refuse_type(a.type());
    if (a.type() == DType::boolean) return Value(Function()(a.as<bool>(), b.as<bool>()));
    return cast(Value(Function()(a.as<Index>(), b.as<Index>())), a.type());
  };
}

constexpr Binary sum_of = wrapping(std::plus());
constexpr Binary product_of = wrapping(std::multiplies());
constexpr Binary larger =
    of_numbers([](auto a, auto b) { return llas::maximum(std::move(a), std::move(b)); });
constexpr Binary smaller =
    of_numbers([](auto a, auto b) { return llas::minimum(std::move(a), std::move(b)); });

Value quotient(Value a, Value b) {
  if (is_real(a.type())) return on_reals(std::divides(), std::move(a), std::move(b));
  return compute<Index>([](const auto& x, const auto& y) { return llas::trunc_divide(x, y); },
                        std::move(a), std::move(b));
}

/// A negative exponent gives the truncated fraction.
Tensor<Index> integer_power(const Tensor<Index>& base, const Tensor<Index>& exponent) {
  if (exponent.empty() || llas::min(exponent) >= 0) return llas::pow(base, exponent);
  const Tensor<bool> is_fraction = exponent < 0;
  require(!llas::any(is_fraction & (base == 0)), "it raises 0 to a negative power");
  const Tensor<Index> powers = llas::pow(base, llas::where(is_fraction, exponent % 2, exponent));
  return llas::where(is_fraction & (llas::abs(base) != 1), 0, powers);
}

Value power(Value base, Value exponent) {
  const DType type = base.type();
  if (!is_real(type) && !is_real(exponent.type()))
    return cast(Value(integer_power(widened(base).as<Index>(), widened(exponent).as<Index>())),
                type);
  if (is_real(type) && exponent.rank() == 0 && exponent.as<double>().item() == 2)
    return on_reals([](auto x) { return llas::square(std::move(x)); }, std::move(base));
  // A float would round a large whole exponent to an even one.
  const bool fits =
      is_real(exponent.type()) || !llas::any(llas::abs(exponent.as<double>()) > 0x1p24);
  const DType common = is_real(type) && fits ? working_type(type) : DType::f64;
  const auto raise = [](auto a, auto b) { return llas::pow(std::move(a), std::move(b)); };
  return cast(on_reals(raise, cast(std::move(base), common), cast(std::move(exponent), common)),
              type);
}

Kernel mod(Setup& node) {
  const Binary function =
      node.one_of("fmod", {0, 1}) == 1
          ? of_numbers([](const auto& a, const auto& b) { return llas::fmod(a, b); })
          : of_numbers([](const auto& a, const auto& b) { return llas::remainder(a, b); });
  return [function](Call& call) { return combine_all(function, call); };
}

/// Only the result is rounded to a 16-bit float, as a partial sum may be beyond its range.
template <bool Averages>
Value total(Call& call) {
  const DType type = call.stored(0).type();
  const DType wide = is_real(type) ? working_type(type) : type;
  for (std::size_t i = 1; i < call.input_count(); ++i)
    require_same_type(call.stored(0), call.stored(i));
  Value sum = cast(call.take(0), wide);
  for (std::size_t i = 1; i < call.input_count(); ++i)
    sum = add(std::move(sum), cast(call.take(i), wide));
  if (Averages)
    sum = combine(quotient, std::move(sum), scalar(static_cast<double>(call.input_count()), wide));
  return cast(std::move(sum), type);
}

template <bool Left>
// NOLINTNEXTLINE(performance-unnecessary-value-param): a Binary
Value shifted(Value a, Value b) {
  require_same_type(a, b);
  if (is_real(a.type())) refuse_type(a.type());
  const auto shift = [](Index bits, Index count) {
    if (count < 0 || count > 63) return Left ? 0 : bits >> 63;  // only the sign is left
    return Left ? bits << count : bits >> count;
  };
  return cast(Value(llas::map(a.as<Index>(), b.as<Index>(), shift)), a.type());
}

Kernel bit_shift(Setup& node) {
  const Binary function =
      node.word("direction", {"LEFT", "RIGHT"}) == "LEFT" ? shifted<true> : shifted<false>;
  return [function](Call& call) { return combine_all(function, call); };
}

Value inverted_bits(Call& call) {
  const Value& x = call.stored(0);
  return combine(of_bits(std::bit_xor()), x, cast(scalar(-1, DType::i64), x.type()));
}

Kernel clip(Setup& node) {
  const std::optional<float> bounds[] = {node.optional<float>("min"), node.optional<float>("max")};
  return [bounds](Call& call) {
    Value x = call.take(0);
    for (const int i : {0, 1}) {
      const DType type = x.type();
      if (call.has_input(i + 1))
        x = combine(i == 0 ? larger : smaller, std::move(x), call.stored(i + 1));
      if (const std::optional<float> bound = bounds[i])
        x = combine(i == 0 ? larger : smaller, std::move(x), scalar(*bound, type));
    }
    return x;
  };
}

Value choose(Call& call) {
  Value all[] = {call.stored(0), call.stored(1), call.stored(2)};
  const bool layout = align_layouts(all);
  return with_layout(where(all[0].as<bool>(), all[1], all[2]), layout);
}

}  // namespace

Value add(Value a, Value b) { return combine(sum_of, std::move(a), std::move(b)); }
Value multiply(Value a, Value b) { return combine(product_of, std::move(a), std::move(b)); }

Value where(const Tensor<bool>& mask, const Value& a, const Value& b) {
  require_same_type(a, b);
  return by_width(a.type(),
                  [&](auto tag) { return llas::where(mask, bits_of(a, tag), bits_of(b, tag)); });
}

std::vector<Operator> arithmetic_operators() {
  const auto leaky = [](const auto& x, const auto& slope) {
    return llas::where(x < 0, x * slope, x);
  };
  return {
      {"Add", folding(sum_of), 2},
      {"And", folding(of_bits(std::bit_and())), 2},
      {"BitShift", bit_shift, 2},
      {"BitwiseAnd", folding(of_bits(std::bit_and())), 2},
      {"BitwiseNot", always(inverted_bits)},
      {"BitwiseOr", folding(of_bits(std::bit_or())), 2},
      {"BitwiseXor", folding(of_bits(std::bit_xor())), 2},
      {"Clip", clip, 1, 3},
      {"Div", folding(quotient), 2},
      {"Equal", folding(wrapping(std::equal_to())), 2},
      {"Greater", folding(of_numbers([](const auto& a, const auto& b) { return b < a; })), 2},
      {"GreaterOrEqual", folding(of_numbers([](const auto& a, const auto& b) { return b <= a; })),
       2},
      {"Less", folding(of_numbers([](const auto& a, const auto& b) { return a < b; })), 2},
      {"LessOrEqual", folding(of_numbers([](const auto& a, const auto& b) { return a <= b; })), 2},
      {"Max", folding(larger), 1, any_number},
      {"Mean", always(total<true>), 1, any_number},
      {"Min", folding(smaller), 1, any_number},
      {"Mod", mod, 2},
      {"Mul", folding(product_of), 2},
      {"Or", folding(of_bits(std::bit_or())), 2},
      {"PRelu", folding(of_numbers(leaky)), 2},
      {"Pow", folding(power), 2},
      {"Sub", folding(wrapping(std::minus())), 2},
      {"Sum", always(total<false>), 1, any_number},
      {"Where", always(choose), 3},
      {"Xor", folding(of_bits(std::bit_xor())), 2}};
}

}  // namespace llas_onnx
