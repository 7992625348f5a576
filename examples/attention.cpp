// Causal multi-head attention, ported line by line from NumPy, beside the library's fused layer.
#include <cmath>
#include <iostream>
#include <llas/llas.hpp>

using Tensor = llas::Tensor<float>;

Tensor attention(const Tensor& q, const Tensor& k, const Tensor& v, llas::Index heads) {
  const llas::Index batch = q.shape(0);
  const llas::Index tokens = q.shape(1);
  // split = lambda x: x.reshape(batch, tokens, heads, -1).transpose(0, 2, 1, 3)
  const auto split = [&](const Tensor& x) {
    return x.reshape({batch, tokens, heads, -1}).permute({0, 2, 1, 3});
  };
  // scores = split(q) @ split(k).swapaxes(-1, -2) / np.sqrt(split(q).shape[-1])
  Tensor scores =
      llas::matmul(split(q), split(k).transpose(-1, -2)) / std::sqrt(split(q).shape(-1));
  // scores = np.where(np.arange(tokens) <= np.arange(tokens)[:, None], scores, -np.inf)
  scores =
      llas::where(llas::arange(tokens) <= llas::arange(tokens).unsqueeze(1), scores, -INFINITY);
  // weights = np.exp(scores - scores.max(-1, keepdims=True))
  Tensor weights = llas::exp(scores - llas::max(scores, -1, true));
  // weights /= weights.sum(-1, keepdims=True)
  weights /= llas::sum(weights, -1, true);
  // return np.einsum("bhqk,bhkd->bqhd", weights, split(v)).reshape(q.shape)
  return llas::einsum("bhqk,bhkd->bqhd", weights, split(v)).reshape(q.shape());
}

int main() {
  llas::Generator generator(1);
  const auto qkv = llas::split(llas::randn({2, 50, 3 * 96}, generator), 3, -1);
  const Tensor ported = attention(qkv[0], qkv[1], qkv[2], 4);
  const Tensor fused = llas::nn::multi_head_attention(qkv[0], qkv[1], qkv[2], 4, {.causal = true});
  std::cout << "shape " << ported.shape() << ", largest difference "
            << llas::max(llas::abs(ported - fused)) << '\n';
  return llas::allclose(ported, fused, 1e-4, 1e-5) ? 0 : 1;
}
