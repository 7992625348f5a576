#include <fcntl.h>
#include <unistd.h>

#include <cmath>
#include <cstring>
#include <optional>

#include <thread>

#include "image/file.hpp"
#include "llas/io/json_file.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using imaging::Image;
using namespace std::string_literals;

const std::string kinds = FIXTURES "/kinds/";

std::span<const std::uint8_t> samples_of(const Image& image) {
  return {image.row(0), image.row(image.height())};
}

Image decode(const std::string& file) {
  return imaging::decode({reinterpret_cast<const std::uint8_t*>(file.data()), file.size()});
}

std::optional<Image> try_to_decode(const std::string& file) {
  try {
    return decode(file);
  } catch (const llas::Error& error) {
    CHECK(std::string_view(error.what()).find('\n') == std::string_view::npos);
    return std::nullopt;
  }
}

std::vector<std::string> kind_names() {
  const auto names = llas::read_json_file(kinds + "expected.json").getMemberNames();
  REQUIRE(names.size() > 60);
  return names;
}

std::string replaced(std::string file, const std::string& old_bytes, const std::string& new_bytes) {
  return file.replace(file.find(old_bytes), old_bytes.size(), new_bytes);
}

TEST_CASE("rarer kinds of each format decode to Pillow's pixels") {
  const Json::Value kind = llas::read_json_file(kinds + "expected.json");
  for (const std::string& name : kind_names()) {
    INFO(name);
    CHECK(imaging::looks_like_image(kinds + name));
    CHECK(imaging::has_picture_extension(name));
    const Image image = imaging::load(kinds + name);
    if (kind[name].isMember("near")) {
      const Image expected = imaging::load(kinds + kind[name]["near"].asString());
      CHECK(image.size() == expected.size());
      CHECK(std::ranges::equal(samples_of(image), samples_of(expected),
                               [](int a, int b) { return std::abs(a - b) <= 2; }));
      continue;
    }
    std::uint32_t hash = 0;
    for (const std::uint8_t sample : samples_of(image)) hash = hash * 31 + sample;
    CHECK(image.size() == imaging::Size{kind[name]["width"].asInt(), kind[name]["height"].asInt()});
    CHECK(hash == kind[name]["hash"].asUInt());
  }
}

TEST_CASE("a cut file is refused, unless the whole picture is still there") {
  for (const std::string& name : kind_names()) {
    const std::string file = read_file(kinds + name);
    const Image whole = decode(file);
    CHECK_MESSAGE(!try_to_decode(file.substr(0, file.size() / 5)), name);
    for (std::size_t lost = 1; lost < file.size(); lost += 1 + lost / 4) {
      const std::optional<Image> image = try_to_decode(file.substr(0, file.size() - lost));
      // A PNG that stops before a chunk's length shows is like one that only lacks its end.
      const std::string next = file.substr(file.size() - lost, 8);
      const bool between_chunks = next.find("eXIf") != next.npos || next.find("zTXt") != next.npos;
      CHECK_MESSAGE((!image || between_chunks || *image == whole), name, " less ", lost, " bytes");
    }
  }
}

TEST_CASE("a text PNM may end in a number only if that cannot have been cut") {
  for (const char* last : {"25", "1", "12"})
    CHECK_ERROR(decode("P3 1 1 255 7 8 "s + last), "cut short");
  CHECK_ERROR(decode("P3 1 1 255 007 008 0"), "cut short");
  CHECK_ERROR(decode("P2 1 1 65535 6553"), "cut short");
  for (const char* last : {"25\n", "26", "255", "0"})
    CHECK(decode("P3 1 1 255 7 8 "s + last).row(0)[2] == std::stoi(last));
}

TEST_CASE("what has no one meaning in RGB is refused by name") {
  const std::string floats = read_file(kinds + "float.tif");
  const auto with_every_sample = [&](float value) {
    std::string file = floats;
    for (std::size_t i = 1; i <= std::size_t{19} * 17; ++i)
      std::memcpy(&file[file.size() - i * sizeof value], &value, sizeof value);
    return file;
  };
  CHECK(decode(with_every_sample(200.7F)).row(0)[0] == 200);
  for (const float value : {0.5F, -3.F, 4000.F, std::nanf("")})
    CHECK_ERROR(decode(with_every_sample(value)), "on a scale other than 0 to 255");

  const std::string photometric = "\x06\x01\x03\0\x01\0\0\0"s;
  const std::string rgb = read_file(kinds + "turned.tif");
  CHECK_ERROR(decode(replaced(rgb, photometric + '\2', photometric + '\x08')), "TIFF in Lab");
  CHECK_ERROR(decode(replaced(rgb, photometric + '\2', photometric + '\1')), "3 samples for 1");
  CHECK_ERROR(decode("\xFF\x0A"), "JPEG XL is not supported");
}

TEST_CASE("a PNG whose pixels do not match their checksum is refused") {
  std::string file = read_file(kinds + "no_end.png");
  file.back() ^= 1;
  CHECK_ERROR(decode(file), "the PNG data is damaged");
}

TEST_CASE("no library prints about a damaged file") {
  const TemporaryFolder folder;
  const int terminal = dup(STDERR_FILENO);
  const int log = creat((folder / "log").c_str(), 0600);
  dup2(log, STDERR_FILENO);
  int refused = 0;
  for (const char* name : {"plain.avif", "plain.heic", "tiles.tif", "bad_profile.png", "xmp.jpg",
                           "xmp.webp", "large_frame.gif"}) {
    const std::string file = read_file(kinds + name);
    for (std::size_t i = 0; i < file.size(); ++i) {
      std::string damaged = file;
      damaged[i] ^= 0x10;
      refused += try_to_decode(damaged) ? 0 : 1;
    }
  }
  std::fputs("stderr works again", stderr);
  dup2(terminal, STDERR_FILENO);
  close(terminal);
  close(log);
  CHECK(refused > 500);
  CHECK(read_file(folder / "log") == "stderr works again");
}

TEST_CASE("threads decode at once") {
  const std::vector<std::string> names = kind_names();
  std::vector<std::vector<Image>> images(4);
  std::vector<std::thread> threads;
  threads.reserve(images.size());
  for (std::vector<Image>& decoded : images) {
    threads.emplace_back([&] {
      for (const std::string& name : names) decoded.push_back(imaging::load(kinds + name));
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Image alone = imaging::load(kinds + names[i]);
    for (const std::vector<Image>& decoded : images) CHECK_MESSAGE(decoded[i] == alone, names[i]);
  }
}

TEST_CASE("a file that shrinks while it is read gives its picture or an error") {
  const TemporaryFolder folder;
  const std::string file = "P5 500 500 255\n" + std::string(250'000, 'x');
  const Image whole = decode(file);
  for (int delay = 0; delay < 24; delay += 3) {
    const std::string path = folder.write("picture", file);
    std::thread writer([&] {
      std::this_thread::sleep_for(std::chrono::milliseconds(delay));
      std::filesystem::resize_file(path, 100);
    });
    const std::string error = error_of([&] { CHECK(imaging::load(path) == whole); });
    CHECK((error.empty() || error.find(path) != error.npos));
    writer.join();
  }
}

}  // namespace
}  // namespace testing
