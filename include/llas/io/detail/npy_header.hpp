/// @file
/// The preamble of an npy file: a magic string, a version and a Python dictionary.
#pragma once

#include <algorithm>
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
#include "llas/io/detail/element_stream.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/io/text.hpp"

namespace llas::detail {

inline constexpr std::string_view npy_magic = "\x93NUMPY";
/// A few compressed bytes could otherwise claim a header of 4 GB.
inline constexpr std::size_t npy_header_limit = std::size_t{1} << 20;

struct NpyHeader {
  StoredTensor array;  ///< Without its file.
  ElementOrder order = ElementOrder::rows;
  std::string why_unsupported;  ///< Set if the array's type is DType::unknown.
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
            *column_major ? ElementOrder::columns : ElementOrder::rows,
            why_unsupported_};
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

  /// Passes over the rest of a list, which may hold lists and strings.
  void skip_list() {
    for (Index depth = 1; depth > 0;) {
      text_.remove_prefix(std::min(text_.find_first_of("[]'\""), text_.size()));
      if (accept("[")) {
        ++depth;
      } else if (accept("]")) {
        --depth;
      } else {
        string();
      }
    }
  }

  Encoding descriptor() {
    if (accept("[")) {
      skip_list();
      why_unsupported_ = "it holds records with named fields; save each field as an array";
      return {DType::unknown};
    }
    const std::string_view text = string();
    const std::string_view code = text.substr(text.find_first_of("<>|=") == 0 ? 1 : 0);
    const DType type = find_named(npy_name, code);
    if (code.starts_with('O')) {
      why_unsupported_ = "it holds pickled Python objects, not numbers";
    } else if (type == DType::unknown) {
      why_unsupported_ = "its element type " + quote_start(text) + " is not supported";
      if (code.find_first_of("US") == 0) why_unsupported_ += ": it holds strings, not numbers";
    }
    return {type, text.starts_with('>')};
  }

  std::string_view text_;
  std::string why_unsupported_;
};

/// Reads up to the first element of an npy file of `size` bytes. An error's message names no file.
inline NpyHeader parse_npy_header(std::size_t size, const ReadNext& read_next) {
  std::size_t position = 0;
  const auto take = [&](std::size_t count) {
    if (count > size - position) fail("it is cut short inside its header");
    std::string text(count, '\0');
    read_next(std::as_writable_bytes(std::span(text)));
    position += count;
    return text;
  };
  const std::string magic = take(std::min(size, npy_magic.size()));
  if (magic.starts_with("PK")) {
    fail("it is a ZIP archive, such as an npz file; unzip it first, or open it with NpzFile");
  }
  if (!npy_magic.starts_with(magic)) fail("it does not start with NumPy's magic string");
  const int major = static_cast<unsigned char>(take(2).front());
  if (major < 1 || major > 3)
    fail<ErrorKind::unsupported>("its format version, ", major, ", is not 1, 2 or 3");

  std::string length_bytes = take(major == 1 ? 2 : 4);
  length_bytes.resize(sizeof(std::uint32_t));
  const auto length = read_unaligned<std::uint32_t>(std::as_bytes(std::span(length_bytes)).data());
  if (length > npy_header_limit && length <= size - position) {
    fail<ErrorKind::limit>("its header takes ", length, " bytes; the limit is ", npy_header_limit);
  }
  NpyHeader header = NpyDictionary(take(length)).parse();
  header.array.offset = position;
  return header;
}

/// Throws unless the elements are numbers, and an npy file of `size` bytes holds them all.
inline void require_loadable(const NpyHeader& header, std::size_t size) {
  const StoredTensor& array = header.array;
  if (array.type == DType::unknown) fail<ErrorKind::unsupported>(header.why_unsupported);
  const std::size_t held = size - array.offset;
  if (held < static_cast<std::size_t>(array.bytes())) {
    fail("it is cut short: shape ", array.shape, " needs ", array.bytes(),
         " bytes of data and has ", held);
  }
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
