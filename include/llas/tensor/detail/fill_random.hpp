/// @file
/// Filling a tensor from a distribution, with the same values at any thread count and on any
/// instruction set.
#pragma once

#include "llas/kernels/vector/level1.hpp"
#include "llas/tensor/detail/chunk_loop.hpp"
#include "llas/tensor/detail/overlap.hpp"
#include "llas/tensor/generator.hpp"

namespace llas::detail {

/// The most elements that are drawn at a time. It is a multiple of a chunk.
inline constexpr Index draw_block = 1024;

/// Uniform values from [0, 1), made of every `every`th value of a stream from its `first` on.
template <std::same_as<double> Unit = double>
struct UnitDraws {
  alignas(cache_line_bytes) Unit values[draw_block];

  UnitDraws(Generator stream, Index count, Index first = 0, Index every = 1) {
    stream.discard(first + 1);
    LLAS_DISPATCH(unit_intervals<Unit>)(state_of(stream), every * splitmix_step,
                                        round_up(count, chunk_elements), values);
  }
};

/// Sets the elements, or their parts, in row-major order and with `draws` values for each, by calls
/// of `fill(stream, count, to)`.
template <Element T>
void fill_random(const char* operation, Tensor<T>& x, Generator& generator, Index draws,
                 const std::invocable<Generator, Index, RealOf<T>*> auto& fill) {
  check_writable(operation, loop_operand(x));
  Tensor<T> dense = x.is_contiguous() ? x : empty<T>(x.shape());
  const Index count = parts_of<T> * x.size();
  parallel_ranges(count, draw_block, threads_for(count, Threading::scalar), [&](Range part) {
    for (const Range block : blocks(part, draw_block)) {
      Generator stream = generator;
      stream.discard(block.begin * draws);
      fill(stream, block.size(), as_parts(dense.data()) + block.begin);
    }
  });
  generator.discard(count * draws);
  if (!x.is_contiguous()) x.copy_(dense);
}

/// to[i] = function(from[i]) for `count` elements. `from` holds whole chunks.
template <Element To, class Function>
void map_draws(Index count, const double* from, To* to, const Function& function) {
  if constexpr (Chunked<To>) {
    To results[draw_block];
    LLAS_DISPATCH(map_chunks<Function, To, double>)(
        {ceil_div(count, chunk_elements),
         {tile_operand(results, 0, 1).data, tile_operand(from, 0, 1).data},
         {chunk_elements * bytes_of<To>, chunk_elements * bytes_of<double>}},
        &function);
    std::memcpy(to, results, count * sizeof(To));
  } else {
    for (Index i = 0; i < count; ++i) to[i] = function(from[i]);
  }
}

template <Element T>
void fill_uniform(Tensor<T>& x, Generator& generator, double low, double high) {
  using Part = RealOf<T>;
  if (!(low <= high) || !__builtin_isfinite(high - low)) {
    fail("uniform_: the bounds ", low, " and ", high, " do not make a finite range");
  }
  const auto lowest = convert_element<Part>(low);
  const auto to_element = [=](double above_low) {
    const double exact = low + above_low;
    const auto value = convert_element<Part>(std::integral<T> ? __builtin_floor(exact) : exact);
    const bool rounded_up_to_high = convert_element<double>(value) >= high;
    return rounded_up_to_high ? lowest : value;
  };
  fill_random("uniform_", x, generator, 1, [&](Generator stream, Index count, Part* to) {
    UnitDraws<> units(stream, count);
    // A pass of its own, as a fused multiply-add would round in another way.
    if (high - low != 1)
      map_draws(count, units.values, units.values,
                [=](double unit) { return (high - low) * unit; });
    map_draws(count, units.values, to, to_element);
  });
}

/// Sets each NaN among up to a block of values to `replacement(i)`. Finding them takes no branch.
template <Real T>
void replace_nan(Index count, T* values, const std::invocable<Index> auto& replacement) {
  std::uint16_t places[draw_block];
  Index found = 0;
#pragma GCC unroll 4
  for (Index i = 0; i < count; ++i) {
    places[found] = static_cast<std::uint16_t>(i);
    found += values[i] != values[i] ? 1 : 0;
  }
  for (Index i = 0; i < found; ++i) values[places[i]] = replacement(places[i]);
}

/// Box and Muller's method. The values of a seed are those that libm's log and cos give.
template <RealElement Part>
struct NormalDraws {
  UnitDraws<> u;
  UnitDraws<> v;
  double mean;
  double stddev;

  NormalDraws(Generator stream, Index count, double centre, double spread)
      : u(stream, count, 0, 2), v(stream, count, 1, 2), mean(centre), stddev(spread) {}

  [[nodiscard]] double logarithm(Index i) const { return __builtin_log(1 - u.values[i]); }
  [[nodiscard]] double cosine(Index i) const { return __builtin_cos(full_turn * v.values[i]); }

  /// Asks libm only for the one factor in ten that lies close to a tie. `values` holds whole
  /// chunks.
  void exact(Index count, double* values) const {
    const Index whole = round_up(count, chunk_elements);
    alignas(cache_line_bytes) double logs[draw_block];
    LLAS_DISPATCH(box_muller_factors<double>)(whole, u.values, v.values, logs, values);
    replace_nan(count, logs, [&](Index i) { return logarithm(i); });
    replace_nan(count, values, [&](Index i) { return cosine(i); });
    LLAS_DISPATCH(box_muller_product<double>)(whole, logs, values, mean, stddev, values);
  }

  /// Vector functions round to the same float, but for the rare value that is close to a tie.
  void rounded(Index count, float* values) const {
    alignas(cache_line_bytes) double normals[draw_block];
    LLAS_DISPATCH(box_muller<double>)(round_up(count, chunk_elements), u.values, v.values, normals);
    map_draws(count, normals, values, [centre = mean, spread = stddev](double normal) {
      const double value = centre + spread * normal;
      const double error = 0x1p-48 * (magnitude(centre) + magnitude(spread * normal));
      const auto below = static_cast<float>(value - error);
      return below == static_cast<float>(value + error) && below != 0 ? below : not_a_number<float>;
    });
    const float total = LLAS_DISPATCH(sum_terms<Term::value, float>)(count, values, values);
    if (total == total) return;
    replace_nan(count, values, [&](Index i) {
      return static_cast<float>(mean + stddev * __builtin_sqrt(-2 * logarithm(i)) * cosine(i));
    });
  }
};

template <Element T>
void fill_normal(Tensor<T>& x, Generator& generator, double mean, double stddev) {
  using Part = RealOf<T>;
  if (!(stddev >= 0)) fail("normal_: the standard deviation is ", stddev);
  if constexpr (Complex<T>) stddev *= __builtin_sqrt(0.5);  // the parts share the variance
  fill_random("normal_", x, generator, 2, [=](Generator stream, Index count, Part* to) {
    const NormalDraws<Part> draws(stream, count, mean, stddev);
    if constexpr (std::same_as<Part, float>) {
      draws.rounded(count, to);
    } else {
      double values[draw_block];
      draws.exact(count, values);
      for (Index i = 0; i < count; ++i)
        to[i] = convert_element<Part>(std::integral<T> ? __builtin_rint(values[i]) : values[i]);
    }
  });
}

}  // namespace llas::detail
