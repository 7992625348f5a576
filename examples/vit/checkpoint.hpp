/// @file
/// A Vision Transformer as read from any supported file, under one set of names.
#pragma once

#include <llas/io/stored_tensor.hpp>
#include <llas/llas.hpp>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hub/reporter.hpp"
#include "image/preprocess.hpp"

namespace vit {

using llas::Index;
using llas::Shape;
using llas::StoredTensor;
using Tensor = llas::Tensor<float>;
/// Values for some of a checkpoint's tensors, by name.
using Weights = std::map<std::string, Tensor>;

/// The values of a tensor in any weight format.
Tensor read_floats(const StoredTensor& tensor);

/// What becomes of the final tokens.
enum class Pooling {
  class_token,
  token_pair,  ///< The mean of the class and distillation tokens.
  patch_mean,
  class_and_mean,  ///< The class token, with the patches' mean beside it for the head.
};

/// How the positions are fitted to an input of another size than they were learned for.
enum class PositionResizing {
  none,
  bicubic,      ///< As in transformers.
  antialiased,  ///< As in timm.
};

/// What becomes of the logits.
enum class Scoring {
  softmax,  ///< The classes exclude each other.
  sigmoid,  ///< Each class is judged alone.
  none,     ///< They are the values of a regression.
};

/// The scores for one picture's logits.
Tensor scores(const Tensor& logits, Scoring scoring);

/// What the tensors' names and shapes do not tell, and what they must agree with.
struct Architecture {
  Index width = 0;
  Index depth = 0;
  Index heads = 0;
  Index patch = 0;
  imaging::Size trained_size;  ///< The input for which the positions were learned.
  PositionResizing position_resizing = PositionResizing::none;
  double epsilon = 1e-6;
  llas::Activation activation = llas::Activation::gelu;
  bool gated_mlp = false;
  bool final_norm = true;  ///< Before the pooling or after it.
  Pooling pooling = Pooling::class_token;

  /// The rows and columns of whole patches in a picture.
  [[nodiscard]] Shape grid(imaging::Size size) const {
    return {size.height / patch, size.width / patch};
  }
  [[nodiscard]] Index classifier_inputs() const {
    return pooling == Pooling::class_and_mean ? 2 * width : width;
  }
  bool operator==(const Architecture&) const = default;
};

/// What the names of a block's tensors start with.
inline std::string block_prefix(Index index) { return "blocks." + std::to_string(index) + "."; }

/// Tensors go by timm's names, except that `attn.qkv` is split into `attn.q`, `attn.k` and
/// `attn.v`, and a gated MLP's `mlp.fc1` into `mlp.gate` and `mlp.fc1`.
struct Checkpoint {
  std::string path;
  std::vector<std::string> files;  ///< Every file that the model was read from.
  Architecture architecture;
  imaging::Preprocessing preprocessing;
  bool preprocessing_is_guessed = false;
  Scoring scoring = Scoring::softmax;
  std::map<Index, std::string> labels;
  std::map<std::string, StoredTensor> tensors;

  [[nodiscard]] bool has(const std::string& name) const { return tensors.contains(name); }
  /// Throws unless the tensor is there with that shape, in which -1 stands for any extent but 0.
  [[nodiscard]] const StoredTensor& tensor(const std::string& name, const Shape& shape) const;
  /// Zero without a head.
  [[nodiscard]] Index classes() const;
  [[nodiscard]] std::string label(Index index) const;
  [[nodiscard]] bool is_quantized() const;
  /// Throws if the name is taken.
  void add(const std::string& name, StoredTensor tensor);
  /// Throws an error that names the model.
  [[noreturn]] void refuse(const std::string& reason,
                           llas::ErrorKind kind = llas::ErrorKind::bad_file) const;
};

/// Reads a folder, a safetensors file beside its config.json, a GGUF or vit.cpp file, or a model on
/// the hub.
Checkpoint load_checkpoint(const std::string& name, hub::Reporter&& downloads = {});

}  // namespace vit
