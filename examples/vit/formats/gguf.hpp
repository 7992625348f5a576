/// @file
/// What the reader and the writer of GGUF files share. docs/formats.md describes the files.
#pragma once

#include "vit/formats.hpp"

namespace vit::gguf {

inline constexpr std::uint32_t version = 3;
inline constexpr std::uint32_t default_alignment = 32;

/// The value of `general.architecture`, and the start of every key of our own.
inline const std::string architecture = "llasvit";
inline const std::string labels_key = architecture + ".labels";

/// The types of metadata, in the order of their numbers.
enum class ValueType : std::uint8_t {
  u8,
  i8,
  u16,
  i16,
  u32,
  i32,
  f32,
  boolean,
  string,
  array,
  u64,
  i64,
  f64
};

constexpr std::uint64_t aligned(std::uint64_t offset, std::uint64_t alignment) {
  return (offset + alignment - 1) / alignment * alignment;
}

/// How a file spells the values of an enumeration.
template <class Enum>
using Names = std::map<std::string, Enum>;

/// Calls `visit(key, setting)` for each setting of a checkpoint but its labels, and adds the Names
/// for an enumeration. Files that were written hold these keys and names, so they never change.
template <std::convertible_to<Checkpoint> MaybeConstCheckpoint>
void visit_settings(MaybeConstCheckpoint& checkpoint, auto&& visit) {
  using imaging::CropRounding;
  using imaging::Filter;
  using imaging::Fit;
  using imaging::PassOrder;
  using llas::Activation;

  const std::string prefix = architecture + ".";
  auto& network = checkpoint.architecture;
  visit(prefix + "embedding_length", network.width);
  visit(prefix + "block_count", network.depth);
  visit(prefix + "attention.head_count", network.heads);
  visit(prefix + "attention.layer_norm_epsilon", network.epsilon);
  visit(prefix + "patch_size", network.patch);
  visit(prefix + "trained_size", network.trained_size);
  visit(prefix + "position_resizing", network.position_resizing,
        Names<PositionResizing>{{"none", PositionResizing::none},
                                {"bicubic", PositionResizing::bicubic},
                                {"antialiased", PositionResizing::antialiased}});
  visit(prefix + "activation", network.activation,
        Names<Activation>{{"gelu", Activation::gelu},
                          {"gelu_tanh", Activation::gelu_tanh},
                          {"quick_gelu", Activation::quick_gelu},
                          {"relu", Activation::relu},
                          {"silu", Activation::silu}});
  visit(prefix + "gated_mlp", network.gated_mlp);
  visit(prefix + "final_norm", network.final_norm);
  visit(prefix + "pooling", network.pooling,
        Names<Pooling>{{"class_token", Pooling::class_token},
                       {"token_pair", Pooling::token_pair},
                       {"patch_mean", Pooling::patch_mean},
                       {"class_and_mean", Pooling::class_and_mean}});
  visit(prefix + "scoring", checkpoint.scoring,
        Names<Scoring>{
            {"softmax", Scoring::softmax}, {"sigmoid", Scoring::sigmoid}, {"none", Scoring::none}});

  const std::string step = prefix + "preprocessing.";
  auto& recipe = checkpoint.preprocessing;
  visit(step + "guessed", checkpoint.preprocessing_is_guessed);
  visit(step + "fit", recipe.fit,
        Names<Fit>{{"stretch", Fit::stretch},
                   {"shortest_edge", Fit::shortest_edge},
                   {"cover", Fit::cover},
                   {"keep", Fit::keep}});
  visit(step + "target_size", recipe.target);
  visit(step + "shortest_edge", recipe.shortest_edge);
  visit(step + "filter", recipe.filter,
        Names<Filter>{{"bilinear", Filter::bilinear}, {"bicubic", Filter::bicubic}});
  visit(step + "pass_order", recipe.pass_order,
        Names<PassOrder>{{"pillow_13", PassOrder::pillow_13}, {"pillow_12", PassOrder::pillow_12}});
  visit(step + "output_size", recipe.output);
  visit(step + "padding", recipe.padding);
  visit(step + "crops", recipe.crops);
  visit(step + "crop_rounding", recipe.crop_rounding,
        Names<CropRounding>{{"down", CropRounding::down},
                            {"half_to_even", CropRounding::half_to_even}});
  visit(step + "rescale", recipe.rescale);
  visit(step + "mean", recipe.mean);
  visit(step + "std", recipe.std);
}

}  // namespace vit::gguf
