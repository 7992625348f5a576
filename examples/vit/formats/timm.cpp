// Checkpoints saved by timm, whose architecture's name stands for what its tensors do not tell.
#include <sstream>

#include "vit/formats.hpp"

namespace vit {
namespace {

constexpr const char* imagenet_labels =
#include "imagenet_labels.inc"
    ;

/// A name such as vit_base_patch16_clip_224.
struct Name {
  std::string family;
  std::string size;
  std::set<std::string> traits;

  explicit Name(const std::string& text) {
    std::istringstream words(text.substr(0, text.find('.')));
    std::getline(words, family, '_');
    std::getline(words, size, '_');
    for (std::string word; std::getline(words, word, '_');) {
      word.erase(word.find_last_not_of("0123456789") + 1);
      if (!word.empty()) traits.insert(word);
    }
  }

  /// The number of attention heads, or 0 for a model that is built differently.
  [[nodiscard]] int heads() const {
    static const std::set<std::string> families{"vit", "deit", "deit3", "flexivit"};
    static const std::set<std::string> known{"clip",  "dinov", "distilled", "gap", "miil",
                                             "patch", "plus",  "quickgelu", "reg"};
    static const std::map<std::string, int> by_size{
        {"tiny", 3},    {"xsmall", 4},  {"wee", 4},      {"little", 5}, {"small", 6},
        {"medium", 8},  {"mediumd", 8}, {"betwixt", 10}, {"base", 12},  {"so150m2", 13},
        {"so150m", 14}, {"large", 16},  {"huge", 16},    {"giant", 16}, {"gigantic", 16}};
    if (!families.contains(family) || !by_size.contains(size) ||
        !std::ranges::includes(known, traits))
      return 0;
    if (size == "giant" && traits.contains("dinov")) return 24;
    if (size == "base" && traits.contains("gap") && !traits.contains("reg")) return 16;
    return traits.contains("plus") ? 14 : by_size.at(size);
  }
};

/// Refuses arguments that would change the network in a way that its tensors do not show.
void check_arguments(const Settings& arguments) {
  static const std::set<std::string> understood{
      "class_token", "depth",          "dynamic_img_size", "embed_dim",  "fc_norm",
      "final_norm",  "global_pool",    "img_size",         "in_chans",   "init_values",
      "mlp_ratio",   "no_embed_class", "num_classes",      "num_heads",  "patch_size",
      "pre_norm",    "proj_bias",      "qkv_bias",         "reg_tokens", "weight_init"};
  for (const std::string& key : arguments.keys()) {
    if (!understood.contains(key) && key.find("drop") == key.npos) {
      arguments.refuse(key, "is not a supported model argument");
    }
  }
}

imaging::Preprocessing read_data_config(const Settings& data, imaging::Size size) {
  imaging::Preprocessing recipe;
  recipe.output = size;
  recipe.crop_rounding = imaging::CropRounding::half_to_even;
  const std::string mode = data.text("crop_mode", "center");
  if (mode != "center" && mode != "squash") data.refuse("crop_mode", "is not center or squash");
  const double fraction = data.real("crop_pct", 0.875);
  if (fraction <= 0) data.refuse("crop_pct", "is not positive");
  set_crop(recipe, mode == "center" ? imaging::Fit::shortest_edge : imaging::Fit::stretch,
           fraction);
  const std::string filter = data.text("interpolation", "bicubic");
  if (filter != "bicubic" && filter != "bilinear")
    data.refuse("interpolation", "is not bilinear or bicubic");
  recipe.filter = filter == "bicubic" ? imaging::Filter::bicubic : imaging::Filter::bilinear;
  recipe.mean = data.channels("mean", {0.485F, 0.456F, 0.406F});
  recipe.std = data.channels("std", {0.229F, 0.224F, 0.225F});
  return recipe;
}

void read_label_names(Checkpoint& checkpoint, const Settings& config) {
  const Json::Value& names = config.raw("label_names");
  const Settings descriptions = config.child("label_descriptions");
  const auto add = [&](const std::string& label) {
    checkpoint.labels.emplace(checkpoint.labels.size(), label);
  };
  for (const Json::Value& name : names) {
    if (!name.isString()) config.refuse("label_names", "is not a list of names");
    add(descriptions.text(name.asString(), name.asString()));
  }
  if (names.empty() && config.real("num_classes", 0) == 1000) {
    std::istringstream lines(imagenet_labels);
    for (std::string line; std::getline(lines, line);) add(line);
  }
}

}  // namespace

void configure_timm(Checkpoint& checkpoint, const Settings& config) {
  const std::string architecture = config.text("architecture", "");
  const Name name(architecture);
  if (name.heads() == 0) {
    checkpoint.refuse("its architecture is \"" + architecture +
                      "\", which is not one of the ViTs that llas-vit runs");
  }
  const Settings arguments = config.child("model_args");
  check_arguments(arguments);
  const Settings data = config.has("pretrained_cfg") ? config.child("pretrained_cfg") : config;
  const imaging::Size size = arguments.size("img_size", data.size("input_size", {224, 224}));

  const bool averages = name.traits.contains("gap") || checkpoint.has("fc_norm.weight");
  const std::string pool =
      arguments.text("global_pool", config.text("global_pool", averages ? "avg" : "token"));
  if (pool != "token" && pool != "avg") config.refuse("global_pool", "is not token or avg");
  Index depth = 0;
  while (checkpoint.has("blocks." + std::to_string(depth) + ".norm1.weight")) ++depth;
  const Shape patches = checkpoint.tensor("patch_embed.proj.weight", {-1, 3, -1, -1}).shape;

  using enum llas::Activation;
  const bool gated = name.size == "giant" && name.traits.contains("dinov");
  checkpoint.architecture = {.width = patches[0],
                             .depth = depth,
                             .heads = arguments.count("num_heads", name.heads()),
                             .patch = patches[2],
                             .trained_size = size,
                             .epsilon = name.traits.contains("clip") ? 1e-5 : 1e-6,
                             .activation = gated                               ? silu
                                           : name.traits.contains("quickgelu") ? quick_gelu
                                                                               : gelu,
                             .pooling = pool == "avg"                  ? Pooling::patch_mean
                                        : checkpoint.has("dist_token") ? Pooling::token_pair
                                                                       : Pooling::class_token};
  checkpoint.preprocessing = read_data_config(data, size);
  read_label_names(checkpoint, config);
}

}  // namespace vit
