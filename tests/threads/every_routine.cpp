#include "threads/every_routine.hpp"

#include "support/tensors.hpp"

namespace testing {
namespace {

struct Results {
  std::vector<std::byte> bytes;

  template <class T>
  void add(const Tensor<T>& x) {
    const Tensor<T> dense = x.contiguous();
    const auto more = std::as_bytes(dense.span());
    bytes.insert(bytes.end(), more.begin(), more.end());
  }
};

template <class T>
Tensor<T> any_values(const Shape& shape, Random& random) {
  return llas::from_range(random.values<T>(shape.numel()), shape);
}

template <class T>
void run_blas(Results& results) {
  using llas::Diag, llas::Side, llas::Uplo;
  constexpr Index size = 260;
  constexpr Index count = 300000;
  Random random(1);
  const Tensor<T> first = any_values<T>({count}, random);
  const Tensor<T> second = any_values<T>({count}, random);
  const Tensor<T> small = second / size;  // so that a triangle is well conditioned
  const T* const a = first.data();
  const T* const b = second.data();
  const auto record = [&](const auto& routine) {
    Tensor<T> c = first.clone();
    routine(c.data());
    results.add(c);
  };
  const auto gemm = [&](bool trans_a, bool trans_b, Index m, Index n, Index k) {
    record([&](T* c) {
      llas::gemm(trans_a, trans_b, m, n, k, 2, a, trans_a ? m : k, b, trans_b ? k : n, 3, c, n,
                 {.bias = b, .activation = llas::Activation::gelu});
    });
  };
  gemm(false, false, 300, 70, 800);
  gemm(true, true, 100, 300, 200);
  gemm(false, true, 3, 500, 600);
  gemm(false, false, 5, 500, 600);
  gemm(false, false, 500, 2, 600);
  gemm(false, false, 90, 65, 70);
  gemm(true, false, 20, 20, 15000);
  gemm(true, false, 2000, 3, 150);
  gemm(false, false, 7, 9, 8000);
  gemm(false, false, 2, 1100, 250);
  gemm(false, false, 90001, 3, 3);
  record([&](T* c) { llas::gemm(false, false, 65, 4, 1024, 1, a, 1024, b, 4, 0.3F, c, 4); });
  record([&](T* c) { llas::gemm(false, false, 81, 4, 2048, 1, a, 2048, b, 4, 0.3F, c, 4); });
  record([&](T* c) {
    llas::gemm(false, 90, 1, a, 800, llas::PackedMatrix(true, 800, 200, b, 800), 0, c, 200);
  });
  record([&](T* c) {
    llas::gemm_strided_batched(false, true, 50, 50, 50, 1, a, 50, 2500, b, 50, 0, 0, c, 50, 2500,
                               9);
  });
  for (const bool trans : {false, true}) {
    record([&](T* c) { llas::gemv(trans, 503, 511, 2, a, 511, b, 1, 3, c, trans ? 1 : 2); });
  }
  record([&](T* c) { llas::ger(503, 511, 2, a, 1, b, 1, c, 511); });
  record([&](T* c) {
    llas::symm(Side::left, Uplo::upper, size, 90, 1, a, size, b, size, 2, c, size);
  });
  record([&](T* c) { llas::syrk(Uplo::lower, true, size, 150, 1, a, size, 2, c, size); });
  record([&](T* c) {
    llas::trmm(Side::right, Uplo::lower, false, Diag::unit, size, size, 2, b, size, c, size);
  });
  record([&](T* c) {
    llas::trsm(Side::left, Uplo::upper, true, Diag::unit, size, 130, 2, small.data(), size, c,
               size);
  });
  record([&](T* c) {
    llas::rot(count / 2 - 1, c + 1, 1, c + count / 2, 1, 0.6F, 0.8F);
    llas::axpy(count, 0.3F, b, 1, c, 1);
    c[0] = llas::dot(count, a, 1, b, 1);
    c[1] = llas::nrm2(count, a, 1);
  });
}

void run_reduced_precision(Results& results) {
  Random random(2);
  const auto x = any_values<float>({41, 300}, random);
  const auto weights = any_values<float>({203, 300}, random);
  const llas::WeightMatrix floats(llas::WeightType::f32, 203, 300, weights.data());
  for (const auto precision :
       {llas::Precision::f32, llas::Precision::bf16, llas::Precision::int8}) {
    results.add(llas::nn::Linear(floats.astype(llas::WeightType::q5_1), {}, precision)(x));
  }
  const auto bytes = [](const Tensor<float>& values) {
    return (values * 127).astype<std::int8_t>();
  };
  results.add(llas::nn::Conv2dInt8(bytes(weights).reshape({203, 100, 3}))(
      bytes(x).reshape({1, 100, -1}), 3));
  const auto levels = (weights * 127 + 128).astype<std::uint8_t>().contiguous();
  const llas::LowBitWeights<4> nibbles(203, 288, 32, levels.data(), weights.data(), x.data());
  for (const Index rows : {2, 40}) {
    auto y = llas::empty<float>({rows, 203});
    llas::gemm(rows, x.data(), 288, nibbles, y.data(), 203);
    results.add(y);
  }
}

void run_layers(Results& results) {
  namespace nn = llas::nn;
  Random random(3);
  const auto tokens = any_values<float>({2, 401, 24}, random);
  results.add(nn::multi_head_attention(tokens.slice(1, 330), tokens, tokens, 3, {.causal = true}));
  auto images = any_values<float>({2, 20, 43, 43}, random);
  images(1, 2, 30, 30) = 1e6;
  results.add(nn::layer_norm(images));
  results.add(
      nn::conv2d<float>(images, any_values<float>({17, 20, 3, 3}, random), {}, {.padding = 1}));
  results.add(
      nn::conv2d<float>(images, any_values<float>({9, 20, 2, 3}, random), {}, {.stride = {2}}));
  results.add(
      nn::conv2d<float>(images, any_values<float>({20, 1, 3, 3}, random), {}, {.groups = 20}));
  results.add(nn::avg_pool2d(images, {.kernel = {3}, .stride = {1}}));
}

void run_tensor_operations(Results& results) {
  Random random(4);
  const auto x = any_values<float>({30, 101, 103}, random);
  for (const llas::Axes& axes : {llas::Axes{0}, {2}, {0, 1}, {0, 2}, {0, 1, 2}}) {
    results.add(llas::sum(x, axes));
    results.add(llas::var(x, axes));
    results.add(llas::norm(x, axes));
    results.add(llas::argmax(x, axes));
  }
  results.add(llas::softmax(x, 1) + llas::exp(x) * llas::softmax(x, 2));
  results.add(llas::cumsum(x, 1));
}

}  // namespace

std::vector<std::byte> run_every_routine() {
  Results results;
  run_blas<float>(results);
  run_blas<double>(results);
  run_reduced_precision(results);
  run_layers(results);
  run_tensor_operations(results);
  return results.bytes;
}

}  // namespace testing
