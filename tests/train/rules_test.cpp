// Every layer function and loss against PyTorch and against finite differences.
#include "train/rules.hpp"

namespace testing {
namespace {

std::vector<V> leaves(const std::vector<Doubles>& values) { return {values.begin(), values.end()}; }

Doubles channels_last(const Doubles& x) {
  return x.rank() < 3 ? x : llas::moveaxis(llas::moveaxis(x, 1, -1).clone(), -1, 1);
}

/// The result and the gradients, with the operands and the upstream gradient laid out by `arrange`.
std::vector<Doubles> evaluate(const Rule& rule, const std::function<Doubles(Doubles)>& arrange) {
  std::vector<V> x;
  for (const Doubles& operand : rule.operands()) x.emplace_back(arrange(operand));
  V y = rule(x);
  const Doubles result = y.value().clone();
  const Doubles upstream = arrange(noise(y.shape(), 0));
  std::vector<Doubles> all = vjp(std::move(y), upstream, x);
  all.insert(all.begin(), result);
  CHECK(same_bits(upstream, noise(result.shape(), 0)));
  CHECK(same_bits(copies_of(x), rule.operands()));
  return all;
}

TEST_CASE("results and gradients are PyTorch's, however the operands lie in memory") {
  Random random(1);
  const auto strided = [&](const Doubles& x) {
    return any_view<double>(x.shape(), random).copy_(x);
  };
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const Doubles expected = pytorch(rule.name());
    CHECK(error(digest(evaluate(rule, std::identity())), expected) < 1e-12);
    CHECK(error(digest(evaluate(rule, channels_last)), expected) < 1e-12);
    CHECK(error(digest(evaluate(rule, strided)), expected) < 1e-12);
    CHECK(error(digest(evaluate(rule, strided)), expected) < 1e-12);
  }
}

TEST_CASE("large: gradients agree with finite differences on strided and broadcast operands") {
  Random random(2);
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const auto expanded = [&](std::vector<V> x) {
      for (std::size_t i = 0; i < x.size(); ++i) x[i] = x[i].expand(rule.shapes[i]);
      return rule(x);
    };
    for (const bool broadcasts : {false, true}) {
      std::vector<Doubles> inputs;
      for (const Shape& whole : rule.shapes) {
        Shape shape = broadcasts ? any_broadcast_source(whole, random) : whole;
        while (shape.numel() > 125) shape[random.between(0, shape.rank() - 1)] = 1;
        inputs.push_back(any_view<double>(shape, random));
      }
      CHECK(llas::gradcheck(expanded, inputs).report == "");
    }
  }
}

TEST_CASE("second derivatives are right, or are refused by name") {
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const auto gradient = [&](const std::vector<V>& x) {
      std::vector<V> parts = differentiable_grad(sum(sin(rule(x))), x);
      for (V& part : parts) part = part.flatten();
      return llas::concat(parts);
    };
    if (rule.refused_name().empty()) {
      CHECK(llas::gradcheck(gradient, rule.operands()).report == "");
    } else {
      const std::string message = rule.refused_name() + " has no second derivative";
      CHECK_REFUSED(message.c_str(), gradient(leaves(rule.operands())));
    }
  }
}

TEST_CASE("frozen operands change neither the result nor the other gradients") {
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const std::vector<V> x = leaves(rule.operands());
    const V y = rule(x);
    const std::vector<Doubles> expected = with_gradients(y, x);
    CHECK(same_bits(with_gradients(y, x), expected));  // the first pass used nothing up

    std::vector<V> frozen = x;
    for (V& operand : frozen) operand = detach(operand);
    CHECK(!rule(frozen).requires_grad());
    CHECK(error(rule(frozen).value(), expected[0]) < 1e-12);
    for (std::size_t i = 0; i < x.size(); ++i) {
      CAPTURE(i);
      frozen[i] = x[i];
      CHECK(error(with_gradients(rule(frozen), {x[i]})[1], expected[i + 1]) < 1e-12);
      CHECK(error(with_gradients(y, {x[i]})[1], expected[i + 1]) < 1e-12);
      frozen[i] = detach(x[i]);
    }
    const llas::NoGrad scope;
    CHECK(error(rule(x).value(), expected[0]) < 1e-12);
  }
}

TEST_CASE("an upstream gradient may be broadcast, and shared with another branch") {
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const std::vector<V> x = leaves(rule.operands());
    const V y = rule(x);
    const Doubles of_ones = digest(vjp(y, llas::ones<double>(y.shape()), x));
    CHECK(error(digest(grad(sum(y), x)), of_ones) < 1e-12);
    const Doubles weights = noise(y.shape(), 0);
    CHECK(error(digest(grad(sum((rule(x) + rule(x)) * weights), x)),
                digest(vjp(y, 2 * weights, x))) < 1e-12);
  }
}

