/// @file
/// The preamble of an npy file: a magic string, a version and a Python dictionary.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>

#include "llas/core/error.hpp"
#include "llas/core/shape.hpp"
#include "llas/io/detail/convert.hpp"
#include "llas/io/detail/dtype_names.hpp"
#include "llas/io/input_file.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";

struct NpyHeader {
  StoredTensor array;  ///< Without its file.
  bool column_major = false;
};

/// Reads the dictionary, as in `{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }`.
class NpyDictionary {
 public:
  explicit NpyDictionary(std::string_view text) : text_(text) {}

  NpyHeader parse() {
    std::optional<Encoding> encoding;
    std::optional<bool> column_major;
    std::optional<Shape> shape;
    sequence("{", "}", [&] {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        encoding = descriptor();
      } else if (key == "fortran_order") {
        column_major = boolean();
      } else if (key == "shape") {
        shape = extents();
      } else {
        fail("its header has the unknown key ", quote_start(key));
      }
    });
    if (!skip_space(text_).empty()) malformed();
    if (!encoding || !column_major || !shape) {
      fail("its header lacks one of 'descr', 'fortran_order' and 'shape'");
    }
    return {{.type = encoding->type, .shape = *shape, .big_endian = encoding->big_endian},
            *column_major};
  }

 private:
  [[noreturn]] void malformed() const {
    fail("its header is malformed at ", quote(skip_space(text_).substr(0, 20)));
  }

  bool accept(std::string_view token) {
    text_ = skip_space(text_);
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  /// Items between brackets, with commas between them and perhaps after the last.
  template <class Item>
  void sequence(std::string_view open, std::string_view close, const Item& item) {
    expect(open);
    while (!accept(close)) {
      item();
      if (!accept(",")) return expect(close);
    }
  }

  std::string_view string() {
    const std::string_view mark = skip_space(text_).starts_with('"') ? "\"" : "'";
    expect(mark);
    const std::string_view contents = text_.substr(0, text_.find(mark));
    text_.remove_prefix(contents.size());
    expect(mark);
    return contents;
  }

  bool boolean() {
    if (accept("True")) return true;
    expect("False");
    return false;
  }

  Shape extents() {
    Shape shape;
    sequence("(", ")", [&] {
      Index extent = 0;
      const auto [end, status] = std::from_chars(text_.data(), text_.data() + text_.size(), extent);
      if (status != std::errc{}) malformed();
      text_.remove_prefix(static_cast<std::size_t>(end - text_.data()));
      accept("L");  // Python 2's long
      shape.push_back(extent);
    });
    return shape;
  }

  Encoding descriptor() {
    if (accept("["))
      fail<ErrorKind::unsupported>(
          "it holds records with named fields; save each field as an array");
    const std::string_view text = string();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    if (code.starts_with('O'))
      fail<ErrorKind::unsupported>("it holds pickled Python objects, not numbers");
    const DType type = find_named(npy_name, code);
    if (type == DType::unknown)
      fail<ErrorKind::unsupported>("its element type ", quote_start(text), " is not supported");
    return {type, text.starts_with('>')};
  }

  std::string_view text_;
};

/// An error's message names no file.
inline NpyHeader parse_npy_header(const InputFile& file) {
  const std::string text = file.read(0, npy_magic.size() + 6);
  const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
  if (text.starts_with("PK")) fail("it is a ZIP archive, such as an npz file; unzip it first");
  if (!npy_magic.starts_with(text.substr(0, npy_magic.size()))) {
    fail("it does not start with NumPy's magic string");
  }
  const auto require = [&](std::size_t size) {
    if (file.size() < size) fail("it is cut short inside its header");
  };
  constexpr std::size_t length_offset = npy_magic.size() + 2;
  require(length_offset);
  const auto major = std::to_integer<int>(bytes[npy_magic.size()]);
  if (major < 1 || major > 3)
    fail<ErrorKind::unsupported>("its format version, ", major, ", is not 1, 2 or 3");

  const std::size_t start = length_offset + (major == 1 ? 2 : 4);
  require(start);
  const std::size_t length = major == 1 ? read_unaligned<std::uint16_t>(&bytes[length_offset])
                                        : read_unaligned<std::uint32_t>(&bytes[length_offset]);
  require(start + length);
  NpyHeader header = NpyDictionary(file.read(start, length)).parse();
  header.array.offset = start + length;
  return header;
}

/// A version 1.0 preamble for row-major little-endian data, padded so that the data is aligned.
inline std::string format_npy_header(DType type, const Shape& shape) {
  constexpr std::size_t alignment = 64;
  constexpr std::size_t start = npy_magic.size() + 4;
  std::string text = row_bytes(type, 1) == 1 ? "{'descr': '|" : "{'descr': '<";
  text.append(npy_name(type)).append("', 'fortran_order': False, 'shape': ");
  text.append(to_string(shape)).append(", }");
  text.append(alignment - 1 - (start + text.size()) % alignment, ' ').push_back('\n');

  std::string preamble(npy_magic);
  preamble += {1, 0, static_cast<char>(text.size() % 256), static_cast<char>(text.size() / 256)};
  return preamble + text;
}

}  // namespace llas::detail
