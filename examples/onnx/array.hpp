/// @file
/// Tensors whose element type is known only at run time.
#pragma once

#include <llas/llas.hpp>
#include <string>
#include <variant>

/// An interpreter of ONNX models. Failures throw llas::Error.
namespace llas_onnx {

using llas::DType;
using llas::ErrorKind;
using llas::Index;
using llas::Shape;
using llas::Tensor;

/// A model's input or output.
using Array =
    std::variant<Tensor<float>, Tensor<double>, Tensor<std::int64_t>, Tensor<std::int32_t>,
                 Tensor<std::int8_t>, Tensor<std::uint8_t>, Tensor<bool>>;

/// Inside a model, all integers and bools are kept in 64 bits, so that each operator is compiled
/// for three types and not for seven.
using Stored = std::variant<Tensor<float>, Tensor<double>, Tensor<Index>>;

/// The element type of an Array or a Stored.
template <class Variant>
DType type_of(const Variant& tensor) {
  return std::visit([]<class T>(const Tensor<T>& /*x*/) { return llas::dtype_of<T>; }, tensor);
}

inline bool is_real(DType type) { return type == DType::f32 || type == DType::f64; }

/// NumPy's name for the type.
inline std::string name_of(DType type) { return llas::numpy_name(type); }
/// The type's name in C++.
std::string cpp_name(DType type);

template <class Variant>
const Shape& shape_of(const Variant& tensor) {
  return std::visit([](const auto& x) -> const Shape& { return x.shape(); }, tensor);
}

Stored to_stored(const Array& array);
/// A contiguous copy.
Array to_array(const Stored& stored, DType type);
Tensor<double> to_doubles(const Stored& stored);
Stored zeros(DType type, const Shape& shape);

/// Converts to `type` as llas::load_npy does.
Array load_array(const std::string& path, DType type);
void save_array(const std::string& path, const Array& array);

}  // namespace llas_onnx
