#include "vit/commands/picture_list.hpp"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <llas/core/error.hpp>

#include "image/file.hpp"

namespace vit {

namespace fs = std::filesystem;

bool may_be_picture(const fs::directory_entry& entry) {
  const fs::path& path = entry.path();
  const bool is_hidden = path.filename().string().starts_with('.');
  std::error_code unreadable;
  if (!entry.exists(unreadable)) return !is_hidden;  // a link that leads nowhere
  if (!entry.is_regular_file(unreadable)) return false;
  return (!is_hidden &&
          (imaging::has_picture_extension(path) || ::access(path.c_str(), R_OK) != 0)) ||
         imaging::looks_like_image(path);
}

std::vector<std::string> list_pictures(const std::vector<std::string>& inputs) {
  std::vector<std::string> paths;
  for (const std::string& input : inputs) {
    std::error_code unreadable;  // loading it will say why
    if (!fs::is_directory(input, unreadable)) {
      paths.push_back(input);
      continue;
    }
    const auto first = std::ssize(paths);
    for (const fs::directory_entry& entry : fs::directory_iterator(input)) {
      if (may_be_picture(entry)) paths.push_back(entry.path());
    }
    if (std::ssize(paths) == first)
      throw llas::Error("the folder '" + input + "' holds no pictures");
    std::sort(paths.begin() + first, paths.end());
  }
  return paths;
}

}  // namespace vit
