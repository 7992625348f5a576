/// @file
/// Element-wise functions on Var.
#pragma once

#include "llas/autograd/arithmetic.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/ops/elementwise/power.hpp"
#include "llas/ops/elementwise/trigonometry.hpp"

namespace llas {
namespace detail {

template <Real T>
using ElementFunction = std::type_identity_t<Tensor<T> (*)(Tensor<T>)>;

/// The gradient of a function's argument, from that of its result and from one of the two.
template <Real T>
using Slope = std::type_identity_t<Var<T> (*)(const Var<T>&, const Var<T>&)>;

template <Real T>
Var<T> by_argument(const char* name, Var<T> x, ElementFunction<T> function, Slope<T> slope) {
  Operation<T> operation(name);
  if (operation.needs(x))
    operation.add(x,
                  [slope, kept = operation.keep(x)](const Var<T>& g) { return slope(g, *kept); });
  return operation.finish(function(release(x)));
}

template <Real T>
Var<T> by_result(const char* name, Var<T> x, ElementFunction<T> function, Slope<T> slope) {
  Operation<T> operation(name);
  operation.add(x, slope);
  return operation.finish(function(release(x)));
}

}  // namespace detail

/// As for a tensor.
template <Real T>
Var<T> abs(Var<T> x) {
  return detail::by_argument("abs", std::move(x), abs<T>, [](const Var<T>& g, const Var<T>& a) {
    return g * sign(detail::tensor_of(a));
  });
}

/// As for a tensor.
template <Real T>
Var<T> square(Var<T> x) {
  return detail::by_argument("square", std::move(x), square<T>,
                             [](const Var<T>& g, const Var<T>& a) { return 2 * a * g; });
}

/// As for a tensor.
template <Real T>
Var<T> reciprocal(Var<T> x) {
  return detail::by_result("reciprocal", std::move(x), reciprocal<T>,
                           [](const Var<T>& g, const Var<T>& y) { return -(g * y) * y; });
}

/// As for a tensor.
template <Real T>
Var<T> sqrt(Var<T> x) {
  return detail::by_result("sqrt", std::move(x), sqrt<T>,
                           [](const Var<T>& g, const Var<T>& y) { return g / (2 * y); });
}

/// As for a tensor.
template <Real T>
Var<T> cbrt(Var<T> x) {
  return detail::by_result("cbrt", std::move(x), cbrt<T>,
                           [](const Var<T>& g, const Var<T>& y) { return g / (3 * y * y); });
}

/// As for a tensor.
template <Real T>
Var<T> exp(Var<T> x) {
  return detail::by_result("exp", std::move(x), exp<T>,
                           [](const Var<T>& g, const Var<T>& y) { return g * y; });
}

/// As for a tensor.
template <Real T>
Var<T> exp2(Var<T> x) {
  return detail::by_result("exp2", std::move(x), exp2<T>, [](const Var<T>& g, const Var<T>& y) {
    return g * y * detail::ln_2<T>;
  });
}

/// As for a tensor.
template <Real T>
Var<T> expm1(Var<T> x) {
  return detail::by_argument("expm1", std::move(x), expm1<T>,
                             [](const Var<T>& g, const Var<T>& a) { return g * exp(a); });
}

/// As for a tensor.
template <Real T>
Var<T> log(Var<T> x) {
  return detail::by_argument("log", std::move(x), log<T>,
                             [](const Var<T>& g, const Var<T>& a) { return g / a; });
}

/// As for a tensor.
template <Real T>
Var<T> log2(Var<T> x) {
  return detail::by_argument("log2", std::move(x), log2<T>, [](const Var<T>& g, const Var<T>& a) {
    return g / a * detail::log2_e<T>;
  });
}

/// As for a tensor.
template <Real T>
Var<T> log10(Var<T> x) {
  return detail::by_argument("log10", std::move(x), log10<T>, [](const Var<T>& g, const Var<T>& a) {
    return g / a * detail::MathTables<T>::log10_e[0];
  });
}

/// As for a tensor.
template <Real T>
Var<T> log1p(Var<T> x) {
  return detail::by_argument("log1p", std::move(x), log1p<T>,
                             [](const Var<T>& g, const Var<T>& a) { return g / (1 + a); });
}

/// As for a tensor.
template <Real T>
Var<T> sigmoid(Var<T> x) {
  return detail::by_result("sigmoid", std::move(x), sigmoid<T>,
                           [](const Var<T>& g, const Var<T>& y) { return (1 - y) * y * g; });
}

/// As for a tensor.
template <Real T>
Var<T> erf(Var<T> x) {
  return detail::by_argument("erf", std::move(x), erf<T>, [](const Var<T>& g, const Var<T>& a) {
    return exp(-square(a)) * 1.1283791670955126 * g;
  });
}

/// As for a tensor.
template <Real T>
Var<T> sin(Var<T> x) {
  return detail::by_argument("sin", std::move(x), sin<T>,
                             [](const Var<T>& g, const Var<T>& a) { return cos(a) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> cos(Var<T> x) {
  return detail::by_argument("cos", std::move(x), cos<T>,
                             [](const Var<T>& g, const Var<T>& a) { return -sin(a) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> tan(Var<T> x) {
  return detail::by_result("tan", std::move(x), tan<T>,
                           [](const Var<T>& g, const Var<T>& y) { return (1 + y * y) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> asin(Var<T> x) {
  return detail::by_argument("asin", std::move(x), asin<T>, [](const Var<T>& g, const Var<T>& a) {
    return g / sqrt((1 - a) * (1 + a));
  });
}

/// As for a tensor.
template <Real T>
Var<T> acos(Var<T> x) {
  return detail::by_argument("acos", std::move(x), acos<T>, [](const Var<T>& g, const Var<T>& a) {
    return -g / sqrt((1 - a) * (1 + a));
  });
}

/// As for a tensor.
template <Real T>
Var<T> atan(Var<T> x) {
  return detail::by_argument("atan", std::move(x), atan<T>,
                             [](const Var<T>& g, const Var<T>& a) { return g / (1 + a * a); });
}

/// As for a tensor.
template <Real T>
Var<T> sinh(Var<T> x) {
  return detail::by_argument("sinh", std::move(x), sinh<T>,
                             [](const Var<T>& g, const Var<T>& a) { return cosh(a) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> cosh(Var<T> x) {
  return detail::by_argument("cosh", std::move(x), cosh<T>,
                             [](const Var<T>& g, const Var<T>& a) { return sinh(a) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> tanh(Var<T> x) {
  return detail::by_result("tanh", std::move(x), tanh<T>,
                           [](const Var<T>& g, const Var<T>& y) { return (1 - y * y) * g; });
}

/// As for a tensor.
template <Real T>
Var<T> asinh(Var<T> x) {
  return detail::by_argument("asinh", std::move(x), asinh<T>,
                             [](const Var<T>& g, const Var<T>& a) { return g / hypot(a, T{1}); });
}

/// As for a tensor.
template <Real T>
Var<T> acosh(Var<T> x) {
  return detail::by_argument("acosh", std::move(x), acosh<T>, [](const Var<T>& g, const Var<T>& a) {
    return g / (sqrt(a - 1) * sqrt(a + 1));
  });
}

/// As for a tensor.
template <Real T>
Var<T> atanh(Var<T> x) {
  return detail::by_argument("atanh", std::move(x), atanh<T>, [](const Var<T>& g, const Var<T>& a) {
    return g / ((1 - a) * (1 + a));
  });
}

/// `x` to a constant power.
template <Real T, Number Exponent>
Var<T> pow(Var<T> x, Exponent exponent) {
  const auto power = static_cast<double>(exponent);
  detail::Operation<T> operation("pow");
  if (operation.needs(x)) {
    operation.add(x, [power, kept = operation.keep(x)](const Var<T>& g) {
      return power == 0 ? g * 0 : (power == 2 ? *kept : pow(*kept, power - 1)) * power * g;
    });
  }
  return operation.finish(pow(detail::release(x), power));
}

/// `first` to the power `second`. As in PyTorch, a base of 0 gives the exponent no gradient.
template <class A, class B>
  requires(VarOperands<A, B> && !Number<B>)
Var<detail::VarElement<A, B>> pow(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("pow");
  if (operation.needs(a)) {
    operation.add(a, [a = operation.keep(a), b = operation.keep(b)](const Var<T>& g) {
      const Var<T>& exponent = *b;
      return pow(*a, where(exponent == 0, T{1}, exponent - 1)) * exponent * g;
    });
  }
  if (operation.needs(b)) {
    operation.add(b, [a = operation.keep(a)](const Var<T>& g, const Var<T>& y) {
      const Var<T>& base = *a;
      return log(where(base == 0, T{1}, base)) * y * g;
    });
  }
  return operation.finish(pow(detail::release(a), detail::release(b)));
}

/// √(a² + b²).
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> hypot(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("hypot");
  if (operation.needs(a))
    operation.add(a,
                  [a = operation.keep(a)](const Var<T>& g, const Var<T>& y) { return *a / y * g; });
  if (operation.needs(b))
    operation.add(b,
                  [b = operation.keep(b)](const Var<T>& g, const Var<T>& y) { return *b / y * g; });
  return operation.finish(hypot(detail::release(a), detail::release(b)));
}

/// log(eᵃ + eᵇ).
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> logaddexp(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("logaddexp");
  if (operation.needs(a))
    operation.add(a, [a = operation.keep(a), b = operation.keep(b)](const Var<T>& g) {
      return sigmoid(*a - *b) * g;
    });
  if (operation.needs(b))
    operation.add(b, [a = operation.keep(a), b = operation.keep(b)](const Var<T>& g) {
      return sigmoid(*b - *a) * g;
    });
  return operation.finish(logaddexp(detail::release(a), detail::release(b)));
}

/// The angle of the point (`second`, `first`).
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> atan2(A first, B second) {
  using T = detail::VarElement<A, B>;
  Var<T> a = detail::as_var<T>(std::move(first));
  Var<T> b = detail::as_var<T>(std::move(second));
  detail::Operation<T> operation("atan2");
  const auto add_slope = [&](const Var<T>& own, const Var<T>& other, T sign) {
    if (!operation.needs(own)) return;
    operation.add(own, [sign, x = operation.keep(own), y = operation.keep(other)](const Var<T>& g) {
      const Var<T> radius = hypot(*x, *y);
      return *y / radius / radius * sign * g;
    });
  };
  add_slope(a, b, 1);
  add_slope(b, a, -1);
  return operation.finish(atan2(detail::release(a), detail::release(b)));
}

}  // namespace llas
