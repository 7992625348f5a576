// Checkpoints saved by timm, whose architecture's name stands for what its tensors do not tell.
#include <sstream>

#include "vit/formats.hpp"
#include "vit/positions.hpp"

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

  /// InternViT takes any size of input, and has no final norm.
  [[nodiscard]] bool is_intern() const { return size == "intern300m"; }

  /// The number of attention heads, or 0 for a model that is built differently.
  [[nodiscard]] int heads() const {
    static const std::set<std::string> families{"vit", "deit", "deit3", "flexivit"};
    static const std::set<std::string> known{"clip",  "dinov", "distilled", "gap", "miil",
                                             "patch", "plus",  "quickgelu", "reg"};
    static const std::map<std::string, int> by_size{
        {"tiny", 3},  {"xsmall", 4},   {"wee", 4},       {"little", 5},
        {"small", 6}, {"medium", 8},   {"mediumd", 8},   {"betwixt", 10},
        {"base", 12}, {"so150m2", 13}, {"so150m", 14},   {"large", 16},
        {"huge", 16}, {"giant", 16},   {"gigantic", 16}, {"intern300m", 16}};
    if (!families.contains(family) || !by_size.contains(size) ||
        !std::ranges::includes(known, traits))
      return 0;
    if (size == "giant" && traits.contains("dinov")) return 24;
    if (size == "base" && traits.contains("gap") && !traits.contains("reg")) return 16;
    return traits.contains("plus") ? 14 : by_size.at(size);
  }
};

const Keys heeded_arguments{"act_layer",   "dynamic_img_pad", "dynamic_img_size",   "fc_norm",
                            "final_norm",  "global_pool",     "img_size",           "norm_layer",
                            "num_classes", "num_heads",       "pool_include_prefix"};

/// The tensors tell these, and must agree with those that are stated.
const Keys shape_arguments{"class_token", "depth",      "embed_dim",       "in_chans",
                           "init_values", "mlp_ratio",  "no_embed_class",  "patch_size",
                           "pos_embed",   "pre_norm",   "proj_bias",       "qk_norm",
                           "qkv_bias",    "reg_tokens", "scale_attn_norm", "scale_mlp_norm"};

const Keys training_arguments{"attn_drop_rate",  "drop_path_rate", "drop_rate",      "fix_init",
                              "patch_drop_rate", "pos_drop_rate",  "proj_drop_rate", "weight_init"};

/// Of `pretrained_cfg`. Old files have these at the top, and newer ones repeat some there.
const Keys heeded_data_keys{"crop_mode",          "crop_pct",    "input_size",   "interpolation",
                            "label_descriptions", "label_names", "label_offset", "mean",
                            "num_classes",        "std"};

/// Records, and a larger test size that timm uses only on request.
const Keys harmless_data_keys{"architecture",   "classifier", "custom_load",      "description",
                              "file",           "first_conv", "fixed_input_size", "hf_hub_filename",
                              "hf_hub_id",      "license",    "min_input_size",   "notes",
                              "origin_url",     "paper_ids",  "paper_name",       "pool_size",
                              "source",         "tag",        "test_crop_pct",    "test_input_size",
                              "test_pool_size", "url"};

/// timm does not pass `img_size` and `dynamic_img_size` on from here; some files record them.
const Keys top_level_keys{"do_pooling", "dynamic_img_size", "global_pool",
                          "id2label",   "img_size",         "labels",
                          "model_args", "num_features",     "pretrained_cfg"};

/// The parts of a config.json.
struct TimmConfig {
  Settings top;
  Name name{top.text("architecture", "")};
  Settings arguments = top.child("model_args");
  Settings data = top.has("pretrained_cfg") ? top.child("pretrained_cfg") : top;

  void refuse_unknown() const {
    top.refuse_unknown(top_level_keys, heeded_data_keys, harmless_data_keys, shape_arguments,
                       common_transformers_keys);
    arguments.refuse_unknown(heeded_arguments, shape_arguments, training_arguments);
    if (!top.has("pretrained_cfg")) return;
    data.refuse_unknown(heeded_data_keys, harmless_data_keys);
    for (const char* key :
         {"crop_mode", "crop_pct", "input_size", "interpolation", "mean", "std"}) {
      if (top.has(key) && top.raw(key) != data.raw(key))
        top.refuse(key, "disagrees with pretrained_cfg");
    }
  }

  /// The part that has the key, where the top comes first.
  [[nodiscard]] const Settings& holder_of(const std::string& key) const {
    return top.has(key) ? top : data;
  }

  [[nodiscard]] bool resizes_positions() const {
    return arguments.flag("dynamic_img_size", name.is_intern());
  }

