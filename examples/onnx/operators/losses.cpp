// The losses of classifiers.
#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// Minus the log-probability of each label in input 1, times its class's weight in input 2.
class LabelLoss {
 public:
  explicit LabelLoss(Setup& node)
      : reduction_(node.word("reduction", {"mean", "sum", "none"})),
        ignored_(node.optional<Index>("ignore_index")) {}

  Value operator()(const Call& call, const Value& log_probabilities) const {
    if (!is_real(log_probabilities.type())) refuse_type(log_probabilities.type());
    const Shape& shape = log_probabilities.shape();
    require(shape.rank() >= 2, "the input has no axis of classes");
    const Index classes = shape[1];
    const Tensor<Index> labels = call.indices(1);
    Shape with_classes = labels.shape();
    if (labels.rank() > 0) with_classes.insert(1, classes);
    require(with_classes == shape, "the labels do not match the input");
    const bool is_weighted = call.has_input(2);
    require(!is_weighted || call.stored(2).shape() == Shape{classes},
            "it needs one weight for each class");
    const std::vector<double> weights = is_weighted ? call.reals(2) : std::vector<double>();

    const Index places = as_matrix(shape, 2)[1];
    const auto scores = log_probabilities.as<double>().reshape({shape[0], classes, places});
    Tensor<double> losses(Shape{labels.size()});
    double total_weight = 0;
    Index next = 0;
    for (const Index label : labels) {
      const Index i = next++;
      if (label == ignored_) continue;
      if (label < 0 || label >= classes)
        throw llas::Error("the label " + std::to_string(label) + " is out of range");
      const double weight = is_weighted ? weights[label] : 1;
      losses(i) = -weight * scores(i / places, label, i % places);
      total_weight += weight;
    }
    if (reduction_ == "none")
      return cast(Value(losses.reshape(labels.shape())), log_probabilities.type());
    return scalar(llas::sum(losses) / (reduction_ == "mean" ? total_weight : 1),
                  log_probabilities.type());
  }

 private:
  std::string reduction_;
  std::optional<Index> ignored_;
};

Kernel negative_log_likelihood(Setup& node) {
  return [loss = LabelLoss(node)](Call& call) { return loss(call, call.input(0)); };
}

Kernel softmax_cross_entropy(Setup& node) {
  return [loss = LabelLoss(node)](Call& call) {
    const DType type = call.stored(0).type();
    const Value log_probabilities =
        on_reals([](const auto& x) { return llas::log_softmax(x, 1); }, widened(call.input(0)));
    return std::vector{cast(loss(call, log_probabilities), type), cast(log_probabilities, type)};
  };
}

}  // namespace

std::vector<Operator> loss_operators() {
  return {{"NegativeLogLikelihoodLoss", negative_log_likelihood, 2, 3},
          {"SoftmaxCrossEntropyLoss", softmax_cross_entropy, 2, 3, 2}};
}

}  // namespace llas_onnx
