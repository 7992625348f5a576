/// @file
/// The module of dropout.
#pragma once

#include <memory>

#include "llas/autograd/nn/dropout.hpp"
#include "llas/train/module.hpp"

namespace llas::train {

/// Zeroes elements at random while it is training.
template <Real T = float>
struct Dropout {
  double probability = 0;  ///< That an element is dropped.
  /// The stream on which each call draws. Copies share it, or each would repeat the same masks.
  std::shared_ptr<Generator> generator = std::make_shared<Generator>();
  bool training = true;  ///< See set_training().

  /// Drops nothing.
  Dropout() = default;

  /// Takes its seed from `seeds`.
  Dropout(double share, Generator& seeds)
      : probability(share), generator(std::make_shared<Generator>(seeds())) {
    detail::check_probability("Dropout", share);
  }

  /// Names the members.
  void visit(Visitor& member) {
    member("generator", *generator);
    member.training(training);
  }

  /// Of any shape.
  Var<T> operator()(Input<T> x) const {
    return nn::dropout<T>(std::move(x), training ? probability : 0, *generator);
  }
};

}  // namespace llas::train