TEST_CASE("an operand that changes before the backward pass never gives a wrong gradient") {
  for (const Rule& rule : rules()) {
    INFO(rule.name());
    const std::vector<V> x = leaves(rule.operands());
    const V y = rule(x);
    const Doubles upstream = noise(y.shape(), 0);
    const std::vector<Doubles> expected = vjp(y, upstream, x);
    for (std::size_t i = 0; i < x.size(); ++i) {
      CAPTURE(i);
      x[i].value() *= -2;
      try {
        CHECK(same_bits(vjp(y, upstream, x), expected));
      } catch (const llas::Error& refusal) {
        CHECK(doctest::String(refusal.what()) == doctest::Contains("has changed"));
      }
      x[i].value() /= -2;
    }
  }
}

TEST_CASE("a weight that changes before the backward pass is an error") {
  const V x(noise({2, 4, 3, 4}, 1));
  const V matrix(noise({4, 4}, 2));
  // In a module's order. Other filters are copied, so a change cannot reach their rule.
  const V filters(noise({3, 3, 4, 4}, 3).permute({3, 2, 0, 1}));
  const V scale(noise({4}, 4));
  const auto refuses = [&](const V& y, const V& weight) {
    *weight.value().begin() += 1e-9;
    CHECK_REFUSED("has changed", grad(sum(y), {x, weight}));
  };
  refuses(nn::linear(x, matrix, {}), matrix);
  refuses(nn::conv2d(x, filters, {}), filters);
  refuses(nn::conv2d(x, filters, {}, {.winograd = nn::Winograd::always}), filters);
  refuses(nn::layer_norm(x, scale, {}), scale);
  refuses(nn::rms_norm(x, scale, 1e-5), scale);
  refuses(nn::group_norm(x, 2, scale, {}), scale);
  refuses(batch_normed(x, scale, {}, true), scale);
}

TEST_CASE("labels, masks and statistics that change later never give a wrong gradient") {
  const V x(noise({3, 3}, 1));
  const auto check = [&](const V& y, const std::function<void()>& change) {
    const Doubles expected = with_gradients(y, {x})[1];
    change();
    try {
      CHECK(same_bits(with_gradients(y, {x})[1], expected));
    } catch (const llas::Error& refusal) {
      CHECK(doctest::String(refusal.what()) == doctest::Contains("has changed"));
    }
  };
  Indices indices{0, 2, 2};
  Doubles weights{1, 2, 3};
  Doubles bias = noise({3, 3}, 2);
  Tensor<bool> mask = bias > 0;
  Tensor<bool> real = indices > 0;
  check(nn::embedding(indices, x), [&] { indices(0) = 1; });
  check(train::cross_entropy(x, indices), [&] { indices(1) = 0; });
  check(train::cross_entropy(x, indices, {.class_weights = weights}), [&] { weights(0) = 5; });
  check(nn::attention(x, x, x, {.bias = &bias}), [&] { bias *= 2; });
  check(nn::attention(x, x, x, {.mask = &mask}), [&] { mask.fill_(true); });
  check(nn::attention(x, x, x, {.key_mask = &real}), [&] { real.fill_(true); });
  Doubles mean(3);
  check(nn::batch_norm(x, x[0], x[1], {mean, weights}, {.training = false}), [&] {
    mean += 1;
    weights *= 2;
  });
}

TEST_CASE("kinks, ties and extremes follow PyTorch") {
  const V x(Doubles{-800, -40, -3, 0, 3, 6, 40, 800});
  const auto check = [](const V& y, const V& input, const Doubles& expected) {
    require_values(digest(with_gradients(y, {input})), expected, 1e-12);
  };
  using enum Activation;
  const auto check_activation = [&](Activation activation, const Doubles& expected) {
    CAPTURE(static_cast<int>(activation));
    check(nn::activate(x, activation), x, expected);
    check(nn::linear(x, V(llas::eye<double>(8)), {}, {.activation = activation}), x, expected);
  };
  check_activation(relu, pytorch("differentiate(relu, KINKS)"));
  check_activation(relu6, pytorch("differentiate(relu6, KINKS)"));
  check_activation(hard_swish, pytorch("differentiate(hard_swish, KINKS)"));
  check_activation(gelu, pytorch("differentiate(gelu, KINKS)"));
  check_activation(gelu_tanh, pytorch("differentiate(gelu_tanh, KINKS)"));
  check_activation(quick_gelu, pytorch("differentiate(quick_gelu, KINKS)"));
  check_activation(silu, pytorch("differentiate(silu, KINKS)"));

  check(train::cross_entropy(x, llas::full<Index>({}, 0)), x,
        pytorch("differentiate(cross_entropy, KINKS, tensor(0))"));
  check(train::binary_cross_entropy_with_logits(x, llas::full<double>({8}, 0.25)), x,
        pytorch("differentiate(binary_cross_entropy_with_logits, KINKS, full([8], 0.25))"));
  const V certain(Doubles{0, 0, 1, 1});
  require_values(train::binary_cross_entropy(certain, Doubles{0, 1, 0, 1}).value(),
                 pytorch("binary_cross_entropy(tensor([0.0, 0, 1, 1]), tensor([0.0, 1, 0, 1]))"));
  CHECK(
      all(isfinite(grad(train::binary_cross_entropy(certain, Doubles{0, 1, 0, 1}), {certain})[0])));
  const V excluded(Doubles{{1, -HUGE_VAL, 2}});
  check(train::cross_entropy(excluded, Indices{2}), excluded,
        pytorch("differentiate(cross_entropy, tensor([[1, -inf, 2]]), tensor([2]))"));

  const V ties(labels({2, 19, 5, 6}, 2).astype<double>());
  check(nn::max_pool2d(ties), ties,
        pytorch("differentiate(max_pool2d, labels([2, 19, 5, 6], 2).double(), 2)"));
  check(nn::max_pool2d(ties, {.kernel = {3}, .stride = {1}, .padding = 1}), ties,
        pytorch("differentiate(max_pool2d, labels([2, 19, 5, 6], 2).double(), 3, 1, 1)"));
}

