/// @file
/// From a picture to a model's input: resize, centre crop, rescale, normalise.
#pragma once

#include <array>
#include <span>
#include <string>

#include "image/image.hpp"
#include "image/resize.hpp"

namespace imaging {

/// A value for each of red, green and blue.
using Channels = std::array<float, channels>;

inline constexpr Channels imagenet_mean{0.485F, 0.456F, 0.406F};
inline constexpr Channels imagenet_std{0.229F, 0.224F, 0.225F};

/// How the picture is sized before the crop.
enum class Fit {
  stretch,        ///< to Preprocessing::target, whatever its proportions
  shortest_edge,  ///< keeping its proportions, until its shorter side is that many pixels
  cover,          ///< keeping its proportions, until it just covers Preprocessing::target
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
  Size target{224, 224};
  int shortest_edge = 256;
  Filter filter = Filter::bilinear;
  PassOrder pass_order = PassOrder::pillow_13;
  /// The model's input.
  Size output{224, 224};
  /// The output's last columns and rows that hold no picture, but zeros.
  Size padding{};
  /// Whether the rest is cut from the centre of the resized picture, with black around one that is
  /// too small. Otherwise a picture of another size is an error.
  bool crops = true;
  CropRounding crop_rounding = CropRounding::down;
  /// Each value becomes (value * rescale - mean) / std.
  double rescale = 1.0 / 255;
  Channels mean{0.5F, 0.5F, 0.5F};
  Channels std{0.5F, 0.5F, 0.5F};

  /// The part of the output that holds the picture.
  [[nodiscard]] Size unpadded() const {
    return {output.width - padding.width, output.height - padding.height};
  }
  [[nodiscard]] bool crops_in_proportion() const {
    return crops && (fit == Fit::shortest_edge || fit == Fit::cover);
  }
  bool operator==(const Preprocessing&) const = default;
};

/// Such as "48x32", the width first.
inline std::string to_string(Size size) {
  return std::to_string(size.width) + "x" + std::to_string(size.height);
}

/// The crop that most of timm's ViTs were trained for.
inline constexpr double usual_crop = 0.9;

/// Resizes so that the centre crop keeps `fraction` of each side (Fit::stretch), or of the side
/// that has less to spare (Fit::shortest_edge, which becomes Fit::cover for an oblong output).
void set_crop(Preprocessing& recipe, Fit fit, double fraction);

/// The pixels that the model sees: resized and cropped to `recipe.unpadded()`.
Image resize_and_crop(const Image& image, const Preprocessing& recipe);

/// Writes the normalised (3, output.height, output.width) floats to `planes`, which has that size.
void preprocess(const Image& image, const Preprocessing& recipe, std::span<float> planes);

/// The part of a picture of size `source` that the model sees, to the nearest pixel.
Window visible_window(Size source, const Preprocessing& recipe);

}  // namespace imaging
