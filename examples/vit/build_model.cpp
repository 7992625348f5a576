// From a checkpoint's tensors to a model's layers.

#include <set>

#include "vit/model.hpp"
#include "vit/positions.hpp"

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
  using Linear = PackedLayers::Linear;
  using LayerNorm = PackedLayers::LayerNorm;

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
    if (checkpoint_.has("norm_pre.weight")) model.pre_norm = norm("norm_pre");
    for (Index i = 0; i < architecture_.depth; ++i)
      model.blocks.push_back(Block<PackedLayers>::read(checkpoint_, i, *this));
    model.head = Head<PackedLayers>::read(checkpoint_, *this);
    for (const auto& [name, tensor] : checkpoint_.tensors) {
      if (!used_.contains(name))
        checkpoint_.refuse("the tensor " + name + " has no place in its architecture");
    }
    return model;
  }

  LayerNorm norm(const std::string& name) {
    return LayerNorm(read_floats(take(name + ".weight", {width_})),
                     read_floats(take(name + ".bias", {width_})), architecture_.epsilon);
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

  void add_positions(Model& model) {
    std::vector<Tensor> tokens{Tensor(0, width_)};
    if (architecture_.pooling != Pooling::patch_mean) take("cls_token", {1, 1, width_});
    for (const char* name : prefix_tokens) {
      if (checkpoint_.has(name))
        tokens.push_back(read_floats(take(name, {1, -1, width_})).select(0, 0));
    }
    model.prefix = llas::concat(tokens);

    const Index patches = architecture_.grid(architecture_.trained_size).numel();
    const bool patches_only = take("pos_embed", {1, -1, width_}).shape[1] == patches;
    const Index leading = patches_only ? 0 : model.prefix.shape(0);
    const Tensor positions =
        read_floats(take("pos_embed", {1, leading + patches, width_})).select(0, 0);
    if (leading > 0) model.prefix += positions.slice(0, 0, leading);
    model.positions = fit_positions(checkpoint_, positions.slice(0, leading));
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
