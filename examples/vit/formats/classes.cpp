// What a configuration says about a classifier's outputs, and whether the tensors agree with it.
#include <charconv>

#include "vit/formats.hpp"

namespace vit {

Scoring read_problem_type(const Settings& config) {
  return config.choice<Scoring>("problem_type", Scoring::softmax,
                                {{"single_label_classification", Scoring::softmax},
                                 {"multi_label_classification", Scoring::sigmoid},
                                 {"regression", Scoring::none}});
}

std::map<Index, std::string> read_labels(const Settings& config, const std::string& key) {
  std::map<Index, std::string> labels;
  if (config.raw(key).isArray()) {
    for (const Json::Value& name : config.raw(key)) {
      if (!name.isString()) config.refuse(key, "is not a list of names");
      labels.emplace(labels.size(), name.asString());
    }
    return labels;
  }
  const Settings names = config.child(key);
  for (const std::string& number : names.keys()) {
    Index index = -1;
    const char* end = number.data() + number.size();
    if (std::from_chars(number.data(), end, index).ptr != end || index < 0) {
      names.refuse(number, "is not a class's number");
    }
    names.require(number);
    if (!labels.emplace(index, names.text(number, "")).second) {
      names.refuse(number, "names a class for the second time");
    }
  }
  return labels;
}

void check_class_count(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                       Index stated) {
  if (checkpoint.classes() == 0 || checkpoint.classes() == stated) return;
  config.refuse(key, "gives " + std::to_string(stated) + " classes, but the head has " +
                         std::to_string(checkpoint.classes()));
}

void check_labels(const Checkpoint& checkpoint, const Settings& config, const std::string& key) {
  if (checkpoint.labels.empty() || checkpoint.classes() == 0) return;
  if (config.raw(key).isArray())
    check_class_count(checkpoint, config, key, std::ssize(checkpoint.labels));
  if (const Index last = checkpoint.labels.rbegin()->first; last >= checkpoint.classes()) {
    config.refuse(key, "names class " + std::to_string(last) + ", but the head's are 0 to " +
                           std::to_string(checkpoint.classes() - 1));
  }
}

void check_presence(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                    bool wanted, const std::string& tensor) {
  if (!config.has(key) || checkpoint.has(tensor) == wanted) return;
  config.refuse(key, "is " + llas::format_json(config.raw(key)) + ", but the file " +
                         (wanted ? "lacks" : "has") + " the tensor " + tensor);
}

void check_extent(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                  double extent, const std::string& tensor, int axis) {
  if (!config.has(key) || !checkpoint.has(tensor)) return;
  const Shape& shape = checkpoint.tensors.at(tensor).shape;
  if (axis < shape.rank() && static_cast<double>(shape[axis]) == extent) return;
  config.refuse(key, "is " + llas::format_json(config.raw(key)) + ", but the tensor " + tensor +
                         " has shape " + to_string(shape));
}

void check_patches(const Checkpoint& checkpoint, const Settings& config,
                   const std::string& channels_key) {
  const std::string weight = "patch_embed.proj.weight";
  const imaging::Size patch = config.size("patch_size", {});
  check_extent(checkpoint, config, channels_key, config.count(channels_key, 0), weight, 1);
  check_extent(checkpoint, config, "patch_size", patch.height, weight, 2);
  check_extent(checkpoint, config, "patch_size", patch.width, weight, 3);
}

}  // namespace vit
