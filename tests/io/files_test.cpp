#include <complex>
#include <locale>
#include <optional>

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

TEST_CASE("complex numbers load and save, and never lose a part") {
  using Complex = std::complex<float>;
  for (const char* name : {"complex.npy", "complex_big_endian.npy"}) {
    const auto z = llas::load_npy<Complex>(fixtures + name);
    require_values(llas::real(z), counted);
    require_values(llas::imag(z), counted.flip(0));
    CHECK_ERROR(llas::load_npy<double>(fixtures + name), "imaginary parts would be lost");
  }
  CHECK(llas::array_equal(llas::load_npy<Complex>(fixtures + "big_endian.npy"), counted));

  const TemporaryFolder folder;
  const auto z = llas::load_npy<Complex>(fixtures + "complex.npy");
  llas::save_npy(folder / "z.npy", z);
  CHECK(read_file(folder / "z.npy") == read_file(fixtures + "complex.npy"));
  llas::save_safetensors(folder / "z", {{"z", z}});
  CHECK_ERROR(llas::save_safetensors(folder / "z", {{"z", z.astype<std::complex<double>>()}}),
              "no complex128");
  CHECK(llas::array_equal(llas::SafetensorsFile(folder / "z").load<Complex>("z"), z));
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
  const Json::Value root = llas::read_json_file(folder.write(
      "x", R"([1.500, -0.25e1, 2.5E+2, 1e+9999, -1e+9999, -0.0, "1.5 \" 1e+9999 \\", 0.5])"));
  CHECK(llas::format_json(root) ==
        R"([1.5,-2.5,250.0,1e+9999,-1e+9999,-0.0,"1.5 \" 1e+9999 \\",0.5])");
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

TEST_CASE("text must be UTF-8, and errors have a kind") {
  const TemporaryFolder folder;
  for (const char* text : {"caf\xE9", "\xC0\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"}) {
    CHECK_ERROR(llas::read_json_file(folder.write("x", std::string("[\"") + text + "\"]")),
                "not UTF-8");
  }
  CHECK(llas::printable("é\xE9\x1B€\xC2\x9B") == "é\\xe9\\x1b€\\xc2\\x9b");

  using enum llas::ErrorKind;
  const auto kind_of = [](const auto& action) -> std::optional<llas::ErrorKind> {
    try {
      action();
    } catch (const llas::Error& error) {
      return error.kind();
    }
    return {};
  };
  CHECK(kind_of([&] { llas::load_npy(folder / "absent"); }) == system);
  CHECK(kind_of([&] { llas::load_npy(folder.write("x", "text")); }) == bad_file);
  CHECK(kind_of([&] { llas::load_npy(folder.write("x", "\x93NUMPY\x09 later")); }) == unsupported);
  CHECK(kind_of([&] { llas::load_json(folder.write("x", std::string(2000, '['))); }) == limit);
  const std::string nine_axes = R"("shape":[1,1,1,1,1,1,1,1,1])";
  folder.write("json", R"({"type":"llas::Tensor","version":1,"data":[0],)" + nine_axes + "}");
  CHECK(kind_of([&] { llas::load_json(folder / "json"); }) == limit);
  const std::string header = R"({"x":{"dtype":"U8","data_offsets":[0,1],)" + nine_axes + "}}";
  folder.write("safetensors", safetensors_file(header, "0"));
  CHECK(kind_of([&] { llas::load_safetensors(folder / "safetensors"); }) == limit);
  CHECK(kind_of([&] { (void)counted.reshape({4}); }) == invalid_argument);
}

TEST_CASE("a file that is written to while it is open gives an error, never a mixture") {
  const TemporaryFolder folder;
  const auto contents = [&](float value) {
    llas::save_safetensors(folder / "source", {{"x", llas::full({100000}, value)}});
    return read_file(folder / "source");
  };
  const std::string old = contents(1);
  for (const std::string& next : {contents(2), old.substr(0, 100), std::string()}) {
    const llas::SafetensorsFile file(folder.write("x", old));
    const Tensor<float> loaded = file.load("x");
    folder.write("x", next);
    CHECK(llas::sum(loaded) == 100000);
    CHECK_ERROR(file.load("x"), "changed while it was being read");
    CHECK_ERROR(file.load<double>("x"), "changed while it was being read");
  }
  const llas::SafetensorsFile file(folder.write("x", old));
  llas::save_file(folder / "x", "a new file under the old name");
  CHECK(llas::sum(file.load("x")) == 100000);
}

}  // namespace
}  // namespace testing