TEST_CASE("NaN is never swallowed on its way to the loss") {
  Doubles values = noise({1, 2, 2, 2}, 1);
  values(0, 1, 0, 1) = NAN;
  const V x(values);
  const V scale(Doubles{1, 1});
  CHECK(std::isnan(sum(nn::relu(x)).item()));
  CHECK(std::isnan(sum(nn::max_pool2d(x)).item()));
  CHECK(std::isnan(sum(batch_normed(x, scale, {}, true, nullptr, Activation::relu)).item()));
  CHECK(std::isnan(train::cross_entropy(x, labels({1, 2, 2}, 1)).item()));
  CHECK(std::isnan(train::binary_cross_entropy_with_logits(x, Doubles(x.shape())).item()));
}

TEST_CASE("a hidden key has no effect on the gradients, even if it holds NaN") {
  const Tensor<bool> real = Indices{{1, 0, 1}} > 0;
  const auto gradients = [&](double padding) {
    const std::vector<V> x =
        leaves({noise({1, 2, 4}, 1), noise({1, 3, 4}, 2), noise({1, 3, 4}, 3)});
    for (const int i : {1, 2}) x[i].value().select(1, 1).fill_(padding);
    return digest(with_gradients(nn::attention(x[0], x[1], x[2], {.key_mask = &real}), x));
  };
  require_values(gradients(NAN), gradients(0), 1e-14);
}

TEST_CASE("an empty batch gives an empty result, and zeros for the weights") {
  const V x(Doubles(0, 4, 4, 4));
  const V matrix(noise({4, 4}, 1));
  const V filters(noise({4, 4, 3, 3}, 2));
  const V vector(noise({4}, 3));
  const auto check = [&](const V& y, const Shape& shape) {
    CHECK(y.shape() == shape);
    const std::vector<V> inputs{x, matrix, filters, vector};
    const std::vector<Doubles> gradients = grad(sum(y), inputs);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      require_values(gradients[i], Doubles(inputs[i].shape()));
    }
  };
  Generator generator(1);
  check(nn::linear(x, matrix, vector, {.residual = &x, .activation = Activation::gelu}), x.shape());
  check(nn::conv2d(x, filters, vector), {0, 4, 2, 2});
  check(nn::conv2d(x, filters, vector, {.winograd = nn::Winograd::always}), {0, 4, 2, 2});
  check(nn::conv2d(x, filters.slice(1, 0, 1), vector, {.groups = 4}), {0, 4, 2, 2});
  check(nn::max_pool2d(x), {0, 4, 2, 2});
  check(nn::avg_pool2d(x), {0, 4, 2, 2});
  check(nn::global_avg_pool(x), {0, 4, 1, 1});
  check(nn::silu(nn::dropout(x, 0.5, generator)), x.shape());
  check(nn::layer_norm(x, vector, vector), x.shape());
  check(nn::rms_norm(x, vector, 1e-5), x.shape());
  check(nn::group_norm(x, 2, vector, vector), x.shape());
  check(batch_normed(x, vector, vector, false), x.shape());
  check(nn::attention(x, matrix, matrix, {.causal = true}), x.shape());
  check(nn::multi_head_attention(x, x, x, 2), x.shape());
  check(nn::attention(matrix, matrix.slice(0, 0, 0), matrix.slice(0, 0, 0)), {4, 4});
  check(nn::rotary(x, 2), x.shape());
  check(nn::embedding(Indices(0, 3), matrix), {0, 3, 4});
}

}  // namespace
}  // namespace testing
