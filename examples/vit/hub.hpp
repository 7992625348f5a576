/// @file
/// Models from the Hugging Face hub, in the cache that its Python client uses too.
#pragma once

#include <filesystem>
#include <string>

namespace vit {

/// Whether `name` looks like "owner/model", and like no path on this computer.
bool is_hub_name(const std::string& name);

/// The model's folder in the cache. Only the files that it lacks are downloaded.
std::filesystem::path hub_folder(const std::string& name);

}  // namespace vit
