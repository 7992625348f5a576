// Writes vit.cpp's files. docs/formats.md describes them.
#include <llas/io/atomic_file.hpp>

#include "vit/formats.hpp"

namespace vit {
namespace {

void check_fits(const Checkpoint& checkpoint, llas::DType type) {
  const Architecture& architecture = checkpoint.architecture;
  const imaging::Size size = checkpoint.preprocessing.output;
  const bool usual_mlp =
      architecture.depth > 0 && !architecture.gated_mlp &&
      checkpoint.tensor("blocks.0.mlp.fc1.weight", {-1, -1}).shape[0] == 4 * architecture.width;
  const std::pair<bool, const char*> limits[] = {
      {checkpoint.has("head.weight"), "a model without a classifier head"},
      {!checkpoint.has("dist_token"), "a distillation token"},
      {!checkpoint.has("reg_token"), "register tokens"},
      {!checkpoint.has("norm_pre.weight"), "a norm before the blocks"},
      {architecture.final_norm, "a model without a final norm"},
      {architecture.pooling == Pooling::class_token && !checkpoint.has("fc_norm.weight"),
       "pooling other than by the class token"},
      {checkpoint.scoring == Scoring::softmax ||
           (checkpoint.scoring == Scoring::sigmoid && checkpoint.classes() == 1),
       "a multi-label or regression head"},
      {architecture.activation == llas::Activation::gelu, "an activation other than GELU"},
      {usual_mlp, "an MLP other than a plain one of four times the width"},
      {size.width == size.height && size == architecture.trained_size,
       "an input that is not square"},
      {!is_quantized(type) || architecture.width % block_values == 0,
       "quantised rows that are no multiple of 32"}};
  std::string misfits;
  for (const auto& [fits, what] : limits) {
    if (!fits) misfits += (misfits.empty() ? "" : "; ") + std::string(what);
  }
  if (!misfits.empty())
    checkpoint.refuse("a vit.cpp file cannot hold " + misfits, llas::ErrorKind::unsupported);
}

class Writer {
 public:
  Writer(const Checkpoint& checkpoint, const std::string& path, llas::DType type)
      : checkpoint_(checkpoint), file_(path), type_(type) {}

  void write_model() {
    const Architecture& architecture = checkpoint_.architecture;
    const Index width = architecture.width;
    const Index classes = checkpoint_.classes();
    const int side = architecture.trained_size.width;
    file_.write(vit_cpp_magic);
    write_numbers({width, architecture.depth, architecture.heads, classes, architecture.patch, side,
                   ggml_number(type_), classes});
    for (Index i = 0; i < classes; ++i) {
      write_numbers({i, std::ssize(checkpoint_.label(i))});
      file_.write(checkpoint_.label(i));
    }

    write_tensor("cls_token", load("cls_token"));
    const Tensor positions = load("pos_embed");  // some models give the class token none
    const Index tokens = 1 + (side / architecture.patch) * (side / architecture.patch);
    write_tensor("pos_embed",
                 llas::pad(positions, {{0, 0}, {tokens - positions.shape(1), 0}, {0, 0}}));
    write_tensor("patch_embed.proj.weight", load("patch_embed.proj.weight"),
                 is_quantized(type_) ? llas::DType::f16 : type_);
    write_tensor("patch_embed.proj.bias", bias_of("patch_embed.proj").reshape({1, width, 1, 1}));
    for (Index i = 0; i < architecture.depth; ++i) write_block(block_prefix(i));
    write_layer("norm");
    write_layer("head");
    file_.commit();
  }

 private:
  [[nodiscard]] Tensor load(const std::string& name) const {
    return with_layer_scale(checkpoint_, name);
  }

  [[nodiscard]] Tensor bias_of(const std::string& layer) const {
    if (checkpoint_.has(layer + ".bias")) return load(layer + ".bias");
    return Tensor(checkpoint_.tensors.at(layer + ".weight").shape[0]);
  }

  void write_numbers(const std::vector<Index>& numbers) {
    const std::vector<std::int32_t> narrow(numbers.begin(), numbers.end());
    file_.write(std::as_bytes(std::span(narrow)));
  }

  void write_tensor(const std::string& name, const Tensor& values,
                    llas::DType type = llas::DType::f32) {
    std::vector<Index> record{values.rank(), std::ssize(name), ggml_number(type)};
    for (int axis = values.rank() - 1; axis >= 0; --axis) record.push_back(values.shape(axis));
    write_numbers(record);
    file_.write(name);
    const llas::WeightMatrix stored = encode(checkpoint_, name, values, type);
    file_.write(std::span(stored.data(), stored.bytes()));
  }

  void write_layer(const std::string& name, const Tensor& weight, const Tensor& bias) {
    write_tensor(name + ".weight", weight, weight.rank() == 2 ? type_ : llas::DType::f32);
    write_tensor(name + ".bias", bias);
  }

  void write_layer(const std::string& name) {
    write_layer(name, load(name + ".weight"), bias_of(name));
  }

  void write_block(const std::string& block) {
    const std::string attn = block + "attn.";
    write_layer(block + "norm1");
    write_layer(
        attn + "qkv",
        llas::concat({load(attn + "q.weight"), load(attn + "k.weight"), load(attn + "v.weight")}),
        llas::concat({bias_of(attn + "q"), bias_of(attn + "k"), bias_of(attn + "v")}));
    write_layer(attn + "proj");
    write_layer(block + "norm2");
    write_layer(block + "mlp.fc1");
    write_layer(block + "mlp.fc2");
  }

  const Checkpoint& checkpoint_;
  llas::AtomicFile file_;
  llas::DType type_;
};

}  // namespace

void write_vit_cpp(const Checkpoint& checkpoint, const std::string& path, llas::DType type) {
  check_fits(checkpoint, type);
  Writer(checkpoint, path, type).write_model();
}

}  // namespace vit
