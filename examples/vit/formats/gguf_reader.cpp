// Reads the GGUF files that llas-vit writes, also after other tools have edited them.
#include <bit>

#include "vit/formats/cursor.hpp"
#include "vit/formats/gguf.hpp"

namespace vit {
namespace {

using gguf::ValueType;

class GgufCursor : public Cursor {
 public:
  using Cursor::Cursor;

  std::string string(const std::string& what) { return text(number<std::uint64_t>(what), what); }

  /// A value with its type before it.
  Json::Value value(const std::string& what) {
    const ValueType type = value_type(what);
    if (type != ValueType::array) return scalar(type, what);
    const ValueType element = value_type(what);
    Json::Value list = Json::arrayValue;
    for (auto left = number<std::uint64_t>(what); left > 0; --left)
      list.append(scalar(element, what));
    return list;
  }

 private:
  ValueType value_type(const std::string& what) {
    const auto type = number<std::uint32_t>(what);
    if (type > static_cast<std::uint32_t>(ValueType::f64)) {
      checkpoint().refuse(what + " has the unknown type " + std::to_string(type));
    }
    return static_cast<ValueType>(type);
  }

  Json::Value scalar(ValueType type, const std::string& what) {
    switch (type) {
      case ValueType::u8:
        return number<std::uint8_t>(what);
      case ValueType::i8:
        return number<std::int8_t>(what);
      case ValueType::u16:
        return number<std::uint16_t>(what);
      case ValueType::i16:
        return number<std::int16_t>(what);
      case ValueType::u32:
        return number<std::uint32_t>(what);
      case ValueType::i32:
        return number<std::int32_t>(what);
      case ValueType::u64:
        return number<std::uint64_t>(what);
      case ValueType::i64:
        return number<std::int64_t>(what);
      case ValueType::f32:
        return number<float>(what);
      case ValueType::f64:
        return number<double>(what);
      case ValueType::boolean:
        return number<std::uint8_t>(what) != 0;
      case ValueType::string:
        return string(what);
      case ValueType::array:
        break;
    }
    checkpoint().refuse(what + " is an array of arrays", llas::ErrorKind::unsupported);
  }
};

/// Each call sets a setting from its key.
class SettingReader {
 public:
  explicit SettingReader(const Settings& metadata) : metadata_(metadata) {}

  [[nodiscard]] const Keys& keys_read() const { return keys_read_; }

  void operator()(const std::string& key, std::signed_integral auto& value) {
    value = holder_of(key).count(key, 0);
  }
  void operator()(const std::string& key, bool& value) { value = holder_of(key).flag(key, false); }
  void operator()(const std::string& key, double& value) { value = holder_of(key).real(key, 0); }
  void operator()(const std::string& key, imaging::Channels& values) {
    values = holder_of(key).channels(key, {});
  }

  void operator()(const std::string& key, imaging::Size& size) {
    const Json::Value& sides = holder_of(key).raw(key);
    const auto is_side = [](const Json::Value& side) { return side.isInt() && side.asInt() >= 0; };
    if (sides.size() != 2 || !is_side(sides[0]) || !is_side(sides[1]))
      metadata_.refuse(key, "is not a height and a width");
    size = {sides[1].asInt(), sides[0].asInt()};
  }

  template <class Enum>
  void operator()(const std::string& key, Enum& value, const gguf::Names<Enum>& names) {
    value = holder_of(key).choice(key, value, names);
  }

 private:
  const Settings& holder_of(const std::string& key) {
    keys_read_.insert(key);
    metadata_.require(key);
    return metadata_;
  }

