/// @file
/// A folder with a subfolder of pictures for each class.
#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

#include "vit/training/trainer.hpp"

namespace vit {

/// Receives a line about something that is left out, or looks like a mistake.
using Warn = std::function<void(const std::string&)>;

/// It holds the pictures' paths, and reads them anew whenever they are needed.
class Dataset {
 public:
  /// Tries each picture, leaves out those that cannot be read, and holds out about that share of
  /// each class. `output` may lie among the classes. Throws unless two classes have pictures,
  /// and if the subfolders are parts such as train and val.
  Dataset(const std::filesystem::path& folder, const std::filesystem::path& output,
          const imaging::Preprocessing& recipe, double held_out_share, Warn warn,
          const Trainer::Progress& progress);

  [[nodiscard]] const std::vector<std::string>& labels() const { return labels_; }
  /// The number of pictures for each label.
  [[nodiscard]] const std::vector<Index>& class_sizes() const { return class_sizes_; }
  /// Of the labels and the pictures' contents, and not of their files' names.
  [[nodiscard]] const std::string& fingerprint() const { return fingerprint_; }

  /// These refer to the dataset.
  Examples training() { return examples(training_); }
  Examples held_out() { return examples(held_out_); }

 private:
  struct Item {
    std::string path;
    Index label = 0;
    std::uint64_t hash = 0;
    bool is_lost = false;  ///< It could be read at first, but no longer.
  };

  std::vector<Item> readable(const std::vector<std::string>& paths,
                             const std::function<void(Index)>& count_done) const;
  /// Reports the contents that occur in several classes, and gives their hashes.
  [[nodiscard]] std::set<std::uint64_t> find_ambiguous(
      const std::vector<std::vector<Item>>& classes) const;
  /// Divides a class, which is sorted by hash, so that equal files stay on one side.
  void split(std::vector<Item> items, double held_out_share,
             const std::set<std::uint64_t>& ambiguous);
  Examples examples(std::vector<Item>& items);
  Batch read(std::vector<Item>& items, std::span<const Index> numbers);

  imaging::Preprocessing recipe_;
  Warn warn_;
  std::vector<std::string> labels_;
  std::vector<Index> class_sizes_;
  std::vector<Item> training_;
  std::vector<Item> held_out_;
  std::string fingerprint_;
  std::size_t lost_ = 0;
};

}  // namespace vit
