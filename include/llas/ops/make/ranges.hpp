/// @file
/// Evenly spaced values, with NumPy's lengths and roundings.
#pragma once

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace detail {

/// T if it is named, or else Index for whole arguments and float for others.
template <class T, Number... Arguments>
using RangeElement =
    std::conditional_t<!std::is_void_v<T>, T,
                       std::conditional_t<(... && std::integral<Arguments>), Index, float>>;

/// first + i·step, rounded twice even where the compiler likes to fuse.
inline double step_from(double first, Index i, double step) {
  const volatile double distance = static_cast<double>(i) * step;
  return first + distance;
}

/// `value` as T. Throws where T is an integer that it would saturate.
template <Element T>
T range_element(const char* operation, double value) {
  if constexpr (Integer<T>) {
    using Limits = std::numeric_limits<T>;
    if (!(__builtin_trunc(value) >= Limits::min() &&
          value < static_cast<double>(Limits::max()) + 1)) {
      fail(operation, ": ", value, " does not fit the tensor's element type");
    }
  }
  return convert_element<T>(value);
}

template <Element T, Integer Start, Integer Stop, Integer Step>
Tensor<T> whole_range(Start start, Stop stop, Step step) {
  __extension__ using Wide = __int128;  // holds the difference of any two
  const Wide distance = step > 0 ? Wide{stop} - start : Wide{start} - stop;
  const Wide stride = step > 0 ? Wide{step} : -Wide{step};
  const Wide count = distance > 0 ? (distance + stride - 1) / stride : 0;
  if (count >= Wide{1} << 62) fail("arange: the range is too long");
  Tensor<T> result = empty<T>({static_cast<Index>(count)});
  Wide value = start;
  for (T& element : result.span()) {
    element = value < 0 ? checked_element<T>("arange", static_cast<std::int64_t>(value))
                        : checked_element<T>("arange", static_cast<std::uint64_t>(value));
    value += step;
  }
  return result;
}

/// The length is worked out as `Precision`: in floats, 1 / 0.01f is 100 and not a little more.
template <Element T, Real Precision>
Tensor<T> real_range(double start, double stop, double step) {
  const double steps = static_cast<Precision>(stop - start) / static_cast<Precision>(step);
  if (!(magnitude(steps) < 0x1p62)) fail("arange: the range is not finite, or too long");
  const bool has_first = step > 0 ? start < stop : start > stop;
  Tensor<T> result = empty<T>({steps > 1   ? static_cast<Index>(__builtin_ceil(steps))
                               : has_first ? 1
                                           : 0});
  const double spacing = step_from(start, 1, step) - start;
  for (Index i = 0; i < result.size(); ++i) {
    result.data()[i] = range_element<T>("arange", i == 0 ? start : step_from(start, i, spacing));
  }
  return result;
}

}  // namespace detail

/// start, start + step, ... up to but without `stop`. Unless T is named, integers give Index and
/// reals give float.
template <class T = void, Number Start, Number Stop, Number Step = int>
Tensor<detail::RangeElement<T, Start, Stop, Step>> arange(Start start, Stop stop, Step step = 1) {
  using Result = detail::RangeElement<T, Start, Stop, Step>;
  if (step == 0) detail::fail("arange: the step is 0");
  if constexpr (std::integral<std::common_type_t<Start, Stop, Step>>) {
    return detail::whole_range<Result>(start, stop, step);
  } else {
    constexpr bool has_float =
        std::same_as<Start, float> || std::same_as<Stop, float> || std::same_as<Step, float>;
    return detail::real_range<Result, std::conditional_t<has_float, float, double>>(
        static_cast<double>(start), static_cast<double>(stop), static_cast<double>(step));
  }
}

/// 0, 1, ... up to but without `stop`.
template <class T = void, Number Stop>
Tensor<detail::RangeElement<T, Stop>> arange(Stop stop) {
  return arange<T>(0, stop);
}

/// `count` evenly spaced values from `first` to `last`, which is left out unless `endpoint`.
/// Integers are rounded down.
template <Element T = float>
Tensor<T> linspace(double first, double last, Index count, bool endpoint = true) {
  Tensor<T> result = empty<T>({count});
  const Index steps = endpoint ? count - 1 : count;
  const double step = steps > 0 ? (last - first) / static_cast<double>(steps) : 0;
  for (Index i = 0; i < count; ++i) {
    const double value = i > 0 && i == steps ? last : detail::step_from(first, i, step);
    result.data()[i] =
        detail::range_element<T>("linspace", Integer<T> ? __builtin_floor(value) : value);
  }
  return result;
}

/// `base` to the powers that linspace() gives.
template <Real T = float>
Tensor<T> logspace(double first, double last, Index count, double base = 10) {
  Tensor<T> result = empty<T>({count});
  T* next = result.data();
  for (const double power : linspace<detail::WithParts<T, double>>(first, last, count))
    *next++ = static_cast<T>(__builtin_pow(base, power));
  return result;
}

}  // namespace llas
