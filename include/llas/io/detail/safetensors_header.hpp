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
#include <utility>
#include <vector>

#include "llas/core/error.hpp"
#include "llas/core/shape.hpp"
#include "llas/io/detail/dtype_names.hpp"
#include "llas/io/detail/json_text.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/io/text.hpp"

namespace llas {

/// The free text that a safetensors file may carry.
using SafetensorsMetadata = std::map<std::string, std::string>;

/// One tensor of a safetensors file.
struct SafetensorsEntry : StoredTensor {
  std::string name;   ///< Its key.
  std::string dtype;  ///< The type as the file spells it, even an unknown one: "F32", "F8_E4M3".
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

/// An entry, and the bytes that it claims. For an unknown type, its shape does not tell how many.
struct ParsedEntry {
  SafetensorsEntry entry;
  std::size_t bytes;
};

/// The entry's offset counts from the start of the data, of which there are `data_bytes`.
inline ParsedEntry parse_safetensors_entry(const std::string& name, const Json::Value& fields,
                                           std::size_t data_bytes) try {
  if (!fields.isObject() || !fields["dtype"].isString()) fail("it has no \"dtype\"");
  const std::string dtype = fields["dtype"].asString();
  const StoredTensor stored{find_named(safetensors_name, dtype), json_shape(fields["shape"])};
  SafetensorsEntry entry{stored, name, dtype};

  const Json::Value& offsets = fields["data_offsets"];
  if (!offsets.isArray() || offsets.size() != 2 || !offsets[0].isUInt64() ||
      !offsets[1].isUInt64() || offsets[0].asUInt64() > offsets[1].asUInt64()) {
    fail("\"data_offsets\" is not a start and an end");
  }
  const std::uint64_t begin = offsets[0].asUInt64();
  const std::uint64_t end = offsets[1].asUInt64();
  if (end > data_bytes) fail("the file is cut short, by at least ", end - data_bytes, " bytes");
  entry.offset = begin;

  // A tensor of a type that llas lacks, such as an 8-bit float, leaves the others usable.
  if (entry.type != DType::unknown && static_cast<std::uint64_t>(entry.bytes()) != end - begin) {
    fail(end - begin, " bytes do not match shape ", entry.shape, " of ", entry.dtype);
  }
  return {std::move(entry), end - begin};
} catch (const Error& error) {
  throw Error("tensor " + quote_start(name) + ": " + error.what(), error.kind());
}

/// The format demands that the tensors cover the data exactly.
inline void check_tiling(const std::vector<ParsedEntry>& entries, std::size_t data_bytes) {
  std::multimap<std::size_t, const ParsedEntry*> by_offset;
  for (const ParsedEntry& parsed : entries) {
    if (parsed.bytes > 0) by_offset.emplace(parsed.entry.offset, &parsed);
  }
  std::size_t covered = 0;
  for (const auto& [offset, parsed] : by_offset) {
    if (offset != covered) {
      fail("tensor ", quote_start(parsed->entry.name),
           offset < covered ? " overlaps another" : " follows a gap");
    }
    covered += parsed->bytes;
  }
  if (covered < data_bytes) fail(data_bytes - covered, " bytes follow its last tensor");
}

/// An error's message names no file.
inline SafetensorsHeader parse_safetensors_header(const std::shared_ptr<const InputFile>& file) {
  const std::string text = safetensors_header_text(*file);
  const std::size_t data_start = sizeof(std::uint64_t) + text.size();
  const std::size_t data_bytes = file->size() - data_start;
  const Json::Value root = parse_json(text);
  SafetensorsHeader header;
  std::vector<ParsedEntry> entries;
  for (auto item = root.begin(); item != root.end(); ++item) {
    if (item.name() == safetensors_metadata_key) {
      header.metadata = parse_safetensors_metadata(*item);
    } else {
      entries.push_back(parse_safetensors_entry(item.name(), *item, data_bytes));
    }
  }
  check_tiling(entries, data_bytes);
  for (ParsedEntry& parsed : entries) {
    parsed.entry.file = file;
    parsed.entry.offset += data_start;
    header.entries.push_back(std::move(parsed.entry));
  }
  return header;
}

}  // namespace detail
}  // namespace llas
