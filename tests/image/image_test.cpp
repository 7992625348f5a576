#include "image/file.hpp"
#include "image/preprocess.hpp"
#include "llas/io/json_file.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using imaging::Image;

const std::string fixtures = FIXTURES "/";

void check_summary(const Image& image, const Json::Value& expected) {
  std::uint32_t hash = 0;
  for (const std::uint8_t byte : std::span(image.row(0), image.row_bytes() * image.height()))
    hash = hash * 31 + byte;
  CHECK(image.width() == expected["width"].asInt());
  CHECK(image.height() == expected["height"].asInt());
  CHECK(hash == expected["hash"].asUInt());
}

Image pattern(int width, int height) {
  Image image(width, height);
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      image.pixel(x, y)[0] = x % 2 * 255;
      image.pixel(x, y)[1] = (3 * x + 7 * y) % 256;
      image.pixel(x, y)[2] = x * y % 251;
    }
  }
  return image;
}

TEST_CASE("every kind of file decodes to Pillow's pixels, and is refused when cut") {
  const TemporaryFolder folder;
  const Json::Value files = llas::read_json_file(fixtures + "expected.json")["files"];
  REQUIRE(files.size() > 20);
  for (const std::string& name : files.getMemberNames()) {
    INFO(name);
    check_summary(imaging::load(fixtures + name), files[name]);
    CHECK(imaging::looks_like_image(fixtures + name));
    const std::string bytes = read_file(fixtures + name);
    CHECK_ERROR(imaging::load(folder.write("cut", bytes.substr(0, bytes.size() / 5))), "/cut");
  }
  CHECK(!imaging::looks_like_image(fixtures + "expected.json"));
}

TEST_CASE("a picture's extension is known in any case") {
  for (const char* name : {"a.jpg", "b/a.JpEg", "a.b.TIF", "a.Heic", "a.avif", "a.PGM"})
    CHECK(imaging::has_picture_extension(name));
  for (const char* name : {"jpg", "a.jpg.txt", "a.png/b", "a.pn", ""})
    CHECK(!imaging::has_picture_extension(name));
}

TEST_CASE("resizing gives Pillow's pixels") {
  const Json::Value resizings = llas::read_json_file(fixtures + "expected.json")["resizings"];
  REQUIRE(!resizings.empty());
  for (const Json::Value& expected : resizings) {
    INFO(llas::format_json(expected));
    const auto filter =
        expected["bicubic"].asBool() ? imaging::Filter::bicubic : imaging::Filter::bilinear;
    check_summary(resize(pattern(expected["source"][0].asInt(), expected["source"][1].asInt()),
                         {expected["width"].asInt(), expected["height"].asInt()}, filter),
                  expected);
  }
}

TEST_CASE("Pillow 12 resized an upright picture's rows first") {
  const auto filter = imaging::Filter::bilinear;
  const Image upright = pattern(33, 50);
  const Image in_two_steps = resize(resize(upright, {22, 50}, filter), {22, 22}, filter);
  CHECK(resize(upright, {22, 22}, filter, imaging::PassOrder::pillow_12) == in_two_steps);
  CHECK(resize(upright, {22, 22}, filter) != in_two_steps);
}

TEST_CASE("a panorama is cropped from its centre") {
  const Image panorama = pattern(9001, 16);
  const imaging::Preprocessing recipe{
      .fit = imaging::Fit::shortest_edge, .shortest_edge = 16, .output = {16, 16}};
  CHECK(resize_and_crop(panorama, recipe).pixel(0, 0)[1] == panorama.pixel(4492, 0)[1]);
  CHECK(visible_window(panorama.size(), recipe) == imaging::Window{4492, 0, {16, 16}});
}

TEST_CASE("a saved PNG loads again, and a huge picture is refused") {
  const TemporaryFolder folder;
  imaging::save_png(folder / "x.png", pattern(7, 5));
  CHECK(imaging::load(folder / "x.png") == pattern(7, 5));
  CHECK_ERROR(imaging::load(folder.write("x", "P6 60000 60000 255 ")), "pixels");
}

}  // namespace
}  // namespace testing
