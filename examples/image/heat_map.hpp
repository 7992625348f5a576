/// @file
/// Draws a grid of weights, such as attention, over a picture.
#pragma once

#include <span>

#include "image/image.hpp"

namespace imaging {

/// The picture with `weights`, a row-major `grid` of cells that covers `window`, interpolated and
/// blended over it: dark at the smallest weight and outside the window, yellow at the largest.
Image overlay_heat_map(Image image, std::span<const float> weights, Size grid, Window window);

}  // namespace imaging
