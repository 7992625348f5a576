/// @file
/// Resampling along an axis. An image takes one call for each of its two.
#pragma once

#include <vector>

#include "llas/tensor/tensor.hpp"

namespace llas {
namespace nn {

/// How an output is made from the samples around its position.
enum class Filter {
  nearest,     ///< The nearest sample; the lower one on a tie.
  nearest_up,  ///< The nearest sample; the upper one on a tie.
  floor,       ///< The sample at or before it.
  ceil,        ///< The sample at or after it.
  linear,      ///< Two samples.
  cubic,       ///< Four samples, by Keys's kernel.
};

/// Output i lies at the input's position (i + `shift`)·`numerator`/`denominator` + `offset`.
struct SampleGrid {
  double shift;           ///< Added to the output's index.
  double numerator;       ///< Of the step.
  double denominator;     ///< Of the step; apart from it, so that whole positions are exact.
  double offset;          ///< Added last.
  bool in_float = false;  ///< Whether the quotient and the sum are rounded to float.
  double tolerance = 0;  ///< A position this close to a sample, or to midway between two, is there.
};

/// The options of resize(). The defaults are PyTorch's, without `align_corners`.
struct ResizeOptions {
  Filter filter = Filter::linear;    ///< The kernel.
  std::optional<SampleGrid> grid{};  ///< By default, the outer edges of the two grids' cells meet.
  double cubic_a = -0.75;            ///< Pillow's is -0.5.
  double widening = 1;  ///< Stretches the kernel; the reduction's factor gives antialiasing.
  bool exclude_outside = false;  ///< Whether taps beyond the ends are dropped, or repeat the end.
  std::optional<double> outside{};  ///< If set, the value of outputs that lie beyond the ends.
};

}  // namespace nn

namespace detail {

/// The index and the weight of each sample that makes one output.
using ResizeTaps = std::vector<std::pair<Index, double>>;

inline double sample_position(const nn::SampleGrid& grid, Index output) {
  const auto rounded = [&](double value) {
    return grid.in_float ? static_cast<float>(value) : value;
  };
  const double scaled = (static_cast<double>(output) + grid.shift) * grid.numerator;
  const double position = rounded(rounded(scaled / grid.denominator) + grid.offset);
  const double half = __builtin_round(2 * position) / 2;
  return magnitude(position - half) <= grid.tolerance ? half : position;
}

/// None if the output lies outside.
inline ResizeTaps resize_taps(double position, Index length, const nn::ResizeOptions& options) {
  using enum nn::Filter;
  const auto last = static_cast<double>(length - 1);
  const auto clamped = [&](double index) {
    return static_cast<Index>(index < 0 ? 0 : index > last ? last : index);
  };
  if (!(magnitude(position) < 0x1p50)) fail("resize: a position is ", position);
  if (options.outside && (position < 0 || position > last)) return {};
  if (options.filter == nearest) return {{clamped(__builtin_ceil(position - 0.5)), 1}};
  if (options.filter == nearest_up) return {{clamped(__builtin_floor(position + 0.5)), 1}};
  if (options.filter == floor) return {{clamped(__builtin_floor(position)), 1}};
  if (options.filter == ceil) return {{clamped(__builtin_ceil(position)), 1}};

  const double a = options.cubic_a;
  const double radius = (options.filter == linear ? 1 : 2) * options.widening;
  ResizeTaps taps;
  double total = 0;
  for (auto i = static_cast<Index>(__builtin_floor(position - radius)) + 1;
       static_cast<double>(i) < position + radius; ++i) {
    const double t = magnitude(static_cast<double>(i) - position) / options.widening;
    const double weight = options.filter == linear ? 1 - t
                          : t <= 1                 ? ((a + 2) * t - (a + 3)) * t * t + 1
                                                   : a * (((t - 5) * t + 8) * t - 4);
    if (weight == 0 || (options.exclude_outside && (i < 0 || i >= length))) continue;
    taps.emplace_back(clamped(static_cast<double>(i)), weight);
    total += weight;
  }
  for (auto& tap : taps) tap.second /= total;
  return taps;
}

/// Sums the rows of `from`, which are `width` long, in double.
template <Real T>
void sum_many_taps(const ResizeTaps& taps, const T* from, Index width, T* to) {
  constexpr Index block = 64;
  for (Index first = 0; first < width; first += block) {
    const Index count = at_most(width - first, block);
    double sums[block] = {};
    for (const auto& [index, weight] : taps) {
      for (Index i = 0; i < count; ++i) sums[i] += weight * from[index * width + first + i];
    }
    for (Index i = 0; i < count; ++i) to[first + i] = static_cast<T>(sums[i]);
  }
}

}  // namespace detail

namespace nn {

/// `x` with `size` samples along `axis`.
template <Real T>
Tensor<T> resize(const Tensor<T>& x, Index axis, Index size, const ResizeOptions& options = {}) {
  const Index length = x.shape(detail::checked_axis("resize", axis, x.rank()));
  Shape shape = x.shape();
  shape[axis] = size;
  Tensor<T> result(shape);
  if (result.empty()) return result;
  if (length == 0) detail::fail("resize: shape ", x.shape(), " has no samples along axis ", axis);
  if (!(options.widening >= 1 && options.widening < 0x1p30))
    detail::fail("resize: the widening is ", options.widening);
  const SampleGrid grid = options.grid.value_or(
      SampleGrid{0.5, static_cast<double>(length), static_cast<double>(size), -0.5});
  std::vector<detail::ResizeTaps> taps(size);
  for (Index i = 0; i < size; ++i)
    taps[i] = detail::resize_taps(detail::sample_position(grid, i), length, options);

  constexpr std::size_t most_taps_in_float = 32;  // a longer sum would lose digits
  const Tensor<T> dense = x.contiguous();
  const Index inner = result.stride(axis);
  const auto add = LLAS_DISPATCH(update_vectors<detail::Update::add, T>);
  detail::parallel_ranges(
      result.size() / inner, 1, detail::threads_for_bytes(result.size() * detail::bytes_of<T>),
      [&](detail::Range rows) {
        for (Index row = rows.begin; row < rows.end; ++row) {
          T* to = result.data() + row * inner;
          const T* from = dense.data() + row / size * length * inner;
          const auto& sources = taps[row % size];
          if (sources.size() > most_taps_in_float) {
            detail::sum_many_taps(sources, from, inner, to);
            continue;
          }
          if (sources.empty())
            detail::fill_run(to, inner, static_cast<T>(options.outside.value_or(0)));
          for (const auto& [index, weight] : sources) {
            add(inner, const_cast<T*>(from + index * inner), 1, to, 1, static_cast<T>(weight), 0);
          }
        }
      });
  return result;
}

}  // namespace nn
}  // namespace llas
