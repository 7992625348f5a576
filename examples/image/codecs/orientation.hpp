/// @file
/// Which way is up. An orientation is one of EXIF's numbers, 1 to 8.
#pragma once

#include <optional>
#include <string_view>

#include "image/codecs/bytes.hpp"
#include "image/image.hpp"

namespace imaging::codecs {

/// The orientation that changes nothing.
inline constexpr int as_stored = 1;

/// What begins an EXIF block in JPEG, and may in other formats.
inline constexpr std::string_view exif_prefix("Exif\0\0", 6);

std::optional<int> exif_orientation(std::string_view exif);
int xmp_orientation(std::string_view xmp);

/// The orientation in the EXIF block, or else in the XMP packet. Either may be empty.
int find_orientation(std::string_view exif, std::string_view xmp);

/// The same for the blocks in a PNG file, which has several places for each.
int png_orientation(Bytes file);

/// The picture turned and mirrored as the orientation asks. An unknown one changes nothing.
Image upright(Image stored, int orientation);

}  // namespace imaging::codecs
