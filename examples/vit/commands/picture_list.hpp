/// @file
/// The pictures that the command line names.
#pragma once

#include <string>
#include <vector>

namespace vit {

/// Replaces each folder by its pictures, in the order of their names. What may be a picture but
/// cannot be read is listed too, so that it is reported and not passed over.
std::vector<std::string> list_pictures(const std::vector<std::string>& inputs);

}  // namespace vit
