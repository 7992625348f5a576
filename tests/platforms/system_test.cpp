// What the file formats ask of the system and of the standard library, in terms that hold on all.
#include <llas/io/csv.hpp>
#include <llas/io/json.hpp>
#include <llas/io/npy.hpp>
#include <llas/io/npz.hpp>
#include <llas/io/safetensors.hpp>

#if defined(min) || defined(max) || defined(ERROR)
#error "the headers leak the macros of <windows.h>"
#endif
#ifdef _WIN32
#include <windows.h>  // which must not clash with llas's declarations
#endif

#include "support/files.hpp"

namespace testing {
namespace {

using llas::Tensor;

#ifdef _WIN32
constexpr const char* null_device = "NUL";
#else
constexpr const char* null_device = "/dev/null";
#endif

auto count_files(const TemporaryFolder& folder) {
  return std::distance(std::filesystem::directory_iterator(folder.path()), {});
}

template <class T>
bool equal(const Tensor<T>& x, const Tensor<T>& y) {
  return x.shape() == y.shape() && std::equal(x.begin(), x.end(), y.begin());
}

TEST_CASE("each format gives back a table") {
  const TemporaryFolder folder;
  const Tensor<double> x{{0.1, -2e-300}, {1e300, 4}};
  llas::save_npy(folder / "npy", x);
  CHECK(equal(llas::load_npy<double>(folder / "npy"), x));
  llas::save_npz_compressed(folder / "npz", {{"x", x}});
  CHECK(equal(llas::NpzFile(folder / "npz").load<double>("x"), x));
  llas::save_csv(folder / "csv", x);
  CHECK(equal(llas::load_csv<double>(folder / "csv"), x));
  llas::save_json(folder / "json", x);
  CHECK(equal(llas::load_json<double>(folder / "json"), x));
  llas::save_safetensors(folder / "safetensors", {{"x", x}});
  CHECK(equal(llas::load_safetensors<double>(folder / "safetensors").at("x"), x));
}

TEST_CASE("NumPy's archive loads") {
  const llas::NpzFile file(FIXTURES "/compressed.npz");
  CHECK(file.load<double>("scalar").item() == 0.1);
}

TEST_CASE("bytes and names pass unchanged") {
  const TemporaryFolder folder;
  const std::string bytes("a\nb\r\n\x1a\0c", 8);
  llas::save_file(folder / "größe", bytes);
  CHECK(llas::InputFile(folder / "größe").read() == bytes);
  CHECK(std::filesystem::file_size(std::filesystem::path(folder.path()) / u8"größe") == 8);
  llas::save_file(folder / "empty", "");
  const llas::MappedFile empty(folder / "empty");
  CHECK(empty.text().empty());
}

TEST_CASE("a file is replaced whole or not at all") {
  const TemporaryFolder folder;
  const std::string path = folder.write("x", "old");
  llas::AtomicFile(path).write("abandoned");
  CHECK(read_file(path) == "old");
  CHECK(count_files(folder) == 1);

  llas::AtomicFile file(path);
  file.write("a new");
  file.write_at(0, "A");
  file.write(" file");
  CHECK(read_file(path) == "old");
  file.commit();
  CHECK(read_file(path) == "A new file");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("a save over an open file succeeds or changes nothing") {
  const TemporaryFolder folder;
  const llas::InputFile old(folder.write("x", "old"));
  const std::string error = error_of([&] { llas::save_file(folder / "x", "new"); });
  CHECK(read_file(folder / "x") == (error.empty() ? "new" : "old"));
  CHECK(old.read() == "old");
  CHECK(count_files(folder) == 1);
}

TEST_CASE("a write to an open file is noticed") {
  const TemporaryFolder folder;
  const llas::InputFile file(folder.write("x", "old"));
  folder.write("x", "new");
  CHECK_ERROR(file.read(), "changed while it was being read");
}

TEST_CASE("errors name the file and the system's reason") {
  const TemporaryFolder folder;
  CHECK_ERROR(llas::InputFile(folder / "absent"), "absent': ");
  CHECK_ERROR(llas::save_file(folder / "absent/x", ""), "absent/x': ");
  CHECK_ERROR(llas::save_file(folder.path(), ""), "cannot save");
  CHECK(count_files(folder) == 0);
}

TEST_CASE("a device is written directly") {
  llas::AtomicFile file(null_device);
  CHECK(file.is_direct());
  file.write("text");
  file.commit();
  llas::save_npz(null_device, {{"x", Tensor<int>{1, 2}}});
}

TEST_CASE("a private mapping outlives its file object, and keeps its writes to itself") {
  const TemporaryFolder folder;
  const std::string contents = std::string(100000, 'a') + "bc";
  std::shared_ptr<std::byte> own;
  {
    const llas::MappedFile file(folder.write("x", contents));
    own = file.map_privately(file.bytes().subspan(100000));
    REQUIRE(own != nullptr);
    *own = std::byte{'B'};
    file.release(file.bytes());
    CHECK(file.text() == contents);
  }
  CHECK(std::string(reinterpret_cast<const char*>(own.get()), 2) == "Bc");
  CHECK(read_file(folder / "x") == contents);
}

TEST_CASE("offsets pass 4 GB") {
  const TemporaryFolder folder;
  constexpr std::size_t offset = (std::size_t{1} << 32) + 5;
  llas::AtomicFile sparse(folder / "x");
  sparse.write_at(offset, "end");
  sparse.commit();
  const llas::MappedFile file(folder / "x");
  CHECK(file.read(offset) == "end");
  CHECK(*file.map_privately(file.bytes().subspan(offset)) == std::byte{'e'});
}

#ifdef __cpp_lib_to_chars
TEST_CASE_TEMPLATE("the stand-in for std::from_chars agrees with it", T, float, double) {
  std::istringstream words(
      "0 -0 0.1 .5 5. . - +1 -.e1 1e 1e+ 1e+2x 1E-2 1.500 1,5 0x10 00012 inf -Infinity infin NaN "
      "-nan 1e39 1e-46 1e-40 1e309 1e-400 5e-324 0e999 1e99999999999999999999 9007199254740993 "
      "1e-99999999999999999999 1.00000005960464477539062500001 1.7976931348623157e308");
  for (std::string word; words >> word;) {
    CAPTURE(word);
    const char* const end = word.data() + word.size();
    T expected = 7;
    T value = 7;
    const std::from_chars_result result = std::from_chars(word.data(), end, expected);
    CHECK((llas::detail::parse_with_strtod(word.data(), end, value) == result));
    CHECK((value == expected || (std::isnan(value) && std::isnan(expected))));
    CHECK(std::signbit(value) == std::signbit(expected));
  }
}
#endif

}  // namespace
}  // namespace testing
