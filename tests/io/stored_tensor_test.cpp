#include <doctest/doctest.h>

#include <llas/io/safetensors.hpp>
#include <llas/llas.hpp>

#include "support/files.hpp"

namespace testing {
namespace {

using llas::DType;

static_assert(llas::dtype_of<long long> == DType::i64 &&
              llas::dtype_of<std::uint16_t> == DType::u16);
static_assert(llas::dtype_of<bool> == DType::boolean &&
              llas::dtype_of<llas::BFloat16> == DType::bf16);
static_assert(row_bytes(DType::f64, 3) == 24 && row_bytes(DType::q4_0, 33) == 36);

TEST_CASE("a stored tensor outlives its reader, and converts") {
  const TemporaryFolder folder;
  llas::save_safetensors(folder / "x", {{"x", llas::Tensor<std::int16_t>{1, -2, 3}}});
  const llas::SafetensorsEntry entry = llas::SafetensorsFile(folder / "x").entry("x");
  CHECK(entry.type == DType::i16);
  CHECK(entry.bytes() == 6);
  CHECK(llas::array_equal(entry.read<double>(), llas::Tensor<double>{1, -2, 3}));
  std::byte small[5];
  CHECK_ERROR(entry.read_into(small), "6 bytes do not fit in 5");

  llas::StoredTensor changed{DType::i16, {1000}, entry.file, entry.offset};
  CHECK_ERROR(static_cast<void>(changed.read()), "cut short");
  changed.type = DType::q8_0;
  CHECK_ERROR(static_cast<void>(changed.read()), "its element type is q8_0");
  CHECK_ERROR(static_cast<void>(llas::StoredTensor{DType::f32, {1}}.read()), "no file");
}

TEST_CASE("weights refuse a type that is no weight format") {
  float values[4]{};
  double stored[4]{};
  CHECK_ERROR(llas::WeightMatrix(DType::f64, 1, 4, stored), "f64 is not a weight format");
  CHECK_ERROR(llas::quantize(DType::i8, 4, values, stored), "i8 is not a weight format");
  CHECK_ERROR(llas::dequantize(DType::unknown, 0, stored, values), "is not a weight format");
  CHECK_ERROR(static_cast<void>(llas::WeightMatrix().astype(DType::i32)), "not a weight format");
}

TEST_CASE("long rows convert as they do in one piece") {
  constexpr llas::Index cols = 10'000;
  const auto values = llas::linspace(-1, 3, cols);
  const auto matrix = llas::WeightMatrix(DType::f32, 1, cols, values.data()).astype(DType::q5_1);
  std::vector<std::byte> whole(row_bytes(DType::q5_1, cols));
  llas::quantize(DType::q5_1, cols, values.data(), whole.data());
  CHECK(std::equal(whole.begin(), whole.end(), matrix.data()));
}

}  // namespace
}  // namespace testing
