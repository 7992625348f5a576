#include "support/tensors.hpp"

namespace testing {
namespace {

using llas::nn::ConvOptions;
using llas::nn::ImageLayout;

/// The direct sum, on NCHW and OIHW.
Tensor<double> direct_conv(const Tensor<double>& x, const Tensor<double>& w, const ConvOptions& o) {
  const auto outputs = [&](int axis, Index pads, Index dilation, Index stride) {
    return (x.shape(axis) + pads - (w.shape(axis) - 1) * dilation - 1) / stride + 1;
  };
  Tensor<double> y(x.shape(0), w.shape(0),
                   outputs(2, o.padding.top + o.padding.bottom, o.dilation.height, o.stride.height),
                   outputs(3, o.padding.left + o.padding.right, o.dilation.width, o.stride.width));
  for_each_index(y.shape(), [&](const Shape& at) {
    const Index first = at[1] / (w.shape(0) / o.groups) * w.shape(1);
    for (Index tap = 0; tap < w.shape(2) * w.shape(3); ++tap) {
      const Index i = tap / w.shape(3);
      const Index j = tap % w.shape(3);
      const Index row = at[2] * o.stride.height + i * o.dilation.height - o.padding.top;
      const Index col = at[3] * o.stride.width + j * o.dilation.width - o.padding.left;
      if (row < 0 || row >= x.shape(2) || col < 0 || col >= x.shape(3)) continue;
      for (Index c = 0, channels = w.shape(1); c < channels; ++c) {
        y(at[0], at[1], at[2], at[3]) += x(at[0], first + c, row, col) * w(at[1], c, i, j);
      }
    }
  });
  return y;
}

struct ConvCase {
  ConvOptions options;
  Shape input;
  Shape filters;
};

/// In turn: anything, pointwise, Winograd and depthwise.
ConvCase any_conv(int round, Random& random) {
  const auto up_to = [&](Index most) { return random.between(1, most); };
  const int kind = round % 4;
  ConvOptions options{.winograd = llas::nn::Winograd::always};
  if (kind != 1) options.padding = {up_to(4) - 1, up_to(3) - 1, up_to(2) - 1, up_to(3) - 1};
  if (kind == 0 || (kind == 3 && random.coin())) {
    options.stride = {up_to(3), up_to(2)};
    options.dilation = {up_to(2), up_to(2)};
  }
  options.groups = kind == 3 ? random.pick<Index>({1, 3, 21}) : kind == 2 ? 1 : up_to(2);
  const Index inputs = kind == 3 ? 1 : round == 0 ? 200 : up_to(18);
  const Index outputs = options.groups * (kind == 3 ? 1 : up_to(18));
  const auto side = [&] { return kind == 1 ? 1 : kind == 2 || round == 0 ? 3 : up_to(5); };
  const Index height = side();
  return {options,
          {up_to(2), inputs * options.groups, 8 + up_to(4), 8 + up_to(kind == 3 ? 40 : 9)},
          {outputs, inputs, height, side()}};
}

TEST_CASE_TEMPLATE("convolution equals the direct sum", T, float, double) {
  Random random(1);
  for (int round = 0; round < 48; ++round) {
    ConvCase test = any_conv(round, random);
    INFO("round ", round, ": ", test.input, " by ", test.filters);
    const auto x = any_view<T>(test.input, random);
    const auto w = any_view<T>(test.filters, random);
    const auto bias = any_view<T>({w.shape(0)}, random);
    const auto plain =
        direct_conv(x.template astype<double>(), w.template astype<double>(), test.options) +
        bias.reshape({-1, 1, 1});
    const double tolerance = (round % 4 == 2 ? 1000 : 200) * std::numeric_limits<T>::epsilon();
    require_values(llas::nn::conv2d(x, w, bias, test.options), plain, tolerance);

    test.options.layout = ImageLayout::nhwc;
    const auto residual = any_view<T>(plain.permute({0, 2, 3, 1}).shape(), random);
    const llas::nn::Conv2d layer(w.permute({2, 3, 1, 0}), bias, test.options);
    require_values(layer(x.permute({0, 2, 3, 1}), {&residual, llas::Activation::relu6}),
                   llas::clamp(plain.permute({0, 2, 3, 1}) + residual, 0, 6), tolerance);
  }
}

TEST_CASE_TEMPLATE("every activation follows wide and depthwise filters", T, float, double) {
  using enum llas::Activation;
  Random random(7);
  for (int round = 0; round < 24; ++round) {
    const bool is_depthwise = round % 3 != 0;
    const Index side = is_depthwise ? random.pick<Index>({3, 3, 5, 7}) : 1;
    const Index channels = round == 0 ? 900 : round == 1 ? 203 : random.between(16, 40);
    const Index outputs = is_depthwise ? channels : random.between(1, 150);
    const auto pad = [&] { return random.between(0, side / 2); };
    const ConvOptions options{
        .stride = {random.between(1, 3), side == 3 ? random.between(1, 2) : 1},
        .padding = {3 * pad(), pad(), pad(), pad()},
        .groups = is_depthwise ? channels : 1};
    auto x = any_view<T>({round == 4 ? 2 : 1, channels, is_depthwise ? 17 : 3,
                          random.between(14, is_depthwise ? 24 : 16)},
                         random)
                 .clone();
    x(0, 5, 2, 3) = NAN;
    const auto w = any_view<T>({outputs, channels / options.groups, side, side}, random);
    const auto bias = any_view<T>({outputs}, random);
    const auto plain =
        direct_conv(x.template astype<double>(), w.template astype<double>(), options) +
        bias.reshape({-1, 1, 1});
    const auto residual = any_view<T>(plain.shape(), random);
    const llas::nn::Conv2d layer(w, bias, options);
    const double tolerance = 400 * std::numeric_limits<T>::epsilon();
    INFO("round ", round, ": ", x.shape(), " by ", w.shape());
    require_values(layer(x), plain, tolerance);
    require_values(layer(x, {.activation = relu6}), llas::clamp(plain, 0, 6), tolerance);
    require_values(layer(x, {&residual, relu}), llas::maximum(plain + residual, 0), tolerance);
    require_values(layer(x, {.activation = silu}), plain / (1 + llas::exp(-plain)), tolerance);
  }
}

TEST_CASE("planes of colour are convolved as their pixels are") {
  Random random(8);
  const auto planes = any_view<float>({2, 4, 9, 23}, random).clone().slice(1, 1);
  const auto pixels = planes.permute({0, 2, 3, 1}).contiguous().permute({0, 3, 1, 2});
  const llas::nn::Conv2d layer(any_view<float>({5, 3, 2, 2}, random));
  CHECK(llas::all(layer(planes) == layer(pixels)));
}

TEST_CASE("an outlier moves only the outputs whose windows hold it") {
  Random random(5);
  const auto w = any_view<float>({32, 32, 3, 3}, random).clone();
  w.select(1, 7).zero_();  // a pruned channel
  const auto clean = any_view<float>({1, 32, 11, 14}, random);
  const ConvOptions options{.padding = 1};
  const llas::nn::Conv2d layer(w, {}, options);
  const auto exact = direct_conv(clean.astype<double>(), w.astype<double>(), options);
  const double usual_error = llas::max(llas::abs(layer(clean) - exact));
  // Ordinary data must still take the transform, whose roundings are not those of the direct sum.
  const auto direct =
      llas::nn::conv2d<float>(clean, w, {}, {.padding = 1, .winograd = llas::nn::Winograd::never});
  CHECK(llas::mean(layer(clean) == direct) < 0.2);

  for (const float outlier : {10.F, 30.F, 1e2F, 1e3F, 1e6F, 1e37F, -3e38F, INFINITY, NAN}) {
    for (const Index channel : {3, 7, 31}) {
      const Index row = random.between(0, 10);
      const Index col = random.between(0, 13);
      INFO(outlier, " at ", channel, ", ", row, ", ", col);
      auto x = clean.clone();
      x(0, channel, row, col) = outlier;
      const auto y = layer(x);
      const auto holds = (llas::abs(llas::arange(11) - row) <= 1).unsqueeze(1) &
                         (llas::abs(llas::arange(14) - col) <= 1);
      CHECK(llas::max(llas::where(holds, 0, llas::abs(y - exact))) <= 4 * usual_error);
      const auto expected = direct_conv(x.astype<double>(), w.astype<double>(), options);
      require_values(llas::where(holds, y, 0), llas::where(holds, expected, 0), 1e-4);
    }
  }
}

TEST_CASE("an outlier among values whose squares underflow moves no other output") {
  Random random(6);
  const auto w = any_view<float>({16, 16, 3, 3}, random).clone();
  auto x = any_view<float>({1, 16, 8, 8}, random) * 1e-30F;
  x(0, 2, 3, 3) = 1e-24F;
  const ConvOptions options{.padding = 1};
  const auto errors = llas::abs(llas::nn::conv2d<float>(x, w, {}, options) -
                                direct_conv(x.astype<double>(), w.astype<double>(), options));
  errors.slice(2, 2, 5).slice(3, 2, 5).zero_();
  CHECK(llas::max(errors) < 1e-33);
}

TEST_CASE("the mean of a window does not overflow") {
  const auto x = llas::full({1, 3, 32, 32}, -3e38F);
  for (const Index side : {2, 3, 32}) {
    CHECK(llas::all(llas::nn::avg_pool2d(x, {.kernel = {side}}) == -3e38F));
  }
  CHECK(llas::all(llas::nn::global_avg_pool(x) == -3e38F));
}

TEST_CASE("the sum over a large window keeps its digits") {
  auto x = llas::full({1, 2, 224, 224}, -1000.1F);
  x(0, 1, 3, 3) = INFINITY;
  require_values(llas::nn::avg_pool2d(x, {.kernel = {224}}).flatten(), {-1000.1F, INFINITY}, 5e-7);
  require_values(
      llas::nn::conv2d<float>(x, llas::ones({2, 1, 224, 224}), {}, {.groups = 2}).flatten(),
      {-1000.1F * 224.0 * 224, INFINITY}, 5e-7);
}

TEST_CASE("transposed convolution is the adjoint of convolution") {
  Random random(2);
  for (int round = 0; round < 16; ++round) {
    const ConvCase test = any_conv(round, random);
    const auto x = any_view<double>(test.input, random);
    const auto w = any_view<double>(test.filters, random);
    const auto y = direct_conv(x, w, test.options);
    const auto gradient = any_view<double>(y.shape(), random);
    const auto back = llas::nn::conv_transpose2d<double>(gradient, w, {}, test.options, {2, 2})
                          .slice(2, 0, x.shape(2))
                          .slice(3, 0, x.shape(3));
    CHECK(llas::sum(back * x) == doctest::Approx(llas::sum(y * gradient)).epsilon(1e-10));
  }
}

TEST_CASE("integer convolution is exact, with zero points") {
  Random random(3);
  for (int round = 0; round < 12; ++round) {
    const ConvCase test = any_conv(round, random);
    const auto x = (any_view<double>(test.input, random) * 128 + 128).astype<std::uint8_t>();
    const auto w = (any_view<double>(test.filters, random) * 128 + 128).astype<std::uint8_t>();
    const auto zeros = llas::arange<int>(w.shape(0)) + 100;
    const llas::nn::Conv2dInt8 layer(w, llas::full({w.shape(0)}, 7), test.options,
                                     zeros.astype<std::uint8_t>());
    require_values(layer(x, 9),
                   direct_conv(x - 9.0, w * 1.0 - zeros.reshape({-1, 1, 1, 1}), test.options) + 7);
    const auto scales = (llas::arange<float>(w.shape(0)) + 1) / 4096;
    const auto levels = llas::round(layer(x, 9).astype<float>() * scales.reshape({-1, 1, 1})) - 3;
    require_values(layer(x, 9, scales, std::int8_t{-3}),
                   llas::clamp(levels, -128, 127).astype<double>());
  }
  const auto one = llas::ones<std::int8_t>({1, 1, 1});
  require_values(llas::nn::Conv2dInt8(one)(one * 5, 1), {{{4}}});
  require_values(llas::nn::Conv2dInt8(one, {1000}, {}, {-2})(one * 5, 1), {{{1012}}});
}

TEST_CASE("rows are convolved and pooled as ONNX defines") {
  const auto x = llas::arange<float>(1, 5).reshape({1, 1, 4});
  const auto ones = llas::ones({1, 1, 2});
  require_values(llas::nn::conv2d<float>(x, ones, {}, {.padding = {0, 0, 0, 1}}), {{{3, 5, 7, 4}}});
  llas::nn::PoolOptions options{.kernel = {3}, .stride = {2}, .padding = 1, .ceil_mode = true};
  require_values(llas::nn::avg_pool2d(x, options), {{{1.5, 3, 4}}});
  require_values(llas::nn::max_pool2d(-x, options), {{{-1, -2, -4}}});
  options.count_include_pad = true;
  require_values(llas::nn::avg_pool2d(x, options), {{{1, 3, 2}}});
  require_values(llas::nn::global_avg_pool(x), {{{2.5}}});
  require_values(llas::nn::batch_norm<float>(x, {6}, {1}, {2}, {3}, 1), {{{-2, 1, 4, 7}}});
  CHECK_THROWS_WITH(llas::nn::conv2d(x, llas::ones({1, 2, 2})),
                    "conv2d: shape (1, 1, 4) does not have the filters' 2 channels");
  CHECK_THROWS_WITH(llas::nn::conv2d(x, llas::ones({1, 1, 5})),
                    "conv2d: a window of 5 does not fit in 4 pixels");
  CHECK_THROWS_AS(llas::nn::conv2d<float>(x, ones, {}, {.stride = {1, 0}}), llas::Error);
}

TEST_CASE("rows and images do not take each other's filters") {
  const auto row = llas::ones({1, 1, 4});
  const auto image = llas::ones({1, 1, 1, 4});
  CHECK_THROWS_WITH(llas::nn::conv2d<float>(row, image, {}, {.padding = 1}),
                    "conv2d: shape (1, 1, 4) does not have the filters' 4 axes");
  CHECK_THROWS_WITH(llas::nn::conv_transpose2d(image, row),
                    "conv_transpose2d: shape (1, 1, 1, 4) does not have the filters' 3 axes");
  CHECK_THROWS_WITH(llas::nn::Conv2dInt8(row.astype<std::int8_t>())(image.astype<std::int8_t>(), 0),
                    "conv2d: shape (1, 1, 1, 4) does not have the filters' 3 axes");
}

TEST_CASE("one or two numbers pad both ends of an axis") {
  const auto shape_of = [](const llas::Shape& x, const llas::Shape& w,
                           llas::nn::Padding2d padding) {
    return llas::nn::conv2d<float>(llas::ones(x), llas::ones(w), {}, {.padding = padding}).shape();
  };
  CHECK(shape_of({1, 1, 8, 8}, {1, 1, 3, 3}, 1) == llas::Shape{1, 1, 8, 8});
  CHECK(shape_of({1, 1, 8, 8}, {1, 1, 3, 3}, {1, 2}) == llas::Shape{1, 1, 8, 10});
  CHECK(shape_of({1, 1, 8}, {1, 1, 3}, 1) == llas::Shape{1, 1, 8});
}

TEST_CASE("pooling reduces each window of an image") {
  Random random(4);
  const auto x = any_view<float>({2, 19, 6, 15}, random);
  const auto windows = x.reshape({2, 19, 3, 2, 5, 3});
  require_values(llas::nn::max_pool2d(x, {.kernel = {2, 3}}),
                 llas::max(windows, {3, 5}).astype<double>());
  require_values(llas::nn::avg_pool2d(x, {.kernel = {2, 3}}),
                 llas::mean(windows.astype<double>(), {3, 5}), 1e-6);
}

TEST_CASE("resizing interpolates between the cells' centres") {
  const Tensor<float> x{{0, 4, 16}};
  require_values(llas::nn::resize(x, 1, 6), {{0, 1, 3, 7, 13, 16}});
  require_values(llas::nn::resize(x.transpose(), 0, 2, {.filter = llas::nn::Filter::nearest}),
                 {{0}, {16}});
}

TEST_CASE("a pool hands a dead tensor's memory to the next") {
  Tensor<float> survivor;
  {
    const llas::TensorPool::Scope scope{llas::TensorPool()};
    const float* memory = llas::zeros({100000}).data();
    survivor = llas::ones({90000});
    CHECK(survivor.data() == memory);
    CHECK(llas::zeros({90000}).data() != memory);
  }
  CHECK(llas::sum(survivor) == 90000);
}

}  // namespace
}  // namespace testing
