#include "image/preprocess.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "llas/core/error.hpp"

namespace imaging {
namespace {

Size fitted_size(Size source, const Preprocessing& recipe) {
  if (recipe.fit == Fit::keep) return source;
  if (recipe.fit == Fit::stretch) return recipe.stretch_to;
  const auto scaled = [&](std::int64_t side) {
    const std::int64_t length = side * recipe.shortest_edge / std::min(source.width, source.height);
    if (length > std::numeric_limits<int>::max()) {
      throw llas::Error("the picture is too narrow to be resized in proportion");
    }
    return static_cast<int>(length);
  };
  return {scaled(source.width), scaled(source.height)};
}

// Negative when the side is padded.
int crop_offset(int side, int crop, CropRounding rounding) {
  const double margin = (side - crop) / 2.0;
  if (rounding == CropRounding::down) return static_cast<int>(std::floor(margin));
  // torchvision rounds only a crop to even; of an odd padding it puts the smaller part first.
  return static_cast<int>(margin < 0 ? std::trunc(margin) : std::nearbyint(margin));
}

Window centre_crop(Size size, const Preprocessing& recipe) {
  return {crop_offset(size.width, recipe.output.width, recipe.crop_rounding),
          crop_offset(size.height, recipe.output.height, recipe.crop_rounding), recipe.output};
}

// The start and the length, at least 1, that a stretch of one axis had before it was resized.
std::pair<int, int> before_resize(int start, int length, int resized, int original) {
  const auto map = [&](double x) { return static_cast<int>(std::lround(x * original / resized)); };
  return {map(start), std::max(map(start + length) - map(start), 1)};
}

}  // namespace

Image resize_and_crop(const Image& image, const Preprocessing& recipe) {
  const Size size = fitted_size(image.size(), recipe);
  return resize(image, size, recipe.filter, recipe.pass_order, centre_crop(size, recipe));
}

void preprocess(const Image& image, const Preprocessing& recipe, std::span<float> planes) {
  const Image cropped = resize_and_crop(image, recipe);
  if (std::ssize(planes) != cropped.row_bytes() * cropped.height()) {
    throw llas::Error("preprocess: the planes do not have the recipe's output size");
  }
  const std::size_t area = planes.size() / channels;
  const std::uint8_t* pixels = cropped.row(0);
  for (std::size_t c = 0; c < channels; ++c) {
    std::array<float, 256> normalised{};
    for (int value = 0; value < 256; ++value) {
      normalised[value] =
          (static_cast<float>(value * recipe.rescale) - recipe.mean[c]) / recipe.std[c];
    }
    for (std::size_t i = 0; i < area; ++i)
      planes[c * area + i] = normalised[pixels[i * channels + c]];
  }
}

Window visible_window(Size source, const Preprocessing& recipe) {
  const Size size = fitted_size(source, recipe);
  const Window crop = centre_crop(size, recipe);
  const auto [left, width] = before_resize(crop.left, crop.size.width, size.width, source.width);
  const auto [top, height] = before_resize(crop.top, crop.size.height, size.height, source.height);
  return {left, top, {width, height}};
}

void set_crop(Preprocessing& recipe, Fit fit, double fraction) {
  const auto enlarged = [&](int side) { return static_cast<int>(std::min(side / fraction, 1e9)); };
  recipe.fit = fit;
  recipe.stretch_to = {enlarged(recipe.output.width), enlarged(recipe.output.height)};
  recipe.shortest_edge = std::max(recipe.stretch_to.width, recipe.stretch_to.height);
}

}  // namespace imaging
