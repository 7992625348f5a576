/// @file
/// What all optimisers share: the parameters, their gradients and their moments.
#pragma once

#include <string>
#include <vector>

#include "llas/autograd/grad.hpp"
#include "llas/train/detail/arena.hpp"
#include "llas/train/detail/clipping.hpp"
#include "llas/train/detail/memory_order.hpp"
#include "llas/train/module.hpp"

namespace llas::train {

/// Scales gradients in place so that their norm, all together, is at most `max_norm`. Returns the
/// norm that they had. Throws, and changes nothing, if that is not finite.
template <Real T>
double clip_grad_norm(std::vector<Tensor<T>>& gradients, double max_norm) {
  const auto [factor, norm] = detail::clipping_of("clip_grad_norm", gradients, max_norm);
  for (Tensor<T>& gradient : gradients) {
    if (factor < 1) gradient *= factor;
  }
  return norm;
}

/// Adds `gradients` to `sums`, which may start as an empty list. An empty tensor counts as zeros.
template <Real T>
void accumulate(std::vector<Tensor<T>>& sums, std::vector<Tensor<T>> gradients) {
  if (sums.empty()) sums.resize(gradients.size());
  if (sums.size() != gradients.size())
    detail::fail("accumulate: there are ", gradients.size(), " gradients for ", sums.size(),
                 " sums");
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (!sums[i].empty() && !gradients[i].empty() && sums[i].shape() != gradients[i].shape())
      detail::fail("accumulate: gradient ", i, " has shape ", gradients[i].shape(), ", not ",
                   sums[i].shape());
  }
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (gradients[i].empty()) continue;
    if (sums[i].empty()) {
      const detail::MemoryOrder order(gradients[i].strides());
      gradients[i] = order.sorted(gradients[i]);
      sums[i] = order.restored(detail::writable(std::move(gradients[i])));
    } else {
      sums[i] += gradients[i];
    }
  }
}

/// Factors for an optimiser's options.
struct OptionScales {
  double rate = 1;          ///< Of the learning rate.
  double weight_decay = 1;  ///< Of the weight decay.
};

/// The base of Sgd, Adam and AdamW. `Options` has a `rate`, a `weight_decay` and a `max_norm`.
template <Real T, class Options>
class Optimizer {
 public:
  Options options;  ///< They may be changed between steps.

  /// Optimisers can be moved, but not copied.
  Optimizer(Optimizer&&) noexcept = default;
  /// Takes over another's parameters and state.
  Optimizer& operator=(Optimizer&&) noexcept = default;
  virtual ~Optimizer() = default;

  /// One step down the gradient of `loss`. Returns its value.
  T minimize(Var<T> loss) {
    const Tensor<T> value = loss.value();
    step(gradients(std::move(loss)));
    return value.item();
  }

