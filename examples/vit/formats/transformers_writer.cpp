// Writes a classifier as a folder for transformers' ViT, DeiT or DINOv2.
#include <llas/io/safetensors.hpp>

#include "vit/formats.hpp"
#include "vit/positions.hpp"

namespace vit {
namespace {

struct Family {
  std::string model_type;
  std::string class_name;

  [[nodiscard]] bool is_dinov2() const { return model_type == "dinov2"; }
};

/// Only DINOv2 has a gated MLP or resizes its positions.
Family family_of(const Checkpoint& checkpoint) {
  const Architecture& model = checkpoint.architecture;
  if (model.gated_mlp || model.position_resizing == PositionResizing::bicubic)
    return {"dinov2", "Dinov2ForImageClassification"};
  if (checkpoint.has("dist_token")) return {"deit", "DeiTForImageClassification"};
  return {"vit", "ViTForImageClassification"};
}

/// Positions that transformers cannot resize are written as the input needs them.
bool keeps_learned_grid(const Checkpoint& checkpoint) {
  return checkpoint.architecture.position_resizing == PositionResizing::bicubic;
}

imaging::Size written_size(const Checkpoint& checkpoint) {
  return keeps_learned_grid(checkpoint) ? checkpoint.architecture.trained_size
                                        : checkpoint.preprocessing.output;
}

Index mlp_width(const Checkpoint& checkpoint, Index block = 0) {
  return checkpoint.tensor(block_prefix(block) + "mlp.fc1.weight", {-1, -1}).shape[0];
}

/// DINOv2 states its MLP's width as a whole multiple of the tokens'. Zero if none gives it.
Index mlp_ratio(const Checkpoint& checkpoint) {
  const Architecture& model = checkpoint.architecture;
  const Index wanted = mlp_width(checkpoint);
  for (Index ratio = 1;; ++ratio) {
    Index width = ratio * model.width;
    if (model.gated_mlp) width = (width * 2 / 3 + 7) / 8 * 8;
    if (width >= wanted) return width == wanted ? ratio : 0;
  }
}

/// The first of the model's traits that transformers' classes lack, or "".
std::string inexpressible_trait(const Checkpoint& checkpoint) {
  const Architecture& model = checkpoint.architecture;
  if (checkpoint.has("reg_token")) return "register tokens";
  if (model.pooling == Pooling::patch_mean) return "average pooling";
  if (checkpoint.has("norm_pre.weight")) return "a norm before the blocks";
  if (!model.final_norm) return "no final norm";
  if (checkpoint.has("fc_norm.weight")) return "two final norms";
  if (checkpoint.preprocessing.fit == imaging::Fit::cover)
    return "an oblong centre crop (--resize stretch avoids it)";
  for (Index i = 1; i < model.depth; ++i) {
    if (mlp_width(checkpoint, i) != mlp_width(checkpoint)) return "MLPs of several widths";
  }
  if (checkpoint.has("dist_token") &&
      (family_of(checkpoint).is_dinov2() ||
       checkpoint.tensor("dist_token", {1, -1, -1}).shape[1] != 1)) {
    return "distillation tokens other than DeiT's";
  }
  if (!family_of(checkpoint).is_dinov2()) return "";
  if (model.gated_mlp && model.activation != llas::Activation::silu) return "a gate without SiLU";
  if (mlp_ratio(checkpoint) == 0) return "DINOv2's layers with a fractional mlp_ratio";
  const Shape grid = model.grid(written_size(checkpoint));
  return grid[0] == grid[1] ? "" : "DINOv2's layers with an oblong grid of positions";
}

Json::Value size_object(imaging::Size size) {
  Json::Value object;
  object["height"] = size.height;
  object["width"] = size.width;
  return object;
}

Json::Value model_config(const Checkpoint& checkpoint) {
  using enum llas::Activation;
  static const std::map<llas::Activation, std::string> activations{{gelu, "gelu"},
                                                                   {gelu_tanh, "gelu_pytorch_tanh"},
                                                                   {quick_gelu, "quick_gelu"},
                                                                   {relu, "relu"},
                                                                   {silu, "silu"}};
  const Architecture& model = checkpoint.architecture;
  const Family family = family_of(checkpoint);
  Json::Value config;
  config["architectures"].append(family.class_name);
  config["model_type"] = family.model_type;
  config["hidden_size"] = Json::Int64{model.width};
  config["num_hidden_layers"] = Json::Int64{model.depth};
  config["num_attention_heads"] = Json::Int64{model.heads};
  config["patch_size"] = Json::Int64{model.patch};
  config["hidden_act"] = activations.at(model.activation);
  config["layer_norm_eps"] = model.epsilon;
  config["qkv_bias"] = true;
  if (const imaging::Size size = written_size(checkpoint); size.height == size.width) {
    config["image_size"] = size.height;
  } else {
    for (const int side : {size.height, size.width}) config["image_size"].append(side);
  }
  if (family.is_dinov2()) {
    config["mlp_ratio"] = Json::Int64{mlp_ratio(checkpoint)};
    config["use_swiglu_ffn"] = model.gated_mlp;
  } else {
    config["intermediate_size"] = Json::Int64{mlp_width(checkpoint)};
  }
  config["problem_type"] = "single_label_classification";
  for (const auto& [index, label] : checkpoint.labels) {
    config["id2label"][std::to_string(index)] = label;
    config["label2id"][label] = Json::Int64{index};
  }
  return config;
}

Json::Value processor_config(const imaging::Preprocessing& recipe) {
  const bool by_shortest_edge = recipe.fit == imaging::Fit::shortest_edge;
  Json::Value config;
  config["image_processor_type"] = by_shortest_edge ? "BitImageProcessor"
                                   : recipe.crops   ? "DeiTImageProcessor"
                                                    : "ViTImageProcessor";
  config["do_convert_rgb"] = true;
  config["do_resize"] = recipe.fit != imaging::Fit::keep;
  if (by_shortest_edge) config["size"]["shortest_edge"] = recipe.shortest_edge;
  if (recipe.fit == imaging::Fit::stretch) config["size"] = size_object(recipe.target);
  config["resample"] = recipe.filter == imaging::Filter::bilinear ? 2 : 3;
  config["do_center_crop"] = recipe.crops;
  if (recipe.crops) config["crop_size"] = size_object(recipe.unpadded());
  if (recipe.padding != imaging::Size()) {
    config["do_pad"] = true;
    config["pad_size"] = size_object(recipe.output);
  }
  config["do_rescale"] = true;
  config["rescale_factor"] = recipe.rescale;
  config["do_normalize"] = true;
  for (const float value : recipe.mean) config["image_mean"].append(value);
  for (const float value : recipe.std) config["image_std"].append(value);
  return config;
}

/// The tensors under the names of transformers' files, with each that its classes need.
class TransformersTensors {
 public:
  TransformersTensors(const Checkpoint& checkpoint, const Weights& changed)
      : checkpoint_(checkpoint), changed_(changed) {
    add_embeddings(family_.model_type + ".embeddings.");
    for (Index i = 0; i < model_.depth; ++i)
      add_block(family_.model_type + ".encoder.layer." + std::to_string(i) + ".", block_prefix(i));
    add(family_.model_type + ".layernorm", layer("norm"));
    add("classifier", layer("head"));
  }

