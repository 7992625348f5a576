// From a checkpoint's tensors to a model's layers.

#include <set>

#include "vit/model.hpp"

namespace vit {
namespace {

/// Reads weights into one allocation, which can have huge pages. Those that a layer uses as they
/// are stay there; the others leave their place to the next, and pages never reached cost nothing.
class WeightArena {
 public:
  explicit WeightArena(const Checkpoint& checkpoint) {
    Index total = 0;
    for (const auto& entry : checkpoint.tensors) total += room_for(entry.second);
    free_ = llas::empty<std::uint8_t>({total});
  }

  /// Each tensor may be read once.
  llas::PackedWeights<float> read(const StoredTensor& tensor, llas::Precision precision) {
    tensor.read_into(std::as_writable_bytes(free_.span()));
    const Index cols = tensor.shape.back();
    const llas::WeightMatrix stored(tensor.type, tensor.shape.numel() / cols, cols, free_.data(),
                                    std::make_shared<llas::Tensor<std::uint8_t>>(free_));
    llas::PackedWeights packed(stored, precision);
    if (packed.reads(stored)) free_ = free_.slice(0, room_for(tensor));
    return packed;
  }

 private:
  static Index room_for(const StoredTensor& tensor) {
    constexpr Index cache_line = 64;
    return (tensor.bytes() + cache_line - 1) / cache_line * cache_line;
  }

  llas::Tensor<std::uint8_t> free_;
};

class Builder {
 public:
  Builder(const Checkpoint& checkpoint, llas::Precision precision)
      : checkpoint_(checkpoint), precision_(precision) {}

  Model build() {
    check_settings();
    Model model;
    model.architecture = architecture_;
    const Index patch = architecture_.patch;
    model.embedding = llas::nn::PatchEmbedding(
        read_floats(take("patch_embed.proj.weight", {width_, 3, patch, patch})),
        vector("patch_embed.proj.bias", width_), precision_);
    add_positions(model);
    model.pre_norm = optional_norm("norm_pre");
    for (Index i = 0; i < architecture_.depth; ++i)
      model.blocks.push_back(block("blocks." + std::to_string(i) + "."));
    if (architecture_.final_norm) {
      model.pooled_norm = optional_norm("fc_norm");
      model.norm = model.pooled_norm ? optional_norm("norm") : norm("norm");
    }
    model.pooler = optional_linear("pooler", width_);
    model.head = optional_linear(
        "head", architecture_.pooling == Pooling::class_and_mean ? 2 * width_ : width_);
    if (model.head && checkpoint_.has("dist_token") && checkpoint_.has("head_dist.weight")) {
      model.distillation_head = linear("head_dist", model.head->outputs(), width_);
    }
    for (const auto& [name, tensor] : checkpoint_.tensors) {
      if (!used_.contains(name))
        checkpoint_.refuse("the tensor " + name + " has no place in its architecture");
    }
    return model;
  }

 private:
  void check_settings() const {
    if (architecture_.depth < 1) checkpoint_.refuse("it has no blocks");
    if (width_ % architecture_.heads != 0) checkpoint_.refuse("its heads do not divide its width");
    const imaging::Preprocessing& recipe = checkpoint_.preprocessing;
    for (const imaging::Size size : {recipe.output, recipe.unpadded()})
      imaging::checked_size(size.width, size.height);
    if (std::ranges::count(recipe.std, 0.0F) > 0)
      checkpoint_.refuse("its preprocessing divides by a std of 0");
  }

  const StoredTensor& take(const std::string& name, const Shape& shape) {
    used_.insert(name);
    return checkpoint_.tensor(name, shape);
  }

  /// Empty if the checkpoint has none.
  Tensor vector(const std::string& name, Index size) {
    return checkpoint_.has(name) ? read_floats(take(name, {size})) : Tensor();
  }

  LayerNorm norm(const std::string& name) {
    return LayerNorm(read_floats(take(name + ".weight", {width_})),
                     read_floats(take(name + ".bias", {width_})), architecture_.epsilon);
  }

  std::optional<LayerNorm> optional_norm(const std::string& name) {
    return checkpoint_.has(name + ".weight") ? std::optional(norm(name)) : std::nullopt;
  }

