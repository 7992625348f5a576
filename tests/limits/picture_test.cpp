// The memory that pictures take, each measured in a process of its own.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include "image/file.hpp"
#include "support/files.hpp"

namespace testing {
namespace {

using namespace std::string_literals;

constexpr long megabyte = 1 << 20;

/// Gives the peak bytes of a process in which `condition` must hold.
long peak_memory(const std::predicate auto& condition) {
  const pid_t child = fork();
  if (child == 0) _exit([&]() noexcept { return condition() ? 0 : 1; }());
  int status = 0;
  rusage usage{};
  REQUIRE(wait4(child, &status, 0, &usage) == child);
  CHECK(status == 0);
#ifdef __APPLE__
  return usage.ru_maxrss;
#else
  return usage.ru_maxrss * 1024;
#endif
}

bool is_refused(const std::string& path, const std::string& cause) {
  const std::string error = error_of([&] { imaging::load(path); });
  return error.find(path) != error.npos && error.find(cause) != error.npos;
}

std::string big_endian(std::uint32_t value) {
  std::string bytes;
  for (const int shift : {24, 16, 8, 0}) bytes += static_cast<char>(value >> shift);
  return bytes;
}

std::string chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  return big_endian(data.size()) + body +
         big_endian(crc32(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

/// The zeros come from calloc, so that they do not count towards this process's own memory.
std::string deflated_zeros(std::size_t count) {
  std::string packed(count / 500 + 100, '\0');
  uLongf size = packed.size();
  REQUIRE(compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                   imaging::ZeroedBytes(count).data(), count) == Z_OK);
  return packed.substr(0, size);
}

std::string rgb_png(int side, const std::string& chunks) {
  return "\x89PNG\r\n\x1A\n" +
         chunk("IHDR", big_endian(side) + big_endian(side) + "\x08\x02\0\0\0"s) + chunks +
         chunk("IEND", "");
}

/// A lossless WebP of a few dozen bytes, in which each pixel's red is x + y + 1, modulo 256.
std::string gradient_webp(int side) {
  std::string stream(20, '\0');
  std::size_t position = 0;
  const auto put = [&](int value, int bits) {
    for (int bit = 0; bit < bits; ++bit, ++position) {
      char& byte = stream.at(position / 8);
      byte = static_cast<char>(byte | (value >> bit & 1) << position % 8);
    }
  };
  // Codes of one symbol each take no bits for a pixel.
  const auto put_codes = [&](int green, int red) {
    for (const int symbol : {green, red, /*blue*/ 0, /*alpha*/ 0, /*distance*/ 0}) {
      put(symbol > 1 ? 0b101 : 0b001, 3);
      put(symbol, symbol > 1 ? 8 : 1);
    }
  };
  put(0x2F, 8);
  put(side - 1, 14);
  put(side - 1, 14);
  put(0, 4);         // no alpha, version 0
  put(0b111001, 7);  // a predictor, in the largest blocks, without a colour cache
  put_codes(/*the pixel above*/ 2, 0);
  put(0, 3);  // no other transform, no colour cache, one set of codes
  put_codes(0, 1);
  return "RIFF\x20\0\0\0WEBPVP8L\x14\0\0\0"s + stream;
}

TEST_CASE("a PNG's surplus pixels and text take no memory") {
  const TemporaryFolder folder;
  std::string chunks;
  const std::string text = chunk("zTXt", "XML:com.adobe.xmp\0\0"s + deflated_zeros(7 * megabyte));
  for (int i = 0; i < 30; ++i) chunks += text;
  const std::string path =
      folder.write("x", rgb_png(8, chunks + chunk("IDAT", deflated_zeros(60 * megabyte))));
  CHECK(peak_memory([&] { return imaging::load(path) == imaging::Image(8, 8); }) < 30 * megabyte);
}

TEST_CASE("a large lossless WebP takes less than twice its pixels") {
  const TemporaryFolder folder;
  constexpr int side = 6000;
  const std::string path = folder.write("x", gradient_webp(side));
  const long peak = peak_memory([&] {
    const imaging::Image image = imaging::load(path);
    for (int y = 0; y < side; ++y) {
      if (image.pixel(y / 2, y)[0] != (y / 2 + y + 1) % 256) return false;
    }
    return true;
  });
  CHECK(peak < 2L * side * side * imaging::channels);
}

TEST_CASE("a file that holds less than it claims is refused before it takes the memory") {
  const TemporaryFolder folder;
  const auto changed = [](const std::string& name, const std::string& mark, std::size_t offset,
                          const std::string& bytes) {
    std::string file = read_file(FIXTURES "/" + name);
    return file.replace(file.find(mark) + offset, bytes.size(), bytes);
  };
  const std::string padding(megabyte, '\0');  // so that the file's length does not give it away
  for (const std::string& file : {
           rgb_png(16000, chunk("IDAT", deflated_zeros(100000))) + padding,
           changed("grey.jpg", "\xFF\xC0", 5, "\x3E\x80\x3E\x80") + padding,
           changed("lossy.webp", "\x9D\x01\x2A", 3, "\x80\x3E\x80\x3E"),
           changed("kinds/large_frame.gif", ",\2\0\1\0"s, 5, "\x80\x3E\x80\x3E") + padding,
           changed("kinds/turned.tif", "\0\1\3\0\1\0\0\0"s, 8,
                   "\x80\x3E\0\0\1\1\3\0\1\0\0\0\x80\x3E"s),
           changed("kinds/tiles.heic", "\0\0\1\1\0\x64\0\x46"s, 4, "\x3E\x80\x3E\x80"),
       }) {
    INFO(file.substr(0, 12));
    const std::string path = folder.write("x", file);
    CHECK(peak_memory([&] { return is_refused(path, "as an image"); }) < 60 * megabyte);
  }
}

TEST_CASE("a picture that does not fit in memory is reported by name") {
  const TemporaryFolder folder;
  // There is no room for the first one's pixels, nor for the decoder's own copy of the second's.
  for (const int side : {16383, 10000}) {
    const std::string path = folder.write("large.webp", gradient_webp(side));
    peak_memory([&] {
      const rlimit limit{600 * megabyte, 600 * megabyte};
      return setrlimit(RLIMIT_AS, &limit) == 0 && is_refused(path, "does not fit in memory");
    });
  }
}

}  // namespace
}  // namespace testing
