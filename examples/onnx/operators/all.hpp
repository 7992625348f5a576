/// @file
/// The built-in operators. Each file of this folder ends in the list of its own.
#pragma once

#include "onnx/operator.hpp"

namespace llas_onnx {

std::vector<Operator> arithmetic_operators();
std::vector<Operator> attention_operators();
std::vector<Operator> box_operators();
std::vector<Operator> control_operators();
std::vector<Operator> convolution_operators();
std::vector<Operator> creation_operators();
std::vector<Operator> determinant_operators();
std::vector<Operator> indexing_operators();
std::vector<Operator> integer_product_operators();
std::vector<Operator> loss_operators();
std::vector<Operator> low_bit_product_operators();
std::vector<Operator> normalization_operators();
std::vector<Operator> pooling_operators();
std::vector<Operator> product_operators();
std::vector<Operator> quantization_operators();
std::vector<Operator> recurrent_operators();
std::vector<Operator> reduction_operators();
std::vector<Operator> resize_operators();
std::vector<Operator> shape_operators();
std::vector<Operator> signal_operators();
std::vector<Operator> transformer_operators();
std::vector<Operator> unary_operators();
std::vector<Operator> vision_operators();

// What several families use.

/// Element-wise, in whichever layout avoids a copy.
Value add(Value a, Value b);
Value multiply(Value a, Value b);
Value activate(Value x, llas::Activation activation);
/// Along an axis as it is stored, of values that have one type and one layout.
Value concat(const std::vector<Value>& parts, Index axis);
/// The numbers of the elements along one axis of `shape`, in a form that broadcasts to it.
Tensor<Index> coordinates(const Shape& shape, int axis);
/// The slices at `indices` along an axis as it is stored.
Value take(const Value& x, const Tensor<Index>& indices, Index axis);
/// `a` where the mask is true, and `b` elsewhere. All three have one layout.
Value where(const Tensor<bool>& mask, const Value& a, const Value& b);

/// A constant that a layer of floats can pack.
inline std::optional<Value> packable(Setup& node, std::size_t index) {
  const std::optional<Value> value = node.constant(index);
  return value && working_type(value->type()) == DType::f32 ? value : std::nullopt;
}

}  // namespace llas_onnx
