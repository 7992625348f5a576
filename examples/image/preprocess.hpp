/// @file
/// From a picture to a model's input: resize, centre crop, rescale, normalise.
#pragma once

#include <array>
#include <span>

#include "image/image.hpp"
#include "image/resize.hpp"

namespace imaging {

/// How the picture is sized before the crop.
enum class Fit {
  stretch,        ///< to Preprocessing::stretch_to, whatever its proportions
  shortest_edge,  ///< keeping its proportions, until its shorter side is that many pixels
  keep,           ///< not at all
};

/// Where a centre crop starts when the margin is odd.
enum class CropRounding {
  down,          ///< transformers
  half_to_even,  ///< torchvision and timm
};

/// A checkpoint's recipe. The defaults are those of transformers' ViTImageProcessor.
struct Preprocessing {
  Fit fit = Fit::stretch;
  Size stretch_to{224, 224};
  int shortest_edge = 256;
  Filter filter = Filter::bilinear;
  PassOrder pass_order = PassOrder::pillow_13;
  /// The model's input, cut from the centre of the resized picture; a smaller one is padded black.
  Size output{224, 224};
  CropRounding crop_rounding = CropRounding::down;
  /// Each value becomes (value * rescale - mean) / std.
  double rescale = 1.0 / 255;
  std::array<float, channels> mean{0.5F, 0.5F, 0.5F};
  std::array<float, channels> std{0.5F, 0.5F, 0.5F};
};

/// The crop that most of timm's ViTs were trained for.
inline constexpr double usual_crop = 0.9;

/// Resizes so that the centre crop keeps `fraction` of each side, or of the shorter one.
void set_crop(Preprocessing& recipe, Fit fit, double fraction);

/// The pixels that the model sees: resized and cropped to `recipe.output`.
Image resize_and_crop(const Image& image, const Preprocessing& recipe);

/// Writes the normalised (3, output.height, output.width) floats to `planes`, which has that size.
void preprocess(const Image& image, const Preprocessing& recipe, std::span<float> planes);

/// The part of a picture of size `source` that the model sees, to the nearest pixel.
Window visible_window(Size source, const Preprocessing& recipe);

}  // namespace imaging
