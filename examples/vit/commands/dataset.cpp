#include "vit/commands/dataset.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "vit/commands/fingerprint.hpp"
#include "vit/commands/picture_batch.hpp"
#include "vit/commands/picture_list.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

struct FolderContents {
  std::set<fs::path> folders;
  std::set<std::string> pictures;
};

/// Hidden names are those of caches, thumbnails and deleted pictures.
FolderContents visible_contents(const fs::path& folder) {
  FolderContents contents;
  std::error_code error;
  fs::directory_iterator entries(folder, error);
  if (error) {
    throw llas::Error("cannot read the folder '" + folder.string() + "': " + error.message(),
                      llas::ErrorKind::system);
  }
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (entry.is_directory(error)) {
      contents.folders.insert(entry.path());
    } else if (may_be_picture(entry)) {
      contents.pictures.insert(entry.path());
    }
  }
  return contents;
}

/// Adds the pictures at any depth. Links are followed, but to no folder that was `seen` before.
void collect_pictures(const fs::path& folder, std::set<fs::path>& seen,
                      std::vector<std::string>& paths, const Warn& warn) {
  try {
    if (!seen.insert(fs::canonical(folder)).second) return;
    const FolderContents contents = visible_contents(folder);
    paths.insert(paths.end(), contents.pictures.begin(), contents.pictures.end());
    for (const fs::path& inner : contents.folders) collect_pictures(inner, seen, paths, warn);
  } catch (const std::runtime_error& error) {
    warn(error.what());
  }
}

/// The pictures under each subfolder.
std::map<fs::path, std::vector<std::string>> list_classes(const fs::path& folder,
                                                          const Warn& warn) {
  const FolderContents top = visible_contents(folder);
  if (!top.pictures.empty() && !top.folders.empty()) {
    warn("pictures that are in no class's folder, such as '" + *top.pictures.begin() +
         "', are left out");
  }
  std::map<fs::path, std::vector<std::string>> classes;
  for (const fs::path& subfolder : top.folders) {
    std::set<fs::path> seen{fs::canonical(folder)};
    collect_pictures(subfolder, seen, classes[subfolder], warn);
  }
  return classes;
}

/// JSON holds only UTF-8, so a name in another encoding has its bytes spelled out.
std::string label_for(const std::string& name) {
  std::string visible = name;
  std::ranges::replace_if(visible, [](unsigned char c) { return c < ' ' || c == 0x7F; }, ' ');
  return llas::printable(visible) == visible ? name : llas::printable(name);
}

/// At least one, if that leaves one to train on.
Index held_out_count(Index pictures, double share) {
  if (share == 0) return 0;
  return std::min(std::max<Index>(std::llround(share * static_cast<double>(pictures)), 1),
                  pictures - 1);
}

}  // namespace

Dataset::Dataset(const fs::path& folder, const fs::path& output,
                 const imaging::Preprocessing& recipe, double held_out_share, Warn warn,
                 const Trainer::Progress& progress)
    : recipe_(recipe), warn_(std::move(warn)) {
  const auto classes = list_classes(folder, warn_);
  Index done = 0;
  Index total = 0;
  for (const auto& entry : classes) total += std::ssize(entry.second);

  Fingerprint contents;
  for (const auto& [subfolder, paths] : classes) {
    std::vector<Item> items = readable(paths, [&](Index more) { progress(done += more, total); });
    if (items.empty()) {
      std::error_code absent;
      if (!fs::equivalent(subfolder, output, absent))
        warn_("'" + subfolder.string() + "' holds no readable picture, and so is not a class");
      continue;
    }
    // This order is as good as random, and changes neither with names nor with other pictures.
    std::ranges::stable_sort(items, {}, &Item::hash);
    const Index held_out = held_out_count(std::ssize(items), held_out_share);
    for (Index i = 0; i < std::ssize(items); ++i) {
      items[i].label = std::ssize(labels_);
      contents.add(std::to_string(items[i].hash) + ' ');
      (i < held_out ? held_out_ : training_).push_back(std::move(items[i]));
    }
    contents.add(labels_.emplace_back(label_for(subfolder.filename())) + '/');
  }
  fingerprint_ = contents.text();
  if (labels_.size() < 2) {
    throw llas::Error("'" + folder.string() +
                      "' needs a subfolder of pictures for each of at least two classes, but has " +
                      (labels_.empty() ? "none" : "only '" + labels_.front() + "'"));
  }
}

std::vector<Dataset::Item> Dataset::readable(const std::vector<std::string>& paths,
                                             const std::function<void(Index)>& count_done) const {
  const std::size_t at_once = std::size_t{4} * llas::num_threads();
  std::vector<Item> items;
  for (std::size_t first = 0; first < paths.size(); first += at_once) {
    std::vector<Picture> pictures;
    for (std::size_t i = first; i < std::min(first + at_once, paths.size()); ++i)
      pictures.push_back({paths[i]});
    read_pictures(pictures, recipe_);
    for (const Picture& picture : pictures) {
      if (picture.error.empty()) {
        const Fingerprint contents = Fingerprint().add_file(llas::InputFile(picture.path));
        items.push_back({.path = picture.path, .hash = contents.value()});
      } else {
        warn_(picture.error);
      }
    }
    count_done(std::ssize(pictures));
  }
  return items;
}

Examples Dataset::examples(std::vector<Item>& items) {
  return {std::ssize(items),
          [this, &items](std::span<const Index> numbers) { return read(items, numbers); }};
}

Batch Dataset::read(std::vector<Item>& items, std::span<const Index> numbers) {
  std::vector<Picture> pictures;
  for (const Index number : numbers) pictures.push_back({items[number].path});
  const Tensor pixels = read_pictures(pictures, recipe_);
  std::vector<Index> labels;
  for (std::size_t i = 0; i < pictures.size(); ++i) {
    Item& item = items[numbers[i]];
    if (pictures[i].error.empty()) {
      labels.push_back(item.label);
    } else if (!std::exchange(item.is_lost, true)) {
      warn_(pictures[i].error);
      ++lost_;
    }
  }
  // More likely a disk has gone than the pictures were meant to.
  if (2 * lost_ > training_.size())
    throw llas::Error("too many of the pictures can no longer be read", llas::ErrorKind::system);
  return {pixels, llas::from_range(labels)};
}

}  // namespace vit
