/// @file
/// Random tensors.
#pragma once

#include <cstdint>

#include "llas/tensor/detail/promotion.hpp"

namespace llas {

/// A SplitMix64 stream. Any value in it can be computed directly, so a fill gives the same elements
/// at any thread count. It also serves the standard library's distributions. Not for secrets.
class Generator {
 public:
  /// The type of the raw values.
  using result_type = std::uint64_t;

  /// The stream for a seed.
  explicit Generator(std::uint64_t seed = 0) : state_(mix(seed)) {}

  /// The next 64 random bits.
  result_type operator()() { return mix(state_ += step); }
  /// Skips `count` values.
  void discard(std::uint64_t count) { state_ += count * step; }

  /// The smallest raw value.
  static constexpr result_type min() { return 0; }
  /// The largest raw value.
  static constexpr result_type max() { return ~result_type{0}; }

 private:
  static constexpr std::uint64_t step = 0x9e3779b97f4a7c15;

  static constexpr std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
    return bits ^ bits >> 31;
  }

  std::uint64_t state_;
};

namespace detail {

/// A uniform value from [0, 1).
inline double unit_interval(Generator& generator) {
  return static_cast<double>(generator() >> 11) * 0x1p-53;
}

/// Sets the elements, in row-major order, to what `draw` makes of `draws` values each.
template <Element T, std::invocable<Generator&> Draw>
Tensor<T>& fill_random(const char* operation, Tensor<T>& x, Generator& generator, Index draws,
                       const Draw& draw) {
  check_writable(operation, *loop_operand(x).layout);
  Tensor<T> dense = x.is_contiguous() ? x : empty<T>(x.shape());
  const int threads = threads_for(static_cast<double>(x.size()), 1 << 13);
  parallel_ranges(x.size(), 1024, threads, [&](Range part) {
    Generator stream = generator;
    stream.discard(part.begin * draws);
    for (Index i = part.begin; i < part.end; ++i) dense.data()[i] = draw(stream);
  });
  generator.discard(x.size() * draws);
  return x.is_contiguous() ? x : x.copy_(dense);
}

}  // namespace detail

template <Element Dtype>
Tensor<Dtype>& Tensor<Dtype>::rand_(Generator& generator) & {
  return uniform_(generator, 0, 1);
}

template <Element Dtype>
Tensor<Dtype>& Tensor<Dtype>::uniform_(Generator& generator, double low, double high) & {
  if (!(low <= high) || !__builtin_isfinite(high - low)) {
    detail::fail("uniform_: the bounds ", low, " and ", high, " do not make a finite range");
  }
  return detail::fill_random("uniform_", *this, generator, 1, [=](Generator& stream) {
    const double exact = low + (high - low) * detail::unit_interval(stream);
    const auto value =
        detail::convert_element<Dtype>(std::integral<Dtype> ? __builtin_floor(exact) : exact);
    const bool rounded_up_to_high = detail::convert_element<double>(value) >= high;
    return rounded_up_to_high ? detail::convert_element<Dtype>(low) : value;
  });
}

template <Element Dtype>
Tensor<Dtype>& Tensor<Dtype>::normal_(Generator& generator, double mean, double stddev) & {
  if (!(stddev >= 0)) detail::fail("normal_: the standard deviation is ", stddev);
  return detail::fill_random("normal_", *this, generator, 2, [=](Generator& stream) {
    constexpr double full_turn = 6.283185307179586;  // Box and Muller's method
    const double radius = __builtin_sqrt(-2 * __builtin_log(1 - detail::unit_interval(stream)));
    const double value =
        mean + stddev * radius * __builtin_cos(full_turn * detail::unit_interval(stream));
    return detail::convert_element<Dtype>(std::integral<Dtype> ? __builtin_rint(value) : value);
  });
}

/// A new tensor of uniform values from [0, 1).
template <Element T = float>
Tensor<T> rand(const Shape& shape, Generator& generator) {
  return empty<T>(shape).rand_(generator);
}

/// A new tensor of standard normal values.
template <Element T = float>
Tensor<T> randn(const Shape& shape, Generator& generator) {
  return empty<T>(shape).normal_(generator);
}

}  // namespace llas
