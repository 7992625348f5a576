#include "vit/checkpoint.hpp"

#include <algorithm>
#include <filesystem>
#include <llas/io/safetensors.hpp>
#include <set>

#include "vit/formats.hpp"
#include "vit/hub.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

void add_safetensors(Checkpoint& checkpoint, const llas::SafetensorsFile& file) {
  for (const llas::SafetensorsEntry& entry : file.entries()) {
    if (!is_weight_format(entry.type)) {
      checkpoint.refuse(
          "the tensor " + entry.name + " is " + entry.dtype + ", not F32, F16 or BF16",
          llas::ErrorKind::unsupported);
    }
    checkpoint.add(entry.name, static_cast<const StoredTensor&>(entry));
  }
}

/// Applies the folder's config.json to the tensors that were read.
void configure(Checkpoint& checkpoint, const fs::path& folder) {
  const Settings config = Settings::read(checkpoint.files.emplace_back(folder / "config.json"));
  if (config.has("architecture")) {
    configure_timm(checkpoint, config);
  } else {
    configure_transformers(checkpoint, config, folder);
  }
}

void read_folder(Checkpoint& checkpoint, const fs::path& folder) {
  if (fs::is_directory(folder / unfinished_run) && !fs::exists(folder / "config.json")) {
    checkpoint.refuse(
        "it holds an unfinished run, and no model yet; repeat that run's finetune command to "
        "finish it");
  }
  for (const std::string& name : weight_files(folder)) {
    add_safetensors(checkpoint,
                    llas::SafetensorsFile(checkpoint.files.emplace_back(folder / name)));
  }
  if (!fs::exists(folder / single_weights)) checkpoint.files.push_back(folder / shard_index);
  configure(checkpoint, folder);
}

void read_file(Checkpoint& checkpoint, const fs::path& path) {
  llas::InputFile file(checkpoint.files.emplace_back(path));
  const std::string start = file.read(0, sizeof(std::uint64_t) + 1);
  if (start.starts_with(gguf_magic)) {
    return read_gguf(checkpoint, std::make_shared<const llas::InputFile>(std::move(file)));
  }
  if (start.starts_with(vit_cpp_magic)) {
    return read_vit_cpp(checkpoint, std::make_shared<const llas::InputFile>(std::move(file)));
  }
  if (path.extension() != ".safetensors" && start.rfind('{') != sizeof(std::uint64_t)) {
    file.reject("a model", "it is neither a safetensors file, nor GGUF, nor one of vit.cpp's");
  }
  add_safetensors(checkpoint, llas::SafetensorsFile(llas::MappedFile(std::move(file))));
  configure(checkpoint, path.parent_path());
}

/// One of `parts` equal parts along the first axis.
StoredTensor part_of(StoredTensor tensor, Index index, Index parts) {
  tensor.shape[0] /= parts;
  tensor.offset += tensor.bytes() * index;
  return tensor;
}

/// Replaces a fused layer, if there is one, by equal parts.
void split_layer(Checkpoint& checkpoint, const std::string& prefix, const std::string& fused,
                 const std::vector<std::string>& parts) {
  for (const char* suffix : {".weight", ".bias"}) {
    const auto node = checkpoint.tensors.extract(prefix + fused + suffix);
    if (!node) continue;
    const Shape& shape = node.mapped().shape;
    if (shape.empty() || shape[0] % std::ssize(parts) != 0 ||
        (shape.rank() == 1 && is_quantized(node.mapped().type))) {
      checkpoint.refuse("the tensor " + node.key() + " has shape " + to_string(shape));
    }
    for (Index i = 0; i < std::ssize(parts); ++i) {
      checkpoint.add(prefix + parts[i] + suffix, part_of(node.mapped(), i, std::ssize(parts)));
    }
  }
}

