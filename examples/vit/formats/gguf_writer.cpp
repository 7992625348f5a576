// Writes GGUF files.
#include <llas/io/atomic_file.hpp>

#include "vit/formats/gguf.hpp"

namespace vit {
namespace {

using gguf::ValueType;
using llas::DType;

/// Numbers and strings, as GGUF encodes them.
struct Encoded {
  std::string bytes;

  template <class T>
    requires std::integral<T> || std::floating_point<T>
  void number(std::type_identity_t<T> value) {
    bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
  }

  void string(const std::string& text) {
    number<std::uint64_t>(text.size());
    bytes += text;
  }
};

/// Each call adds a key with its value.
class Metadata {
 public:
  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] const std::string& bytes() const { return out_.bytes; }

  void operator()(const std::string& key, std::signed_integral auto value) {
    start(key, ValueType::u32).number<std::uint32_t>(static_cast<std::uint32_t>(value));
  }
  void operator()(const std::string& key, bool value) {
    start(key, ValueType::boolean).number<std::uint8_t>(value ? 1 : 0);
  }
  void operator()(const std::string& key, double value) {
    start(key, ValueType::f64).number<double>(value);
  }
  void operator()(const std::string& key, const std::string& text) {
    start(key, ValueType::string).string(text);
  }

  void operator()(const std::string& key, imaging::Size size) {
    start_array(key, ValueType::u32, 2);
    for (const int side : {size.height, size.width}) out_.number<std::uint32_t>(side);
  }

  void operator()(const std::string& key, const imaging::Channels& values) {
    start_array(key, ValueType::f32, values.size());
    for (const float value : values) out_.number<float>(value);
  }

  void operator()(const std::string& key, const std::vector<std::string>& texts) {
    start_array(key, ValueType::string, texts.size());
    for (const std::string& text : texts) out_.string(text);
  }

  template <class Enum>
  void operator()(const std::string& key, Enum value, const gguf::Names<Enum>& names) {
    for (const auto& [name, meaning] : names) {
      if (meaning == value) return (*this)(key, name);
    }
    throw llas::Error("a GGUF file has no name for this model's " + key,
                      llas::ErrorKind::unsupported);
  }

 private:
  Encoded& start(const std::string& key, ValueType type) {
    ++count_;
    out_.string(key);
    out_.number<std::uint32_t>(static_cast<std::uint32_t>(type));
    return out_;
  }

  void start_array(const std::string& key, ValueType element, std::size_t length) {
    start(key, ValueType::array).number<std::uint32_t>(static_cast<std::uint32_t>(element));
    out_.number<std::uint64_t>(length);
  }

  std::uint64_t count_ = 0;
  Encoded out_;
};

Metadata describe(const Checkpoint& checkpoint, DType type) {
  // llama.cpp's numbers for whole files, which are not ggml's numbers for tensors.
  static const std::map<DType, int> file_types{{DType::f32, 0},  {DType::f16, 1},  {DType::q4_0, 2},
                                               {DType::q4_1, 3}, {DType::q8_0, 7}, {DType::q5_0, 8},
                                               {DType::q5_1, 9}};
  constexpr int block_layout_version = 2;
  Metadata metadata;
  metadata("general.architecture", gguf::architecture);
  metadata("general.file_type", file_types.at(type));
  metadata("general.quantization_version", block_layout_version);
  gguf::visit_settings(checkpoint, metadata);
  std::vector<std::string> labels(checkpoint.labels.empty() ? 0 : checkpoint.classes());
  for (Index i = 0; i < std::ssize(labels); ++i) labels[i] = checkpoint.label(i);
  if (!labels.empty()) metadata(gguf::labels_key, labels);
  return metadata;
}

/// Only layers' weights are narrowed, and only those whose rows are whole blocks are quantised.
DType type_for(const std::string& name, const Shape& shape, DType asked) {
  if (!name.ends_with(".weight") || shape.rank() < 2) return DType::f32;
  const bool fits_blocks = shape.rank() == 2 && shape.back() % block_values == 0;
  return is_quantized(asked) && !fits_blocks ? DType::f16 : asked;
}

void write_aligned(llas::AtomicFile& file, std::span<const std::byte> bytes) {
  file.write(bytes);
  file.write(
      std::string(gguf::aligned(bytes.size(), gguf::default_alignment) - bytes.size(), '\0'));
}

}  // namespace

void write_gguf(const Checkpoint& checkpoint, const std::string& path, DType type) {
  std::map<std::string, StoredTensor> tensors = checkpoint.tensors;
  std::erase_if(tensors, [](const auto& entry) { return entry.first.ends_with(".gamma"); });
  for (auto& [name, tensor] : tensors) tensor.type = type_for(name, tensor.shape, type);

  const Metadata metadata = describe(checkpoint, type);
  Encoded header{std::string(gguf_magic)};
  header.number<std::uint32_t>(gguf::version);
  header.number<std::uint64_t>(tensors.size());
  header.number<std::uint64_t>(metadata.count());
  header.bytes += metadata.bytes();
  std::uint64_t offset = 0;
  for (const auto& [name, tensor] : tensors) {
    header.string(name);
    header.number<std::uint32_t>(tensor.shape.rank());
    for (int axis = tensor.shape.rank() - 1; axis >= 0; --axis)
      header.number<std::uint64_t>(tensor.shape[axis]);
    header.number<std::uint32_t>(ggml_number(tensor.type));
    header.number<std::uint64_t>(offset);
    offset += gguf::aligned(tensor.bytes(), gguf::default_alignment);
  }

  llas::AtomicFile file(path);
  write_aligned(file, std::as_bytes(std::span(header.bytes)));
  for (const auto& [name, tensor] : tensors) {
    const llas::WeightMatrix stored =
        encode(checkpoint, name, with_layer_scale(checkpoint, name), tensor.type);
    write_aligned(file, std::span(stored.data(), stored.bytes()));
  }
  file.commit();
}

}  // namespace vit
