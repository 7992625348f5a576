/// @file
/// Printing a classifier's answer.
#pragma once

#include <functional>
#include <iostream>
#include <llas/io/text.hpp>
#include <llas/llas.hpp>

#include "cli/timing.hpp"

namespace cli {

struct Prediction {
  llas::Index index;
  std::string label;
  float probability;
};

/// The `count` likeliest classes, best first. The logits rank them, as probabilities saturate.
inline std::vector<Prediction> predict(const llas::Tensor<float>& logits,
                                       const llas::Tensor<float>& probabilities, llas::Index count,
                                       const std::function<std::string(llas::Index)>& label_of) {
  std::vector<Prediction> predictions;
  for (const llas::Index index : llas::topk(logits, std::min(count, logits.size())).indices) {
    predictions.push_back({index, label_of(index), probabilities(index)});
  }
  return predictions;
}

/// In the form that scripts written for vit.cpp read.
inline void print_predictions(const std::vector<Prediction>& predictions) {
  std::cout << "predict label: " << llas::printable(predictions.front().label)
            << ", prob: " << fixed(predictions.front().probability, 6) << '\n';
  for (const Prediction& prediction : predictions) {
    std::cout << " > " << llas::printable(prediction.label) << " : "
              << fixed(prediction.probability, 2) << '\n';
  }
}

}  // namespace cli
