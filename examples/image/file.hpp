/// @file
/// Reading and writing image files.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "image/image.hpp"

namespace imaging {

/// Decodes JPEG, PNG, WebP, AVIF, HEIC, TIFF, BMP, GIF or PNM, recognised by content, to upright
/// RGB: what Pillow's `exif_transpose` and `convert("RGB")` give, except that grey of more than 8
/// bits is scaled, not clipped. An animation gives its first frame. Safe to call from several
/// threads.
Image decode(std::span<const std::uint8_t> bytes);

/// Decodes a file or a pipe. An error names the file and the cause, even if that is a lack of
/// memory.
Image load(const std::string& path);

/// Whether the file begins like an image, in a format that `load` reads or in JPEG XL, which it
/// refuses by name. For picking the pictures out of a folder.
bool looks_like_image(const std::string& path);

/// Whether the name ends as a picture's does, in any case, even if `load` lacks its format.
bool has_picture_extension(const std::filesystem::path& path);

/// Writes a PNG file. An error names the file and the cause.
void save_png(const std::string& path, const Image& image);

}  // namespace imaging
