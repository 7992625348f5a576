#include "onnx/array.hpp"

#include <llas/io/npy.hpp>

namespace llas_onnx {
namespace {

/// `make` of an empty tensor of that type.
template <std::size_t Alternative = 0>
Array with_type(Type type, const auto& make) {
  if constexpr (Alternative + 1 < std::variant_size_v<Array>) {
    if (static_cast<std::size_t>(type) != Alternative)
      return with_type<Alternative + 1>(type, make);
  }
  return make(std::variant_alternative_t<Alternative, Array>());
}

}  // namespace

std::string to_string(Type type) {
  return std::array{"float32", "float64", "int64", "int32", "int8", "uint8", "bool"}.at(
      static_cast<int>(type));
}

std::string cpp_name(Type type) {
  if (is_real(type)) return type == Type::f32 ? "float" : "double";
  return type == Type::boolean ? "bool" : "std::" + to_string(type) + "_t";
}

Stored to_stored(const Array& array) {
  return std::visit(
      []<class T>(const Tensor<T>& x) -> Stored {
        if constexpr (llas::Real<T>) {
          return x;
        } else {
          return x.template astype<Index>();
        }
      },
      array);
}

Array to_array(const Stored& stored, Type type) {
  return with_type(type, [&]<class T>(const Tensor<T>& /*tag*/) {
    return std::get<Tensor<std::conditional_t<llas::Real<T>, T, Index>>>(stored)
        .template astype<T>();
  });
}

Tensor<double> to_doubles(const Stored& stored) {
  return std::visit([](const auto& x) { return x.template astype<double>(); }, stored);
}

Stored zeros(Type type, const Shape& shape) {
  if (type == Type::f32) return Tensor<float>(shape);
  return type == Type::f64 ? Stored(Tensor<double>(shape)) : Stored(Tensor<Index>(shape));
}

Array load_array(const std::string& path, Type type) {
  return with_type(type,
                   [&]<class T>(const Tensor<T>& /*tag*/) { return llas::load_npy<T>(path); });
}

void save_array(const std::string& path, const Array& array) {
  std::visit([&](const auto& x) { llas::save_npy(path, x); }, array);
}

}  // namespace llas_onnx
