/// @file
/// Typed access to a JSON configuration, with errors that name the file and the key.
#pragma once

#include <cmath>
#include <concepts>
#include <llas/io/json_file.hpp>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "image/preprocess.hpp"

namespace vit {

using Keys = std::set<std::string>;

/// A JSON object. A key that is absent or null gives the fallback.
class Settings {
 public:
  Settings(std::string path, Json::Value object)
      : path_(std::move(path)), object_(std::move(object)) {}

  static Settings read(const std::string& path) {
    Settings settings(path, llas::read_json_file(path));
    if (!settings.object_.isObject())
      throw llas::Error("'" + path + "' holds no JSON object", llas::ErrorKind::bad_file);
    return settings;
  }

  [[nodiscard]] const Json::Value& raw(const std::string& key) const { return object_[key]; }
  [[nodiscard]] bool has(const std::string& key) const { return !raw(key).isNull(); }
  /// Whether the key is there, even as null.
  [[nodiscard]] bool mentions(const std::string& key) const { return object_.isMember(key); }
  [[nodiscard]] std::vector<std::string> keys() const { return object_.getMemberNames(); }

  [[noreturn]] void refuse(const std::string& key, const std::string& reason,
                           llas::ErrorKind kind = llas::ErrorKind::bad_file) const {
    throw llas::Error("'" + path_ + "': \"" + key + "\" " + reason, kind);
  }

  [[noreturn]] void refuse_value(const std::string& key) const {
    refuse(key, "is the unsupported " + llas::format_json(raw(key)), llas::ErrorKind::unsupported);
  }

  void require(const std::string& key) const {
    if (!has(key)) refuse(key, "is missing");
  }

  /// Throws for a key that is in none of the sets, as nobody can tell what it would change.
  void refuse_unknown(const Keys& known, const std::same_as<Keys> auto&... also_known) const {
    for (const std::string& key : keys()) {
      if (has(key) && !(known.contains(key) || ... || also_known.contains(key))) {
        refuse(key, "is a setting that llas-vit does not know; remove it if it changes no result",
               llas::ErrorKind::unsupported);
      }
    }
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

  /// What the key's text stands for.
  template <class T>
  [[nodiscard]] T choice(const std::string& key, T fallback,
                         const std::map<std::string, T>& meanings) const {
    if (!has(key)) return fallback;
    const auto found = meanings.find(text(key, ""));
    if (found == meanings.end()) refuse_value(key);
    return found->second;
  }

  [[nodiscard]] double real(const std::string& key, double fallback) const {
    return has(key) ? real_of(key, raw(key)) : fallback;
  }

  [[nodiscard]] double positive_real(const std::string& key, double fallback) const {
    if (real(key, fallback) <= 0) refuse(key, "is not positive");
    return real(key, fallback);
  }

  [[nodiscard]] int count(const std::string& key, int fallback) const {
    return has(key) ? count_of(key, raw(key)) : fallback;
  }

  /// A side, a list that ends in height and width, or an object with both.
  [[nodiscard]] imaging::Size size(const std::string& key, imaging::Size fallback,
                                   Json::ArrayIndex leading_numbers = 0) const {
    const Json::Value& value = raw(key);
    if (value.isNull()) return fallback;
    if (value.isObject()) {
      child(key).refuse_unknown({"height", "width"});
      return {count_of(key, value["width"]), count_of(key, value["height"])};
    }
    if (!value.isArray()) return {count_of(key, value), count_of(key, value)};
    if (value.size() != leading_numbers + 2) refuse_value(key);
    return {count_of(key, value[leading_numbers + 1]), count_of(key, value[leading_numbers])};
  }

  /// One number for all three channels, or one for each.
  [[nodiscard]] imaging::Channels channels(const std::string& key,
                                           imaging::Channels fallback) const {
    const Json::Value& value = raw(key);
    if (value.isArray() && value.size() != 1 && value.size() != 3)
      refuse(key, "has neither one number nor three");
    for (Json::ArrayIndex i = 0; i < 3 && has(key); ++i) {
      fallback[i] =
          static_cast<float>(real_of(key, value.isArray() ? value[i % value.size()] : value));
    }
    return fallback;
  }

 private:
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