  const Settings& metadata_;
  Keys keys_read_;
};

[[noreturn]] void refuse_foreign(const Checkpoint& checkpoint, const Json::Value& architecture) {
  const std::string kind = architecture.isNull()
                               ? "that names no architecture"
                               : "of the architecture " + llas::format_json(architecture);
  checkpoint.refuse(
      "it is a GGUF file " + kind + "; llas-vit reads only those that `llas-vit quantize` writes",
      llas::ErrorKind::unsupported);
}

/// Of the general keys, which describe a file without changing its model, only the alignment is
/// kept.
Settings read_metadata(const Checkpoint& checkpoint, GgufCursor& cursor, std::uint64_t count) {
  Json::Value metadata = Json::objectValue;
  bool is_ours = false;
  for (; count > 0; --count) {
    const std::string key = cursor.string("the metadata");
    Json::Value value = cursor.value("the metadata");
    if (key == "general.architecture") {
      if (value != gguf::architecture) refuse_foreign(checkpoint, value);
      is_ours = true;
    }
    if (key.starts_with("general.") && key != "general.alignment") continue;
    if (metadata.isMember(key)) checkpoint.refuse("it has the key " + key + " twice");
    metadata[key] = std::move(value);
  }
  if (!is_ours) refuse_foreign(checkpoint, {});
  return {checkpoint.path, std::move(metadata)};
}

struct TensorRecord {
  std::string name;
  Shape shape;
  llas::DType type{};
  std::uint64_t offset = 0;  ///< From the start of the tensors' data.
};

TensorRecord read_record(const Checkpoint& checkpoint, GgufCursor& cursor) {
  const std::string what = "a tensor's record";
  TensorRecord record{.name = cursor.string(what), .shape = {}};
  const std::string tensor = "the tensor " + record.name;
  const auto rank = cursor.number<std::uint32_t>(what);
  if (rank < 1 || rank > 4) checkpoint.refuse(tensor + " has rank " + std::to_string(rank));
  for (std::uint32_t axis = 0; axis < rank; ++axis) {
    const auto extent = cursor.number<std::int64_t>(what);
    if (extent < 1) checkpoint.refuse(tensor + " has the extent " + std::to_string(extent));
    record.shape.insert(0, extent);
  }
  const auto type = cursor.number<std::int32_t>(what);
  if (!ggml_types.contains(type)) {
    checkpoint.refuse(
        tensor + " has ggml's type " + std::to_string(type) + ", which is not supported",
        llas::ErrorKind::unsupported);
  }
  record.type = ggml_types.at(type);
  record.offset = cursor.number<std::uint64_t>(what);
  return record;
}

}  // namespace

void read_gguf(Checkpoint& checkpoint, const std::shared_ptr<const llas::InputFile>& file) {
  GgufCursor cursor(checkpoint, *file);
  const std::string header = "the header";
  cursor.skip(gguf_magic.size(), header);
  if (const auto version = cursor.number<std::uint32_t>(header); version != gguf::version) {
    checkpoint.refuse("it is a GGUF file of version " + std::to_string(version) +
                          ", not a little-endian one of version 3",
                      llas::ErrorKind::unsupported);
  }
  const auto tensor_count = cursor.number<std::uint64_t>(header);
  const Settings metadata = read_metadata(checkpoint, cursor, cursor.number<std::uint64_t>(header));
  SettingReader settings(metadata);
  gguf::visit_settings(checkpoint, settings);
  metadata.refuse_unknown({"general.alignment", gguf::labels_key}, settings.keys_read());
  checkpoint.labels = read_labels(metadata, gguf::labels_key);
  const unsigned alignment = metadata.count("general.alignment", gguf::default_alignment);
  if (!std::has_single_bit(alignment)) metadata.refuse("general.alignment", "is not a power of 2");

  std::vector<TensorRecord> records;
  while (records.size() < tensor_count) records.push_back(read_record(checkpoint, cursor));
  // As in ggml, each tensor starts at the first aligned place after the one before it.
  const std::uint64_t data_start = gguf::aligned(cursor.offset(), alignment);
  for (const TensorRecord& record : records) {
    cursor.skip(gguf::aligned(cursor.offset(), alignment) - cursor.offset(),
                "the tensor " + record.name);
    StoredTensor tensor{record.type, record.shape, file};
    tensor.offset = cursor.skip_tensor(record.name, tensor);
    if (tensor.offset - data_start != record.offset) {
      checkpoint.refuse("the tensor " + record.name + " does not follow the one before it");
    }
    checkpoint.add(record.name, tensor);
  }
}

}  // namespace vit
