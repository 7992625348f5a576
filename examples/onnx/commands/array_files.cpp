#include "onnx/commands/array_files.hpp"

#include <llas/io/npy.hpp>

namespace llas_onnx {

Array load_array(const std::string& path, DType type) {
  return std::visit(
      [&]<class T>(const Tensor<T>& /*tag*/) -> Array { return llas::load_npy<T>(path); },
      empty_array(type));
}

void save_array(const std::string& path, const Array& array) {
  std::visit([&](const auto& x) { llas::save_npy(path, x); }, array);
}

}  // namespace llas_onnx
