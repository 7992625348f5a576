/// @file
/// Lists of class names.
#pragma once

#include <string>
#include <vector>

namespace cli {

/// Reads a text file with a line for each class, or JSON: a list of names, or an object that maps
/// indices to names or names to indices, alone or as a config.json's `id2label`. A name may be a
/// pair of an identifier and a name, as in imagenet_class_index.json.
std::vector<std::string> read_labels(const std::string& path);

}  // namespace cli
