/// @file
/// The pictures that the command line names.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace vit {

/// A hidden file, such as an editor's lock or macOS's "._a.jpg", counts only by its content.
bool may_be_picture(const std::filesystem::directory_entry& entry);

/// Replaces each folder by its pictures, in the order of their names. What may be a picture but
/// cannot be read is listed too, so that it is reported and not passed over.
std::vector<std::string> list_pictures(const std::vector<std::string>& inputs);

}  // namespace vit
