// What goes into the tensors of both GGUF's and vit.cpp's files.
#include "vit/formats.hpp"

namespace vit {

int ggml_number(llas::DType type) {
  for (const auto& [number, known] : ggml_types) {
    if (known == type) return number;
  }
  throw llas::Error("llas-vit writes no " + to_string(type) + " weights",
                    llas::ErrorKind::unsupported);
}

Tensor with_layer_scale(const Checkpoint& checkpoint, const std::string& name) {
  Tensor values = read_floats(checkpoint.tensors.at(name));
  for (const auto& [layer, scale] :
       {std::pair("attn.proj.", "ls1.gamma"), {"mlp.fc2.", "ls2.gamma"}}) {
    const std::size_t at = name.find(layer);
    if (at == name.npos || !checkpoint.has(name.substr(0, at) + scale)) continue;
    const Tensor factors = read_floats(checkpoint.tensors.at(name.substr(0, at) + scale));
    values *= values.rank() == 2 ? factors.unsqueeze(1) : factors;
  }
  return values;
}

llas::WeightMatrix encode(const Checkpoint& checkpoint, const std::string& name,
                          const Tensor& values, llas::DType type) {
  constexpr float largest_f16 = 65504;
  if (type == llas::DType::f16 && llas::max(llas::abs(values)) > largest_f16) {
    checkpoint.refuse("the tensor " + name + " has values that are too large for f16",
                      llas::ErrorKind::limit);
  }
  const Index cols = values.shape(-1);
  return llas::WeightMatrix(llas::DType::f32, values.size() / cols, cols, values.data())
      .astype(type);
}

}  // namespace vit
