// Choosing among a detector's boxes.
#include <algorithm>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

struct BoundingBox {
  std::array<float, 2> low{};
  std::array<float, 2> high{};

  /// From two opposite corners, or from a centre and a size.
  BoundingBox(const float* numbers, bool is_centred) {
    for (std::size_t i = 0; i < 2; ++i) {
      const float a = numbers[i];
      const float b = numbers[i + 2];
      low[i] = is_centred ? a - b / 2 : std::min(a, b);
      high[i] = is_centred ? a + b / 2 : std::max(a, b);
    }
  }

  [[nodiscard]] float area() const { return (high[0] - low[0]) * (high[1] - low[1]); }

  /// The intersection over the union.
  [[nodiscard]] float overlap(const BoundingBox& other) const {
    float shared = 1;
    for (std::size_t i = 0; i < 2; ++i)
      shared *= std::max(std::min(high[i], other.high[i]) - std::max(low[i], other.low[i]), 0.F);
    return shared > 0 ? shared / (area() + other.area() - shared) : 0;
  }
};

Kernel non_max_suppression(Setup& node) {
  return [is_centred = node.one_of("center_point_box", {0, 1}) == 1](Call& call) {
    const Tensor<float> boxes = call.input(0).as<float>().contiguous();
    const Tensor<float> scores = call.input(1).as<float>();
    require(scores.rank() == 3 && boxes.shape() == Shape{scores.shape(0), scores.shape(2), 4},
            "the boxes do not match the scores");
    const Index most = call.has_input(2) ? call.integer(2) : 0;
    const double most_overlap = call.has_input(3) ? call.real(3) : 0;
    const double threshold = call.has_input(4) ? call.real(4) : NAN;
    require(most_overlap >= 0 && most_overlap <= 1, "iou_threshold is not between 0 and 1");

    std::vector<Index> selected;
    const Index lists = scores.empty() ? 0 : scores.shape(0) * scores.shape(1);
    for (Index list = 0; list < lists; ++list) {
      const Index image = list / scores.shape(1);
      const Index label = list % scores.shape(1);
      std::vector<std::pair<float, Index>> ranking;
      for (Index i = 0; i < scores.shape(2); ++i) {
        const float score = scores(image, label, i);
        if (!std::isnan(score) && !(score <= threshold)) ranking.emplace_back(-score, i);
      }
      std::ranges::sort(ranking);
      std::vector<BoundingBox> kept;
      for (const auto& candidate : ranking) {
        if (std::ssize(kept) >= most) break;
        const BoundingBox box(&boxes(image, candidate.second, 0), is_centred);
        const auto hides = [&](const BoundingBox& other) {
          return box.overlap(other) > most_overlap;
        };
        if (std::ranges::any_of(kept, hides)) continue;
        kept.push_back(box);
        selected.insert(selected.end(), {image, label, candidate.second});
      }
    }
    return llas::from_range(selected).reshape({std::ssize(selected) / 3, 3});
  };
}

}  // namespace

std::vector<Operator> box_operators() { return {{"NonMaxSuppression", non_max_suppression, 2, 5}}; }

}  // namespace llas_onnx
