/// @file
/// The readers and the writers of each family of checkpoints.
#pragma once

#include <filesystem>
#include <set>

#include "vit/checkpoint.hpp"
#include "vit/settings.hpp"

namespace vit {

inline constexpr const char* single_weights = "model.safetensors";
inline constexpr const char* shard_index = "model.safetensors.index.json";
/// The subfolder in which finetune keeps a run until it has written the model.
inline constexpr const char* unfinished_run = "unfinished";

/// The names of a folder's safetensors files: the single one, or the shards in its index.
std::set<std::string> weight_files(const std::filesystem::path& folder);

/// Renames the tensors of a ViT, DeiT or DINOv2 from transformers, and reads its settings.
void configure_transformers(Checkpoint& checkpoint, const Settings& config,
                            const std::filesystem::path& folder);

/// Reads the preprocessing of a model from transformers, or guesses it if the folder has none.
void configure_image_processor(Checkpoint& checkpoint, const Settings& config,
                               const std::filesystem::path& folder);

void configure_timm(Checkpoint& checkpoint, const Settings& settings);

/// The keys that transformers may write into any model's config.json. Only `problem_type` among
/// them changes a result.
extern const Keys common_transformers_keys;

/// As transformers' image-classification pipeline chooses it.
Scoring read_problem_type(const Settings& config);

/// From a list of names, or an object whose keys are the classes' numbers.
std::map<Index, std::string> read_labels(const Settings& config, const std::string& key);

/// Throws if the model has a head with another number of classes than `key` states.
void check_class_count(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                       Index stated);

/// Throws unless the labels, which came from `key`, are those of classes that the head has.
void check_labels(const Checkpoint& checkpoint, const Settings& config, const std::string& key);

/// Throws if `key` is set, and the tensor is not there exactly when it is `wanted`.
void check_presence(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                    bool wanted, const std::string& tensor);

/// Throws if `key` is set, and the tensor is there with another extent along the axis.
void check_extent(const Checkpoint& checkpoint, const Settings& config, const std::string& key,
                  double extent, const std::string& tensor, int axis);

/// Throws if the patches' `patch_size`, or their number of channels, is not the tensor's.
void check_patches(const Checkpoint& checkpoint, const Settings& config,
                   const std::string& channels_key);

inline constexpr std::string_view gguf_magic = "GGUF";
inline constexpr std::string_view vit_cpp_magic = "lmgg";

/// In a file, a quantised row is made of whole blocks of this many values.
inline constexpr Index block_values = 32;

/// ggml's number for each weight type that llas-vit writes.
inline const std::map<int, llas::DType> ggml_types{
    {0, llas::DType::f32},  {1, llas::DType::f16},  {2, llas::DType::q4_0}, {3, llas::DType::q4_1},
    {6, llas::DType::q5_0}, {7, llas::DType::q5_1}, {8, llas::DType::q8_0}};

int ggml_number(llas::DType type);

/// A tensor's values, times the layer scale if one follows its layer. With that done in the file,
/// a quantised layer can run as it is stored.
Tensor with_layer_scale(const Checkpoint& checkpoint, const std::string& name);

/// Contiguous values as `type`. Throws if they are beyond its range.
llas::WeightMatrix encode(const Checkpoint& checkpoint, const std::string& name,
                          const Tensor& values, llas::DType type);

void read_gguf(Checkpoint& checkpoint, const std::shared_ptr<const llas::InputFile>& file);
void read_vit_cpp(Checkpoint& checkpoint, const std::shared_ptr<const llas::InputFile>& file);

/// Saves any checkpoint that build_model() accepts, with all its settings.
void write_gguf(const Checkpoint& checkpoint, const std::string& path, llas::DType type);

/// Saves such a checkpoint without its preprocessing and epsilon, or throws to say what else does
/// not fit in a vit.cpp file.
void write_vit_cpp(const Checkpoint& checkpoint, const std::string& path, llas::DType type);

/// The model without its classifier and labels, with the pooling and the crop that transformers
/// would give it. Throws to name what transformers' classes cannot express.
Checkpoint as_transformers_backbone(Checkpoint checkpoint);

/// The contents of the JSON files for such a backbone and its new labels, by the files' names.
Json::Value transformers_settings(const Checkpoint& backbone);

/// Saves it in a folder, with the `changed` tensors, which must include a classifier. The metadata
/// goes into the safetensors file, which is written first.
void write_transformers(const Checkpoint& backbone, const Weights& changed,
                        const std::filesystem::path& folder,
                        std::map<std::string, std::string> metadata = {});

}  // namespace vit
