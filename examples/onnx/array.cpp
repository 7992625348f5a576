#include "onnx/array.hpp"

#include <llas/io/npy.hpp>

namespace llas_onnx {
namespace {

/// `make` of an empty tensor of that type.
template <std::size_t Alternative = 0>
Array with_type(DType type, const auto& make) {
  using Candidate = std::variant_alternative_t<Alternative, Array>;
  if constexpr (Alternative + 1 < std::variant_size_v<Array>) {
    if (type != llas::dtype_of<typename Candidate::value_type>)
      return with_type<Alternative + 1>(type, make);
  }
  return make(Candidate());
}

}  // namespace

std::string cpp_name(DType type) {
  if (is_real(type)) return type == DType::f32 ? "float" : "double";
  return type == DType::boolean ? "bool" : "std::" + name_of(type) + "_t";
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

Array to_array(const Stored& stored, DType type) {
  return with_type(type, [&]<class T>(const Tensor<T>& /*tag*/) {
    return std::get<Tensor<std::conditional_t<llas::Real<T>, T, Index>>>(stored)
        .template astype<T>();
  });
}

Tensor<double> to_doubles(const Stored& stored) {
  return std::visit([](const auto& x) { return x.template astype<double>(); }, stored);
}

Stored zeros(DType type, const Shape& shape) {
  if (type == DType::f32) return Tensor<float>(shape);
  return type == DType::f64 ? Stored(Tensor<double>(shape)) : Stored(Tensor<Index>(shape));
}

Array load_array(const std::string& path, DType type) {
  return with_type(type,
                   [&]<class T>(const Tensor<T>& /*tag*/) { return llas::load_npy<T>(path); });
}

void save_array(const std::string& path, const Array& array) {
  std::visit([&](const auto& x) { llas::save_npy(path, x); }, array);
}

}  // namespace llas_onnx
