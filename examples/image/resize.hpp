/// @file
/// Antialiased resizing with exactly the pixels of Pillow's `Image.resize`.
#pragma once

#include "image/image.hpp"

namespace imaging {

/// Pillow's BILINEAR (`resample` 2) and BICUBIC (3).
enum class Filter { bilinear, bicubic };

/// Each of the two passes rounds to 8 bits, so their order moves some values by 1. Pillow changed
/// it for upright pictures in version 13.
enum class PassOrder { pillow_13, pillow_12 };

/// The picture stretched to `size`.
Image resize(const Image& source, Size size, Filter filter, PassOrder order = PassOrder::pillow_13);

/// The part `window` of the picture stretched to `size`; only that part is computed. Where the
/// window reaches past the edges it is black.
Image resize(const Image& source, Size size, Filter filter, PassOrder order, Window window);

}  // namespace imaging
