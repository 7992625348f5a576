// Reads vit.cpp's files. docs/formats.md describes them.
#include <cstring>

#include "vit/formats.hpp"

namespace vit {
namespace {

class Reader {
 public:
  Reader(const Checkpoint& checkpoint, std::span<const std::byte> bytes)
      : checkpoint_(checkpoint), rest_(bytes) {}

  [[nodiscard]] bool done() const { return rest_.empty(); }

  std::span<const std::byte> bytes(Index count, const std::string& what) {
    if (count > std::ssize(rest_)) checkpoint_.refuse("the file is cut short inside " + what);
    return std::exchange(rest_, rest_.subspan(count)).first(count);
  }

  int number(const std::string& what, int least = 0) {
    std::int32_t value = 0;
    std::memcpy(&value, bytes(sizeof value, what).data(), sizeof value);
    if (value < least)
      checkpoint_.refuse(what + " holds the impossible number " + std::to_string(value));
    return value;
  }

  std::string text(Index length, const std::string& what) {
    const auto characters = bytes(length, what);
    return {reinterpret_cast<const char*>(characters.data()), characters.size()};
  }

 private:
  const Checkpoint& checkpoint_;
  std::span<const std::byte> rest_;
};

void read_tensor(Checkpoint& checkpoint, Reader& reader,
                 const std::shared_ptr<const llas::MappedFile>& file) {
  const std::string record = "a tensor's record";
  const int rank = reader.number(record, 1);
  const int name_length = reader.number(record, 1);
  const int type_number = reader.number(record);
  if (rank > 4 || name_length > 256 || !ggml_types.contains(type_number)) {
    checkpoint.refuse(record + " has rank " + std::to_string(rank) + ", type " +
                      std::to_string(type_number) + " and a name of " +
                      std::to_string(name_length) + " bytes");
  }
  const llas::WeightType type = ggml_types.at(type_number);
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.insert(0, reader.number(record, 1));
  const std::string name = reader.text(name_length, record);
  if (is_quantized(type) && shape.back() % 32 != 0) {
    checkpoint.refuse("the rows of " + name + " are not whole blocks");
  }
  // Every type takes half a byte a value, or more, so a larger count only needs to be refused.
  const Index count = std::min(shape.numel(), 2 * std::ssize(file->bytes()));
  const auto bytes = reader.bytes(row_bytes(type, count), "the tensor " + name);
  if (name == "patch_embed.proj.bias") shape = count;
  checkpoint.tensors.insert({name, {type, shape, bytes, file}});
}

}  // namespace

void read_ggml(Checkpoint& checkpoint, const std::shared_ptr<const llas::MappedFile>& file) {
  Reader reader(checkpoint, file->bytes().subspan(ggml_magic.size()));
  const std::string header = "the header";
  Architecture& architecture = checkpoint.architecture;
  architecture.width = reader.number(header, 1);
  architecture.depth = reader.number(header, 1);
  architecture.heads = reader.number(header, 1);
  const int classes = reader.number(header, 1);
  architecture.patch = reader.number(header, 1);
  const int side = reader.number(header, 1);
  architecture.trained_size = {side, side};
  reader.number(header);  // the weights' type, which each tensor repeats

  const std::string labels = "the labels";
  for (int left = reader.number(labels); left > 0; --left) {
    const int index = reader.number(labels);
    checkpoint.labels[index] = reader.text(reader.number(labels), labels);
  }
  while (!reader.done()) read_tensor(checkpoint, reader, file);

  // Other checkpoints may lack a head or biases, but here that means that the file was cut.
  if (std::ssize(checkpoint.tensors) < 8 + 12 * architecture.depth) {
    checkpoint.refuse("the file is cut short after " + std::to_string(checkpoint.tensors.size()) +
                      " tensors");
  }
  static_cast<void>(checkpoint.tensor("head.weight", {classes, architecture.width}));

  checkpoint.preprocessing_is_guessed = true;
  checkpoint.preprocessing.output = architecture.trained_size;
  checkpoint.preprocessing.filter = imaging::Filter::bicubic;
  checkpoint.preprocessing.crop_rounding = imaging::CropRounding::half_to_even;
  set_crop(checkpoint.preprocessing, imaging::Fit::shortest_edge, imaging::usual_crop);
}

}  // namespace vit
