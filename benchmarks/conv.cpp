// llas-bench conv. peers/tensor.py times the same layers in PyTorch.
#include "blas/workload.hpp"
#include "commands.hpp"
#include "llas/llas.hpp"

namespace bench {
namespace {

/// A layer on one square NHWC image, padded so that stride 1 keeps its size.
class ConvProblem {
 public:
  using Image = llas::Tensor<float>;

  explicit ConvProblem(const std::vector<Index>& extents)
      : stride_(extents[4]), groups_(extents[5]) {
    llas::Generator generator(1);
    x_ = llas::randn({1, extents[0], extents[0], extents[1]}, generator);
    w_ = llas::randn({extents[3], extents[3], extents[1] / groups_, extents[2]}, generator);
  }

  [[nodiscard]] std::function<Image()> layer(llas::nn::Winograd winograd) const {
    const llas::nn::Conv2d conv(w_, {},
                                {.stride = {stride_, stride_},
                                 .padding = {pad(), pad(), pad(), pad()},
                                 .groups = groups_,
                                 .layout = llas::nn::ImageLayout::nhwc,
                                 .winograd = winograd});
    return [conv, x = x_, pool = llas::TensorPool()] {
      const llas::TensorPool::Scope reuse(pool);
      return conv(x);
    };
  }

  [[nodiscard]] Image direct_loop() const {
    Image y(1, side(), side(), outputs());
    for (Index i = 0; i < side() * side(); ++i) {
      for (Index channel = 0; channel < outputs(); ++channel) {
        float sum = 0;
        for_each_term(i, channel, [&](float x, float w) { sum += x * w; });
        y.data()[i * outputs() + channel] = sum;
      }
    }
    return y;
  }

  [[nodiscard]] double error_of(const Image& y) const {
    return sampled_error(side() * side(), outputs(), [&](Index i, Index channel) {
      std::vector<long double> terms;
      for_each_term(i, channel, [&](long double x, float w) { terms.push_back(x * w); });
      return sum_error(y.data()[i * outputs() + channel], std::ssize(terms),
                       [&](Index p) { return terms[p]; });
    });
  }

  [[nodiscard]] double flops() const {
    return 2 * static_cast<double>(side() * side() * w_.size());
  }

 private:
  [[nodiscard]] Index pad() const { return w_.shape(0) / 2; }
  [[nodiscard]] Index side() const { return (x_.shape(1) + 2 * pad() - w_.shape(0)) / stride_ + 1; }
  [[nodiscard]] Index outputs() const { return w_.shape(3); }

  void for_each_term(Index pixel, Index channel, const auto& visit) const {
    const Index kernel = w_.shape(0);
    const Index inputs = w_.shape(2);
    const Index size = x_.shape(1);
    const Index first = channel / (outputs() / groups_) * inputs;
    const Index top = pixel / side() * stride_ - pad();
    const Index left = pixel % side() * stride_ - pad();
    for (Index i = std::max<Index>(-top, 0); i < std::min(kernel, size - top); ++i) {
      for (Index j = std::max<Index>(-left, 0); j < std::min(kernel, size - left); ++j) {
        for (Index c = 0; c < inputs; ++c)
          visit(x_(0, top + i, left + j, first + c), w_(i, j, c, channel));
      }
    }
  }

  Index stride_;
  Index groups_;
  Image x_;
  Image w_;
};

}  // namespace

void run_conv(Runner& runner, const Options& options) {
  // From ResNet-50 and MobileNets, and a blur of an RGB picture.
  const std::vector<std::string> usual{
      "224x3x64x7x2x1",   "56x64x256x1x1x1",    "56x64x64x3x1x1",     "56x128x128x3x2x1",
      "14x256x256x3x1x1", "56x144x144x3x1x144", "28x240x240x5x1x240", "512x3x3x5x1x3"};
  for (const std::string& shape : options.shapes.empty() ? usual : options.shapes) {
    const std::vector<Index> extents = parse_extents(shape);
    if (extents.size() != 6)
      throw std::runtime_error("the shape '" + shape + "' is not six numbers");
    const ConvProblem problem(extents);
    const auto time = [&](const char* variant, int threads,
                          const std::function<ConvProblem::Image()>& convolve) {
      const double error = problem.error_of(convolve());
      require_correct(shape, error);
      runner.time({.routine = "conv",
                   .variant = variant,
                   .size = shape,
                   .threads = threads,
                   .flops = problem.flops(),
                   .peak_flops = runner.peak("f32", threads),
                   .error = error},
                  loop_of([&] { keep(convolve()); }));
    };
    const auto layer = problem.layer(llas::nn::Winograd::automatic);  // checks the shape
    time("loop", 1, [&] { return problem.direct_loop(); });
    for (const int threads : options.threads) {
      if (extents[3] == 3 && extents[4] == 1 && extents[5] == 1)
        time("no-winograd", threads, problem.layer(llas::nn::Winograd::never));
      time("llas", threads, layer);
    }
  }
}

}  // namespace bench