  [[nodiscard]] imaging::Size trained_size() const {
    return arguments.size("img_size", stated_input_size());
  }

  /// A model that takes only one size gets that, whatever its `pretrained_cfg` was written for.
  [[nodiscard]] imaging::Size input_size() const {
    return resizes_positions() ? stated_input_size() : trained_size();
  }

 private:
  [[nodiscard]] imaging::Size stated_input_size() const {
    return data.size("input_size", {224, 224}, 1);
  }
};

Pooling read_pooling(const Checkpoint& checkpoint, const TimmConfig& config) {
  const bool seems_averaged =
      config.name.traits.contains("gap") || !checkpoint.has("cls_token") ||
      (checkpoint.has("fc_norm.weight") && !config.arguments.has("fc_norm"));
  const std::map<std::string, bool> averages{{"token", false}, {"avg", true}};
  // At the top, the key records how the model was saved, but timm does not read it back.
  if (!config.arguments.has("global_pool") &&
      config.top.choice("global_pool", seems_averaged, averages) != seems_averaged) {
    config.top.refuse("global_pool",
                      "is not the pooling that timm gives this model when it loads it; state the "
                      "right one in model_args");
  }
  if (!config.arguments.choice("global_pool", seems_averaged, averages)) {
    return checkpoint.has("dist_token") ? Pooling::token_pair : Pooling::class_token;
  }
  if (config.arguments.flag("pool_include_prefix", false))
    config.arguments.refuse_value("pool_include_prefix");
  return Pooling::patch_mean;
}

Architecture read_architecture(const Checkpoint& checkpoint, const TimmConfig& config) {
  const Settings& arguments = config.arguments;
  const Name& name = config.name;
  Index depth = 0;
  while (checkpoint.has(block_prefix(depth) + "norm1.weight")) ++depth;
  const Shape patches = checkpoint.tensor("patch_embed.proj.weight", {-1, 3, -1, -1}).shape;
  const imaging::Size input = config.input_size();
  if (arguments.flag("dynamic_img_pad", false) &&
      (input.height % patches[2] != 0 || input.width % patches[2] != 0)) {
    arguments.refuse_value("dynamic_img_pad");
  }

  using enum llas::Activation;
  const bool gated = name.size == "giant" && name.traits.contains("dinov");
  const auto usual_activation = gated                               ? silu
                                : name.traits.contains("quickgelu") ? quick_gelu
                                                                    : gelu;
  return {.width = patches[0],
          .depth = depth,
          .heads = arguments.count("num_heads", name.heads()),
          .patch = patches[2],
          .trained_size = config.trained_size(),
          .position_resizing =
              config.resizes_positions() ? PositionResizing::antialiased : PositionResizing::none,
          .epsilon = arguments.choice("norm_layer", name.traits.contains("clip") ? 1e-5 : 1e-6,
                                      {{"layernorm", 1e-6}}),
          .activation = arguments.choice("act_layer", usual_activation,
                                         {{"gelu", gelu},
                                          {"gelu_tanh", gelu_tanh},
                                          {"quick_gelu", quick_gelu},
                                          {"relu", relu},
                                          {"silu", silu},
                                          {"swish", silu}}),
          .gated_mlp = gated,
          .final_norm = arguments.flag("final_norm", !name.is_intern()),
          .pooling = read_pooling(checkpoint, config)};
}

void check_tokens(const Checkpoint& checkpoint, const Settings& arguments) {
  const double registers = arguments.real("reg_tokens", 0);
  check_presence(checkpoint, arguments, "reg_tokens", registers != 0, "reg_token");
  check_extent(checkpoint, arguments, "reg_tokens", registers, "reg_token", 1);
  check_presence(
      checkpoint, arguments, "pos_embed",
      arguments.choice("pos_embed", true, {{"learn", true}, {"none", false}, {"", false}}),
      "pos_embed");

  const Architecture& model = checkpoint.architecture;
  Index positions =
      (model.trained_size.height / model.patch) * (model.trained_size.width / model.patch);
  for (const char* name : prefix_tokens) {
    if (checkpoint.has(name) && !arguments.flag("no_embed_class", false))
      positions += checkpoint.tensor(name, {1, -1, -1}).shape[1];
  }
  check_extent(checkpoint, arguments, "no_embed_class", static_cast<double>(positions), "pos_embed",
               1);
}

