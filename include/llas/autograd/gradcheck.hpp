/// @file
/// Checking gradients against finite differences.
#pragma once

#include <string>
#include <vector>

#include "llas/autograd/grad.hpp"
#include "llas/ops/make/random.hpp"
#include "llas/ops/reduce/reduce.hpp"

namespace llas {

/// What gradcheck() found.
struct GradCheck {
  bool passed = true;  ///< Whether every derivative agrees.
  std::string report;  ///< Names the first that does not.

  /// Whether it passed.
  explicit operator bool() const { return passed; }
};

/// The options of gradcheck().
struct GradCheckOptions {
  double step = 1e-6;  ///< Of the central differences, times the element's size if that exceeds 1.
  double tolerance = 1e-6;  ///< The largest error, times the derivative's size if that exceeds 1.
};

/// Compares the gradient of a random sum of `function(inputs)` with central differences, for each
/// element of each input. The function takes a vector of Vars, and returns one of any shape. Each
/// element is changed for a moment, and put back.
template <std::same_as<double> T = double, std::invocable<const std::vector<Var<T>>&> Function>
GradCheck gradcheck(const Function& function, std::vector<Tensor<std::type_identity_t<T>>> inputs,
                    const GradCheckOptions& options = {}) {
  const std::vector<Var<T>> leaves(inputs.begin(), inputs.end());
  const Var<T> output = function(leaves);
  Generator generator(1);
  const Tensor<T> weights = randn<T>(output.shape(), generator);
  const std::vector<Tensor<T>> gradients = vjp(output, weights, leaves);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    Index position = 0;
    detail::check_writable("gradcheck", detail::loop_operand(inputs[i]));
    for (T& element : inputs[i]) {
      const T step = options.step * __builtin_fmax(1, detail::magnitude(element));
      const auto moved_by = [&](T distance) {
        const struct Restore {
          T& element;
          T value;
          ~Restore() { element = value; }
        } restore{element, std::exchange(element, element + distance)};
        return function(leaves).value().clone();
      };
      const T expected = sum((moved_by(step) - moved_by(-step)) * weights) / (2 * step);
      const T actual = gradients[i].data()[position];
      if (!(detail::magnitude(actual - expected) <=
            options.tolerance * __builtin_fmax(1, detail::magnitude(expected)))) {
        return {false, "input " + std::to_string(i) + " at " +
                           to_string(unravel_index(position, inputs[i].shape())) +
                           ": the gradient is " + std::to_string(actual) +
                           ", and the difference quotient " + std::to_string(expected)};
      }
      ++position;
    }
  }
  return {};
}

}  // namespace llas
