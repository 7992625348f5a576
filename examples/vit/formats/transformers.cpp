// Checkpoints saved by Hugging Face's transformers.
#include "vit/formats.hpp"

namespace vit {
namespace {

/// Each part of a name is replaced in this order. transformers 5 writes names of its own, such
/// as `q_proj`, when it is not asked for the original format.
constexpr std::pair<std::string_view, std::string_view> renamings[] = {
    {"embeddings.cls_token", "cls_token"},
    {"embeddings.distillation_token", "dist_token"},
    {"embeddings.position_embeddings", "pos_embed"},
    {"embeddings.patch_embeddings.projection", "patch_embed.proj"},
    {"encoder.layer.", "blocks."},
    {"layers.", "blocks."},
    {"layernorm_before", "norm1"},
    {"layernorm_after", "norm2"},
    {"layernorm", "norm"},
    {"attention.attention.query", "attn.q"},
    {"attention.attention.key", "attn.k"},
    {"attention.attention.value", "attn.v"},
    {"attention.output.dense", "attn.proj"},
    {"attention.q_proj", "attn.q"},
    {"attention.k_proj", "attn.k"},
    {"attention.v_proj", "attn.v"},
    {"attention.o_proj", "attn.proj"},
    {"intermediate.dense", "mlp.fc1"},
    {"output.dense", "mlp.fc2"},
    {"mlp.weights_in", "mlp.fc1"},
    {"mlp.weights_out", "mlp.fc2"},
    {"mlp.gate_proj", "mlp.gate"},
    {"mlp.up_proj", "mlp.fc1"},
    {"mlp.down_proj", "mlp.fc2"},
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
  // A classifier has no pooler, though some files keep that of the model they were tuned from.
  if (checkpoint.has("head.weight")) {
    for (const char* name : {"pooler.weight", "pooler.bias"}) checkpoint.tensors.erase(name);
  }
}

llas::Activation read_hidden_act(const Settings& config) {
  using enum llas::Activation;
  return config.choice("hidden_act", gelu,
                       {{"gelu", gelu},
                        {"gelu_python", gelu},
                        {"gelu_new", gelu_tanh},
                        {"gelu_fast", gelu_tanh},
                        {"gelu_pytorch_tanh", gelu_tanh},
                        {"quick_gelu", quick_gelu},
                        {"relu", relu},
                        {"silu", silu},
                        {"swish", silu}});
}

const Keys heeded_config_keys{"hidden_act",           "hidden_size",       "id2label",
                              "image_processor_type", "image_size",        "layer_norm_eps",
                              "num_attention_heads",  "num_hidden_layers", "patch_size",
                              "pooler_act",           "qkv_bias",          "use_swiglu_ffn"};

/// The tensors' shapes tell these, and are checked.
const Keys shape_config_keys{"head_dim",     "intermediate_size",  "mlp_ratio",
                             "num_channels", "pooler_output_size", "pruned_heads"};

/// These concern training, masked image modelling, or a backbone's intermediate outputs.
const Keys harmless_config_keys{
    "_out_features",      "_out_indices",   "apply_layernorm", "attention_probs_dropout_prob",
    "classifier_dropout", "drop_path_rate", "encoder_stride",  "hidden_dropout_prob",
    "layerscale_value",   "out_features",   "out_indices",     "reshape_hidden_states",
    "stage_names",        "use_mask_token"};

void check_shape_keys(const Checkpoint& checkpoint, const Settings& config, bool dinov2) {
  const Architecture& model = checkpoint.architecture;
  check_patches(checkpoint, config, "num_channels");
  check_presence(checkpoint, config, "qkv_bias", config.flag("qkv_bias", true),
                 "blocks.0.attn.q.bias");
  check_extent(checkpoint, config, "head_dim",
               static_cast<double>(config.count("head_dim", 0) * model.heads),
               "blocks.0.attn.q.weight", 0);
  check_extent(checkpoint, config, "pooler_output_size", config.real("pooler_output_size", 0),
               "pooler.weight", 0);
  const char* mlp_key = dinov2 ? "mlp_ratio" : "intermediate_size";
  double hidden = config.real(mlp_key, 0);
  if (dinov2) hidden = std::floor(hidden * static_cast<double>(model.width));
  if (model.gated_mlp) hidden = std::ceil(std::floor(hidden * 2 / 3) / 8) * 8;
  check_extent(checkpoint, config, mlp_key, hidden, "blocks.0.mlp.fc2.weight", 1);
  for (const Json::Value& heads : config.raw("pruned_heads")) {
    if (!heads.empty()) config.refuse_value("pruned_heads");
  }
  if (config.raw("num_labels").isInt())
    check_class_count(checkpoint, config, "num_labels", config.raw("num_labels").asInt());
}

}  // namespace

const Keys common_transformers_keys{
    // Records, and how the library is to compute.
    "_attn_implementation", "_attn_implementation_autoset", "_attn_implementation_internal",
    "_commit_hash", "_name_or_path", "_num_labels", "_output_attentions", "architectures",
    "attn_implementation", "chunk_size_feed_forward", "dtype", "finetuning_task",
    "gradient_checkpointing", "initializer_range", "label2id", "model_type", "name_or_path",
    "num_labels", "output_attentions", "output_hidden_states", "problem_type", "return_dict",
    "task_specific_params", "tf_legacy_loss", "torch_dtype", "torchscript",
    "transformers.js_config", "transformers_version", "use_bfloat16",
    // Text, which version 4 described for the encoder of a captioning model too.
    "add_cross_attention", "bad_words_ids", "begin_suppress_tokens", "bos_token_id",
    "cross_attention_hidden_size", "decoder_start_token_id", "diversity_penalty", "do_sample",
    "early_stopping", "encoder_no_repeat_ngram_size", "eos_token_id",
    "exponential_decay_length_penalty", "forced_bos_token_id", "forced_eos_token_id", "is_decoder",
    "is_encoder_decoder", "length_penalty", "max_length", "min_length", "no_repeat_ngram_size",
    "num_beam_groups", "num_beams", "num_return_sequences", "output_scores", "pad_token_id",
    "prefix", "remove_invalid_values", "repetition_penalty", "return_dict_in_generate",
    "sep_token_id", "suppress_tokens", "temperature", "tie_encoder_decoder", "tie_word_embeddings",
    "tokenizer_class", "top_k", "top_p", "typical_p", "use_cache"};

void configure_transformers(Checkpoint& checkpoint, const Settings& config,
                            const std::filesystem::path& folder) {
  const std::string type = config.text("model_type", "");
  const bool dinov2 = type == "dinov2";
  if (type != "vit" && type != "deit" && !dinov2) {
    checkpoint.refuse(
        "its architecture is \"" + type + "\"; llas-vit runs vit, deit, dinov2 and timm's ViTs",
        llas::ErrorKind::unsupported);
  }
  config.refuse_unknown(heeded_config_keys, shape_config_keys, harmless_config_keys,
                        common_transformers_keys);
  rename_tensors(checkpoint, type + ".");
  const bool gated = dinov2 && config.flag("use_swiglu_ffn", false);
  checkpoint.architecture = {
      .width = config.count("hidden_size", 768),
      .depth = config.count("num_hidden_layers", 12),
      .heads = config.count("num_attention_heads", 12),
      .patch =
          config.size("patch_size", dinov2 ? imaging::Size{14, 14} : imaging::Size{16, 16}).width,
      .trained_size = config.size("image_size", {224, 224}),
      .position_resizing = dinov2 ? PositionResizing::bicubic : PositionResizing::none,
      .epsilon = config.real("layer_norm_eps", dinov2 ? 1e-6 : 1e-12),
      .activation = gated ? llas::Activation::silu : read_hidden_act(config),
      .gated_mlp = gated,
      .pooling =
          dinov2 && checkpoint.has("head.weight") ? Pooling::class_and_mean : Pooling::class_token};
  if (checkpoint.has("pooler.weight") && config.text("pooler_act", "tanh") != "tanh") {
    config.refuse_value("pooler_act");
  }
  check_shape_keys(checkpoint, config, dinov2);
  checkpoint.scoring = read_problem_type(config);
  checkpoint.labels = read_labels(config, "id2label");
  if (config.has("id2label"))
    check_class_count(checkpoint, config, "id2label", std::ssize(checkpoint.labels));
  check_labels(checkpoint, config, "id2label");
  configure_image_processor(checkpoint, config, folder);
}

}  // namespace vit