  /// A layer scale, if there is one, is folded into the layer before it.
  Linear linear(const std::string& name, Index outputs, Index inputs,
                const std::string& scale_name = "") {
    const StoredTensor& weight = take(name + ".weight", {outputs, inputs});
    Tensor bias = vector(name + ".bias", weight.shape[0]);
    if (const Tensor scale = scale_name.empty() ? Tensor() : vector(scale_name, outputs);
        !scale.empty()) {
      return Linear(read_floats(weight) *= scale.unsqueeze(1), bias.empty() ? bias : bias * scale,
                    precision_);
    }
    return Linear(arena_.read(weight, precision_), bias);
  }

  std::optional<Linear> optional_linear(const std::string& name, Index inputs) {
    return checkpoint_.has(name + ".weight") ? std::optional(linear(name, -1, inputs))
                                             : std::nullopt;
  }

  Block block(const std::string& name) {
    const Index hidden = checkpoint_.tensor(name + "mlp.fc1.weight", {-1, width_}).shape[0];
    return {.norm1 = norm(name + "norm1"),
            .query = linear(name + "attn.q", width_, width_),
            .key = linear(name + "attn.k", width_, width_),
            .value = linear(name + "attn.v", width_, width_),
            .projection = linear(name + "attn.proj", width_, width_, name + "ls1.gamma"),
            .norm2 = norm(name + "norm2"),
            .gate = architecture_.gated_mlp
                        ? std::optional(linear(name + "mlp.gate", hidden, width_))
                        : std::nullopt,
            .fc1 = linear(name + "mlp.fc1", hidden, width_),
            .fc2 = linear(name + "mlp.fc2", width_, hidden, name + "ls2.gamma")};
  }

  [[nodiscard]] llas::nn::ResizeOptions position_resizing(Index from, Index to) const {
    llas::nn::ResizeOptions options{.filter = llas::nn::Filter::cubic};
    if (architecture_.position_resizing == PositionResizing::antialiased) {
      options.cubic_a = -0.5;
      options.widening = std::max(static_cast<double>(from) / static_cast<double>(to), 1.0);
      options.exclude_outside = true;
    }
    return options;
  }

  void add_positions(Model& model) {
    std::vector<Tensor> tokens{Tensor(0, width_)};
    if (architecture_.pooling != Pooling::patch_mean) take("cls_token", {1, 1, width_});
    for (const char* name : {"cls_token", "dist_token", "reg_token"}) {
      if (checkpoint_.has(name))
        tokens.push_back(read_floats(take(name, {1, -1, width_})).select(0, 0));
    }
    model.prefix = llas::concat(tokens);

    const Index patch = architecture_.patch;
    const Index rows = architecture_.trained_size.height / patch;
    const Index cols = architecture_.trained_size.width / patch;
    const bool patches_only = take("pos_embed", {1, -1, width_}).shape[1] == rows * cols;
    const Index leading = patches_only ? 0 : model.prefix.shape(0);
    const Tensor positions =
        read_floats(take("pos_embed", {1, leading + rows * cols, width_})).select(0, 0);
    if (leading > 0) model.prefix += positions.slice(0, 0, leading);
    model.positions = positions.slice(0, leading);

    const imaging::Size input = checkpoint_.preprocessing.output;
    if (input.height / patch == rows && input.width / patch == cols) return;
    if (architecture_.position_resizing == PositionResizing::none ||
        std::min(input.height, input.width) < patch || rows * cols == 0) {
      checkpoint_.refuse("its preprocessing gives " + to_string(input) +
                         " pixels, which its positions do not fit");
    }
    Tensor grid = model.positions.reshape({rows, cols, width_});
    for (const auto& [axis, side] : {std::pair(0, input.height), std::pair(1, input.width)}) {
      grid = llas::nn::resize(grid, axis, side / patch,
                              position_resizing(grid.shape(axis), side / patch));
    }
    model.positions = grid.flatten(0, 1);
  }

  const Checkpoint& checkpoint_;
  const Architecture& architecture_ = checkpoint_.architecture;
  Index width_ = architecture_.width;
  llas::Precision precision_;
  WeightArena arena_{checkpoint_};
  std::set<std::string> used_;
};

}  // namespace

Model build_model(const Checkpoint& checkpoint, llas::Precision precision) {
  return Builder(checkpoint, precision).build();
}

}  // namespace vit