void split_fused_layers(Checkpoint& checkpoint) {
  for (Index i = 0; i < checkpoint.architecture.depth; ++i) {
    const std::string block = block_prefix(i);
    if (!checkpoint.has(block + "mlp.fc1.weight")) return;  // the depth is wrong, perhaps by far
    split_layer(checkpoint, block, "attn.qkv", {"attn.q", "attn.k", "attn.v"});
    if (checkpoint.architecture.gated_mlp && !checkpoint.has(block + "mlp.gate.weight")) {
      split_layer(checkpoint, block, "mlp.fc1", {"mlp.gate", "mlp.fc1"});
    }
  }
}

}  // namespace

Tensor scores(const Tensor& logits, Scoring scoring) {
  if (scoring == Scoring::none) return logits;
  return scoring == Scoring::sigmoid ? 1 / (1 + llas::exp(-logits)) : llas::softmax(logits);
}

Tensor read_floats(const StoredTensor& tensor) {
  Tensor values = llas::empty(tensor.shape);
  if (tensor.holds<float>()) {
    tensor.read_into(std::as_writable_bytes(values.span()));
  } else {
    llas::Tensor<std::uint8_t> stored = llas::empty<std::uint8_t>({tensor.bytes()});
    tensor.read_into(std::as_writable_bytes(stored.span()));
    llas::dequantize(tensor.type, values.size(), stored.data(), values.data());
  }
  return values;
}

const StoredTensor& Checkpoint::tensor(const std::string& name, const Shape& shape) const {
  const auto found = tensors.find(name);
  if (found == tensors.end()) refuse("the tensor " + name + " is missing");
  const Shape& stored = found->second.shape;
  if (!std::ranges::equal(stored, shape,
                          [](Index a, Index b) { return a > 0 && (a == b || b == -1); })) {
    refuse("the tensor " + name + " has shape " + to_string(stored) +
           ", but the configuration needs " + to_string(shape));
  }
  return found->second;
}

Index Checkpoint::classes() const {
  return has("head.weight") ? tensor("head.weight", {-1, -1}).shape[0] : 0;
}

std::string Checkpoint::label(Index index) const {
  const auto found = labels.find(index);
  return found == labels.end() ? "LABEL_" + std::to_string(index) : found->second;
}

bool Checkpoint::is_quantized() const {
  return std::ranges::any_of(
      tensors, [](const auto& entry) { return llas::is_quantized(entry.second.type); });
}

void Checkpoint::add(const std::string& name, StoredTensor tensor) {
  if (!tensors.emplace(name, std::move(tensor)).second) refuse("it has two tensors for " + name);
}

void Checkpoint::refuse(const std::string& reason, llas::ErrorKind kind) const {
  throw llas::Error("cannot use the model '" + path + "': " + reason, kind);
}

std::set<std::string> weight_files(const fs::path& folder) {
  if (fs::exists(folder / single_weights) || !fs::exists(folder / shard_index))
    return {single_weights};
  std::set<std::string> names;
  const Settings shards = Settings::read(folder / shard_index).child("weight_map");
  for (const std::string& tensor : shards.keys()) {
    const std::string name = shards.text(tensor, "");
    if (fs::path(name).filename() != name || !name.ends_with(".safetensors")) {
      shards.refuse(tensor, "does not name a safetensors file in the same folder");
    }
    names.insert(name);
  }
  return names;
}

Checkpoint load_checkpoint(const std::string& name, hub::Reporter&& downloads) {
  Checkpoint checkpoint;
  checkpoint.path = name;
  if (fs::is_directory(name)) {
    read_folder(checkpoint, name);
  } else if (is_hub_name(name)) {
    const fs::path folder = hub_folder(name, downloads);
    read_folder(checkpoint, folder);
    if (checkpoint.preprocessing_is_guessed) {
      checkpoint.refuse(
          "it was published without a preprocessor_config.json; to choose its preprocessing "
          "yourself, with --mean, --std and the like, pass " +
          folder.string() + " to -m");
    }
  } else {
    read_file(checkpoint, name);
  }
  split_fused_layers(checkpoint);
  // The softmax of a single logit is 1, whatever the picture.
  if (checkpoint.scoring == Scoring::softmax && checkpoint.classes() == 1) {
    checkpoint.scoring = Scoring::sigmoid;
  }
  return checkpoint;
}

}  // namespace vit
