/// @file
/// Losses. Each is a mean over the batch, as a Var of rank 0.
#pragma once

#include "llas/autograd/nn/activations.hpp"
#include "llas/blas/level1_reductions.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/ops/elementwise/logic.hpp"

namespace llas {
namespace train {

/// The options of cross_entropy() with labels.
template <Real T>
struct CrossEntropyOptions {
  double label_smoothing = 0;  ///< The share of each target that is spread evenly over the classes.
  Index ignore_index = -100;   ///< Samples with this label count for nothing.
  Tensor<T> class_weights{};  ///< One for each class, or none. The mean is weighted by the labels'.
};

}  // namespace train

namespace detail {

/// The targets of cross-entropy: a peak at each sample's label on an even floor, times the classes'
/// weights.
template <Real T>
class SmoothedLabels {
 public:
  SmoothedLabels(Tensor<Index> labels, Index classes, const train::CrossEntropyOptions<T>& options)
      : labels_(std::move(labels)),
        weights_(
            parameters<T>("cross_entropy", "the class weights", options.class_weights, classes, 1)),
        smoothing_(options.label_smoothing) {
    if (!(smoothing_ >= 0 && smoothing_ <= 1))
      fail("cross_entropy: the label smoothing ", smoothing_, " is not from 0 to 1");
    for (Index& label : labels_.span()) {
      if (label == options.ignore_index) {
        label = -1;
      } else if (label < 0 || label >= classes) {
        fail("cross_entropy: label ", label, " is not one of ", classes, " classes");
      } else {
        total_ += weights_(label);
      }
    }
    for (const T weight : weights_.span()) class_total_ += weight;
  }

  /// From dense rows of log-probabilities.
  [[nodiscard]] T loss(const Tensor<T>& logs) const {
    double sum = 0;
    for (Index i = 0; i < labels_.size(); ++i) {
      const Index label = labels_.data()[i];
      if (label < 0) continue;
      const T* row = logs.data() + i * classes();
      if (smoothing_ < 1) sum -= (1 - smoothing_) * weights_(label) * row[label];
      if (smoothing_ > 0)
        sum -= floor() * sum_vector<Term::product>(classes(), row, 1, weights_.data(), 1);
    }
    return static_cast<T>(sum / total_);
  }

  /// That of the logits: the probabilities times the targets' sum, less the targets.
  [[nodiscard]] Tensor<T> gradient(const Tensor<T>& logs, double upstream) const {
    Tensor<T> out = empty<T>(logs.shape());
    const double share = upstream / total_;
    const int threads = threads_for(static_cast<double>(out.size()), tuning().grain.math_elements);
    parallel_for(labels_.size(), threads, [&](Index i) {
      const Index label = labels_.data()[i];
      T* const row = out.data() + i * classes();
      if (label < 0) return fill_run(row, classes(), T{0});
      const double peak = (1 - smoothing_) * weights_(label);
      math_kernel<MathFunction::exp, T>()(classes(), logs.data() + i * classes(), row);
      scal(classes(), static_cast<T>(share * (peak + floor() * class_total_)), row, 1);
      if (smoothing_ > 0)
        axpy(classes(), static_cast<T>(-share * floor()), weights_.data(), 1, row, 1);
      row[label] -= static_cast<T>(share * peak);
    });
    return out;
  }

 private:
  [[nodiscard]] Index classes() const { return weights_.size(); }
  [[nodiscard]] double floor() const { return smoothing_ / static_cast<double>(classes()); }