  /// One for each parameter, dense in the order of that parameter's memory. It is empty if the loss
  /// does not depend on the parameter.
  [[nodiscard]] std::vector<Tensor<T>> gradients(Var<T> loss) const {
    Var<T> one = detail::unit_gradient("optimizer", loss);
    detail::Nodes<T> targets(slots_.size());
    for (std::size_t i = 0; i < slots_.size(); ++i)
      targets[i] = detail::VarAccess::node(slots_[i].parameter);
    const NoGrad plain;
    auto found = detail::backpropagate(std::move(loss), std::move(one), targets);
    std::vector<Tensor<T>> result(slots_.size());
    bool has_any = false;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      std::optional<Var<T>>& gradient = found[i];
      if (!gradient) continue;
      Tensor<T> sorted = slots_[i].order.sorted(detail::release(*gradient));
      result[i] = slots_[i].order.restored(detail::writable(std::move(sorted)));
      has_any = true;
    }
    if (!has_any)
      detail::fail(
          "optimizer: the loss depends on none of its parameters; was it computed under NoGrad?");
    return result;
  }

  /// Updates each parameter whose gradient is not empty.
  void step(const std::vector<Tensor<T>>& gradients) {
    check(gradients);
    const double clip =
        options.max_norm ? detail::clipping_of("optimizer", gradients, *options.max_norm).first : 1;
    std::vector<Update> updates;
    Index total = 0;
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      Slot& slot = slots_[i];
      if (gradients[i].empty()) continue;
      add_moments(slot);
      updates.push_back({&slot, total, clip, slot.order.sorted(gradients[i]).contiguous(),
                         slot.order.sorted(slot.parameter.value()).contiguous()});
      total += detail::round_up(gradients[i].size(), step_elements);
    }
    for (Update& update : updates) ++update.slot->steps;
    const int threads =
        detail::threads_for(static_cast<double>(total), detail::tuning().grain.costly_elements);
    detail::parallel_ranges(total, step_elements, threads, [&](detail::Range share) {
      for (Update& update : updates) {
        const detail::Range part =
            detail::intersection(share.shifted(-update.first), {0, update.weights.size()});
        if (part.size() > 0) apply(update, part);
      }
    });
    for (const Update& update : updates) {
      Tensor<T> weights = update.slot->order.sorted(update.slot->parameter.value());
      if (!weights.is_contiguous()) weights.copy_(update.weights);
    }
    ++steps_;
  }

  /// The number of steps so far.
  [[nodiscard]] Index steps() const { return steps_; }

  /// Multiplies the options of each parameter that passes `test(name, parameter)`.
  void scale_where(const std::predicate<const std::string&, const Var<T>&> auto& test,
                   const OptionScales& scales) {
    check_not_negative("scale of the rate", scales.rate);
    check_not_negative("scale of the weight decay", scales.weight_decay);
    for (Slot& slot : slots_) {
      if (test(std::as_const(slot.name), std::as_const(slot.parameter)))
        slot.scales = {slot.scales.rate * scales.rate,
                       slot.scales.weight_decay * scales.weight_decay};
    }
  }

  /// Names the state, for a checkpoint. Of the options, that is only the rate.
  void visit(Visitor& member) {
    member("steps", steps_);
    member("rate", options.rate);
    for (Slot& slot : slots_) {
      add_moments(slot);
      member(slot.name + ".step", slot.steps);
      for (std::size_t i = 0; i < slot.moments.size(); ++i)
        member(slot.name + ".moment" + std::to_string(i + 1), slot.order.restored(slot.moments[i]));
    }
  }

 protected:
  /// @cond
  struct Slot {
    std::string name;
    Var<T> parameter;
    detail::MemoryOrder order;
    std::vector<Tensor<T>> moments{};  ///< Dense, in that order.
    Index steps = 0;
    OptionScales scales{};
  };

  /// One parameter's part in a step. Its tensors are dense.
  struct Update {
    Slot* slot;
    Index first;  ///< Among the elements of all parameters.
    double clip;
    Tensor<T> gradient;
    Tensor<T> weights;
  };

  [[gnu::cold]] Optimizer(const detail::Members& members, const Options& given) : options(given) {
    for (auto& [name, parameter] : detail::trained_members<T>(members)) {
      const Tensor<T> weights = parameter.value();
      detail::check_writable("optimizer", detail::loop_operand(weights));
      slots_.push_back(
          {std::move(name), std::move(parameter), detail::MemoryOrder(weights.strides())});
    }
    if (slots_.empty()) detail::fail("optimizer: there is no parameter to train");
  }

  /// For the end of a derived constructor. Moments that are made first leave no gaps in the arena.
  void prepare() {
    check_options();
    for (Slot& slot : slots_) add_moments(slot);
  }

  static void check_not_negative(const char* name, double value) {
    if (!(value >= 0 && __builtin_isfinite(value)))
      detail::fail("optimizer: the ", name, " is ", value);
  }

  virtual void check_options() const {
    check_not_negative("rate", options.rate);
    check_not_negative("weight decay", options.weight_decay);
  }
  [[nodiscard]] virtual std::size_t moment_count() const = 0;
  virtual void apply(Update& update, detail::Range part) const = 0;
  /// @endcond

 private:
  static constexpr Index step_elements = 64;  // threads share whole cache lines

  void check(const std::vector<Tensor<T>>& gradients) const {
    check_options();
    if (gradients.size() != slots_.size())
      detail::fail("optimizer: there are ", gradients.size(), " gradients for ", slots_.size(),
                   " parameters");
    for (std::size_t i = 0; i < slots_.size(); ++i) {
      if (!gradients[i].empty() && gradients[i].shape() != slots_[i].parameter.shape())
        detail::fail("optimizer: the gradient of ", slots_[i].name, " has shape ",
                     gradients[i].shape(), ", not ", slots_[i].parameter.shape());
    }
  }

  void add_moments(Slot& slot) const {
    while (slot.moments.size() < moment_count())
      slot.moments.emplace_back(slot.order.sorted(slot.parameter.value()).shape());
  }

  std::shared_ptr<void> arena_ = detail::Arena::use();
  std::vector<Slot> slots_;
  Index steps_ = 0;
};

}  // namespace llas::train
