#include <sys/resource.h>

#include <csignal>
#include <locale>

#include "llas/io/json.hpp"
#include "llas/io/npy.hpp"
#include "llas/io/safetensors.hpp"
#include "support/files.hpp"
#include "support/tensors.hpp"

namespace testing {
namespace {

const std::string fixtures = FIXTURES "/";
const Tensor<double> counted{{0, 1, 2}, {3, 4, 5}};

TEST_CASE("NumPy's files load in every form") {
  for (const char* name : {"plain", "fortran", "big_endian", "version2", "version3"}) {
    require_values(llas::load_npy<float>(fixtures + name + ".npy"), counted);
  }
  CHECK(llas::load_npy<float>(fixtures + "scalar.npy").item() == 0.1F);
  CHECK(llas::load_npy<float>(fixtures + "scalar.npy").rank() == 0);
  CHECK(llas::load_npy<Index>(fixtures + "large_integer.npy")(0) == (Index{1} << 53) + 1);
  CHECK_ERROR(llas::load_npy<double>(fixtures + "large_integer.npy"),
              "9007199254740993 would change");
  CHECK_ERROR(llas::load_npy<int>(fixtures + "scalar.npy"), "0.1 would change");
}

TEST_CASE("an npy file is what NumPy writes") {
  const TemporaryFolder folder;
  llas::save_npy(folder / "x.npy", counted.astype<float>());
  CHECK(read_file(folder / "x.npy") == read_file(fixtures + "plain.npy"));
}

TEST_CASE("the safetensors library's files load") {
  const llas::SafetensorsFile file(fixtures + "mixed.safetensors");
  for (const char* name : {"f32", "f16", "bf16"}) require_values(file.view<float>(name), counted);
  CHECK(llas::array_equal(file.load<bool>("mask"), counted > 2));
  CHECK(file.load("empty").shape() == Shape{0, 2});
  CHECK(file.load<int>("scalar").item() == 7);
  CHECK(file.metadata().at("note") == "déjà vu");
  CHECK_ERROR(file.load("absent"), "absent");
}

std::string safetensors_file(const std::string& header, const std::string& data) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), sizeof length) + header + data;
}

TEST_CASE("safetensors data may lie at any address") {
  const TemporaryFolder folder;
  const std::string header = R"({"a":{"dtype":"U8","shape":[3],"data_offsets":[0,3]}, )"
                             R"("b":{"dtype":"F32","shape":[1],"data_offsets":[3,7]}})";
  const auto path =
      folder.write("x", safetensors_file(header, std::string("\1\2\3\0\0\xc0\x3f", 7)));
  require_values(llas::SafetensorsFile(path).view("b"), {1.5});
  require_values(llas::load_safetensors(path).at("a"), {1, 2, 3});
}

TEST_CASE_TEMPLATE("every format gives back what was saved", T, float, double, llas::Float16,
                   llas::BFloat16, std::int8_t, std::uint64_t, bool) {
  const TemporaryFolder folder;
  Random random(1);
  for (int round = 0; round < 10; ++round) {
    const auto values = llas::abs(any_view<double>(any_shape(random), random)) * 3;
    const Tensor<T> x = values.template astype<T>().transpose().set_name("a \"b\"\n\\ é");
    llas::save_npy(folder / "x.npy", x);
    llas::save_json(folder / "x.json", x);
    llas::save_safetensors(folder / "x.st", {{"odd", Tensor<std::int8_t>(3)}, {x.name(), x}});
    CHECK(llas::array_equal(llas::load_npy<T>(folder / "x.npy"), x));
    CHECK(llas::array_equal(llas::load_json<T>(folder / "x.json"), x));
    CHECK(llas::load_json<T>(folder / "x.json").name() == x.name());
    CHECK(llas::array_equal(llas::SafetensorsFile(folder / "x.st").load<T>(x.name()), x));
  }
}

TEST_CASE("the files of the first release still load") {
  const Tensor<double> expected{{0.5, -2}, {INFINITY, NAN}};
  require_values(llas::load_npy(fixtures + "release1.npy"), expected);
  require_values(llas::load_json(fixtures + "release1.json"), expected);
  require_values(llas::load_safetensors(fixtures + "release1.safetensors").at("x"), expected);
}

struct CommaDecimals : std::numpunct<char> {
  [[nodiscard]] char do_decimal_point() const override { return ','; }
  [[nodiscard]] char do_thousands_sep() const override { return '.'; }
  [[nodiscard]] std::string do_grouping() const override { return "\3"; }
};

