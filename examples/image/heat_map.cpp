#include "image/heat_map.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "image/resize.hpp"
#include "llas/core/error.hpp"

namespace imaging {
namespace {

// Black through red to yellow.
std::array<int, channels> glow(int heat) {
  return {std::min(2 * heat, 255), std::max(2 * heat - 255, 0), 0};
}

// The weights as a grey picture that spans 0 to 255; black if they are all equal.
Image heat_cells(std::span<const float> weights, Size grid) {
  Image cells(grid);
  if (std::ssize(weights) != std::ptrdiff_t{grid.width} * grid.height) {
    throw llas::Error("heat map: the weights do not fill the grid");
  }
  if (!std::all_of(weights.begin(), weights.end(), [](float w) { return std::isfinite(w); })) {
    throw llas::Error("heat map: a weight is not finite");
  }
  const auto [coldest, hottest] = std::minmax_element(weights.begin(), weights.end());
  const double range = double{*hottest} - *coldest;
  if (range == 0) return cells;
  std::uint8_t* out = cells.row(0);
  for (const double weight : weights) {
    out = std::fill_n(out, channels, std::lround((weight - *coldest) / range * 255));
  }
  return cells;
}

}  // namespace

Image overlay_heat_map(Image image, std::span<const float> weights, Size grid, Window window) {
  const Image heat = resize(heat_cells(weights, grid), window.size, Filter::bicubic,
                            PassOrder::pillow_13, {-window.left, -window.top, image.size()});
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) {
      const std::array<int, channels> colour = glow(*heat.pixel(x, y));
      std::uint8_t* pixel = image.pixel(x, y);
      for (int c = 0; c < channels; ++c) pixel[c] = (pixel[c] + colour[c]) / 2;
    }
  }
  return image;
}

}  // namespace imaging