void check_shape_arguments(const Checkpoint& checkpoint, const Settings& arguments) {
  const Architecture& model = checkpoint.architecture;
  for (const auto& [key, tensor] : {std::pair{"class_token", "cls_token"},
                                    {"pre_norm", "norm_pre.weight"},
                                    {"proj_bias", "blocks.0.attn.proj.bias"},
                                    {"qk_norm", "blocks.0.attn.q_norm.weight"},
                                    {"qkv_bias", "blocks.0.attn.qkv.bias"},
                                    {"scale_attn_norm", "blocks.0.attn.norm.weight"},
                                    {"scale_mlp_norm", "blocks.0.mlp.norm.weight"}}) {
    check_presence(checkpoint, arguments, key, arguments.flag(key, false), tensor);
  }
  check_presence(checkpoint, arguments, "fc_norm",
                 model.final_norm && arguments.flag("fc_norm", false), "fc_norm.weight");
  check_presence(checkpoint, arguments, "init_values", arguments.real("init_values", 0) != 0,
                 "blocks.0.ls1.gamma");
  if (arguments.has("depth") && arguments.count("depth", 0) != model.depth)
    arguments.refuse("depth", "is not the file's " + std::to_string(model.depth) + " blocks");
  check_patches(checkpoint, arguments, "in_chans");
  check_extent(checkpoint, arguments, "embed_dim", arguments.count("embed_dim", 0),
               "patch_embed.proj.weight", 0);
  check_extent(checkpoint, arguments, "mlp_ratio",
               std::floor(static_cast<double>(model.width) * arguments.real("mlp_ratio", 0)),
               "blocks.0.mlp.fc1.weight", 0);
  check_tokens(checkpoint, arguments);
}

imaging::Preprocessing read_data_config(const Settings& data, imaging::Size size) {
  using enum imaging::Filter;
  using enum imaging::Fit;
  imaging::Preprocessing recipe{
      .filter =
          data.choice("interpolation", bicubic, {{"bilinear", bilinear}, {"bicubic", bicubic}}),
      .output = size,
      .crop_rounding = imaging::CropRounding::half_to_even,
      .mean = data.channels("mean", imaging::imagenet_mean),
      .std = data.channels("std", imaging::imagenet_std)};
  set_crop(
      recipe,
      data.choice("crop_mode", shortest_edge, {{"center", shortest_edge}, {"squash", stretch}}),
      data.positive_real("crop_pct", 0.875));
  return recipe;
}

void read_classes(Checkpoint& checkpoint, const TimmConfig& config) {
  for (const Settings* part : {&config.arguments, &config.holder_of("num_classes")}) {
    if (part->raw("num_classes").isInt())
      check_class_count(checkpoint, *part, "num_classes", part->raw("num_classes").asInt());
  }
  if (config.data.real("label_offset", 0) != 0) config.data.refuse_value("label_offset");
  checkpoint.scoring = read_problem_type(config.top);

  // "labels" is the older name, and "id2label" is that of transformers' wrapper.
  for (const char* key : {"label_names", "labels", "id2label"}) {
    if (!checkpoint.labels.empty()) break;
    checkpoint.labels = read_labels(config.holder_of(key), key);
    check_labels(checkpoint, config.holder_of(key), key);
  }
  const Settings descriptions = config.holder_of("label_descriptions").child("label_descriptions");
  for (auto& [index, label] : checkpoint.labels) label = descriptions.text(label, label);
  if (checkpoint.labels.empty() && checkpoint.classes() == 1000) {
    std::istringstream lines(imagenet_labels);
    for (std::string line; std::getline(lines, line);)
      checkpoint.labels.emplace(checkpoint.labels.size(), line);
  }
}

/// transformers' wrapper may put its own prefix before timm's names.
void remove_wrapper_prefix(Checkpoint& checkpoint) {
  constexpr std::string_view prefix = "timm_model.";
  for (auto& [name, tensor] : std::exchange(checkpoint.tensors, {})) {
    checkpoint.add(name.substr(name.starts_with(prefix) ? prefix.size() : 0), std::move(tensor));
  }
}

}  // namespace

void configure_timm(Checkpoint& checkpoint, const Settings& settings) {
  const TimmConfig config{settings};
  if (config.name.heads() == 0) {
    checkpoint.refuse("its architecture is \"" + settings.text("architecture", "") +
                          "\", which is not one of the ViTs that llas-vit runs",
                      llas::ErrorKind::unsupported);
  }
  config.refuse_unknown();
  remove_wrapper_prefix(checkpoint);
  checkpoint.architecture = read_architecture(checkpoint, config);
  check_shape_arguments(checkpoint, config.arguments);
  checkpoint.preprocessing = read_data_config(config.data, config.input_size());
  read_classes(checkpoint, config);
}

}  // namespace vit
