#include "vit/commands/dataset.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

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
using Classes = std::map<fs::path, std::vector<std::string>>;

Classes list_classes(const fs::path& folder, const Warn& warn) {
  const FolderContents top = visible_contents(folder);
  if (!top.pictures.empty() && !top.folders.empty()) {
    warn("pictures that are in no class's folder, such as '" + *top.pictures.begin() +
         "', are left out");
  }
  Classes classes;
  for (const fs::path& subfolder : top.folders) {
    std::set<fs::path> seen{fs::canonical(folder)};
    collect_pictures(subfolder, seen, classes[subfolder], warn);
  }
  return classes;
}

/// The names of the subfolders that the pictures are in, or none if any lies in the folder itself.
std::set<fs::path> inner_classes(const fs::path& folder, const std::vector<std::string>& pictures) {
  std::set<fs::path> names;
  for (const std::string& picture : pictures) {
    const fs::path below = fs::path(picture).lexically_relative(folder);
    if (!below.has_parent_path()) return {};
    names.insert(*below.begin());
  }
  return names;
}

std::string lower_case_name(const fs::path& folder) {
  std::string name = folder.filename();
  for (char& c : name) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return name;
}

bool is_training_part(const fs::path& folder) {
  const std::string name = lower_case_name(folder);
  return name == "train" || name == "training";
}

bool is_part(const fs::path& folder) {
  const std::set<std::string> others{"val",     "valid", "validation", "test",
                                     "testing", "eval",  "dev"};
  return is_training_part(folder) || others.contains(lower_case_name(folder));
}

/// Many datasets come as train/CLASS and val/CLASS, whose classes lie one level deeper.
void check_depth(const Classes& classes, const Warn& warn) {
  std::map<std::set<fs::path>, std::vector<fs::path>> by_inner_classes;
  for (const auto& [folder, pictures] : classes) {
    if (!pictures.empty()) by_inner_classes[inner_classes(folder, pictures)].push_back(folder);
  }
  for (auto& [inner, folders] : by_inner_classes) {
    if (inner.size() < 2 || folders.size() < 2) continue;
    if (by_inner_classes.size() == 1 && std::ranges::count_if(folders, is_part) < 2) {
      warn("every class has the same subfolders, such as '" + inner.begin()->string() +
           "'; if those are the classes, pass a folder such as '" + folders.front().string() +
           "' to --data");
    }
    std::erase_if(folders, std::not_fn(is_part));
    if (folders.size() < 2) continue;
    const auto training = std::ranges::find_if(folders, is_training_part);
    throw llas::Error("'" + folders[0].string() + "' and '" + folders[1].string() +
                      "' are parts of a dataset, not classes; pass '" +
                      (training == folders.end() ? folders[0] : *training).string() +
                      "' to --data");
  }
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
  const Classes classes = list_classes(folder, warn_);
  check_depth(classes, warn_);
  Index done = 0;
  Index total = 0;
  for (const auto& entry : classes) total += std::ssize(entry.second);

  Fingerprint contents;
  std::vector<std::vector<Item>> by_class;
  for (const auto& [subfolder, paths] : classes) {
    std::vector<Item> items = readable(paths, [&](Index more) { progress(done += more, total); });
    if (items.empty()) {
      std::error_code absent;
      if (!fs::equivalent(subfolder, output, absent))
        warn_("'" + subfolder.string() + "' holds no readable picture, and so is not a class");
      continue;
    }
    // This order is as good as random, and changes neither with names nor with other pictures.
    std::ranges::sort(items, {}, [](const Item& item) { return std::tie(item.hash, item.path); });
    for (Item& item : items) {
      item.label = std::ssize(labels_);
      contents.add(std::to_string(item.hash) + ' ');
    }
    contents.add(labels_.emplace_back(label_for(subfolder.filename())) + '/');
    class_sizes_.push_back(std::ssize(items));
    by_class.push_back(std::move(items));
  }
  fingerprint_ = contents.text();
  if (labels_.size() < 2) {
    throw llas::Error("'" + folder.string() +
                      "' needs a subfolder of pictures for each of at least two classes, but has " +
                      (labels_.empty() ? "none" : "only '" + labels_.front() + "'"));
  }
  const std::set<std::uint64_t> ambiguous = find_ambiguous(by_class);
  for (std::vector<Item>& items : by_class) split(std::move(items), held_out_share, ambiguous);
}

std::set<std::uint64_t> Dataset::find_ambiguous(
    const std::vector<std::vector<Item>>& classes) const {
  std::map<std::uint64_t, const Item*> latest;
  std::set<std::uint64_t> ambiguous;
  for (const std::vector<Item>& items : classes) {
    for (const Item& item : items) {
      const Item* earlier = std::exchange(latest[item.hash], &item);
      if (earlier == nullptr || earlier->label == item.label) continue;
      warn_("'" + earlier->path + "' and '" + item.path + "' are the same picture in two classes");
      ambiguous.insert(item.hash);
    }
  }
  return ambiguous;
}

void Dataset::split(std::vector<Item> items, double held_out_share,
                    const std::set<std::uint64_t>& ambiguous) {
  std::set<std::uint64_t> distinct;
  for (const Item& item : items) distinct.insert(item.hash);
  const Index wanted = held_out_count(std::ssize(distinct), held_out_share);
  std::set<std::uint64_t> held;
  for (Item& item : items) {
    if (std::ssize(held) < wanted && !ambiguous.contains(item.hash)) held.insert(item.hash);
    (held.contains(item.hash) ? held_out_ : training_).push_back(std::move(item));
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
