/// @file
/// Safetensors files, the usual container of a model's weights. Link jsoncpp.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/detail/safetensors_header.hpp"
#include "llas/io/mapped_file.hpp"
#include "llas/io/safetensors_writer.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// An open safetensors file. Only its header is read until a tensor is asked for; if the
/// file has been written to since it was opened, that is an error. Threads may share one object.
class SafetensorsFile {
 public:
  /// Opens `path` and checks its header against its size.
  explicit SafetensorsFile(const std::string& path) : SafetensorsFile(MappedFile(path)) {}

  /// Takes over a file that is already open.
  explicit SafetensorsFile(MappedFile file)
      : file_(std::make_shared<const MappedFile>(std::move(file))) {
    try {
      header_ = detail::parse_safetensors_header(file_);
    } catch (const Error& error) {
      file_->reject("a safetensors file", error);
    }
  }

  /// The open file and its mapping.
  [[nodiscard]] std::shared_ptr<const MappedFile> file() const { return file_; }

  /// The file's `__metadata__`.
  [[nodiscard]] const SafetensorsMetadata& metadata() const& { return header_.metadata; }
  /// Of a temporary, a copy.
  [[nodiscard]] SafetensorsMetadata metadata() const&& { return header_.metadata; }

  /// Every tensor, sorted by name.
  [[nodiscard]] const std::vector<SafetensorsEntry>& entries() const& { return header_.entries; }
  /// Of a temporary, a copy.
  [[nodiscard]] std::vector<SafetensorsEntry> entries() const&& { return header_.entries; }

  /// The entry of that name, or null.
  [[nodiscard]] const SafetensorsEntry* find(std::string_view name) const {
    const auto found = std::partition_point(entries().begin(), entries().end(),
                                            [&](const auto& entry) { return entry.name < name; });
    return found != entries().end() && found->name == name ? &*found : nullptr;
  }

  /// Whether there is a tensor of that name.
  [[nodiscard]] bool contains(std::string_view name) const { return find(name) != nullptr; }

  /// The entry of that name. Throws if there is none.
  [[nodiscard]] const SafetensorsEntry& entry(std::string_view name) const& {
    const SafetensorsEntry* found = find(name);
    if (found == nullptr) {
      detail::fail(detail::quote(file_->path()), " has no tensor ", detail::quote(name));
    }
    return *found;
  }
  /// Of a temporary, a copy.
  [[nodiscard]] SafetensorsEntry entry(std::string_view name) const&& { return entry(name); }

  /// A named copy that no longer depends on the file, converted as load_npy() converts.
  template <Element T = float>
  [[nodiscard]] Tensor<T> load(std::string_view name) const {
    const SafetensorsEntry& stored = entry(name);
    const std::string source = detail::quote(name) + " from " + detail::quote(file_->path());
    if (stored.type == DType::unknown) {
      detail::fail<ErrorKind::unsupported>("cannot load ", source, ": its element type ",
                                           detail::quote_start(stored.dtype), " is not supported");
    }
    return stored.read<T>(source).set_name(stored.name);
  }

  /// As load(), but as a mapping, with a MappedFile's hazards, if the tensor is large, aligned and
  /// stored as T. The result may outlive this object and be written to; neither the file nor
  /// another view sees a change. Its pages leave memory with the last tensor that shares them.
  template <Element T = float>
  [[nodiscard]] Tensor<T> view(std::string_view name) const {
    constexpr std::size_t least_bytes = std::size_t{1} << 16;  // below this a copy is quicker
    const SafetensorsEntry& stored = entry(name);
    const std::span<const std::byte> bytes = file_->bytes().subspan(stored.offset, stored.bytes());
    const bool aligned = reinterpret_cast<std::uintptr_t>(bytes.data()) % alignof(T) == 0;
    if (detail::is_native<T>({stored.type}) && aligned && bytes.size() >= least_bytes) {
      if (const auto memory = file_->map_privately(bytes)) {
        return wrap(reinterpret_cast<T*>(memory.get()), stored.shape, memory).set_name(stored.name);
      }
    }
    return load<T>(name);
  }

 private:
  std::shared_ptr<const MappedFile> file_;
  detail::SafetensorsHeader header_;
};

/// Loads every tensor of a file, converted to T.
template <Element T = float>
std::map<std::string, Tensor<T>> load_safetensors(const std::string& path) {
  const SafetensorsFile file(path);
  std::map<std::string, Tensor<T>> tensors;
  for (const SafetensorsEntry& entry : file.entries()) {
    tensors.emplace(entry.name, file.load<T>(entry.name));
  }
  return tensors;
}

}  // namespace llas

LLAS_END_QUIET
