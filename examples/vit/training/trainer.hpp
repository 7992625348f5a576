/// @file
/// Fine-tunes a classifier, a step at a time. Its users compile no training kernels.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "vit/checkpoint.hpp"
#include "vit/training/history.hpp"

namespace vit {

/// A row and a class number for each picture.
struct Batch {
  Tensor pixels;
  llas::Tensor<Index> labels;
};

/// Pictures that are read when they are needed.
struct Examples {
  Index count = 0;
  /// Gives those of these numbers, which are below `count`, less any that cannot be read.
  std::function<Batch(std::span<const Index>)> read{};
};

struct TrainingOptions {
  Index epochs = 1;
  Index batch = 1;
  double rate = 0;  ///< The highest, for the last block.
  Index frozen_blocks = 0;
  llas::Precision precision = llas::Precision::f32;
  /// Bounds the memory: a batch with more tokens goes through the model in parts.
  Index tokens_per_pass = 1100;
};

/// Training has ruined the weights, and would do so again from any earlier step.
struct Divergence : llas::Error {
  Divergence()
      : Error("the loss or its gradient is no longer finite; train at a lower rate",
              llas::ErrorKind::numerical) {}
};

/// AdamW with clipping, at a rate that warms up and then falls along a cosine.
class Trainer {
 public:
  /// Hears of the pictures done, and the number in all, in the current pass over them.
  using Progress = std::function<void(Index, Index)>;

  /// A checkpoint without a classifier gets one for its labels. It must outlive the trainer.
  Trainer(
      const Checkpoint& checkpoint, const TrainingOptions& options, Examples training,
      Examples held_out = {}, Progress progress = [](Index, Index) {});
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  /// Sets the classifier to choose the class whose mean is nearest, so that the first steps do not
  /// bend good features to suit a poor classifier.
  void start_from_class_means();

  /// Trains on the next batch, and gives its loss. An epoch's last step tries the held-out
  /// pictures. Throws Divergence if the rate proves too high.
  double step();

  [[nodiscard]] Index steps_done() const;
  [[nodiscard]] const History& history() const;
  [[nodiscard]] Tensor logits(const Tensor& pixels);
  /// The tensors that are trained.
  [[nodiscard]] Weights weights() const;

  /// All that changes in training. A trainer that loads it must have been made as this one was.
  void save(const std::string& path) const;
  void load(const std::string& path);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace vit
