/// @file
/// A linear classifier that needs no training: it chooses the class whose mean is nearest.
#pragma once

#include <cmath>

#include "vit/checkpoint.hpp"

namespace vit {

class ClassMeans {
 public:
  ClassMeans(Index classes, Index width) : sums_(classes, width), counts_(classes, 1) {}

  void add(const Tensor& features, Index label) {
    const auto x = features.astype<double>();
    sums_.select(0, label) += x;
    counts_(label, 0) += 1;
    sum_of_squares_ += llas::sum(x * x);
  }

  /// Each logit becomes -|x - mean|² / (2 temperature), plus what all classes share.
  void write_to(Tensor weight, Tensor bias) const {
    const auto means = sums_ / llas::maximum(counts_, 1);
    const auto centre = llas::mean(means, 0);
    const auto offsets = means - centre;
    const auto directions = offsets / temperature(means, offsets);
    weight.copy_(directions.astype<float>());
    bias.copy_((-llas::sum(directions * (centre + offsets / 2), 1)).astype<float>());
  }

 private:
  using Doubles = llas::Tensor<double>;

  /// The variance within the classes would suit independent features, but is far too confident for
  /// real ones. So it is raised until a class's mean gets about 95%, which leaves a gradient.
  [[nodiscard]] double temperature(const Doubles& means, const Doubles& offsets) const {
    const auto classes = static_cast<double>(means.shape(0));
    const auto width = static_cast<double>(means.shape(1));
    const double variance =
        (sum_of_squares_ - llas::sum(means * sums_)) / (llas::sum(counts_) * width);
    const double half_squared_distance = llas::sum(offsets * offsets) / (classes - 1);
    constexpr double odds = 20;
    constexpr double least = 1e-6;  // for pictures that are all alike
    return std::max(variance + half_squared_distance / std::log(odds * (classes - 1)), least);
  }

  Doubles sums_;
  Doubles counts_;
  double sum_of_squares_ = 0;
};

}  // namespace vit
