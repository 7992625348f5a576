// Reads vit.cpp's files. docs/formats.md describes them.
#include "vit/formats.hpp"
#include "vit/formats/cursor.hpp"

namespace vit {
namespace {

class Reader : public Cursor {
 public:
  using Cursor::Cursor;

  int count(const std::string& what, int least = 0) {
    const auto value = number<std::int32_t>(what);
    if (value < least)
      checkpoint().refuse(what + " holds the impossible number " + std::to_string(value));
    return value;
  }
};

void read_tensor(Checkpoint& checkpoint, Reader& reader,
                 const std::shared_ptr<const llas::InputFile>& file) {
  const std::string record = "a tensor's record";
  const int rank = reader.count(record, 1);
  const int name_length = reader.count(record, 1);
  const int type_number = reader.count(record);
  if (rank > 4 || name_length > 256 || !ggml_types.contains(type_number)) {
    checkpoint.refuse(record + " has rank " + std::to_string(rank) + ", type " +
                      std::to_string(type_number) + " and a name of " +
                      std::to_string(name_length) + " bytes");
  }
  Shape shape;
  for (int axis = 0; axis < rank; ++axis) shape.insert(0, reader.count(record, 1));
  const std::string name = reader.text(name_length, record);
  StoredTensor tensor{ggml_types.at(type_number), shape, file};
  tensor.offset = reader.skip_tensor(name, tensor);
  if (name == "patch_embed.proj.bias") tensor.shape = shape.numel();
  checkpoint.add(name, tensor);
}

}  // namespace

void read_vit_cpp(Checkpoint& checkpoint, const std::shared_ptr<const llas::InputFile>& file) {
  Reader reader(checkpoint, *file);
  const std::string header = "the header";
  reader.skip(vit_cpp_magic.size(), header);
  Architecture& architecture = checkpoint.architecture;
  architecture.width = reader.count(header, 1);
  architecture.depth = reader.count(header, 1);
  architecture.heads = reader.count(header, 1);
  const int classes = reader.count(header, 1);
  architecture.patch = reader.count(header, 1);
  const int side = reader.count(header, 1);
  architecture.trained_size = {side, side};
  reader.count(header);  // the weights' type, which each tensor repeats

  const std::string labels = "the labels";
  for (int left = reader.count(labels); left > 0; --left) {
    const int index = reader.count(labels);
    checkpoint.labels[index] = reader.text(reader.count(labels), labels);
  }
  while (!reader.at_end()) read_tensor(checkpoint, reader, file);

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
