// Layers of random shapes, across the sizes at which work is split into blocks and among threads.
// Each is compared, in double and in float, with the same thing composed from plain operations.
#include "train/checks.hpp"

namespace testing {
namespace {

using Composed = std::function<V(const std::vector<V>&)>;

/// `layer` takes a vector of Vars of either type. Operands lie within 1 of `offset`.
void check_layer(const std::vector<Shape>& shapes, Random& random, const auto& layer,
                 const Composed& composed, double float_tolerance = 2e-5, float offset = 0) {
  std::vector<Var<float>> floats;
  std::vector<V> doubles;
  std::string text;
  for (const Shape& shape : shapes) {
    const Floats values = any_view<float>(shape, random).add_(floats.empty() ? offset : 0);
    floats.emplace_back(values);
    doubles.emplace_back(any_view<double>(shape, random).copy_(values));
    text += to_string(shape);
  }
  INFO(text);
  const std::vector<Doubles> expected = with_gradients(composed(doubles), doubles);
  const std::vector<Doubles> in_double = with_gradients(layer(doubles), doubles);
  const std::vector<Floats> in_float = with_gradients(layer(floats), floats);
  for (std::size_t i = 0; i < expected.size(); ++i) {
    CAPTURE(i);
    CHECK(error(in_double[i], expected[i]) < 1e-10);
    CHECK(error(in_float[i], expected[i]) < float_tolerance);
  }
}

V composed_silu(const V& x) { return x * sigmoid(x); }

V standardized(const V& x, const llas::Axes& axes) {
  const V centred = x - mean(x, axes, true);
  return centred / sqrt(mean(square(centred), axes, true) + 1e-5);
}

/// For each tap of a window, the pixels that it meets.
std::vector<V> taps(const V& x, nn::Extent2d kernel, const auto& options, double border) {
  const auto& [top, left, bottom, right] = options.padding;
  const V padded = pad(x, {{0, 0}, {0, 0}, {top, bottom}, {left, right}}, border);
  const auto along = [](const V& image, Index axis, Index tap, Index count, Index apart,
                        Index step) {
    return image.slice(axis, tap * apart, image.shape(axis) - (count - 1 - tap) * apart, step);
  };
  std::vector<V> all;
  for (Index i = 0; i < kernel.height; ++i) {
    const V rows =
        along(padded, 2, i, kernel.height, options.dilation.height, options.stride.height);
    for (Index j = 0; j < kernel.width; ++j) {
      all.push_back(along(rows, 3, j, kernel.width, options.dilation.width, options.stride.width));
    }
  }
  return all;
}

void check_convolution(const Shape& image, const Shape& filters, const nn::ConvOptions& options,
                       Random& random) {
  const auto layer = [&](const auto& x) {
    return nn::conv2d(x[0], x[1] / 4, x[2], options, {.activation = Activation::silu});
  };
  const auto composed = [&](const std::vector<V>& x) {
    const V windows = llas::stack(taps(x[0], {filters[2], filters[3]}, options, 0), 2);
    const Index height = windows.shape(3);
    const Index width = windows.shape(4);
    const V sums = matmul(x[1].reshape({options.groups, filters[0] / options.groups, -1}) / 4,
                          windows.reshape({image[0], options.groups, -1, height * width}));
    return composed_silu(sums.reshape({image[0], -1, height, width}) + x[2].reshape({-1, 1, 1}));
  };
  INFO("stride ", options.stride.height, " ", options.stride.width, ", dilation ",
       options.dilation.height, " ", options.dilation.width, ", padding ", options.padding.top, " ",
       options.padding.left, " ", options.padding.bottom, " ", options.padding.right);
  // Winograd's transform has 10 to 20 times the rounding error of a direct sum.
  check_layer({image, filters, {filters[0]}}, random, layer, composed,
              options.winograd == nn::Winograd::never ? 2e-5 : 1e-4);
}

nn::Padding2d any_padding(Random& random, Index most) {
  return {random.between(0, most), random.between(0, most), random.between(0, most),
          random.between(0, most)};
}

nn::Extent2d any_extent(Random& random, Index most) {
  return {random.between(1, most), random.between(1, most)};
}

TEST_CASE("large: linear layers of any shape") {
  Random random(1);
  const auto check = [&](Index rows, Index inputs, Index outputs) {
    check_layer(
        {{rows, inputs}, {outputs, inputs}, {outputs}, {rows, outputs}}, random,
        [](const auto& x) {
          return nn::linear(x[0], x[1], x[2], {.residual = &x[3], .activation = Activation::silu});
        },
        [](const std::vector<V>& x) {
          return composed_silu(matmul(x[0], x[1].transpose()) + x[2] + x[3]);
        });
  };
  for (int round = 0; round < 30; ++round) {
    const Shape shape{random.pick<Index>({1, 2, 7, 16, 33, 130}), random.between(1, 70),
                      random.pick<Index>({1, 3, 16, 17, 65})};
    check(shape[0], shape[1], shape[2]);
  }
  check(2100, 35, 19);
  check(9, 1100, 50);
  check(40, 20, 1100);
  check(260, 130, 270);
}

TEST_CASE("large: convolutions of any shape") {
  Random random(2);
  constexpr auto never = nn::Winograd::never;
  for (int round = 0; round < 60; ++round) {
    const auto groups = random.pick<Index>({1, 1, 1, 2, 3, 17});
    const Index inputs = groups == 17 ? 1 : random.pick<Index>({1, 2, 3, 8, 17});
    const Index outputs = groups == 17 ? 1 : random.pick<Index>({1, 2, 5, 16, 19});
    const nn::Extent2d kernel = any_extent(random, 4);
    const Shape image{random.between(1, 3), groups * inputs, random.between(7, 12),
                      random.between(7, 20)};
    check_convolution(image, {groups * outputs, inputs, kernel.height, kernel.width},
                      {.stride = any_extent(random, random.pick<Index>({1, 3})),
                       .dilation = any_extent(random, 2),
                       .padding = any_padding(random, 3),
                       .groups = groups,
                       .winograd = never},
                      random);
  }
  check_convolution({5, 3, 50, 47}, {20, 3, 5, 5}, {.stride = {2}, .padding = 2, .winograd = never},
                    random);
  check_convolution({2, 130, 9, 9}, {70, 130, 3, 3}, {.padding = 1, .winograd = never}, random);
  check_convolution({4, 40, 21, 23}, {40, 1, 3, 3}, {.padding = 1, .groups = 40, .winograd = never},
                    random);
  check_convolution({4, 40, 21, 23}, {33, 40, 1, 1}, {.winograd = never}, random);
}

TEST_CASE("large: Winograd's convolutions of any shape") {
  Random random(3);
  for (int round = 0; round < 25; ++round) {
    const Shape image{random.between(1, 3), random.pick<Index>({1, 3, 16, 17, 33}),
                      random.between(3, 14), random.between(3, 14)};
    const Shape filters{random.pick<Index>({1, 2, 16, 19, 40}), image[1], 3, 3};
    check_convolution(image, filters,
                      {.padding = any_padding(random, 3), .winograd = nn::Winograd::always},
                      random);
  }
  check_convolution({7, 16, 30, 33}, {24, 16, 3, 3}, {.padding = 1}, random);
  check_convolution({2, 130, 9, 9}, {70, 130, 3, 3}, {.padding = 1}, random);
}

TEST_CASE("large: pooling of any shape") {
  Random random(4);
  for (int round = 0; round < 25; ++round) {
    const Shape image = round == 0 ? Shape{6, 33, 30, 31}
                                   : Shape{random.between(1, 3), random.between(1, 35),
                                           random.between(5, 12), random.between(5, 12)};
    const nn::PoolOptions options{.kernel = {random.between(2, 3), random.between(2, 3)},
                                  .stride = any_extent(random, 3),
                                  .dilation = any_extent(random, 2),
                                  .padding = any_padding(random, 1),
                                  .count_include_pad = true};
    check_layer(
        {image}, random, [&](const auto& x) { return nn::max_pool2d(x[0], options); },
        [&](const std::vector<V>& x) {
          return max(llas::stack(taps(x[0], options.kernel, options, -2)), 0);
        });
    check_layer(
        {image}, random, [&](const auto& x) { return nn::avg_pool2d(x[0], options); },
        [&](const std::vector<V>& x) {
          return mean(llas::stack(taps(x[0], options.kernel, options, 0)), 0);
        });
  }
}

void check_row_norms(Index rows, Index width, Random& random, float offset = 0) {
  const std::vector<Shape> shapes{{rows, width}, {width}, {width}};
  check_layer(
      shapes, random, [](const auto& x) { return nn::layer_norm(x[0], x[1], x[2]); },
      [](const std::vector<V>& x) { return standardized(x[0], 1) * x[1] + x[2]; }, 2e-5, offset);
  check_layer(
      shapes, random, [](const auto& x) { return nn::rms_norm(x[0], x[1], 1e-5); },
      [](const std::vector<V>& x) {
        return x[0] / sqrt(mean(square(x[0]), 1, true) + 1e-5) * x[1];
      },
      2e-5, offset);
}

void check_channel_norms(const Shape& image, Index groups, Random& random, float offset = 0) {
  const std::vector<Shape> shapes{image, {image[1]}, {image[1]}, image};
  const auto finished = [](const V& y, const std::vector<V>& x) {
    return composed_silu(y * x[1].reshape({-1, 1, 1}) + x[2].reshape({-1, 1, 1}) + x[3]);
  };
  check_layer(
      shapes, random,
      [&](const auto& x) {
        return nn::group_norm(x[0], groups, x[1], x[2], 1e-5,
                              {.residual = &x[3], .activation = Activation::silu});
      },
      [&](const std::vector<V>& x) {
        return finished(standardized(x[0].reshape({image[0], groups, -1}), 2).reshape(image), x);
      },
      2e-5, offset);
  check_layer(
      shapes, random,
      [](const auto& x) {
        auto mean = zeros_like(x[1].value());
        auto variance = ones_like(mean);
        return nn::batch_norm(x[0], x[1], x[2], {mean, variance}, {},
                              {.residual = &x[3], .activation = Activation::silu});
      },
      [&](const std::vector<V>& x) { return finished(standardized(x[0], {0, 2, 3}), x); }, 2e-5,
      offset);
}

TEST_CASE("large: norms of any shape") {
  Random random(5);
  for (int round = 0; round < 20; ++round) {
    const Index rows = random.between(1, 70);
    check_row_norms(rows, random.between(4, 100), random);
    const Index groups = random.between(1, 5);
    check_channel_norms({random.between(1, 4), groups * random.between(1, 9), random.between(2, 9),
                         random.between(2, 9)},
                        groups, random);
  }
  check_row_norms(3000, 40, random);
  check_row_norms(5, 5000, random);
  check_channel_norms({5, 18, 37, 39}, 3, random);
  check_channel_norms({3, 1100, 2, 3}, 4, random);
  check_channel_norms({2, 1, 200, 190}, 1, random);
}

TEST_CASE("a large offset costs the norms no digits") {
  Random random(6);
  check_row_norms(5, 50, random, 1000);
  check_channel_norms({3, 6, 5, 7}, 2, random, 1000);
}

TEST_CASE("large: attention of any shape") {
  Random random(7);
  const auto check = [&](Index queries, Index keys, Index width, bool causal, bool is_masked) {
    const Tensor<bool> everywhere = llas::full<bool>({queries, keys}, true);
    const Tensor<bool> mask = is_masked ? noise({queries, keys}, 1) > -0.5 : everywhere;
    const Indices last_seen = llas::arange(queries).unsqueeze(1) + (causal ? keys - queries : keys);
    const Doubles seen = mask.astype<double>() * (llas::arange(keys) <= last_seen).astype<double>();
    INFO("causal ", causal, ", masked ", is_masked);
    check_layer(
        {{2, queries, width}, {keys, width}, {2, keys, width + 1}}, random,
        [&](const auto& x) {
          return nn::attention(3 * x[0], x[1], x[2],
                               {.mask = is_masked ? &mask : nullptr, .causal = causal});
        },
        [&](const std::vector<V>& x) {
          const V scores = matmul(3 * x[0], x[1].transpose()) / std::sqrt(width);
          return matmul(softmax(scores + (seen - 1) * 1000, -1) * seen, x[2]);
        });
  };
  for (int round = 0; round < 25; ++round) {
    const Shape shape{random.between(1, 70), random.between(1, 70), random.between(1, 40)};
    check(shape[0], shape[1], shape[2], round % 2 == 0, round % 3 == 0);
  }
  check(410, 410, 16, true, false);
  check(403, 530, 8, true, true);
  check(530, 403, 8, true, false);
  check(420, 401, 8, false, false);
  check(3, 1100, 70, false, true);
}

TEST_CASE("large: embeddings and cross-entropy of any shape") {
  Random random(8);
  for (const Shape& shape : {Shape{1, 1}, {3, 17}, {70, 10}, {5000, 3}, {300, 257}, {3, 20'011}}) {
    const Index rows = shape[0];
    const Indices classes = labels({rows}, shape[1]);
    check_layer(
        {shape}, random,
        [&](const auto& x) {
          return train::cross_entropy(8 * x[0], classes, {.label_smoothing = 0.25}) * rows;
        },
        [&](const std::vector<V>& x) {
          const V logs = log_softmax(8 * x[0]);
          return -0.75 * sum(take_along_axis(logs, classes.unsqueeze(1), 1)) -
                 0.25 * sum(mean(logs, 1));
        });
    const Indices indices = labels({2, rows}, rows).transpose();
    check_layer(
        {shape}, random, [&](const auto& x) { return nn::embedding(indices, x[0]); },
        [&](const std::vector<V>& x) { return x[0][indices]; });
  }
}

TEST_CASE("rotary positions far into a text keep their digits in float") {
  Random random(9);
  for (const bool interleaved : {false, true}) {
    const nn::RotaryOptions options{.first = 100'000, .interleaved = interleaved};
    const auto layer = [&](const auto& x) { return nn::rotary(x[0], 2, options); };
    check_layer({{2, 5, 76}}, random, layer, layer);
  }
}

}  // namespace
}  // namespace testing
