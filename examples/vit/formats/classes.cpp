// What a configuration says about a classifier's outputs.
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

}  // namespace vit
