// Archives past 4 GB. This needs 5 GB of memory and of disk, and so runs only on request.
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <iostream>

#include "llas/io/npz.hpp"
#include "support/files.hpp"

// CTest runs it apart from the other cases, so that it is reported and measured on its own.
TEST_CASE("an array past 4 GB comes back with no second copy" * doctest::skip()) {
  const char* request = std::getenv("LLAS_TEST_LARGE");
  if (request == nullptr || std::string_view(request) != "1") {
    std::cout << "skipped: set LLAS_TEST_LARGE=1 to try archives past 4 GB\n";
    return;
  }
  constexpr llas::Index columns = 65521;
  constexpr llas::Index rows = (llas::Index{1} << 32) / columns + 100;
  llas::Tensor<std::uint8_t> row(columns);
  for (llas::Index i = 0; i < columns; ++i) row(i) = static_cast<std::uint8_t>(i % 251);
  const testing::TemporaryFolder folder;
  for (const auto save : {llas::save_npz, llas::save_npz_compressed}) {
    save(folder / "x.npz", {{"x", row.expand({rows, columns})}, {"behind", row}});
    const llas::NpzFile file(folder / "x.npz");
    const auto x = file.load<std::uint8_t>("x");
    REQUIRE(x.shape() == llas::Shape{rows, columns});
    const auto is_row = [&](const std::uint8_t* start) {
      return std::equal(start, start + columns, row.data());
    };
    llas::Index right_rows = 0;
    for (llas::Index i = 0; i < rows; ++i) right_rows += is_row(&x(i, 0)) ? 1 : 0;
    CHECK(right_rows == rows);
    CHECK(is_row(file.load<std::uint8_t>("behind").data()));
  }
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  CHECK(usage.ru_maxrss * 1024 < rows * columns / 4 * 5);
}
