/// @file
/// Antialiased resizing with exactly the pixels of Pillow's `Image.resize`.
#pragma once

#include "image/image.hpp"

namespace imaging {

/// Pillow's BILINEAR (`resample` 2) and BICUBIC (3).
enum class Filter { bilinear, bicubic };

/// The picture stretched to `size`.
Image resize(const Image& source, Size size, Filter filter);

/// The part `window` of the picture stretched to `size`; only that part is computed. Where the
/// window reaches past the edges it is black.
Image resize(const Image& source, Size size, Filter filter, Window window);

}  // namespace imaging
