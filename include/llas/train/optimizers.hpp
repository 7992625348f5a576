/// @file
/// SGD, Adam and AdamW, with PyTorch's formulas.
#pragma once

#include <optional>

#include "llas/kernels/train/updates.hpp"
#include "llas/train/optimizer.hpp"

namespace llas::train {

/// The options of Sgd.
struct SgdOptions {
  double rate = 1e-3;                ///< The learning rate.
  double momentum = 0;               ///< The share of the velocity that lasts to the next step.
  double weight_decay = 0;           ///< This times a weight is added to its gradient.
  bool nesterov = false;             ///< Whether a step looks ahead along the velocity.
  std::optional<double> max_norm{};  ///< See clip_grad_norm().
};

/// Stochastic gradient descent.
template <Real T = float>
class Sgd final : public Optimizer<T, SgdOptions> {
 public:
  /// For the parameters of a module, or for a list of Vars.
  template <class Model = std::vector<Var<T>>>
  explicit Sgd(const Model& model, const SgdOptions& given = {})
      : Base(detail::members_of(model), given) {
    this->prepare();
  }

 private:
  using Base = Optimizer<T, SgdOptions>;

  void check_options() const override {
    Base::check_options();
    Base::check_not_negative("momentum", this->options.momentum);
    if (this->options.nesterov && this->options.momentum == 0)
      detail::fail("optimizer: nesterov needs a momentum");
  }

  [[nodiscard]] std::size_t moment_count() const override {
    return this->options.momentum != 0 ? 1 : 0;
  }

  void apply(typename Base::Update& update, detail::Range part) const override {
    const SgdOptions& given = this->options;
    const OptionScales& scales = update.slot->scales;
    const detail::SgdStep<T> terms{
        .clip = static_cast<T>(update.clip),
        .penalty = static_cast<T>(given.weight_decay * scales.weight_decay),
        .rate = static_cast<T>(given.rate * scales.rate),
        .momentum = static_cast<T>(given.momentum),
        .nesterov = given.nesterov};
    LLAS_DISPATCH(sgd_update<T>)(
        part.size(), terms, update.gradient.data() + part.begin, update.weights.data() + part.begin,
        given.momentum != 0 ? update.slot->moments[0].data() + part.begin : nullptr);
  }
};

/// The options of Adam, and of AdamW if the weight decay is `Decoupled`.
template <bool Decoupled>
struct AdamOptions {
  double rate = 1e-3;     ///< The learning rate.
  double beta1 = 0.9;     ///< The share of the gradients' running mean that lasts to the next step.
  double beta2 = 0.999;   ///< The same for the mean of their squares.
  double epsilon = 1e-8;  ///< Is added to the root of that mean.
  /// This times a weight is added to its gradient; or, if it is decoupled, taken from the weight at
  /// the rate.
  double weight_decay = Decoupled ? 0.01 : 0;
  std::optional<double> max_norm{};  ///< See clip_grad_norm().
};

/// Kingma and Ba's "Adam" (2015).
template <Real T = float, bool Decoupled = false>
class Adam : public Optimizer<T, AdamOptions<Decoupled>> {
 public:
  /// For the parameters of a module, or for a list of Vars.
  template <class Model = std::vector<Var<T>>>
  explicit Adam(const Model& model, const AdamOptions<Decoupled>& given = {})
      : Base(detail::members_of(model), given) {
    this->prepare();
  }

 private:
  using Base = Optimizer<T, AdamOptions<Decoupled>>;

  void check_options() const override {
    Base::check_options();
    Base::check_not_negative("epsilon", this->options.epsilon);
    for (const double beta : {this->options.beta1, this->options.beta2}) {
      if (!(beta >= 0 && beta < 1))
        detail::fail("optimizer: a beta is ", beta, ", not from 0 to below 1");
    }
  }

  [[nodiscard]] std::size_t moment_count() const override { return 2; }

  void apply(typename Base::Update& update, detail::Range part) const override {
    const AdamOptions<Decoupled>& given = this->options;
    auto& slot = *update.slot;
    const double rate = given.rate * slot.scales.rate;
    const double decay = given.weight_decay * slot.scales.weight_decay;
    const auto filled = [&](double beta) {
      return 1 - __builtin_pow(beta, static_cast<double>(slot.steps));
    };
    const detail::AdamStep<T> terms{
        .clip = static_cast<T>(update.clip),
        .penalty = static_cast<T>(Decoupled ? 0 : decay),
        .shrink = static_cast<T>(Decoupled ? 1 - rate * decay : 1),
        .rate = static_cast<T>(rate / filled(given.beta1)),
        .mean_share = static_cast<T>(1 - given.beta1),
        .square_share = static_cast<T>(1 - given.beta2),
        .root_correction = static_cast<T>(1 / __builtin_sqrt(filled(given.beta2))),
        .epsilon = static_cast<T>(given.epsilon)};
    LLAS_DISPATCH(adam_update<T>)(
        part.size(), terms, update.gradient.data() + part.begin, update.weights.data() + part.begin,
        slot.moments[0].data() + part.begin, slot.moments[1].data() + part.begin);
  }
};

/// Adam with the weight decay of Loshchilov and Hutter's "Decoupled Weight Decay Regularization"
/// (2019).
template <Real T = float>
class AdamW final : public Adam<T, true> {
 public:
  /// For the parameters of a module, or for a list of Vars.
  template <class Model = std::vector<Var<T>>>
  explicit AdamW(const Model& model, const AdamOptions<true>& given = {})
      : Adam<T, true>(model, given) {}
};

}  // namespace llas::train
