#include "image/image.hpp"

#include <string>

#include "llas/core/error.hpp"

namespace imaging {

Size checked_size(std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1 || width > max_pixels / height) {
    throw llas::Error(
        "a picture of " + std::to_string(width) + " x " + std::to_string(height) +
            " pixels is not supported: it must have from 1 to " + std::to_string(max_pixels),
        width < 1 || height < 1 ? llas::ErrorKind::invalid_argument : llas::ErrorKind::limit);
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

Image::Image(std::int64_t width, std::int64_t height)
    : size_(checked_size(width, height)), bytes_(row_bytes() * height) {}

}  // namespace imaging
