/// @file
/// Filling a tensor from a distribution, with the same values at any thread count.
#pragma once

#include "llas/tensor/detail/operand.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/generator.hpp"

namespace llas::detail {

/// A uniform value from [0, 1).
inline double unit_interval(Generator& generator) {
  return static_cast<double>(generator() >> 11) * 0x1p-53;
}

/// Sets the elements, or their parts, in row-major order, to what `draw` makes of `draws` values
/// each.
template <Element T, std::invocable<Generator&> Draw>
void fill_random(const char* operation, Tensor<T>& x, Generator& generator, Index draws,
                 const Draw& draw) {
  check_writable(operation, *loop_operand(x).layout);
  Tensor<T> dense = x.is_contiguous() ? x : empty<T>(x.shape());
  const Index count = parts_of<T> * x.size();
  const int threads = threads_for(static_cast<double>(count), tuning().grain.scalar_elements);
  parallel_ranges(count, 1024, threads, [&](Range part) {
    Generator stream = generator;
    stream.discard(part.begin * draws);
    for (Index i = part.begin; i < part.end; ++i) as_parts(dense.data())[i] = draw(stream);
  });
  generator.discard(count * draws);
  if (!x.is_contiguous()) x.copy_(dense);
}

template <Element T>
void fill_uniform(Tensor<T>& x, Generator& generator, double low, double high) {
  if (!(low <= high) || !__builtin_isfinite(high - low)) {
    fail("uniform_: the bounds ", low, " and ", high, " do not make a finite range");
  }
  fill_random("uniform_", x, generator, 1, [=](Generator& stream) {
    const double exact = low + (high - low) * unit_interval(stream);
    const auto value =
        convert_element<RealOf<T>>(std::integral<T> ? __builtin_floor(exact) : exact);
    const bool rounded_up_to_high = convert_element<double>(value) >= high;
    return rounded_up_to_high ? convert_element<RealOf<T>>(low) : value;
  });
}

template <Element T>
void fill_normal(Tensor<T>& x, Generator& generator, double mean, double stddev) {
  if (!(stddev >= 0)) fail("normal_: the standard deviation is ", stddev);
  if constexpr (Complex<T>) stddev *= __builtin_sqrt(0.5);  // the parts share the variance
  fill_random("normal_", x, generator, 2, [=](Generator& stream) {
    constexpr double full_turn = 6.283185307179586;  // Box and Muller's method
    const double radius = __builtin_sqrt(-2 * __builtin_log(1 - unit_interval(stream)));
    const double value = mean + stddev * radius * __builtin_cos(full_turn * unit_interval(stream));
    return convert_element<RealOf<T>>(std::integral<T> ? __builtin_rint(value) : value);
  });
}

}  // namespace llas::detail
