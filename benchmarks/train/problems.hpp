// Each model with a fixed random batch and its optimiser.
#pragma once

#include <functional>
#include <memory>

#include "train/models.hpp"

namespace bench {

struct Training {
  llas::Index parameters = 0;
  std::function<float()> step;  ///< Takes a step of AdamW, and returns the loss before it.
};

template <class Model, class Batch>
Training training_of(Model model, const Batch& batch, const llas::Tensor<llas::Index>& labels) {
  llas::Index parameters = 0;
  for (const auto& parameter : llas::train::parameters(model)) parameters += parameter.size();
  const auto optimizer = std::make_shared<llas::train::AdamW<>>(model);
  return {parameters, [=, model = std::move(model)]() mutable {
            return optimizer->minimize(llas::train::cross_entropy(model(batch), labels));
          }};
}

/// For a model that puts each sample of the batch into one of the classes.
template <class Model>
Training classification(const llas::Shape& batch, llas::Index classes) {
  llas::Generator generator(1);
  const auto samples = llas::randn(batch, generator);
  const auto labels = llas::choice(classes, {batch[0]}, generator);
  return training_of(Model(generator), samples, labels);
}

inline Training token_prediction(llas::Index batch) {
  using models::Gpt;
  llas::Generator generator(1);
  const auto tokens = llas::choice(Gpt::vocabulary, {batch, Gpt::context}, generator);
  const auto labels = llas::choice(Gpt::vocabulary, tokens.shape(), generator);
  return training_of(Gpt(generator), tokens, labels);
}

struct TrainingProblem {
  const char* name;
  Training (*start)();
};

inline constexpr TrainingProblem training_problems[] = {
    {"mlp", [] { return classification<models::Mlp>({128, 784}, 10); }},
    {"cnn", [] { return classification<models::Cnn>({64, 1, 28, 28}, 10); }},
    {"gpt", [] { return token_prediction(12); }},
    {"resnet18", [] { return classification<models::ResNet18>({8, 3, 128, 128}, 1000); }},
    {"vit", [] { return classification<models::Vit>({4, 3, 224, 224}, 1000); }},
};

}  // namespace bench