  std::vector<llas::SafetensorsItem> items;

 private:
  struct Layer {
    Tensor weight;
    Tensor bias;
  };

  /// Empty if there is none.
  [[nodiscard]] Tensor values(const std::string& name) const {
    if (changed_.contains(name)) return changed_.at(name);
    return checkpoint_.has(name) ? read_floats(checkpoint_.tensors.at(name)) : Tensor();
  }

  [[nodiscard]] Layer layer(const std::string& name) const {
    const Tensor weight = values(name + ".weight");
    const Tensor bias = values(name + ".bias");
    return {weight, bias.empty() ? llas::zeros({weight.shape(0)}) : bias};
  }

  void add(const std::string& name, const Layer& layer) {
    items.emplace_back(name + ".weight", layer.weight);
    items.emplace_back(name + ".bias", layer.bias);
  }

  void add_embeddings(const std::string& to) {
    const bool distilled = checkpoint_.has("dist_token");
    items.emplace_back(to + "cls_token", values("cls_token"));
    if (distilled) items.emplace_back(to + "distillation_token", values("dist_token"));
    if (family_.is_dinov2()) items.emplace_back(to + "mask_token", llas::zeros({1, model_.width}));
    add(to + "patch_embeddings.projection", layer("patch_embed.proj"));

    const Tensor positions = values("pos_embed").select(0, 0);
    const Index leading = positions.shape(0) - model_.grid(model_.trained_size).numel();
    const Tensor of_prefix =
        leading > 0 ? positions.slice(0, 0, leading) : Tensor(distilled ? 2 : 1, model_.width);
    Tensor of_patches = positions.slice(0, leading);
    if (!keeps_learned_grid(checkpoint_)) of_patches = fit_positions(checkpoint_, of_patches);
    items.emplace_back(to + "position_embeddings",
                       llas::concat({of_prefix, of_patches}).unsqueeze(0));
  }

