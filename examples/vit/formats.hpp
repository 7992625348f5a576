/// @file
/// The readers and the writer of each family of checkpoints.
#pragma once

#include <filesystem>
#include <set>

#include "vit/checkpoint.hpp"
#include "vit/settings.hpp"

namespace vit {

inline constexpr const char* single_weights = "model.safetensors";
inline constexpr const char* shard_index = "model.safetensors.index.json";

/// The names of a folder's safetensors files: the single one, or the shards in its index.
std::set<std::string> weight_files(const std::filesystem::path& folder);

/// Renames the tensors of a ViT, DeiT or DINOv2 from transformers, and reads its settings.
void configure_transformers(Checkpoint& checkpoint, const Settings& config,
                            const std::filesystem::path& folder);

void configure_timm(Checkpoint& checkpoint, const Settings& config);

inline constexpr std::string_view vit_cpp_magic = "lmgg";

/// In a file, a quantised row is made of whole blocks of this many values.
inline constexpr Index block_values = 32;

/// ggml's number for each weight type that llas-vit writes.
inline const std::map<int, llas::WeightType> ggml_types{
    {0, llas::WeightType::f32},  {1, llas::WeightType::f16},  {2, llas::WeightType::q4_0},
    {3, llas::WeightType::q4_1}, {6, llas::WeightType::q5_0}, {7, llas::WeightType::q5_1},
    {8, llas::WeightType::q8_0}};

void read_vit_cpp(Checkpoint& checkpoint, const std::shared_ptr<const llas::InputFile>& file);

/// Saves a vit.cpp file of the type with that number, or throws to say what does not fit in one.
void write_vit_cpp(const Checkpoint& checkpoint, const std::string& path, int type_number);

}  // namespace vit
