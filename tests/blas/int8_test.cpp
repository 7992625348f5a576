#include "blas/kernels.hpp"
#include "blas/matrix.hpp"

namespace testing {
namespace {

template <class T>
T any_byte(Random& random) {
  return static_cast<T>(random.between(0, 255));
}

template <class T>
Matrix<T> any_bytes(bool trans, Index rows, Index cols, Random& random) {
  auto matrix = Matrix<T>::for_op(trans, rows, cols, random);
  for (T& value : matrix.memory.span()) value = any_byte<T>(random);
  return matrix;
}

/// ONNX's QLinearMatMul, with the scales multiplied together.
template <class Out>
Out requantized(Index sum, float scale, std::int32_t zero_point) {
  if constexpr (std::same_as<Out, std::int32_t>) return static_cast<Out>(sum);
  const float value = static_cast<float>(sum) * scale;
  if constexpr (std::same_as<Out, float>) return value;
  return static_cast<Out>(
      std::clamp<double>(std::nearbyint(value) + static_cast<double>(zero_point),
                         std::numeric_limits<Out>::lowest(), std::numeric_limits<Out>::max()));
}

template <class In, class Out>
void check_packed_product(Index m, Index n, Index k, Random& random) {
  const bool trans_a = random.coin();
  const bool trans_b = random.coin();
  INFO(m, "x", n, "x", k, " trans ", trans_a, " ", trans_b);
  const auto a = any_bytes<In>(trans_a, m, k, random);
  const auto b = any_bytes<std::int8_t>(trans_b, k, n, random);
  const bool is_symmetric = random.coin();
  const Guarded<std::int8_t> zero_points(n);
  const Guarded<std::int32_t> bias(n);
  const Guarded<float> scales(n);
  for (Index j = 0; j < n; ++j) {
    zero_points[j] = is_symmetric ? std::int8_t{0} : any_byte<std::int8_t>(random);
    bias[j] = static_cast<std::int32_t>(random.between(-9999, 9999));
    scales[j] = j % 3 == 0 ? 0x1p-9F : random.value<float>() / 300;  // a power of two gives halves
  }
  llas::Requantization epilogue{.input_zero_point = any_byte<In>(random), .bias = bias.data()};
  if constexpr (!std::same_as<Out, std::int32_t>) epilogue.scales = scales.data();
  if constexpr (llas::Byte<Out>) epilogue.output_zero_point = +any_byte<Out>(random);
  const llas::PackedInt8<> packed(integer_kernel_to_test<llas::detail::ExactKernel>(),
                                  {trans_b, b.data(), k, n, b.ld}, zero_points.data());
  const Matrix<Out> c(m, n, random);
  llas::gemm_int8(trans_a, m, a.data(), a.ld, packed, c.data(), c.ld, epilogue);
  Index wrong = 0;
  c.for_each([&](Index i, Index j) {
    Index sum = bias[j];
    for (Index p = 0; p < k; ++p)
      sum += Index{a.op(trans_a)(i, p) - epilogue.input_zero_point} *
             (b.op(trans_b)(p, j) - zero_points[j]);
    wrong += c(i, j) == requantized<Out>(sum, scales[j], epilogue.output_zero_point) ? 0 : 1;
  });
  REQUIRE(wrong == 0);
}

TEST_SUITE("kernel") {
  TEST_CASE_TEMPLATE("packed bytes give exact sums, floats and bytes", In, std::int8_t,
                     std::uint8_t) {
    Random random(1);
    for (Index m = 1; m <= 14; ++m) {
      check_packed_product<In, std::int32_t>(m, random.between(1, 70), random.between(0, 100),
                                             random);
      check_packed_product<In, float>(m, random.between(1, 70), random.between(0, 100), random);
      check_packed_product<In, std::int8_t>(m, random.between(1, 70), random.between(0, 100),
                                            random);
      check_packed_product<In, std::uint8_t>(m, random.between(1, 70), random.between(0, 100),
                                             random);
    }
    check_packed_product<In, std::uint8_t>(1030, 9, 40, random);
    check_packed_product<In, float>(7, 130, 4200, random);
    check_packed_product<In, std::int8_t>(13, 200, 96, random);  // whole steps need no packing
    check_packed_product<In, std::int32_t>(3, 40, 0, random);
  }

  TEST_CASE("the kernel that is forced is one that exists, and every kernel is forced") {
    const std::string forced = ' ' + std::string(LLAS_TEST_KERNELS) + ' ';
    Index known = forced.find(" avx-vnni-as-avx512 ") == forced.npos ? 0 : 1;
    const auto count = [&](const auto& list) {
      for (const auto& entry : list) {
        if (entry.kernel == nullptr) continue;
        CHECK_MESSAGE(forced.find(' ' + std::string(entry.name) + ' ') != forced.npos, entry.name);
        ++known;
      }
    };
    count(llas::detail::integer_kernels<llas::detail::ExactKernel>);
    count(llas::detail::bf16_kernels<float>);
    CHECK(known == std::ranges::count(forced, ' ') - 1);
  }
}

TEST_CASE("a product of bytes takes a float bias, a residual and an activation") {
  Random random(2);
  const Index m = 15;
  const Index n = 70;
  const auto a = any_bytes<std::uint8_t>(false, m, 64, random);
  const auto b = any_bytes<std::int8_t>(false, 64, n, random);
  const llas::PackedInt8 packed(false, 64, n, b.data(), b.ld);
  const std::vector<float> scales(n, 1e-5F);
  const Matrix<float> bias(1, n, random);
  const Matrix<float> residual(m, n, random);
  const Matrix<float> plain(m, n, random);
  const Matrix<float> c(m, n, random);
  llas::Requantization epilogue{.scales = scales.data()};
  llas::gemm_int8(false, m, a.data(), a.ld, packed, plain.data(), plain.ld, epilogue);
  epilogue.then = {bias.data(), residual.data(), residual.ld, llas::Activation::relu};
  llas::gemm_int8(false, m, a.data(), a.ld, packed, c.data(), c.ld, epilogue);
  c.for_each([&](Index i, Index j) {
    REQUIRE(c(i, j) == std::max(plain(i, j) + bias(0, j) + residual(i, j), 0.0F));
  });
  epilogue.then.residual = c.data();
  CHECK_THROWS_WITH(llas::gemm_int8(false, m, a.data(), a.ld, packed, c.data(), c.ld, epilogue),
                    "gemm_int8: the residual is C");
}

TEST_CASE("integer products do not saturate") {
  const std::vector<std::uint8_t> a(64, 255);
  for (const auto& [weight, expected] : {std::pair(127, 2072640), std::pair(-128, -2088960)}) {
    const std::vector<std::int8_t> b(64, static_cast<std::int8_t>(weight));
    std::int32_t c = 0;
    llas::gemm_int8(false, false, 1, 1, 64, a.data(), 64, b.data(), 1, &c, 1);
    CHECK(c == expected);
  }
}

TEST_CASE_TEMPLATE("integer products are exact", In, std::int8_t, std::uint8_t) {
  Random random(4);
  for (int round = 0; round < 40; ++round) {
    const Index m = round == 0 ? 440 : round == 1 ? 2 : random.between(1, 14);
    const Index n = round == 1 ? 300 : random.between(1, 70);
    const Index k = round == 1 ? 4200 : random.between(0, 100);
    const bool trans_a = random.coin();
    const bool trans_b = random.coin();
    const auto a = any_bytes<In>(trans_a, m, k, random);
    const auto b = any_bytes<std::int8_t>(trans_b, k, n, random);
    const Matrix<std::int32_t> c(m, n, random);
    const auto old = c.snapshot();
    llas::gemm_int8(trans_a, trans_b, m, n, k, a.data(), a.ld, b.data(), b.ld, c.data(), c.ld);
    INFO("round ", round);
    REQUIRE(count_wrong(c, old, k, 1, a.op(trans_a), b.op(trans_b), 0, everywhere) == 0);
  }
}

TEST_CASE("a requantisation that does not suit its result is refused") {
  const std::int8_t one = 1;
  const llas::PackedInt8 b(false, 1, 1, &one, 1);
  const auto multiply = [&](auto result, const llas::Requantization& epilogue) {
    llas::gemm_int8(false, 1, &one, 1, b, &result, 1, epilogue);
  };
  const float scale = 1;
  CHECK_THROWS_WITH(multiply(0.0F, {}), "gemm_int8: a result of floats or bytes needs scales");
  CHECK_THROWS_WITH(multiply(0, {.scales = &scale}),
                    "gemm_int8: a result of int32 sums takes no scales");
  CHECK_THROWS_WITH(multiply(0, {.input_zero_point = 128}),
                    "gemm_int8: the input's zero point 128 does not fit its type");
  CHECK_THROWS_WITH(multiply(std::uint8_t{}, {.scales = &scale, .output_zero_point = -1}),
                    "gemm_int8: the output's zero point -1 does not fit its type");
  CHECK_THROWS_WITH(multiply(0.0F, {.scales = &scale, .output_zero_point = 1}),
                    "gemm_int8: only a result of bytes has a zero point");
  CHECK_THROWS_WITH(multiply(one, {.scales = &nan<float>}),
                    "gemm_int8: the scale of column 0 is not finite");
  std::int32_t sum = 0;
  CHECK_THROWS_WITH(llas::gemm_int8(false, 1, &one, 1, b, &sum, 1, {.bias = &sum}),
                    doctest::Contains("C and the bias"));
}

TEST_CASE("the scratch memory for a freak shape is given back") {
  const Index n = 3'000'000;
  const std::vector<std::int8_t> weights(n, 2);
  const std::vector<float> scales(n, 0.5F);
  std::vector<std::int8_t> c(n);
  const std::int8_t three = 3;
  const auto held = [] { return llas::detail::ScratchStack::of_this_thread().bytes_held(); };
  const llas::PackedInt8 b(false, 1, n, weights.data(), n);
  const Index before = held();
  llas::gemm_int8(false, 1, &three, 1, b, c.data(), n, {.scales = scales.data()});
  CHECK(c.back() == 3);
  CHECK(held() - before < 1 << 20);
}

}  // namespace
}  // namespace testing
