#include "nn/support.hpp"

namespace testing {
namespace {

TEST_CASE_TEMPLATE("attention follows its definition", T, float, double) {
  Random random(4);
  for (int round = 0; round < 40; ++round) {
    const Index queries = random.between(1, 60);
    const Index keys = round % 10 == 0 ? random.between(385, 1000) : random.between(1, 80);
    const Index width = random.between(1, 20);
    const auto q = any_view<T>({2, 2, queries, width}, random);
    const auto k = any_view<T>({2, 1, keys, width}, random);
    const auto v = any_view<T>({2, keys, random.between(1, 20)}, random);
    const auto bias = any_view<T>({keys}, random);
    const auto mask = (any_view<T>({queries, keys}, random) > 0) | (llas::arange(keys) == 0);
    Tensor<T> weights;
    const nn::AttentionOptions<T> options{.mask = random.coin() ? &mask : nullptr,
                                          .bias = random.coin() ? &bias : nullptr,
                                          .causal = random.coin(),
                                          .weights = &weights};
    auto scores = llas::matmul(wide(q), wide(k).transpose(-1, -2)) / std::sqrt(width);
    if (options.bias != nullptr) scores += bias;
    if (options.mask != nullptr) scores = llas::where(mask, scores, -INFINITY);
    const auto places = llas::arange(keys - queries, keys).unsqueeze(1);
    if (options.causal) scores = llas::where(llas::arange(keys) <= places, scores, -INFINITY);
    const auto expected = llas::where(scores == -INFINITY, 0, llas::softmax(scores));
    require_values(nn::attention(q, k, v, options), llas::matmul(expected, wide(v)), tolerance<T>);
    require_values(weights * keys, expected * keys, tolerance<T>);
  }
}

TEST_CASE("a query that sees no key gives zeros") {
  const auto x = llas::ones({2, 3});
  const Tensor<bool> mask{{false}, {true}};
  require_values(nn::attention(x, x, x, {.mask = &mask}), {{0, 0, 0}, {1, 1, 1}});
  require_values(nn::attention(x, x.slice(0, 0, 0), x.slice(0, 0, 0)), Tensor<double>(2, 3));
  CHECK_THROWS_WITH(nn::attention(x, x.transpose(), x),
                    "attention: shapes (2, 3), (3, 2) and (2, 3) do not align");
}

TEST_CASE("heads attend apart") {
  Random random(5);
  const auto q = any_view<float>({2, 3, 8}, random);
  const auto kv = any_view<float>({2, 5, 8}, random);
  const auto head = [&](Index first) {
    const auto part = kv.slice(2, first, first + 4);
    return wide(nn::attention(q.slice(2, first, first + 4), part, part));
  };
  const auto expected = llas::concat({head(0), head(4)}, 2);
  require_values(nn::multi_head_attention(q, kv, kv, 2), expected, tolerance<float>);
  nn::multi_head_attention(q, kv, kv, 2, q, {});
  require_values(q, expected, tolerance<float>);
  CHECK_THROWS_AS(nn::multi_head_attention(q, kv, kv, 3), llas::Error);
}

TEST_CASE("attention's weights may replace an operand") {
  Random random(7);
  auto x = any_view<float>({5, 8}, random).clone();
  const auto expected = nn::attention(x, x, x);
  CHECK(llas::array_equal(nn::attention(x, x, x, {.weights = &x}), expected));
  CHECK(x.shape() == Shape{5, 5});

  const Tensor<float> out(5, 5);
  nn::multi_head_attention(x, x, x, 1, out);
  CHECK(llas::array_equal(out, nn::multi_head_attention(x, x, x, 1, {})));
}

TEST_CASE("causal queries are the newest tokens of a cache") {
  Random random(8);
  const auto x = any_view<float>({3, 500, 8}, random);
  const auto whole = nn::attention(x, x, x, {.causal = true});
  for (const Index first : {499, 470, 100}) {
    CHECK(llas::array_equal(nn::attention(x.slice(1, first), x, x, {.causal = true}),
                            whole.slice(1, first)));
  }
}

TEST_CASE("each sample has its own mask, however many heads there are") {
  Random random(9);
  for (const Index samples : {2, 3}) {
    const auto x = any_view<float>({samples, samples, 8}, random);
    const auto bias = any_view<float>({samples, samples, samples}, random);
    const auto mask = any_view<float>({samples, samples, samples}, random) > -0.3;
    const auto real = llas::arange(samples) <= llas::arange(samples).unsqueeze(1);
    const auto together =
        nn::multi_head_attention(x, x, x, 2, {.mask = &mask, .bias = &bias, .key_mask = &real});
    for (Index i = 0; i < samples; ++i) {
      const auto own = x.select(0, i);
      const auto own_mask = mask.select(0, i) & real.select(0, i);
      const auto own_bias = bias.select(0, i);
      CHECK(llas::array_equal(
          together.select(0, i),
          nn::multi_head_attention(own, own, own, 2, {.mask = &own_mask, .bias = &own_bias})));
    }
  }
  const auto x = llas::ones({3, 5, 8});
  const auto for_heads = llas::ones<bool>({2, 5, 5});
  CHECK_THROWS_WITH(nn::multi_head_attention(x, x, x, 2, {.mask = &for_heads}),
                    "attention: the mask of shape (2, 5, 5) is taken as (2, 1, 5, 5), which does "
                    "not broadcast to the scores' (3, 2, 5, 5)");
}

TEST_CASE_TEMPLATE("what is masked has no effect", T, float, double) {
  Random random(10);
  for (const Index tokens : {7, 450}) {
    const auto x = any_view<T>({tokens, 5}, random);
    const Index hidden = tokens - 3;
    const auto mask = llas::arange(tokens) <= llas::arange(tokens).unsqueeze(1);
    const auto bias = llas::where(mask, T{0}, -INFINITY);
    for (const nn::AttentionOptions<T>& options :
         {nn::AttentionOptions<T>{.mask = &mask}, {.bias = &bias}, {.causal = true}}) {
      const auto clean = nn::attention(x, x, x, options);
      for (const T poison : {NAN, INFINITY}) {
        auto spoilt = x.clone();
        spoilt(hidden, 2) = poison;
        CHECK(llas::array_equal(nn::attention(x, spoilt, spoilt, options).slice(0, 0, hidden),
                                clean.slice(0, 0, hidden)));
        // Those who see the value get it, in its own column alone.
        const auto expected = wide(clean);
        expected.slice(0, hidden).select(1, 2).fill_(poison);
        require_values(nn::attention(x, x, spoilt, options), expected);
      }
    }
  }
}

TEST_CASE("a long context keeps its digits") {
  const auto values = llas::full({100000, 2}, 0.1F);
  require_values(nn::attention(llas::zeros({1, 2}), values, values) * 10, {{1, 1}}, 5e-6);
}

}  // namespace
}  // namespace testing
