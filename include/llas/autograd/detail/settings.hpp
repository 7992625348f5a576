/// @file
/// What NoGrad and Bf16Products set for a thread.
#pragma once

#include <utility>

#include "llas/gemm/detail/multiply.hpp"

namespace llas::detail {

/// Whether operations on this thread add to the graph.
inline thread_local bool is_recording = true;
/// How layers on this thread multiply floats, or null for the plain way. Being a pointer, it lets a
/// program that never asks for BFloat16 leave those kernels out.
inline thread_local Multiply<float> float_products = nullptr;

template <Real T>
Multiply<T> layer_products() {
  if constexpr (std::same_as<T, float>) {
    if (float_products != nullptr) return float_products;
  }
  return multiply<T>;
}

/// Gives a variable a value for one scope.
template <class Value>
class Setting {
 public:
  Setting(Value& variable, std::type_identity_t<Value> value)
      : variable_(variable), previous_(std::exchange(variable, value)) {}
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { variable_ = previous_; }

 private:
  Value& variable_;
  Value previous_;
};

}  // namespace llas::detail
