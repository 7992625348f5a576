#include <set>

#include "blas/matrix.hpp"

namespace testing {
namespace {

using llas::Diag;
using llas::Side;
using llas::Uplo;

/// The places that an operand covers in a shared array.
struct Places : std::set<Index> {
  Places& add(Index first, Index rows, Index cols, Index ld,
              const std::predicate<Index, Index> auto& wanted) {
    for (Index i = 0; i < rows * cols; ++i) {
      if (wanted(i / cols, i % cols)) insert(first + i / cols * ld + i % cols);
    }
    return *this;
  }
  Places& add(Index first, Index rows, Index cols, Index ld) {
    return add(first, rows, cols, ld, everywhere);
  }
  [[nodiscard]] bool meets(const Places& other) const {
    return std::ranges::any_of(other, [&](Index place) { return contains(place); });
  }
};

bool is_refused(const std::invocable auto& call) {
  try {
    call();
  } catch (const llas::Error& error) {
    REQUIRE(std::string_view(error.what()).ends_with("overlap in memory"));
    return true;
  }
  return false;
}

TEST_CASE("a routine refuses exactly the outputs that share an element with an input") {
  Random random(1);
  std::vector<float> memory(400);
  const std::vector<float> apart(400);
  const float* const other = apart.data();
  int refusals = 0;
  for (int round = 0; round < 3000; ++round) {
    const Index n = random.between(1, 4);
    const Index at_a = random.between(100, 130);
    const Index at_c = random.between(100, 130);
    const Index lda = n + random.between(0, 6);
    const Index ldc = random.coin() ? lda : n + random.between(0, 6);
    const Uplo uplo = random.pick({Uplo::lower, Uplo::upper});
    const Diag diag = random.pick({Diag::unit, Diag::non_unit});
    float* const a = &memory[at_a];
    float* const c = &memory[at_c];
    INFO("round ", round);
    const auto triangle = [&](Index i, Index j) { return in_triangle(uplo, i, j); };
    const auto stored = [&](Index i, Index j) {
      return triangle(i, j) && (i != j || diag == Diag::non_unit);
    };
    const Places in_a = Places().add(at_a, n, n, lda);
    const Places in_c = Places().add(at_c, n, n, ldc);
    const bool squares = in_a.meets(in_c);
    refusals += squares ? 1 : 0;
    const auto expect = [](bool overlaps, const auto& call) {
      REQUIRE(is_refused(call) == overlaps);
    };

    expect(squares, [&] { llas::gemm(true, false, n, n, n, 1, a, lda, other, n, 0, c, ldc); });
    expect(squares, [&] { llas::gemm(false, true, n, n, n, 1, other, n, a, lda, 0, c, ldc); });
    expect(squares, [&] {
      llas::gemm(false, n, 1, a, lda, llas::PackedMatrix(false, n, n, other, n), 0, c, ldc);
    });
    expect(squares, [&] { llas::symm(Side::left, uplo, n, n, 1, other, n, a, lda, 0, c, ldc); });
    if (a != c) {
      expect(squares, [&] {
        llas::gemm(false, false, n, n, n, 1, other, n, other, n, 0, c, ldc,
                   {.residual = a, .ldr = lda});
      });
    }
    expect(in_c.meets(Places().add(at_a, 1, n, n)), [&] {
      llas::gemm(false, false, n, n, n, 1, other, n, other, n, 0, c, ldc, {.bias = a});
    });
    expect(in_c.meets(Places().add(at_a, n, n, lda, triangle)),
           [&] { llas::symm(Side::right, uplo, n, n, 1, a, lda, other, n, 0, c, ldc); });
    const bool into_triangle = in_a.meets(Places().add(at_c, n, n, ldc, triangle));
    expect(into_triangle, [&] { llas::syrk(uplo, false, n, n, 1, a, lda, 0, c, ldc); });
    expect(into_triangle, [&] { llas::syr2k(uplo, true, n, n, 1, other, n, a, lda, 0, c, ldc); });
    const bool from_triangle = in_c.meets(Places().add(at_a, n, n, lda, stored));
    expect(from_triangle,
           [&] { llas::trmm(Side::left, uplo, false, diag, n, n, 1, a, lda, c, ldc); });
    expect(from_triangle,
           [&] { llas::trsm(Side::right, uplo, true, diag, n, n, 1, a, lda, c, ldc); });

    const Places x = Places().add(at_a, n, 1, lda);
    const Places y = Places().add(at_c, n, 1, ldc);
    expect(in_a.meets(y), [&] { llas::gemv(false, n, n, 1, a, lda, other, 1, 0, c, -ldc); });
    expect(x.meets(y), [&] { llas::gemv(true, n, n, 1, other, n, a, lda, 0, c, ldc); });
    expect(in_c.meets(x), [&] { llas::ger(n, n, 1, other, 1, a, lda, c, ldc); });
    const bool shifted = x.meets(y) && x != y;
    expect(shifted, [&] { llas::axpy(n, 1, a, lda, c, ldc); });
    expect(shifted, [&] { llas::copy(n, a, lda, c, ldc); });
    expect(shifted, [&] { llas::swap(n, a, lda, c, ldc); });
    expect(shifted, [&] { llas::rot(n, a, lda, c, ldc, 1, 0); });

    const Index batch = random.between(2, 3);
    const Index stride_c = random.between(-30, 30);
    const Index stride_a = random.pick({Index{0}, stride_c, random.between(-30, 30)});
    Places inputs;
    Places results;
    for (Index i = 0; i < batch; ++i) {
      inputs.add(at_a + i * stride_a, n, n, lda);
      results.add(at_c + i * stride_c, n, n, ldc);
    }
    expect(results.meets(inputs) || std::ssize(results) < batch * n * n, [&] {
      llas::gemm_strided_batched(false, false, n, n, n, 1, a, lda, stride_a, other, n, 0, 0, c, ldc,
                                 stride_c, batch);
    });
  }
  CHECK(refusals > 500);
  CHECK(refusals < 2500);
}

TEST_CASE("an overlap is named, and nothing is written") {
  std::vector<float> a(std::size_t{65} * 65, 1);
  const std::vector<float> ones = a;
  CHECK_THROWS_WITH(
      llas::gemm(false, false, 65, 65, 65, 1, a.data(), 65, ones.data(), 65, 0, a.data(), 65),
      "gemm: C and A overlap in memory");
  auto* const bytes = reinterpret_cast<std::int8_t*>(a.data());
  CHECK(is_refused([&] {
    llas::gemm_int8(false, false, 2, 2, 2, bytes, 2, bytes, 2,
                    reinterpret_cast<std::int32_t*>(bytes), 2);
  }));
  CHECK(is_refused([&] { llas::dequantize(llas::WeightType::f16, 8, a.data(), a.data()); }));
  CHECK(a == ones);
}

}  // namespace
}  // namespace testing