TEST_CASE("JSON keeps every value, in any locale") {
  const TemporaryFolder folder;
  const std::locale old = std::locale::global({std::locale(), new CommaDecimals});
  const Tensor<double> reals{1.5, 1234.125, NAN, INFINITY, -INFINITY, 5e-324};
  llas::save_json(folder / "x", reals);
  CHECK(read_file(folder / "x").find(R"([1.5,1234.125,"nan","inf","-inf",)") != std::string::npos);
  require_values(llas::load_json<double>(folder / "x"), reals);
  const Index large = (Index{1} << 53) + 1;
  llas::save_json(folder / "x", Tensor<Index>{large});
  CHECK(llas::load_json<Index>(folder / "x")(0) == large);
  llas::save_npy(folder / "x", Tensor<float>(2000));
  CHECK(llas::load_npy(folder / "x").size() == 2000);
  std::locale::global(old);
}

TEST_CASE("JSON from Leicht and from editors loads, and wrong JSON is named") {
  const TemporaryFolder folder;
  const auto leicht = [&](const std::string& before, const std::string& data) {
    return folder.write(
        "x", before + "{\"type\": \"Leicht::Tensor\", \"version\": \"0.1\", \"name\": \"w\",\r\n" +
                 R"("shape": [2], "data": )" + data + "}\r\n\r\n");
  };
  require_values(llas::load_json(leicht("\xEF\xBB\xBF", "[1, 2.5]")), {1, 2.5});
  CHECK_ERROR(llas::load_json(leicht("", "[1]")), "has 1 values, but shape (2,) needs 2");
  CHECK_ERROR(llas::load_json(leicht("", "[1, 2, 3]")), "has 3 values");
  CHECK_ERROR(llas::load_json(leicht("", "[1, null]")), "other than numbers");
  CHECK_ERROR(llas::load_json(leicht("\xFF\xFE", "[1, 2]")), "UTF-16");
  CHECK_ERROR(llas::load_json(folder.write("x", R"({"type": "llas::Tensor", "version": 2})")),
              "newer");
}

TEST_CASE("a file that is cut, or is something else, is named as such") {
  const TemporaryFolder folder;
  const std::string npy = read_file(fixtures + "plain.npy");
  const std::string safetensors = read_file(fixtures + "mixed.safetensors");
  for (std::size_t size = 1; size < npy.size(); ++size) {
    CHECK_THROWS_AS(llas::load_npy(folder.write("x", npy.substr(0, size))), llas::Error);
  }
  for (std::size_t size = 1; size < safetensors.size(); ++size) {
    CHECK_ERROR(llas::SafetensorsFile(folder.write("x", safetensors.substr(0, size))), "cut short");
  }
  CHECK_ERROR(llas::load_npy(folder.write("x", npy.substr(0, npy.size() - 1))), "cut short");
  CHECK_ERROR(
      llas::SafetensorsFile(folder.write("x", "version https://git-lfs.github.com/spec/v1\n")),
      "LFS");
  CHECK_ERROR(llas::SafetensorsFile(folder.write("x", "<!DOCTYPE html>\n<html>")), "HTML");
  CHECK_ERROR(llas::load_npy(folder.write("x", "")), "empty");
  CHECK_ERROR(llas::load_npy(folder / "absent"), "No such file");
}

TEST_CASE("a save that fails half way leaves the old file") {
  const TemporaryFolder folder;
  const std::string path = folder.write("x", "old");
  rlimit old{};
  getrlimit(RLIMIT_FSIZE, &old);
  const rlimit small{1000, old.rlim_max};
  std::signal(SIGXFSZ, SIG_IGN);
  const Tensor<float> large(10000);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string errors[] = {error_of([&] { llas::save_npy(path, large); }),
                                error_of([&] { llas::save_json(path, large); }),
                                error_of([&] { llas::save_safetensors(path, {{"x", large}}); })};
  setrlimit(RLIMIT_FSIZE, &old);
  for (const std::string& error : errors) CHECK(error.find("too large") != error.npos);
  CHECK(read_file(path) == "old");
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("a full disk and a closed pipe give errors") {
  CHECK_ERROR(llas::save_npy("/dev/full", counted), "No space left");

  const TemporaryFolder folder;
  REQUIRE(mkfifo((folder / "pipe").c_str(), 0600) == 0);
  const int reader = open((folder / "pipe").c_str(), O_RDONLY | O_NONBLOCK);
  llas::AtomicFile pipe(folder / "pipe");
  close(reader);
  std::signal(SIGPIPE, SIG_DFL);
  CHECK_ERROR(pipe.write("text"), "Broken pipe");
}

}  // namespace
}  // namespace testing
