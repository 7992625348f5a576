/// @file
/// Batch and group normalisation, in both directions, on dense arrays whose channels are last.
#pragma once

#include <array>
#include <vector>

#include "llas/kernels/train/norms.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas::detail {

/// The array is (samples, rows, channels), and each group of channels of each sample has statistics
/// of its own. For batch normalisation, the batch is one sample and each channel a group.
template <Real T>
class ChannelNorm {
 public:
  struct Statistics {
    double mean = 0;
    double variance = 0;
  };

  std::vector<Statistics> statistics;  ///< Of each sample's groups. Either measure() or set them.

  ChannelNorm(const char* layer, Index samples, Index rows, Index groups, Tensor<T> weight,
              double epsilon)
      : statistics(samples * groups),
        samples_(samples),
        rows_(rows),
        channels_(weight.size()),
        groups_(groups),
        weight_(std::move(weight)),
        epsilon_(epsilon) {
    if (!(epsilon >= 0)) fail(layer, ": epsilon is ", epsilon);
  }

  void measure(const T* x) {
    is_measured_ = true;
    // Each block sums around a rough mean of its own, so that a large offset costs no digits.
    Tensor<T> moments(samples_ * blocks(), 3, channels_);
    const auto add_moments = LLAS_DISPATCH(add_column_moments<T>);
    for_each_block([&](Index block, Index offset, Index rows) {
      T* const centres = &moments(block, 0, 0);
      T* const sums = centres + channels_;
      const Index few = at_most(rows, 16);
      add_moments(few, channels_, x + offset, x + offset, nullptr, {}, centres, sums);
      for (Index c = 0; c < channels_; ++c) {
        centres[c] = x[offset + c] + centres[c] / static_cast<T>(few);
        sums[c] = 0;
      }
      add_moments(rows, channels_, x + offset, centres, nullptr, {}, sums, sums + channels_);
    });
    const auto for_each_part = [&](const auto& add) {
      for (Index block = 0; block < samples_ * blocks(); ++block) {
        const auto rows = static_cast<double>(rows_of(block).size());
        for_each_channel(block / blocks(), [&](Index group, Index c) {
          add(statistics[group], rows, moments(block, 0, c), moments(block, 1, c),
              moments(block, 2, c));
        });
      }
    };
    const double share = 1 / group_size();
    for_each_part([&](Statistics& group, double rows, double centre, double sum,
                      double /*squares*/) { group.mean += rows * centre + sum; });
    for (Statistics& group : statistics) group.mean /= group_size();
    for_each_part([&](Statistics& group, double rows, double centre, double sum, double squares) {
      const double offset = centre - group.mean;
      group.variance += (squares + offset * (2 * sum + rows * offset)) * share;
    });
  }

  /// out = the normalised x·weight + bias + residual, which may be null; then a ReLU, if it
  /// `rectifies`.
  void forward(const T* x, const T* bias, const T* residual, bool rectifies, T* out) {
    has_gate_ = rectifies && residual == nullptr;
    forward_ = empty<T>({samples_, 4, channels_});
    for (Index sample = 0; sample < samples_; ++sample) {
      const ColumnAffine<T> columns = columns_of(forward_, sample);
      for_each_channel(sample, [&](Index group, Index c) {
        const double scale = weight_(c) * factor(group);
        columns.centre[c] = static_cast<T>(statistics[group].mean);
        columns.scale[c] = static_cast<T>(scale);
        columns.shift[c] = static_cast<T>(bias[c] - rounding_of_mean(group) * scale);
        columns.other_scale[c] = 1;
      });
    }
    map(x, forward_, residual, false, rectifies ? 0 : -infinity<T>, out);
  }

  /// Whether backward() sees to the ReLU, whose argument it computes again from x.
  [[nodiscard]] bool has_gate() const { return has_gate_; }

