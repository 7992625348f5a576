/// @file
/// The files that a ViT needs from the Hugging Face hub.
#pragma once

#include <filesystem>
#include <string>

#include "hub/reporter.hpp"

namespace vit {

/// Whether `name` looks like "owner/model", and is neither a path that exists nor a weight file's
/// name.
bool is_hub_name(const std::string& name);

/// The model's folder in the cache. Only the files that it lacks are downloaded.
std::filesystem::path hub_folder(const std::string& name, hub::Reporter& reporter);

}  // namespace vit
