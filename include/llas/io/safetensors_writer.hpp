/// @file
/// Writes safetensors files. Include it through safetensors.hpp.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/dtype_names.hpp"
#include "llas/io/detail/safetensors_header.hpp"
#include "llas/io/json_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// A key and a tensor of any element type, for save_safetensors(): `{"weight", w}`.
struct SafetensorsItem {
  /// Shares the data of `x` if that is contiguous, and copies it otherwise.
  template <Element T>
  SafetensorsItem(std::string key, const Tensor<T>& x)
      : name(std::move(key)), type(dtype_of<T>), shape(x.shape()) {
    if (detail::safetensors_name(type).empty()) {
      detail::fail<ErrorKind::unsupported>("save_safetensors: the format has no ", numpy_name(type),
                                           " for ", detail::quote(name), "; use save_npy");
    }
    const auto dense = std::make_shared<const Tensor<T>>(x.contiguous());
    bytes = std::as_bytes(dense->span());
    owner = dense;
  }

  std::string name;                   ///< Its key.
  DType type;                         ///< That of its elements.
  Shape shape;                        ///< Its extents.
  std::span<const std::byte> bytes;   ///< Its elements in row-major order.
  std::shared_ptr<const void> owner;  ///< Keeps `bytes` alive.
};

namespace detail {

/// With the widest types first and a padded header, every tensor is aligned.
inline std::vector<const SafetensorsItem*> widest_first(const std::vector<SafetensorsItem>& items) {
  std::vector<const SafetensorsItem*> order;
  for (Index width = sizeof(double); width > 0; width /= 2) {
    for (const SafetensorsItem& item : items) {
      if (row_bytes(item.type, 1) == width) order.push_back(&item);
    }
  }
  return order;
}

inline std::string format_safetensors_header(const std::vector<const SafetensorsItem*>& entries,
                                             const SafetensorsMetadata& metadata) {
  Json::Value root(Json::objectValue);
  Index offset = 0;
  for (const SafetensorsItem* entry : entries) {
    const std::string& name = require_utf8("save_safetensors: the name", entry->name);
    if (name == safetensors_metadata_key) fail("save_safetensors: ", quote(name), " is reserved");
    if (root.isMember(name)) fail("save_safetensors: two tensors are named ", quote(name));
    const Index end = offset + static_cast<Index>(entry->bytes.size());
    root[name]["dtype"] = std::string(safetensors_name(entry->type));
    root[name]["shape"] = json_list(entry->shape);
    root[name]["data_offsets"] = json_list({offset, end});
    offset = end;
  }
  for (const auto& [key, text] : metadata) {
    root[std::string(safetensors_metadata_key)][require_utf8("save_safetensors: the key", key)] =
        require_utf8("save_safetensors: the metadata", text);
  }
  std::string text = format_json(root);
  text.resize(round_up(static_cast<Index>(text.size()), sizeof(double)), ' ');
  if (text.size() > safetensors_header_limit) {
    fail("save_safetensors: the header would take ", text.size(), " bytes; the limit is ",
         safetensors_header_limit);
  }
  return text;
}

}  // namespace detail

/// Saves tensors of any types, atomically: `save_safetensors(path, {{"w", w}, {"steps", steps}})`.
inline void save_safetensors(const std::string& path, const std::vector<SafetensorsItem>& tensors,
                             const SafetensorsMetadata& metadata = {}) {
  const std::vector<const SafetensorsItem*> entries = detail::widest_first(tensors);
  const std::string header = detail::format_safetensors_header(entries, metadata);
  const std::uint64_t length = header.size();
  AtomicFile file(path);
  file.write(std::as_bytes(std::span(&length, 1)));
  file.write(header);
  for (const SafetensorsItem* entry : entries) file.write(entry->bytes);
  file.commit();
}

/// Saves a map such as load_safetensors() returns, atomically.
template <Element T>
void save_safetensors(const std::string& path, const std::map<std::string, Tensor<T>>& tensors,
                      const SafetensorsMetadata& metadata = {}) {
  std::vector<SafetensorsItem> items;
  items.reserve(tensors.size());
  for (const auto& [name, x] : tensors) items.emplace_back(name, x);
  save_safetensors(path, items, metadata);
}

}  // namespace llas

LLAS_END_QUIET
