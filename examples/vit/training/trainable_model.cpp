#include "vit/training/trainable_model.hpp"

#include "vit/positions.hpp"

namespace vit {

Var Parameters::operator[](const std::string& name) {
  if (by_name_.contains(name)) return by_name_.at(name);
  return checkpoint_.has(name) ? add(name, read_floats(checkpoint_.tensors.at(name))) : Var();
}

Var Parameters::add(const std::string& name, const Tensor& values) {
  return by_name_[name] = Var(values);
}

// build_model() has checked the shapes.
TrainedLayers::Linear Parameters::linear(const std::string& name, Index /*outputs*/,
                                         Index /*inputs*/, const std::string& scale_name) {
  return {(*this)[name + ".weight"], (*this)[name + ".bias"], (*this)[scale_name]};
}

TrainedLayers::LayerNorm Parameters::norm(const std::string& name) {
  TrainedLayers::LayerNorm layer;
  layer.epsilon = checkpoint_.architecture.epsilon;
  layer.weight = (*this)[name + ".weight"];
  layer.bias = (*this)[name + ".bias"];
  return layer;
}

void Parameters::visit(llas::train::Visitor& member) {
  for (auto& [name, parameter] : by_name_) member(name, parameter);
}

Weights Parameters::values() const {
  Weights weights;
  for (const auto& [name, parameter] : by_name_) weights[name] = parameter.value();
  return weights;
}

TrainedEmbedding::TrainedEmbedding(const Checkpoint& checkpoint, Parameters& parameters)
    : grid_(checkpoint.architecture.grid(checkpoint.preprocessing.output)),
      filters_(parameters["patch_embed.proj.weight"]),
      bias_(parameters["patch_embed.proj.bias"]),
      positions_(parameters["pos_embed"]) {
  for (const char* name : prefix_tokens) {
    if (checkpoint.has(name)) prefix_.push_back(parameters[name]);
  }
  const Architecture& architecture = checkpoint.architecture;
  const Index learned = architecture.grid(architecture.trained_size).numel();
  prefix_positions_ = positions_.shape(1) - learned;
  if (needs_resized_positions(checkpoint))
    resizing_ = fit_positions(checkpoint, llas::eye(learned));
  if (checkpoint.has("norm_pre.weight")) pre_norm_ = parameters.norm("norm_pre");
}

Var TrainedEmbedding::operator()(const Tensor& pixels) const {
  const Index images = pixels.shape(0);
  const Index side = filters_.shape(-1);
  const Tensor patches = pixels.slice(2, 0, grid_[0] * side)
                             .slice(3, 0, grid_[1] * side)
                             .reshape({images, imaging::channels, grid_[0], side, grid_[1], side})
                             .permute({0, 2, 4, 1, 3, 5})
                             .reshape({images, grid_.numel(), -1});
  Var positions = positions_.select(0, 0).slice(0, prefix_positions_);
  if (!resizing_.empty()) positions = llas::matmul(resizing_, positions);
  Var x = llas::nn::linear(llas::train::Input<>(patches), filters_.flatten(1), bias_) + positions;
  if (!prefix_.empty()) {
    Var prefix = llas::concat(prefix_, 1);
    if (prefix_positions_ > 0) prefix = prefix + positions_.slice(1, 0, prefix_positions_);
    x = llas::concat({prefix.expand({images, prefix.shape(1), prefix.shape(2)}), x}, 1);
  }
  return pre_norm_ ? (*pre_norm_)(x) : x;
}

TrainableModel::TrainableModel(const Checkpoint& checkpoint, Index frozen,
                               llas::Precision precision)
    : parameters_(checkpoint), frozen_(build_model(checkpoint, precision)) {
  const Architecture& architecture = checkpoint.architecture;
  if (frozen > architecture.depth) {
    checkpoint.refuse("it has only " + std::to_string(architecture.depth) + " blocks, so " +
                          std::to_string(frozen) + " cannot be frozen",
                      llas::ErrorKind::limit);
  }
  frozen_.blocks.resize(frozen);
  if (frozen == 0) embedding_.emplace(checkpoint, parameters_);
  for (Index i = frozen; i < architecture.depth; ++i)
    blocks_.push_back(Block<TrainedLayers>::read(checkpoint, i, parameters_));
  head_ = Head<TrainedLayers>::read(checkpoint, parameters_);
  if (head_.classifier) return;
  const Index classes = std::ssize(checkpoint.labels);
  head_.classifier = {
      parameters_.add("head.weight", llas::zeros({classes, architecture.classifier_inputs()})),
      parameters_.add("head.bias", llas::zeros({classes})),
      {}};
}

Head<TrainedLayers>::Result TrainableModel::operator()(const Tensor& pixels) {
  const Index read = head_.tokens_read(tokens());
  Var x = embedding_ ? (*embedding_)(pixels)
                     : Var(llas::train::Input<>(
                           frozen_.encode(pixels, blocks_.empty() ? read : tokens(), work_)));
  for (const auto& block : blocks_)
    x = block(x, &block == &blocks_.back() ? read : tokens(), frozen_.architecture, work_);
  return head_(x, frozen_.prefix.shape(0), work_);
}

}  // namespace vit
