#include "blas/kernels.hpp"
#include "blas/matrix.hpp"
#include "support/cpu.hpp"

namespace testing {
namespace {

using llas::Precision;
using llas::WeightMatrix;
using llas::WeightType;

constexpr WeightType all_types[] = {WeightType::f32,  WeightType::f16,  WeightType::bf16,
                                    WeightType::q8_0, WeightType::q4_0, WeightType::q4_1,
                                    WeightType::q5_0, WeightType::q5_1};

std::vector<float> decoded(const WeightMatrix& weights) {
  std::vector<float> values(weights.rows() * weights.cols());
  for (Index row = 0; row < weights.rows(); ++row) {
    llas::dequantize(weights.type(), weights.cols(), weights.data(row),
                     &values[row * weights.cols()]);
  }
  return values;
}

/// Random weights that end at an unmapped page, or a byte before it and so at an odd address.
WeightMatrix stored_weights(WeightType type, Index rows, Index cols, Random& random) {
  auto values = random.values<float>(rows * cols);
  for (Index i = 0; i < rows * cols; ++i)
    values[i] /= static_cast<float>(1 + (i / cols + i % cols / 32) % 5);
  const WeightMatrix weights =
      WeightMatrix(WeightType::f32, rows, cols, values.data()).astype(type);
  const Index shift = random.between(0, 1);
  const auto memory = std::make_shared<Guarded<std::byte>>(weights.bytes() + shift);
  std::memcpy(memory->data(), weights.data(), weights.bytes());
  return {type, rows, cols, memory->data(), memory};
}

/// Values that every arithmetic holds exactly: in each block, whole numbers up to 127, one of which
/// is ±127, times a power of two of the block's own.
void make_exact(const Matrix<float>& a, Random& random) {
  float scale = 1;
  a.for_each([&](Index i, Index j) {
    if (j % 32 == 0)
      scale = std::ldexp(random.coin() ? 1.F : -1.F, static_cast<int>(random.between(-4, 0)));
    a(i, j) = scale * (j % 32 == 0 ? 127 : std::round(a(i, j) * 127));
  });
}

TEST_CASE("each weight type keeps its precision") {
  const double worst_errors[] = {0, 0x1p-12, 0x1p-9, 0.0045, 0.126, 0.068, 0.063, 0.034};
  Random random(1);
  const auto values = random.values<float>(1000);
  for (const WeightType type : all_types) {
    const auto back = decoded(WeightMatrix(WeightType::f32, 10, 100, values.data()).astype(type));
    double worst = 0;
    for (int i = 0; i < 1000; ++i) worst = std::max<double>(worst, std::abs(back[i] - values[i]));
    CHECK_MESSAGE(worst <= worst_errors[static_cast<int>(type)], to_string(type));
  }
  std::byte block[34];
  for (const float bad : {nan<float>, 1e30F}) {
    CHECK_THROWS_AS(llas::quantize(WeightType::q8_0, 1, &bad, block), llas::Error);
  }
  const float large = 70000;
  CHECK_THROWS_AS(llas::quantize(WeightType::f16, 1, &large, block), llas::Error);
}

llas::PackedWeights<float> packed_for_test(const WeightMatrix& weights, Precision precision) {
  const bool has_bf16 = kernel_to_test(llas::detail::bf16_kernels<float>) != nullptr;
  REQUIRE(has_bf16 == llas::has_bf16_arithmetic());
  if (precision == Precision::int8 && !forced_kernel().empty())
    return {weights, integer_kernel_to_test<llas::detail::ScaledKernel>()};
  return llas::PackedWeights(weights, precision);
}

TEST_CASE("every arithmetic multiplies by the weights that it keeps" *
          doctest::test_suite("kernel")) {
  Random random(2);
  for (int round = 0; round < 144; ++round) {
    const WeightType type = all_types[round % 8];
    const auto precision = static_cast<Precision>(round / 8 % 3);
    const Index m = round % 29 == 0 ? 440 : random.between(1, 14);
    const Index n = random.between(1, round % 11 == 0 ? 300 : 70);
    const Index k = round % 13 == 1 ? 4200 : random.pick({random.between(1, 100), Index{64}});
    INFO("round ", round, ": ", to_string(type), " ", m, "x", n, "x", k);
    const WeightMatrix weights = stored_weights(type, n, k, random);
    WeightType kept = type;
    if (precision == Precision::bf16) kept = WeightType::bf16;
    if (precision == Precision::int8 && !is_quantized(type)) kept = WeightType::q8_0;
    const std::vector<float> w = decoded(weights.astype(kept));
    const Matrix<float> a(m, k, random);
    make_exact(a, random);
    const Matrix<float> c(m, n, random);
    const std::vector<float> old = c.snapshot();
    const bool adds = random.coin();
    llas::gemm(m, a.data(), a.ld, packed_for_test(weights, precision), c.data(), c.ld,
               {.residual = adds ? c.data() : nullptr, .ldr = c.ld});
    // The minimum is multiplied apart, so errors scale with it and not with each weight.
    const bool apart = precision == Precision::int8 && llas::detail::format_of(type).has_minimum;
    c.for_each([&](Index i, Index j) {
      auto exact =
          exact_dot(i, j, k, 1.0F, a.op(false), [&](Index p, Index col) { return w[col * k + p]; });
      if (adds) exact.add(1, old[i * c.ld + j]);
      if (apart) exact.size += 127 * static_cast<double>(k);
      REQUIRE(exact.matches(c(i, j)));
    });
  }
}

template <int Bits>
void check_low_bits(Index m, Index n, Index k, Index block_size, Random& random) {
  INFO(Bits, " bits, ", m, "x", n, "x", k, " in blocks of ", block_size);
  const Index blocks = (k + block_size - 1) / block_size;
  const Guarded<std::uint8_t> levels(n * blocks * block_size * Bits / 8);
  for (std::uint8_t& byte : levels.span()) byte = static_cast<std::uint8_t>(random.between(0, 255));
  const Guarded<float> scales(n * blocks);
  const Guarded<float> zeros(n * blocks);
  for (float& scale : scales.span()) scale = random.value<float>() / (1 << Bits);
  for (float& zero : zeros.span()) zero = (random.value<float>() + 1) * (1 << (Bits - 1));
  const auto weight = [&](Index p, Index j) {
    const Index bit = (j * blocks * block_size + p) * Bits;
    const Index block = j * blocks + p / block_size;
    return (static_cast<float>(levels[bit / 8] >> bit % 8 & ((1 << Bits) - 1)) - zeros[block]) *
           scales[block];
  };
  const llas::LowBitWeights<Bits> weights(n, k, block_size, levels.data(), scales.data(),
                                          zeros.data());
  const Matrix<float> a(m, k, random);
  const Matrix<float> c(m, n, random);
  const auto old = c.snapshot();
  llas::gemm(m, a.data(), a.ld, weights, c.data(), c.ld, {.residual = c.data(), .ldr = c.ld});
  CHECK(count_wrong(c, old, k, 1.0F, a.op(false), weight, 1.0F, everywhere) == 0);
}

TEST_CASE("weights of a few bits are multiplied as the floats that they stand for") {
  Random random(9);
  for (const Index m : {1, 2, 3, 13}) {
    check_low_bits<2>(m, random.between(1, 150), random.between(1, 100), 16, random);
    check_low_bits<4>(m, random.between(1, 150), random.between(1, 100), 32, random);
    check_low_bits<8>(m, random.between(1, 150), random.between(1, 100), 48, random);
    check_low_bits<4>(m, 70, 1003, 128, random);
  }
  CHECK_THROWS_WITH(llas::LowBitWeights<4>(1, 8, 8, nullptr, nullptr, nullptr),
                    doctest::Contains("a block size of 8"));
}

TEST_CASE("bf16 rounds the inputs only where the CPU multiplies it") {
  const float one = 1;
  const float input = 1 + 0x1p-10F;
  const auto product = [&] {
    float result = 0;
    llas::gemm(1, &input, 1, llas::PackedWeights({WeightType::f32, 1, 1, &one}, Precision::bf16),
               &result, 1);
    return result;
  };
  CHECK(product() == (llas::has_bf16_arithmetic() ? one : input));
  const ChangedCpu cpu;
  cpu->features.avx512_bf16 = cpu->features.neon_bf16 = false;
  CHECK(product() == input);
}

TEST_CASE("outliers spoil only their own block, and zero blocks give zeros") {
  Random random(3);
  const Index k = 96;
  const WeightMatrix weights = stored_weights(WeightType::q8_0, 20, k, random);
  auto a = random.values<float>(3 * k);
  a[5] = 3000;
  std::fill_n(&a[k], k, 0.0F);
  a[2 * k + 40] = nan<float>;
  std::vector<float> exact(60);
  std::vector<float> rounded(60);
  llas::gemm(3, a.data(), k, llas::PackedWeights(weights), exact.data(), 20);
  llas::gemm(3, a.data(), k, llas::PackedWeights(weights, Precision::int8), rounded.data(), 20);
  for (int j = 0; j < 20; ++j) {
    CHECK(std::abs(rounded[j] - exact[j]) < 3000 * 0.002);
    CHECK(rounded[20 + j] == 0);
    CHECK(std::isnan(rounded[40 + j]));
  }
  const std::vector<float> zeros(k);
  for (const WeightType type : all_types) {
    const llas::PackedWeights nothing(
        WeightMatrix(WeightType::f32, 1, k, zeros.data()).astype(type), Precision::int8);
    llas::gemm(1, a.data(), k, nothing, rounded.data(), 1);
    CHECK(rounded[0] == 0);
  }
}

}  // namespace
}  // namespace testing
