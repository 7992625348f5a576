/// @file
/// Typed access to a JSON configuration, with errors that name the file and the key.
#pragma once

#include <array>
#include <cmath>
#include <llas/io/json_file.hpp>
#include <string>
#include <vector>

#include "image/image.hpp"

namespace vit {

/// A JSON object. A key that is absent or null gives the fallback.
class Settings {
 public:
  Settings() = default;

  static Settings read(const std::string& path) {
    Settings settings(path, llas::read_json_file(path));
    if (!settings.object_.isObject()) throw llas::Error("'" + path + "' holds no JSON object");
    return settings;
  }

  [[nodiscard]] const Json::Value& raw(const std::string& key) const { return object_[key]; }
  [[nodiscard]] bool has(const std::string& key) const { return !raw(key).isNull(); }
  [[nodiscard]] std::vector<std::string> keys() const { return object_.getMemberNames(); }

  [[noreturn]] void refuse(const std::string& key, const std::string& reason) const {
    throw llas::Error("'" + path_ + "': \"" + key + "\" " + reason);
  }

  [[nodiscard]] Settings child(const std::string& key) const {
    if (has(key) && !raw(key).isObject()) refuse(key, "is not an object");
    return {path_, raw(key)};
  }

  [[nodiscard]] bool flag(const std::string& key, bool fallback) const {
    if (has(key) && !raw(key).isBool()) refuse(key, "is not true or false");
    return has(key) ? raw(key).asBool() : fallback;
  }

  [[nodiscard]] std::string text(const std::string& key, const std::string& fallback) const {
    if (has(key) && !raw(key).isString()) refuse(key, "is not text");
    return has(key) ? raw(key).asString() : fallback;
  }

  [[nodiscard]] double real(const std::string& key, double fallback) const {
    return has(key) ? real_of(key, raw(key)) : fallback;
  }

  [[nodiscard]] int count(const std::string& key, int fallback) const {
    return has(key) ? count_of(key, raw(key)) : fallback;
  }

  /// A side, a list that ends in height and width, or an object with both.
  [[nodiscard]] imaging::Size size(const std::string& key, imaging::Size fallback) const {
    const Json::Value& value = raw(key);
    if (value.isNull()) return fallback;
    if (value.isObject()) return {count_of(key, value["width"]), count_of(key, value["height"])};
    if (value.size() < 2) return {count_of(key, value), count_of(key, value)};
    return {count_of(key, value[value.size() - 1]), count_of(key, value[value.size() - 2])};
  }

  /// One number for all three channels, or one for each.
  [[nodiscard]] std::array<float, 3> channels(const std::string& key,
                                              std::array<float, 3> fallback) const {
    const Json::Value& value = raw(key);
    for (int i = 0; i < 3 && has(key); ++i) {
      fallback[i] =
          static_cast<float>(real_of(key, value.isArray() && value.size() == 3 ? value[i] : value));
    }
    return fallback;
  }

 private:
  Settings(std::string path, Json::Value object)
      : path_(std::move(path)), object_(std::move(object)) {}

  [[nodiscard]] double real_of(const std::string& key, const Json::Value& value) const {
    if (!value.isDouble() || !std::isfinite(value.asDouble())) refuse(key, "is not a number");
    return value.asDouble();
  }

  [[nodiscard]] int count_of(const std::string& key, const Json::Value& value) const {
    if (!value.isInt() || value.asInt() < 1) refuse(key, "is not a positive whole number");
    return value.asInt();
  }

  std::string path_;
  Json::Value object_;
};

}  // namespace vit
