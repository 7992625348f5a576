/// @file
/// Arrays in npy files.
#pragma once

#include "onnx/array.hpp"

namespace llas_onnx {

/// Converts to `type` as llas::load_npy does.
Array load_array(const std::string& path, DType type);
/// The format has no bfloat16, which is saved as float32.
void save_array(const std::string& path, const Array& array);

}  // namespace llas_onnx