  Tensor<Index> labels_;  ///< -1 for a sample that is ignored.
  Tensor<T> weights_;
  double smoothing_;
  double total_ = 0;  ///< Of the labels' weights.
  double class_total_ = 0;
};

/// Broadcasting a target of (n) against a result of (n, 1) is a common and silent mistake.
template <Real T>
void check_targets(const char* loss, const Var<T>& x, const Var<T>& targets) {
  if (x.shape() != targets.shape())
    fail(loss, ": the targets have shape ", targets.shape(), ", not ", x.shape());
}

template <Real T>
void check_unit_interval(const char* loss, const char* name, const Var<T>& x) {
  for (const T value : tensor_of(x)) {
    if (value < 0 || value > 1)
      fail(loss, ": ", value, " is among the ", name, ", which must be from 0 to 1");
  }
}

}  // namespace detail

namespace train {

/// -log softmax(logits)[label], for (..., classes) logits and (...) labels.
template <Real T, Integer Label = Index>
Var<T> cross_entropy(const Var<T>& logits, const Tensor<Label>& labels,
                     const CrossEntropyOptions<std::type_identity_t<T>>& options = {}) {
  Shape samples = logits.shape();
  samples.erase(detail::checked_axis("cross_entropy", -1, logits.rank()));
  if (labels.shape() != samples)
    detail::fail("cross_entropy: logits of shape ", logits.shape(),
                 ", whose last axis is the classes', need labels of shape ", samples, ", not ",
                 labels.shape());
  const detail::SmoothedLabels<T> targets(labels.template astype<Index>(), logits.shape(-1),
                                          options);
  const Tensor<T> logs = log_softmax(detail::tensor_of(logits)).contiguous();
  detail::Operation<T> operation("cross_entropy");
  operation.add_once(
      logits, [targets, logs](const Tensor<T>& g) { return targets.gradient(logs, g.item()); });
  return operation.finish(empty<T>({}).fill_(targets.loss(logs)));
}

/// The same for plain logits, such as those of packed layers.
template <Real T, Integer Label = Index>
T cross_entropy(const Tensor<T>& logits, const Tensor<Label>& labels,
                const CrossEntropyOptions<std::type_identity_t<T>>& options = {}) {
  return cross_entropy(detail::constant(logits), labels, options).item();
}

/// -Σ probabilities·log softmax(logits), where both are (..., classes).
template <Real T>
Var<T> cross_entropy(const Var<T>& logits, const detail::Parameter<T>& probabilities) {
  detail::check_targets<T>("cross_entropy", logits, probabilities);
  const Var<T> logs = log_softmax(logits);
  // A class that is masked with -∞ and has no probability adds nothing.
  const Var<T> finite = where((probabilities == 0) & (logs == -detail::infinity<T>), T{0}, logs);
  return -mean(sum(finite * probabilities, -1));
}

/// Binary cross-entropy of sigmoid(logits), for targets from 0 to 1.
template <Real T>
Var<T> binary_cross_entropy_with_logits(const Var<T>& logits, const detail::Parameter<T>& targets) {
  detail::check_targets<T>("binary_cross_entropy_with_logits", logits, targets);
  detail::check_unit_interval<T>("binary_cross_entropy_with_logits", "targets", targets);
  return mean(logaddexp(-logits, T{0}) * targets + logaddexp(logits, T{0}) * (1 - targets));
}

/// -targets·log(p) - (1 - targets)·log(1 - p). As in PyTorch, no logarithm is below -100.
template <Real T>
Var<T> binary_cross_entropy(const Var<T>& probabilities, const detail::Parameter<T>& targets) {
  constexpr const char* name = "binary_cross_entropy";
  detail::check_targets<T>(name, probabilities, targets);
  detail::check_unit_interval<T>(name, "probabilities", probabilities);
  detail::check_unit_interval<T>(name, "targets", targets);
  const Tensor<T> of_true = maximum(log(detail::tensor_of(probabilities)), -100);
  const Tensor<T> of_false = maximum(log1p(-detail::tensor_of(probabilities)), -100);
  detail::Operation<T> operation(name);
  // The slope is bounded too, so that a saturated probability still learns.
  operation.add(probabilities,
                [p = operation.keep(probabilities), t = operation.keep(targets)](const Var<T>& g) {
                  return (*p - *t) / maximum(*p * (1 - *p), T{1e-12}) * g;
                });
  operation.add(targets, [p = operation.keep_for(targets, probabilities)](const Var<T>& g) {
    return (maximum(log1p(-*p), T{-100}) - maximum(log(*p), T{-100})) * g;
  });
  const Tensor<T>& t = detail::tensor_of<T>(targets);
  return mean(operation.finish((t - 1) * of_false - t * of_true));
}

/// The mean squared error. Unlike llas::mse, it does not broadcast.
template <Real T>
Var<T> mse(const Var<T>& x, const detail::Parameter<T>& targets) {
  detail::check_targets<T>("mse", x, targets);
  return mean(square(x - targets));
}

}  // namespace train
}  // namespace llas
