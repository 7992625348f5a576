#include "image/preprocess.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "llas/core/error.hpp"

namespace imaging {
namespace {

int checked_side(double length) {
  if (length > std::numeric_limits<int>::max()) {
    throw llas::Error("the picture is too narrow to be resized in proportion",
                      llas::ErrorKind::limit);
  }
  return static_cast<int>(length);
}

// In timm's order of operations, since the last bit can decide how a side rounds.
Size covering_size(Size source, Size target) {
  const double ratio = std::min(static_cast<double>(source.width) / target.width,
                                static_cast<double>(source.height) / target.height);
  return {checked_side(std::nearbyint(source.width / ratio)),
          checked_side(std::nearbyint(source.height / ratio))};
}

Size fitted_size(Size source, const Preprocessing& recipe) {
  if (recipe.fit == Fit::keep) return source;
  if (recipe.fit == Fit::stretch) return recipe.target;
  if (recipe.fit == Fit::cover) return covering_size(source, recipe.target);
  const auto scaled = [&](std::int64_t side) {
    const std::int64_t length = side * recipe.shortest_edge / std::min(source.width, source.height);
    return checked_side(static_cast<double>(length));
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
  const Size crop = recipe.unpadded();
  if (!recipe.crops && size != crop) {
    throw llas::Error("the picture comes to " + to_string(size) + " pixels, but the model takes " +
                          to_string(crop) +
                          ", and its do_center_crop is off; --resize chooses how to fit it",
                      llas::ErrorKind::unsupported);
  }
  return {crop_offset(size.width, crop.width, recipe.crop_rounding),
          crop_offset(size.height, crop.height, recipe.crop_rounding), crop};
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
  if (std::ssize(planes) != std::ptrdiff_t{channels} * recipe.output.width * recipe.output.height) {
    throw llas::Error("preprocess: the planes do not have the recipe's output size");
  }
  const std::size_t area = planes.size() / channels;
  for (std::size_t c = 0; c < channels; ++c) {
    std::array<float, 256> normalised{};
    for (int value = 0; value < 256; ++value) {
      normalised[value] =
          (static_cast<float>(value * recipe.rescale) - recipe.mean[c]) / recipe.std[c];
    }
    float* out = &planes[c * area];
    for (int y = 0; y < cropped.height(); ++y) {
      for (int x = 0; x < cropped.width(); ++x) *out++ = normalised[cropped.pixel(x, y)[c]];
      out = std::fill_n(out, recipe.padding.width, 0.0F);
    }
    std::fill_n(out, std::ptrdiff_t{recipe.padding.height} * recipe.output.width, 0.0F);
  }
}

Window visible_window(Size source, const Preprocessing& recipe) {
  const Size size = fitted_size(source, recipe);
  const Window crop = centre_crop(size, recipe);
  const auto [left, width] =
      before_resize(crop.left, recipe.output.width, size.width, source.width);
  const auto [top, height] =
      before_resize(crop.top, recipe.output.height, size.height, source.height);
  return {left, top, {width, height}};
}

void set_crop(Preprocessing& recipe, Fit fit, double fraction) {
  const auto enlarged = [&](int side) {
    return static_cast<int>(std::clamp(side / fraction, 1.0, 1e9));
  };
  recipe.crops = true;
  recipe.target = {enlarged(recipe.unpadded().width), enlarged(recipe.unpadded().height)};
  recipe.shortest_edge = recipe.target.width;
  const bool oblong = recipe.target.width != recipe.target.height;
  recipe.fit = fit == Fit::shortest_edge && oblong ? Fit::cover : fit;
}

}  // namespace imaging
