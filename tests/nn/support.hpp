// What the tests of layers share.
#pragma once

#include "support/tensors.hpp"

namespace testing {

namespace nn = llas::nn;

template <class T>
constexpr double tolerance = 40 * std::numeric_limits<T>::epsilon();

template <class T>
Tensor<double> wide(const Tensor<T>& x) {
  return x.template astype<double>();
}

}  // namespace testing
