/// @file
/// Gradients of what was computed with Var.
#pragma once

#include <vector>

#include "llas/autograd/detail/backward.hpp"
#include "llas/ops/make/make.hpp"

namespace llas {
namespace detail {

template <Real T>
std::vector<Var<T>> gradients_of(const char* operation, Var<T> output, Var<T> upstream,
                                 const std::vector<Var<T>>& inputs, bool is_differentiable) {
  Nodes<T> targets(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    targets[i] = VarAccess::node(inputs[i]);
    if (!targets[i])
      fail(operation, ": input ", i, " is a constant, as it was detached or computed under NoGrad");
  }
  const Setting recording(is_recording, is_differentiable);
  auto found = backpropagate(std::move(output), std::move(upstream), targets);
  std::vector<Var<T>> gradients(inputs.size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::optional<Var<T>>& gradient = found[i];
    gradients[i] = gradient ? *std::move(gradient) : constant(zeros<T>(inputs[i].shape()));
  }
  return gradients;
}

/// The gradient of a loss with respect to itself.
template <Real T>
Var<T> unit_gradient(const char* operation, const Var<T>& loss) {
  if (loss.size() != 1)
    fail(operation, ": the loss has shape ", loss.shape(),
         "; reduce it to one element, or use vjp");
  return constant(ones<T>(loss.shape()));
}

/// Dense tensors that share nothing, so that the caller may change each.
template <Real T>
std::vector<Tensor<T>> as_own_tensors(std::vector<Var<T>> gradients) {
  std::vector<Tensor<T>> tensors(gradients.size());
  for (std::size_t i = 0; i < gradients.size(); ++i) tensors[i] = writable(release(gradients[i]));
  return tensors;
}

}  // namespace detail

/// The gradients of a loss of one element: `grad(loss, {w, b})`. An input may be any Var on the
/// way, and one on which the loss does not depend gets zeros. A loss that is passed with
/// `std::move` is freed as the pass goes.
template <Real T>
std::vector<Tensor<T>> grad(Var<T> loss, const std::vector<Var<T>>& inputs) {
  Var<T> one = detail::unit_gradient("grad", loss);
  return detail::as_own_tensors(
      detail::gradients_of("grad", std::move(loss), std::move(one), inputs, false));
}

/// The same as Vars, which can be differentiated again.
template <Real T>
std::vector<Var<T>> differentiable_grad(const Var<T>& loss, const std::vector<Var<T>>& inputs) {
  return detail::gradients_of("grad", loss, detail::unit_gradient("grad", loss), inputs, true);
}

/// The product of `upstream` and the Jacobian: the gradients of `sum(output * upstream)`.
template <Real T>
std::vector<Tensor<T>> vjp(Var<T> output, const Tensor<T>& upstream,
                           const std::vector<Var<T>>& inputs) {
  if (upstream.shape() != output.shape()) {
    detail::fail("vjp: the upstream gradient has shape ", upstream.shape(), ", not ",
                 output.shape());
  }
  return detail::as_own_tensors(
      detail::gradients_of("vjp", std::move(output), detail::constant(upstream), inputs, false));
}

}  // namespace llas
