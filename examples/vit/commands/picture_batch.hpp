/// @file
/// From pictures' files to a model's input.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "vit/checkpoint.hpp"

namespace vit {

struct Picture {
  std::string path;
  std::optional<imaging::Image> image{};  ///< Kept only on request.
  std::string error{};
};

/// The pixels of the pictures that can be read; the others get an error.
Tensor read_pictures(std::span<Picture> pictures, const imaging::Preprocessing& recipe,
                     bool keeps_images = false);

}  // namespace vit