  /// Gives the gradients of the weight and the bias, and writes that of x unless `dx` is null. It
  /// may be `dy`.
  std::array<Tensor<T>, 2> backward(const T* x, const T* dy, T* dx) const {
    const Tensor<T> affine = forward_.clone();
    Tensor<T> moments(samples_ * blocks(), 2, channels_);
    for_each_block([&](Index block, Index offset, Index rows) {
      LLAS_DISPATCH(add_column_moments<T>)(
          rows, channels_, x + offset, &affine(block / blocks(), 0, 0), dy + offset, gate_of(block),
          &moments(block, 0, 0), &moments(block, 1, 0));
    });

    // The sums of dy and of dy times the normalised x: for each channel, and weighted for each
    // group.
    using Sums = std::array<double, 2>;
    std::vector<Sums> of_channels(channels_);
    std::vector<Sums> of_groups(statistics.size());
    for (Index sample = 0; sample < samples_; ++sample) {
      for_each_channel(sample, [&](Index group, Index c) {
        Sums sums{};
        for (Index block = sample * blocks(); block < (sample + 1) * blocks(); ++block)
          sums = {sums[0] + moments(block, 0, c), sums[1] + moments(block, 1, c)};
        sums[1] = (sums[1] - rounding_of_mean(group) * sums[0]) * factor(group);
        for (const int i : {0, 1}) {
          of_channels[c][i] += sums[i];
          if (is_measured_) of_groups[group][i] += weight_(c) * sums[i];
        }
      });
      const ColumnAffine<T> columns = columns_of(affine, sample);
      for_each_channel(sample, [&](Index group, Index c) {
        const double share = factor(group) / group_size();
        const double scale = -of_groups[group][1] * share * factor(group);
        columns.scale[c] = static_cast<T>(scale);
        columns.shift[c] =
            static_cast<T>(-of_groups[group][0] * share - rounding_of_mean(group) * scale);
        columns.other_scale[c] = static_cast<T>(weight_(c) * factor(group));
      });
    }
    if (dx != nullptr) map(x, affine, dy, true, -infinity<T>, dx);
    std::array gradients{empty<T>({channels_}), empty<T>({channels_})};
    for (Index c = 0; c < channels_; ++c) {
      gradients[0](c) = static_cast<T>(of_channels[c][1]);
      gradients[1](c) = static_cast<T>(of_channels[c][0]);
    }
    return gradients;
  }

 private:
  /// Few enough for sums in T, and enough to repay combining them.
  [[nodiscard]] Index block_rows() const {
    return at_most(at_least(32 * kilobyte / at_least(channels_, 1), 32), 512);
  }
  /// Of one sample.
  [[nodiscard]] Index blocks() const { return channels_ == 0 ? 0 : ceil_div(rows_, block_rows()); }
  [[nodiscard]] Range rows_of(Index block) const {
    return split_range(rows_, 1, blocks(), block % blocks());
  }

  [[nodiscard]] double group_size() const { return static_cast<double>(rows_ * group_width_); }
  [[nodiscard]] double factor(Index group) const {
    const double variance = statistics[group].variance;
    return 1 / __builtin_sqrt((is_measured_ && variance < 0 ? 0 : variance) + epsilon_);
  }
  [[nodiscard]] double rounding_of_mean(Index group) const {
    return statistics[group].mean - static_cast<T>(statistics[group].mean);
  }

  static ColumnAffine<T> columns_of(Tensor<T> affine, Index sample) {
    const Index channels = affine.shape(2);
    T* const first = affine.data() + sample * 4 * channels;
    return {first, first + channels, first + 2 * channels, first + 3 * channels};
  }

  [[nodiscard]] ReluGate<T> gate_of(Index block) const {
    if (!has_gate_) return {};
    return {&forward_(block / blocks(), 1, 0), &forward_(block / blocks(), 2, 0)};
  }

  /// Calls `visit(group, channel)`, where the groups are numbered across the samples.
  void for_each_channel(Index sample, const std::invocable<Index, Index> auto& visit) const {
    for (Index group = 0; group < groups_; ++group) {
      for (Index c = group * group_width_; c < (group + 1) * group_width_; ++c)
        visit(sample * groups_ + group, c);
    }
  }

  /// Calls `visit(block, offset of its first element, rows)` in parallel.
  void for_each_block(FunctionRef<void(Index, Index, Index)> visit) const {
    const int threads = threads_for_bytes(samples_ * rows_ * channels_ * bytes_of<T>);
    parallel_for(samples_ * blocks(), threads, [&](Index block) {
      visit(block, (block / blocks() * rows_ + rows_of(block).begin) * channels_,
            rows_of(block).size());
    });
  }

  void map(const T* x, const Tensor<T>& affine, const T* other, bool is_backward, T least,
           T* out) const {
    for_each_block([&](Index block, Index offset, Index rows) {
      LLAS_DISPATCH(map_columns<T>)(
          rows, channels_, x + offset, columns_of(affine, block / blocks()),
          other != nullptr ? other + offset : nullptr, is_backward ? gate_of(block) : ReluGate<T>{},
          least, out + offset);
    });
  }

  Index samples_;
  Index rows_;
  Index channels_;
  Index groups_;
  Index group_width_ = channels_ / at_least(groups_, 1);
  Tensor<T> weight_;
  double epsilon_;
  Tensor<T> forward_;  ///< A ColumnAffine for each sample.
  bool has_gate_ = false;
  bool is_measured_ = false;  ///< Whether the statistics depend on x.
};

}  // namespace llas::detail
