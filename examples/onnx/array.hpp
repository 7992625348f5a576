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
                 Tensor<std::int8_t>, Tensor<std::uint8_t>, Tensor<bool>, Tensor<llas::Float16>,
                 Tensor<llas::BFloat16>, Tensor<std::int16_t>, Tensor<std::uint16_t>,
                 Tensor<std::uint32_t>, Tensor<std::uint64_t>>;

DType type_of(const Array& array);
const Shape& shape_of(const Array& array);

/// An empty tensor of that type, on which std::visit can dispatch.
Array empty_array(DType type);
Array zeros(DType type, const Shape& shape);

/// Converts as ONNX's Cast does: integers wrap around, and reals are truncated.
Array cast(Array array, DType type);
inline Tensor<double> to_doubles(const Array& array) {
  return std::get<Tensor<double>>(cast(array, DType::f64));
}

inline bool is_real(DType type) {
  return type == DType::f32 || type == DType::f64 || type == DType::f16 || type == DType::bf16;
}

/// The type in which arithmetic on `type` is done: float, double or Index. Each operator is thus
/// compiled for three types, and not for thirteen.
inline DType working_type(DType type) {
  return !is_real(type) ? DType::i64 : type == DType::f64 ? type : DType::f32;
}

/// NumPy's name for the type.
inline std::string name_of(DType type) { return llas::numpy_name(type); }

}  // namespace llas_onnx
