/// @file
/// The losses and the accuracy of a run.
#pragma once

#include <algorithm>
#include <llas/llas.hpp>

namespace vit {

/// Means over pictures, in numbered slots.
class Means {
 public:
  explicit Means(llas::Index slots) : sums_(slots), counts_(slots) {}

  void add(llas::Index slot, double sum, llas::Index pictures) {
    sums_(slot) += sum;
    counts_(slot) += pictures;
  }

  [[nodiscard]] llas::Index slots() const { return sums_.size(); }
  [[nodiscard]] double sum(llas::Index slot) const { return sums_(slot); }
  [[nodiscard]] llas::Index count(llas::Index slot) const { return counts_(slot); }
  /// NaN for a slot without pictures.
  double operator[](llas::Index slot) const { return sum(slot) / static_cast<double>(count(slot)); }

  void visit(auto& member) {
    member("sums", sums_);
    member("counts", counts_);
  }

 private:
  llas::Tensor<double> sums_;
  llas::Tensor<llas::Index> counts_;
};

struct History {
  static constexpr llas::Index most_points = 500;

  llas::Index epochs;
  llas::Index steps_per_epoch;
  /// The training loss, at equal intervals. In a long run, neighbouring steps share a slot.
  Means curve{std::min(steps(), most_points)};
  // These have a slot for each epoch.
  Means loss{epochs};
  Means held_out_loss{epochs};
  Means held_out_accuracy{epochs};

  [[nodiscard]] llas::Index steps() const { return epochs * steps_per_epoch; }

  void add_step(llas::Index step, double loss_sum, llas::Index pictures) {
    curve.add(step * curve.slots() / steps(), loss_sum, pictures);
    loss.add(step / steps_per_epoch, loss_sum, pictures);
  }

  void visit(auto& member) {
    member("curve", curve);
    member("loss", loss);
    member("held_out_loss", held_out_loss);
    member("held_out_accuracy", held_out_accuracy);
  }
};

}  // namespace vit
