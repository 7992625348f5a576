// Checkpoints saved by Hugging Face's transformers.
#include <charconv>

#include "vit/formats.hpp"

namespace vit {
namespace {

/// Each part of a name is replaced in this order.
constexpr std::pair<std::string_view, std::string_view> renamings[] = {
    {"embeddings.cls_token", "cls_token"},
    {"embeddings.distillation_token", "dist_token"},
    {"embeddings.position_embeddings", "pos_embed"},
    {"embeddings.patch_embeddings.projection", "patch_embed.proj"},
    {"encoder.layer.", "blocks."},
    {"layernorm_before", "norm1"},
    {"layernorm_after", "norm2"},
    {"layernorm", "norm"},
    {"attention.attention.query", "attn.q"},
    {"attention.attention.key", "attn.k"},
    {"attention.attention.value", "attn.v"},
    {"attention.output.dense", "attn.proj"},
    {"intermediate.dense", "mlp.fc1"},
    {"output.dense", "mlp.fc2"},
    {"mlp.weights_in", "mlp.fc1"},
    {"mlp.weights_out", "mlp.fc2"},
    {"layer_scale1.lambda1", "ls1.gamma"},
    {"layer_scale2.lambda1", "ls2.gamma"},
    {"pooler.dense", "pooler"},
    {"distillation_classifier", "head_dist"},
    {"cls_classifier", "head"},
    {"classifier", "head"}};

void rename_tensors(Checkpoint& checkpoint, const std::string& prefix) {
  for (auto& [stored_name, tensor] : std::exchange(checkpoint.tensors, {})) {
    std::string name = stored_name.substr(stored_name.starts_with(prefix) ? prefix.size() : 0);
    for (const auto& [from, to] : renamings) {
      if (const std::size_t at = name.find(from); at != name.npos)
        name.replace(at, from.size(), to);
    }
    if (name != "embeddings.mask_token") checkpoint.add(name, std::move(tensor));
  }
}

llas::Activation read_activation(const Settings& config) {
  using enum llas::Activation;
  static const std::map<std::string, llas::Activation> activations{{"gelu", gelu},
                                                                   {"gelu_python", gelu},
                                                                   {"gelu_new", gelu_tanh},
                                                                   {"gelu_fast", gelu_tanh},
                                                                   {"gelu_pytorch_tanh", gelu_tanh},
                                                                   {"quick_gelu", quick_gelu},
                                                                   {"relu", relu},
                                                                   {"silu", silu},
                                                                   {"swish", silu}};
  const std::string name = config.text("hidden_act", "gelu");
  if (!activations.contains(name))
    config.refuse("hidden_act", "is the unsupported \"" + name + '"');
  return activations.at(name);
}

/// As transformers' image-classification pipeline chooses it.
Scoring read_scoring(const Settings& config) {
  const std::string problem = config.text("problem_type", "single_label_classification");
  if (problem == "regression") return Scoring::none;
  if (problem == "multi_label_classification") return Scoring::sigmoid;
  if (problem != "single_label_classification")
    config.refuse("problem_type", "is the unsupported \"" + problem + '"');
  return Scoring::softmax;
}

void read_labels(Checkpoint& checkpoint, const Settings& labels) {
  for (const std::string& key : labels.keys()) {
    Index index = 0;
    if (std::from_chars(key.data(), key.data() + key.size(), index).ec != std::errc()) {
      labels.refuse(key, "is not a class's number");
    }
    checkpoint.labels[index] = labels.text(key, "");
  }
}

/// The defaults are those of the processor that the file names, or else of the model's usual one.
imaging::Preprocessing read_preprocessing(const Settings& config, const std::string& model_type,
                                          imaging::Size model_size) {
  const std::string usual = model_type == "vit" ? "ViT" : model_type == "deit" ? "DeiT" : "Bit";
  const std::string processor =
      config.text("image_processor_type", config.text("feature_extractor_type", usual));
  const bool vit = processor.starts_with("ViT");
  const bool by_edge = processor.starts_with("Bit") || processor.starts_with("CLIP");
  if (!vit && !by_edge && !processor.starts_with("DeiT")) {
    config.refuse("image_processor_type", "is the unsupported \"" + processor + '"');
  }

  imaging::Preprocessing recipe;
  const Json::Value& size = config.raw("size");
  if (!config.flag("do_resize", true)) {
    recipe.fit = imaging::Fit::keep;
    recipe.stretch_to = model_size;
  } else if (size.isObject() ? size.isMember("shortest_edge") : by_edge && !size.isArray()) {
    recipe.fit = imaging::Fit::shortest_edge;
    recipe.shortest_edge = size.isObject() ? config.child("size").count("shortest_edge", 0)
                                           : config.count("size", 256);
    recipe.stretch_to = {recipe.shortest_edge, recipe.shortest_edge};
  } else {
    recipe.stretch_to = config.size("size", vit ? model_size : imaging::Size{256, 256});
  }
  recipe.output = config.flag("do_center_crop", !vit) ? config.size("crop_size", {224, 224})
                                                      : recipe.stretch_to;

  const double filter = config.real("resample", vit ? 2 : 3);
  if (filter != 2 && filter != 3) config.refuse("resample", "is not 2 (bilinear) or 3 (bicubic)");
  recipe.filter = filter == 2 ? imaging::Filter::bilinear : imaging::Filter::bicubic;
  recipe.rescale =
      config.flag("do_rescale", true) ? config.real("rescale_factor", recipe.rescale) : 1;
  if (by_edge) {
    recipe.mean = {0.485F, 0.456F, 0.406F};
    recipe.std = {0.229F, 0.224F, 0.225F};
  }
  const bool normalizes = config.flag("do_normalize", true);
  recipe.mean =
      normalizes ? config.channels("image_mean", recipe.mean) : std::array{0.0F, 0.0F, 0.0F};
  recipe.std = normalizes ? config.channels("image_std", recipe.std) : std::array{1.0F, 1.0F, 1.0F};
  return recipe;
}

}  // namespace

void configure_transformers(Checkpoint& checkpoint, const Settings& config,
                            const std::filesystem::path& folder) {
  const std::string type = config.text("model_type", "");
  const bool dinov2 = type == "dinov2";
  if (type != "vit" && type != "deit" && !dinov2) {
    checkpoint.refuse("its architecture is \"" + type +
                      "\"; llas-vit runs vit, deit, dinov2 and timm's ViTs");
  }
  rename_tensors(checkpoint, type + ".");
  checkpoint.architecture = {
      .width = config.count("hidden_size", 768),
      .depth = config.count("num_hidden_layers", 12),
      .heads = config.count("num_attention_heads", 12),
      .patch =
          config.size("patch_size", dinov2 ? imaging::Size{14, 14} : imaging::Size{16, 16}).width,
      .trained_size = config.size("image_size", {224, 224}),
      .resizes_positions = dinov2,
      .epsilon = config.real("layer_norm_eps", dinov2 ? 1e-6 : 1e-12),
      .activation =
          config.flag("use_swiglu_ffn", false) ? llas::Activation::silu : read_activation(config),
      .pooling =
          dinov2 && checkpoint.has("head.weight") ? Pooling::class_and_mean : Pooling::class_token};
  if (checkpoint.has("pooler.weight") && config.text("pooler_act", "tanh") != "tanh") {
    config.refuse("pooler_act", "is not tanh");
  }
  checkpoint.scoring = read_scoring(config);
  read_labels(checkpoint, config.child("id2label"));

  const std::filesystem::path processor = folder / "preprocessor_config.json";
  checkpoint.preprocessing_is_guessed = !std::filesystem::exists(processor);
  if (!checkpoint.preprocessing_is_guessed) checkpoint.files.push_back(processor);
  checkpoint.preprocessing = read_preprocessing(
      checkpoint.preprocessing_is_guessed ? Settings() : Settings::read(processor), type,
      checkpoint.architecture.trained_size);
}

}  // namespace vit