  /// Only DINOv2 has layer scales; for the others, one is folded into the layer before it.
  void add_scaled(const std::string& name, Layer layer, const std::string& scale_name,
                  const Tensor& scale) {
    if (family_.is_dinov2()) {
      items.emplace_back(scale_name, scale.empty() ? llas::ones({model_.width}) : scale);
    } else if (!scale.empty()) {
      layer = {layer.weight * scale.unsqueeze(1), layer.bias * scale};
    }
    add(name, layer);
  }

  void add_block(const std::string& to, const std::string& from) {
    const bool dinov2 = family_.is_dinov2();
    add(to + (dinov2 ? "norm1" : "layernorm_before"), layer(from + "norm1"));
    add(to + "attention.attention.query", layer(from + "attn.q"));
    add(to + "attention.attention.key", layer(from + "attn.k"));
    add(to + "attention.attention.value", layer(from + "attn.v"));
    add_scaled(to + "attention.output.dense", layer(from + "attn.proj"),
               to + "layer_scale1.lambda1", values(from + "ls1.gamma"));
    add(to + (dinov2 ? "norm2" : "layernorm_after"), layer(from + "norm2"));

    Layer first = layer(from + "mlp.fc1");
    if (model_.gated_mlp) {
      const Layer gate = layer(from + "mlp.gate");
      first = {llas::concat({gate.weight, first.weight}), llas::concat({gate.bias, first.bias})};
    }
    const auto [first_name, second_name] =
        model_.gated_mlp ? std::array{"mlp.weights_in", "mlp.weights_out"}
        : dinov2         ? std::array{"mlp.fc1", "mlp.fc2"}
                         : std::array{"intermediate.dense", "output.dense"};
    add(to + first_name, first);
    add_scaled(to + second_name, layer(from + "mlp.fc2"), to + "layer_scale2.lambda1",
               values(from + "ls2.gamma"));
  }

  const Checkpoint& checkpoint_;
  const Weights& changed_;
  const Architecture& model_ = checkpoint_.architecture;
  Family family_ = family_of(checkpoint_);
};

}  // namespace

Checkpoint as_transformers_backbone(Checkpoint checkpoint) {
  std::erase_if(checkpoint.tensors, [](const auto& entry) {
    const std::string layer = entry.first.substr(0, entry.first.rfind('.'));
    return layer == "head" || layer == "head_dist" || layer == "pooler";
  });
  // On a single token, a norm after the pooling is the same as one before it.
  if (checkpoint.architecture.pooling == Pooling::class_token && !checkpoint.has("norm.weight")) {
    for (const std::string name : {"norm.weight", "norm.bias"}) {
      if (const auto node = checkpoint.tensors.extract("fc_" + name))
        checkpoint.add(name, node.mapped());
    }
  }
  if (const std::string trait = inexpressible_trait(checkpoint); !trait.empty()) {
    checkpoint.refuse(
        "it has " + trait + ", which transformers' ViT, DeiT and DINOv2 cannot express",
        llas::ErrorKind::unsupported);
  }
  checkpoint.architecture.pooling =
      family_of(checkpoint).is_dinov2() ? Pooling::class_and_mean : Pooling::class_token;
  checkpoint.preprocessing.crop_rounding = imaging::CropRounding::down;
  checkpoint.preprocessing.pass_order = imaging::Preprocessing().pass_order;
  checkpoint.scoring = Scoring::softmax;
  checkpoint.labels.clear();
  return checkpoint;
}

Json::Value transformers_settings(const Checkpoint& backbone) {
  Json::Value files;
  files["config.json"] = model_config(backbone);
  files["preprocessor_config.json"] = processor_config(backbone.preprocessing);
  return files;
}

void write_transformers(const Checkpoint& backbone, const Weights& changed,
                        const std::filesystem::path& folder,
                        std::map<std::string, std::string> metadata) {
  metadata["format"] = "pt";
  llas::save_safetensors(folder / single_weights, TransformersTensors(backbone, changed).items,
                         metadata);
  // Nothing loads a folder without its config.json, so that comes last.
  const Json::Value files = transformers_settings(backbone);
  for (const char* name : {"preprocessor_config.json", "config.json"})
    llas::save_file(folder / name, files[name].toStyledString());
}

}  // namespace vit
