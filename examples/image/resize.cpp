#include "image/resize.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "llas/core/error.hpp"

namespace imaging {
namespace {

// Weights are fixed-point: 8 bits of sample, 22 of fraction and 2 for overshoot fill an int32.
constexpr int fraction_bits = 22;
constexpr std::int32_t one_half = 1 << (fraction_bits - 1);

std::uint8_t to_sample(std::int32_t sum) { return std::clamp(sum >> fraction_bits, 0, 255); }

double radius(Filter filter) { return filter == Filter::bilinear ? 1 : 2; }

// In Pillow's order of operations, since the last bit can decide how a weight rounds.
double kernel(Filter filter, double distance) {
  const double t = std::abs(distance);
  if (t >= radius(filter)) return 0;
  if (filter == Filter::bilinear) return 1 - t;
  constexpr double a = -0.5;
  return t < 1 ? ((a + 2) * t - (a + 3)) * t * t + 1 : (((t - 5) * t + 8) * t - 4) * a;
}

// One output sample: a weighted sum of the input samples from `first` on. Without weights, black.
struct Taps {
  int first = 0;
  std::vector<std::int32_t> weights;
};

Taps taps_at(std::int64_t position, int from, int to, Filter filter) {
  if (position < 0 || position >= to) return {};
  if (from == to) return {static_cast<int>(position), {1 << fraction_bits}};

  const double scale = static_cast<double>(from) / to;
  const double spread = std::max(scale, 1.0);  // a reduction widens the kernel: antialiasing
  const double support = radius(filter) * spread;
  const double centre = (static_cast<double>(position) + 0.5) * scale;
  const int first = std::max(static_cast<int>(std::floor(centre - support + 0.5)), 0);
  const int end = std::min(static_cast<int>(std::floor(centre + support + 0.5)), from);
  const auto weight = [&](int i) { return kernel(filter, (i - centre + 0.5) * (1 / spread)); };

  double total = 0;
  for (int i = first; i < end; ++i) total += weight(i);
  Taps taps{first, std::vector<std::int32_t>(end - first)};
  for (int i = first; i < end; ++i) {
    taps.weights[i - first] =
        static_cast<std::int32_t>(std::lround(weight(i) / total * (1 << fraction_bits)));
  }
  return taps;
}

// The taps of `count` outputs from `start` on, when an axis of `from` samples is stretched `to`.
std::vector<Taps> axis_taps(int start, int count, int from, int to, Filter filter) {
  std::vector<Taps> axis(count);
  for (int i = 0; i < count; ++i) axis[i] = taps_at(std::int64_t{start} + i, from, to, filter);
  return axis;
}

// The rows that a vertical pass reads.
struct Rows {
  int first;
  int end;
};

Rows rows_read(std::span<const Taps> axis, int height) {
  Rows rows{height - 1, 0};
  for (const Taps& taps : axis) {
    if (taps.weights.empty()) continue;
    rows.first = std::min(rows.first, taps.first);
    rows.end = std::max(rows.end, taps.first + static_cast<int>(taps.weights.size()));
  }
  return {rows.first, std::max(rows.end, rows.first + 1)};
}

Image horizontal_pass(const Image& source, Rows rows, std::span<const Taps> axis) {
  Image result(std::ssize(axis), rows.end - rows.first);
  for (int y = rows.first; y < rows.end; ++y) {
    const std::uint8_t* row = source.row(y);
    std::uint8_t* out = result.row(y - rows.first);
    for (const Taps& taps : axis) {
      const std::uint8_t* in = row + std::ptrdiff_t{taps.first} * channels;
      std::int32_t red = one_half;
      std::int32_t green = one_half;
      std::int32_t blue = one_half;
      for (const std::int32_t weight : taps.weights) {
        red += weight * *in++;
        green += weight * *in++;
        blue += weight * *in++;
      }
      *out++ = to_sample(red);
      *out++ = to_sample(green);
      *out++ = to_sample(blue);
    }
  }
  return result;
}

// `source` holds the rows from `first_row` on.
Image vertical_pass(const Image& source, int first_row, std::span<const Taps> axis) {
  Image result(source.width(), std::ssize(axis));
  std::vector<std::int32_t> sums(source.row_bytes());
  for (int y = 0; y < result.height(); ++y) {
    std::fill(sums.begin(), sums.end(), one_half);
    int row = axis[y].first - first_row;
    for (const std::int32_t weight : axis[y].weights) {
      const std::uint8_t* in = source.row(row++);
      for (std::int32_t& sum : sums) sum += weight * *in++;
    }
    std::transform(sums.begin(), sums.end(), result.row(y), to_sample);
  }
  return result;
}

bool runs_vertical_first(Size from, Size to, PassOrder order) {
  if (from.height <= to.height) return false;
  if (order == PassOrder::pillow_12) return from.height > std::int64_t{from.width} * 100;
  return from.height - to.height > 2 * (std::int64_t{from.width} - to.width);
}

}  // namespace

Image resize(const Image& source, Size size, Filter filter, PassOrder order) {
  return resize(source, size, filter, order, {0, 0, size});
}

Image resize(const Image& source, Size size, Filter filter, PassOrder order, Window window) {
  if (size.width < 1 || size.height < 1) throw llas::Error("resize: the new size is empty");
  const auto [width, height] = checked_size(window.size.width, window.size.height);
  const std::vector<Taps> across =
      axis_taps(window.left, width, source.width(), size.width, filter);
  const std::vector<Taps> down =
      axis_taps(window.top, height, source.height(), size.height, filter);

  if (runs_vertical_first(source.size(), size, order)) {
    return horizontal_pass(vertical_pass(source, 0, down), {0, height}, across);
  }
  const Rows rows = rows_read(down, source.height());
  return vertical_pass(horizontal_pass(source, rows, across), rows.first, down);
}

}  // namespace imaging
