#include <sys/resource.h>

#include <complex>
#include <csignal>
#include <thread>

#include "llas/io/npy.hpp"
#include "llas/io/npz.hpp"
#include "support/files.hpp"
#include "support/tensors.hpp"

namespace testing::npz {
namespace {

using llas::DType;
using llas::ErrorKind;
using llas::NpzFile;
using Names = std::vector<std::string>;

const std::string fixtures = FIXTURES "/";
const Tensor<double> counted{{0, 1, 2}, {3, 4, 5}};

void check_refusal(const NpzFile& file, const std::string& name, const char* cause,
                   ErrorKind kind) {
  CAPTURE(name);
  CHECK_ERROR(file.load(name), cause);
  CHECK_ERROR(file.load(name), "'" + name + "'");
  try {
    static_cast<void>(file.load(name));
  } catch (const llas::Error& error) {
    CHECK(error.kind() == kind);
  }
}

TEST_CASE("NumPy's archives load, around the arrays that are not numbers") {
  for (const char* archive : {"stored.npz", "compressed.npz"}) {
    const NpzFile file(fixtures + archive);
    CHECK(file.names() == Names{"plain", "objects", "fortran", "strings", "big_endian", "records",
                                "layer/größe", "complex", "scalar", "empty"});
    check_refusal(file, "objects", "pickled", ErrorKind::unsupported);
    check_refusal(file, "strings", "strings, not numbers", ErrorKind::unsupported);
    check_refusal(file, "records", "named fields", ErrorKind::unsupported);
    check_refusal(file, "complex", "imaginary parts", ErrorKind::invalid_argument);
    check_refusal(file, "absent", "its arrays are: 'plain', ", ErrorKind::invalid_argument);
    for (const char* name : {"plain", "fortran", "big_endian", "layer/größe"}) {
      CHECK(file.contains(name));
      CHECK(file.shape(name) == Shape{2, 3});
      CHECK(file.load(name).is_contiguous());
      require_values(file.load(name), counted);
    }
    CHECK(!file.contains("plain.npy"));
    CHECK(file.type("big_endian") == DType::i16);
    CHECK(file.type("strings") == DType::unknown);
    CHECK(file.shape("records") == Shape{4});
    CHECK(file.load<std::complex<float>>("complex").item() == std::complex(1.F, -2.F));
    CHECK(file.load<double>("scalar").item() == 0.1);
    CHECK(file.load("empty").shape() == Shape{0, 2});
    CHECK_ERROR(file.load<Index>("scalar"), "0.1 would change");
  }
}

TEST_CASE("the first release's archives still load") {
  for (const char* archive : {"release1.npz", "release1_compressed.npz"}) {
    const NpzFile file(fixtures + archive);
    require_values(file.load("x"), {{0.5, -2}, {INFINITY, NAN}});
    require_values(file.load("größe/bytes"), {1, -2, 3});
  }
}

TEST_CASE("a faulty entry is named, and leaves the others usable") {
  const NpzFile file(fixtures + "faults.npz");
  check_refusal(file, "text", "magic string", ErrorKind::bad_file);
  check_refusal(file, "twice", "two arrays", ErrorKind::bad_file);
  check_refusal(file, "bzip2", "method 12", ErrorKind::unsupported);
  check_refusal(file, "header_claims", "needs 8796093022208 bytes", ErrorKind::bad_file);
  check_refusal(file, "both_claim", "more than the archive could hold", ErrorKind::bad_file);
  check_refusal(file, "ends_early", "damaged", ErrorKind::bad_file);
  require_values(file.load("sound"), counted);
}

TEST_CASE("damage to an archive never gives other numbers") {
  const TemporaryFolder folder;
  for (const auto save : {llas::save_npz, llas::save_npz_compressed}) {
    save(folder / "sound", {{"x", counted}});
    const std::string sound = read_file(folder / "sound");
    int crc_errors = 0;
    for (std::size_t i = 0; i < sound.size(); ++i) {
      std::string damaged = sound;
      damaged[i] ^= 1;
      const std::string path = folder.write("x", damaged);
      std::filesystem::last_write_time(path, {});  // a fresh file makes its reader wait
      const std::string error =
          error_of([&] { require_values(NpzFile(path).load<Index>("x"), counted); });
      CHECK(error.find("would change") == error.npos);
      crc_errors += error.find("CRC") == error.npos ? 0 : 1;
    }
    CHECK(crc_errors > 20);
    CHECK_ERROR(NpzFile(folder.write("x", sound.substr(0, sound.size() - 1))), "cut short");
  }
}

TEST_CASE("what is not an npz file is named") {
  const TemporaryFolder folder;
  CHECK_ERROR(NpzFile(folder.write("x", "")), "it is empty");
  CHECK_ERROR(NpzFile(folder.write("x", "1,2,3")), "not a ZIP archive");
  CHECK_ERROR(NpzFile(folder.write("x", "version https://git-lfs")), "Git LFS");
  CHECK_ERROR(NpzFile(fixtures + "plain.npy"), "load_npy");
  CHECK_ERROR(llas::load_npy(fixtures + "stored.npz"), "NpzFile");
  const NpzFile file(folder.write("x", read_file(fixtures + "stored.npz")));
  folder.write("x", read_file(fixtures + "compressed.npz"));
  CHECK_ERROR(file.load("plain"), "changed while");
}

TEST_CASE("an archive gives back tensors of any types and strides") {
  const TemporaryFolder folder;
  Random random(1);
  for (int round = 0; round < 12; ++round) {
    const auto x = any_view<double>(any_shape(random), random);
    const auto labels = any_view<Index>(any_shape(random), random);
    const auto half = x.astype<llas::BFloat16>().transpose();
    (round % 2 == 0 ? llas::save_npz : llas::save_npz_compressed)(
        folder / "x", {{"x", x}, {"labels", labels}, {"half", half}});
    const NpzFile file(folder / "x");
    CHECK(llas::array_equal(file.load<double>("x"), x));
    CHECK(llas::array_equal(file.load<Index>("labels"), labels));
    CHECK(file.type("half") == DType::f32);
    CHECK(llas::array_equal(file.load<llas::BFloat16>("half"), half));
  }
  llas::save_npz(folder / "x", {});
  CHECK(NpzFile(folder / "x").names().empty());
}

TEST_CASE("arrays of many pieces keep their order") {
  const TemporaryFolder folder;
  for (const Shape& shape : {Shape{70001, 3}, Shape{3, 70001}, Shape{301, 250, 2}}) {
    const auto x = llas::arange<Index>(shape.numel()).reshape(shape).transpose();
    llas::save_npz(folder / "x", {{"x", x}});
    CHECK(llas::array_equal(NpzFile(folder / "x").load<Index>("x"), x));

    // The same bytes are a matrix in Fortran's order once the header says so.
    llas::save_npy(folder / "x", x.transpose());
    std::string bytes = read_file(folder / "x");
    const std::string header = "True , 'shape': " + to_string(x.shape());
    bytes.replace(bytes.find("False"), header.size(), header);
    CHECK(llas::array_equal(llas::load_npy<Index>(folder.write("x", bytes)), x));
  }
}

TEST_CASE("names stay text, and a failed save leaves the old archive") {
  const TemporaryFolder folder;
  const std::string path = folder / "x";
  llas::save_npz(path, {{"a/b c.d", counted}, {"..é", counted}});
  for (const char* name : {"../x", "/x", "a/../../x", "a\\b", "C:x", "a//b", "a/", "."}) {
    CHECK_ERROR(llas::save_npz(path, {{name, counted}}), "would act as a path");
  }
  CHECK_ERROR(llas::save_npz(path, {{"", counted}}), "empty");
  CHECK_ERROR(llas::save_npz(path, {{std::string("a\0b", 3), counted}}), "control code");
  CHECK_ERROR(llas::save_npz(path, {{"\xE9", counted}}), "not UTF-8");
  CHECK_ERROR(llas::save_npz(path, {{std::string(65532, 'a'), counted}}), "longer than");
  CHECK_ERROR(llas::save_npz(path, {{"x", counted}, {"x", counted}}), "two arrays");
  CHECK_ERROR(llas::save_npz(path, {{"x", counted}, {"x.npy", counted}}), "confuse");

  rlimit usual{};
  getrlimit(RLIMIT_FSIZE, &usual);
  const rlimit small{4096, usual.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  setrlimit(RLIMIT_FSIZE, &small);
  const std::string error = error_of([&] { llas::save_npz(path, {{"x", Tensor<double>(9999)}}); });
  setrlimit(RLIMIT_FSIZE, &usual);
  std::signal(SIGXFSZ, handler);
  CHECK(error.ends_with("File too large"));
  CHECK(NpzFile(path).names() == Names{"a/b c.d", "..é"});
  CHECK(std::distance(std::filesystem::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("an archive passes through a pipe") {
  int ends[2];
  REQUIRE(pipe(ends) == 0);
  llas::save_npz_compressed("/dev/fd/" + std::to_string(ends[1]), {{"x", counted}, {"y", counted}});
  close(ends[1]);
  require_values(NpzFile("/dev/fd/" + std::to_string(ends[0])).load("y"), counted);
  close(ends[0]);
}

TEST_CASE("threads share an archive") {
  const NpzFile file(fixtures + "compressed.npz");
  const auto count_right = [&](const char* name, int& right) {
    for (int i = 0; i < 200; ++i)
      right += llas::array_equal(file.load<double>(name), counted) ? 1 : 0;
  };
  int right[2] = {};
  std::thread other([&] { count_right("plain", right[0]); });
  count_right("fortran", right[1]);
  other.join();
  CHECK(right[0] + right[1] == 400);
}

}  // namespace
}  // namespace testing::npz
