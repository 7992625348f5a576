/// @file
/// Arithmetic on 8-bit samples, rounded as Pillow rounds it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "image/image.hpp"

namespace imaging::codecs {

using Colour = std::array<std::uint8_t, channels>;

/// Entries that a file leaves out are black.
using Palette = std::array<Colour, 256>;

inline void paint(std::uint8_t* pixel, const Colour& colour) {
  std::copy(colour.begin(), colour.end(), pixel);
}

/// The product of two samples, where 255 stands for 1.
inline std::uint8_t multiply(int a, int b) { return (a * b + 127) / 255; }

/// The sample as it was before it was multiplied by `alpha`.
inline std::uint8_t unpremultiply(int sample, int alpha) {
  return alpha == 0 ? sample : std::min(sample * 255 / alpha, 255);
}

/// JPEG's conversion, with each term cut to six binary places.
inline Colour from_ycbcr(int luma, int blue, int red) {
  const auto term = [](double weight, int chroma) {
    // Pillow's tables round negative terms like this.
    // NOLINTNEXTLINE(bugprone-incorrect-roundings)
    return static_cast<int>(weight * (chroma - 128) * 64 + 0.5);
  };
  const auto add = [&](int terms) -> std::uint8_t {
    return std::clamp(luma + (terms >> 6), 0, 255);
  };
  return {add(term(1.402, red)), add(term(-0.34414, blue) + term(-0.71414, red)),
          add(term(1.772, blue))};
}

}  // namespace imaging::codecs
