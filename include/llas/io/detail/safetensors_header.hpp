/// @file
/// The table of contents of a safetensors file.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/core/shape.hpp"
#include "llas/io/detail/json_text.hpp"
#include "llas/io/detail/stored_tensor.hpp"
#include "llas/io/mapped_file.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// The free text that a safetensors file may carry.
using SafetensorsMetadata = std::map<std::string, std::string>;

/// One tensor of a safetensors file.
struct SafetensorsEntry {
  std::string name;   ///< Its key.
  std::string dtype;  ///< The stored type as the file spells it: "F32", "BF16".
  Shape shape;        ///< Its extents.
  std::span<const std::byte>
      bytes;  ///< In the file's mapping: row-major and little-endian, at any alignment.
  std::size_t offset = 0;               ///< Where those bytes start in the file.
  std::shared_ptr<const void> owner{};  ///< Keeps `bytes` alive.

  /// Whether the stored type is T.
  template <Element T>
  [[nodiscard]] bool holds() const {
    return dtype == detail::element_type<T>.safetensors;
  }
};

namespace detail {

inline constexpr std::string_view safetensors_metadata_key = "__metadata__";
inline constexpr std::uint64_t safetensors_header_limit = 100'000'000;  // the format's own

struct SafetensorsHeader {
  std::vector<SafetensorsEntry> entries;  // by name, the order in which jsoncpp keeps keys
  SafetensorsMetadata metadata;
};

/// The JSON text that follows the length field.
inline std::string safetensors_header_text(const InputFile& file) {
  constexpr std::size_t start = sizeof(std::uint64_t);
  const std::string text = file.read(0, 4096);
  if (file.size() <= start) fail("it is cut short inside its header");
  if (!skip_space(std::string_view(text).substr(start)).starts_with('{')) {
    fail(text.starts_with("PK\3\4") ? "it is a ZIP archive, such as a PyTorch checkpoint"
                                    : "it does not start with a length and a JSON header");
  }
  const auto length = read_unaligned<std::uint64_t>(std::as_bytes(std::span(text)).data());
  if (length > safetensors_header_limit) {
    fail<ErrorKind::limit>("its header claims ", length, " bytes; the limit is ",
                           safetensors_header_limit);
  }
  if (length > file.size() - start) fail("it is cut short inside its header");
  std::string header = file.read(start, length);
  if (!is_utf8(header)) fail("its header is not UTF-8");
  return header;
}

inline SafetensorsMetadata parse_safetensors_metadata(const Json::Value& object) {
  if (!object.isObject() && !object.isNull()) fail("its metadata is not an object");
  SafetensorsMetadata metadata;
  for (auto item = object.begin(); item != object.end(); ++item) {
    if (!item->isString()) fail("its metadata ", quote_start(item.name()), " is not a string");
    metadata.emplace(item.name(), item->asString());
  }
  return metadata;
}

inline SafetensorsEntry parse_safetensors_entry(const std::string& name, const Json::Value& fields,
                                                std::span<const std::byte> data) try {
  if (!fields.isObject() || !fields["dtype"].isString()) fail("it has no \"dtype\"");
  SafetensorsEntry entry{name, fields["dtype"].asString(), json_shape(fields["shape"]), {}};

  const Json::Value& offsets = fields["data_offsets"];
  if (!offsets.isArray() || offsets.size() != 2 || !offsets[0].isUInt64() ||
      !offsets[1].isUInt64() || offsets[0].asUInt64() > offsets[1].asUInt64()) {
    fail("\"data_offsets\" is not a start and an end");
  }
  const std::uint64_t begin = offsets[0].asUInt64();
  const std::uint64_t end = offsets[1].asUInt64();
  if (end > data.size()) fail("the file is cut short, by at least ", end - data.size(), " bytes");
  entry.bytes = data.subspan(begin, end - begin);

  // A tensor of a type that llas lacks, such as an 8-bit float, leaves the others usable.
  const ElementType* type = find_element_type(&ElementType::safetensors, entry.dtype);
  if (type != nullptr && stored_bytes(entry.shape, *type) != entry.bytes.size()) {
    fail(entry.bytes.size(), " bytes do not match shape ", entry.shape, " of ", entry.dtype);
  }
  return entry;
} catch (const Error& error) {
  fail("tensor ", quote_start(name), ": ", error.what());
}

/// The format demands that the tensors cover the data exactly.
inline void check_tiling(const std::vector<SafetensorsEntry>& entries,
                         std::span<const std::byte> data) {
  std::multimap<const std::byte*, const SafetensorsEntry*> by_position;
  for (const SafetensorsEntry& entry : entries) {
    if (!entry.bytes.empty()) by_position.emplace(entry.bytes.data(), &entry);
  }
  for (const auto& [position, entry] : by_position) {
    if (position != data.data()) {
      fail("tensor ", quote_start(entry->name),
           position < data.data() ? " overlaps another" : " follows a gap");
    }
    data = data.subspan(entry->bytes.size());
  }
  if (!data.empty()) fail(data.size(), " bytes follow its last tensor");
}

/// An error's message names no file.
inline SafetensorsHeader parse_safetensors_header(const MappedFile& file) {
  const std::string text = safetensors_header_text(file);
  const std::span<const std::byte> data = file.bytes().subspan(sizeof(std::uint64_t) + text.size());
  const Json::Value root = parse_json(text);
  SafetensorsHeader header;
  for (auto item = root.begin(); item != root.end(); ++item) {
    if (item.name() == safetensors_metadata_key) {
      header.metadata = parse_safetensors_metadata(*item);
    } else {
      header.entries.push_back(parse_safetensors_entry(item.name(), *item, data));
      header.entries.back().offset = header.entries.back().bytes.data() - file.bytes().data();
    }
  }
  check_tiling(header.entries, data);
  return header;
}

}  // namespace detail
}  // namespace llas
