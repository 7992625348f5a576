#include "cli/labels.hpp"

#include <charconv>
#include <llas/io/json_file.hpp>
#include <map>
#include <sstream>

namespace cli {
namespace {

constexpr const char* label_list = "a list of labels";
constexpr const char* white_space = " \t\r\n";

/// A line of text may start with a bracket too, as "[background]" does.
bool is_json(const std::string& path, const std::string& text) {
  char first = 0;
  char second = 0;
  std::istringstream(text) >> first >> second;
  return path.ends_with(".json") ||
         ((first == '[' || first == '{') && (second == '"' || second == '['));
}

std::vector<std::string> labels_in_lines(const std::string& text) {
  std::vector<std::string> labels;
  std::istringstream lines(text.substr(0, text.find_last_not_of(white_space) + 1));
  const char line_end = lines.str().find('\n') == std::string::npos ? '\r' : '\n';
  for (std::string line; std::getline(lines, line, line_end);)
    labels.push_back(line.substr(0, line.find_last_not_of(white_space) + 1));
  return labels;
}

std::string name_in(const Json::Value& entry, const std::string& key) {
  const Json::Value& name = entry.isArray() && entry.size() == 2 ? entry[1] : entry;
  if (!name.isString() && !name.isInt64())
    throw llas::Error("the entry '" + key + "' is not a name");
  return name.asString();
}

std::vector<std::string> labels_in_object(const Json::Value& object) {
  std::map<Json::Int64, std::string> by_index;
  for (const std::string& key : object.getMemberNames()) {
    Json::Int64 index = -1;
    const bool maps_name = object[key].isInt64();
    if (maps_name) {
      index = object[key].asInt64();
    } else if (std::from_chars(key.data(), key.data() + key.size(), index).ptr !=
               key.data() + key.size()) {
      throw llas::Error("the key '" + key + "' is not the index of a class");
    }
    if (!by_index.emplace(index, maps_name ? key : name_in(object[key], key)).second)
      throw llas::Error("class " + std::to_string(index) + " has two names");
  }
  std::vector<std::string> labels;
  for (const auto& [index, name] : by_index) {
    if (index != std::ssize(labels))
      throw llas::Error("its indices do not count from 0 without a gap: " + std::to_string(index) +
                        " is where " + std::to_string(labels.size()) + " should be");
    labels.push_back(name);
  }
  return labels;
}

std::vector<std::string> labels_in_json(const Json::Value& root) {
  if (root.isObject())
    return labels_in_object(root["id2label"].isObject() ? root["id2label"] : root);
  std::vector<std::string> labels;
  for (const Json::Value& entry : root)
    labels.push_back(name_in(entry, std::to_string(labels.size())));
  return labels;
}

}  // namespace

std::vector<std::string> read_labels(const std::string& path) {
  const llas::InputFile file(path);
  file.require_data(label_list);
  const std::string text = file.read_text(label_list);
  if (!is_json(path, text)) return labels_in_lines(text);
  const Json::Value root = llas::read_json_file(file);
  try {
    return labels_in_json(root);
  } catch (const llas::Error& error) {
    file.reject(label_list, error);
  }
}

}  // namespace cli
