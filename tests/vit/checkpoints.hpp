// The small checkpoints in fixtures/, and running them.
#pragma once

#include "image/file.hpp"
#include "support/files.hpp"
#include "vit/formats.hpp"
#include "vit/model.hpp"

namespace testing {

using llas::Precision;
using vit::Tensor;

inline const std::string fixtures = FIXTURES "/";

inline const std::vector<std::string> saved_checkpoints{"vit",
                                                        "vit_f16",
                                                        "vit_headless",
                                                        "vit_unconverted",
                                                        "deit_distilled",
                                                        "dinov2",
                                                        "dinov2_swiglu",
                                                        "dinov2_unconverted",
                                                        "timm_vit",
                                                        "timm_clip",
                                                        "timm_deit3",
                                                        "timm_distilled",
                                                        "timm_average",
                                                        "timm_registers",
                                                        "timm_oblong",
                                                        "timm_no_final_norm"};

inline Tensor pixels_of(const vit::Checkpoint& checkpoint, const std::string& picture) {
  const imaging::Size size = checkpoint.preprocessing.output;
  Tensor pixels(1, 3, size.height, size.width);
  preprocess(imaging::load(picture), checkpoint.preprocessing, pixels.span());
  return pixels;
}

inline vit::Outputs run(const vit::Checkpoint& checkpoint, const std::string& picture,
                        Precision precision = Precision::f32) {
  vit::Workspace work;
  return build_model(checkpoint, precision).forward(pixels_of(checkpoint, picture), work, true);
}

/// The largest difference over the largest value.
inline double difference(const Tensor& actual, const Json::Value& values) {
  std::vector<float> expected;
  for (const Json::Value& value : values) expected.push_back(value.asFloat());
  REQUIRE(actual.size() == std::ssize(expected));
  return max(abs(actual - llas::from_range(expected))) / max(abs(llas::from_range(expected)));
}

/// A copy of a checkpoint whose JSON files can be changed.
class EditedCheckpoint {
 public:
  explicit EditedCheckpoint(const std::string& name) {
    std::filesystem::copy(fixtures + name, folder_.path());
  }

  [[nodiscard]] const TemporaryFolder& folder() const { return folder_; }

  /// Sets the keys of a JSON object. Where a value is an object too, the old one keeps its others.
  EditedCheckpoint& set(const std::string& file, const std::string& object) {
    const Json::Value changes = llas::read_json_file(folder_.write("changes.json", object));
    Json::Value contents = llas::read_json_file(folder_ / file);
    for (const std::string& key : changes.getMemberNames()) {
      if (!changes[key].isObject() || !contents[key].isObject()) {
        contents[key] = changes[key];
        continue;
      }
      for (const std::string& inner : changes[key].getMemberNames())
        contents[key][inner] = changes[key][inner];
    }
    folder_.write(file, llas::format_json(contents));
    return *this;
  }

  [[nodiscard]] vit::Checkpoint load() const { return vit::load_checkpoint(folder_.path()); }
  [[nodiscard]] vit::Model build() const { return build_model(load(), Precision::f32); }

 private:
  TemporaryFolder folder_;
};

/// Calls `check(checkpoint, variant)` for each variant that generate_variants.py describes.
void for_each_variant(const std::invocable<vit::Checkpoint, Json::Value> auto& check) {
  const Json::Value variants = llas::read_json_file(fixtures + "variants.json");
  REQUIRE(!variants.empty());
  for (const Json::Value& variant : variants) {
    INFO(variant["name"].asString());
    const EditedCheckpoint edited(variant["checkpoint"].asString());
    for (const std::string& file : variant["files"].getMemberNames()) {
      edited.folder().write(file, llas::format_json(variant["files"][file]));
    }
    check(edited.load(), variant);
  }
}

}  // namespace testing
