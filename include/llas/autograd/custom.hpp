/// @file
/// A user's own rules, and trading memory for a second forward pass.
#pragma once

#include <string>
#include <vector>

#include "llas/autograd/detail/draws.hpp"
#include "llas/autograd/grad.hpp"

namespace llas {

/// `value` as a function of `inputs`, with a rule of your own. `rule(upstream)` returns a vector
/// with a gradient for each input. If it takes and returns Vars instead of tensors, it can be
/// differentiated in turn; `name` stands in the error otherwise.
template <Real T, class Rule>
  requires std::invocable<Rule, const Tensor<T>&> || std::invocable<Rule, const Var<T>&>
Var<T> with_rule(std::string name, const Tensor<T>& value, const std::vector<Var<T>>& inputs,
                 Rule rule) {
  detail::Operation<T> operation("with_rule");
  std::vector<std::size_t> variables;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    if (!operation.needs(inputs[i])) continue;
    operation.add_input(detail::VarAccess::node(inputs[i]));
    variables.push_back(i);
  }
  if (variables.empty()) return operation.finish(value, true);
  std::vector<detail::Kept<T>> kept;
  kept.reserve(inputs.size());
  for (const Var<T>& input : inputs) kept.push_back(operation.keep(input));
  operation.add_rule(
      [=, name = std::move(name), rule = std::move(rule)](detail::Backward<T>& pass) {
        std::vector<Var<T>> gradients;
        if constexpr (std::invocable<Rule, const Var<T>&>) {
          gradients = rule(pass.upstream);
        } else {
          detail::Operation<T>::refuse_second_derivative(name);
          for (const Tensor<T>& gradient : rule(pass.upstream.value()))
            gradients.push_back(detail::constant(gradient));
        }
        if (gradients.size() != kept.size()) {
          detail::fail("grad: the rule of ", name, " gave ", gradients.size(), " gradients for ",
                       kept.size(), " inputs");
        }
        for (std::size_t i = 0; i < kept.size(); ++i) {
          if (const Shape shape = (*kept[i]).shape();
              gradients[i].shape() != shape && (*kept[i]).requires_grad()) {
            detail::fail("grad: the rule of ", name, " gave shape ", gradients[i].shape(),
                         " for an input of shape ", shape);
          }
        }
        for (std::size_t j = 0; j < variables.size(); ++j)
          pass.gradients[j] = gradients[variables[j]];
      });
  return operation.finish(value, true);
}

/// `function(arguments...)`, which keeps nothing of its steps and is called again in the backward
/// pass. Vars that it captures get their gradients too. Throws there if its result has changed.
template <class Function, class... Arguments>
  requires detail::is_var<std::invoke_result_t<const Function&, const Arguments&...>>
auto checkpoint(Function function, const Arguments&... arguments) {
  using T = typename std::invoke_result_t<const Function&, const Arguments&...>::value_type;
  const std::uint64_t start = detail::node_count;
  detail::Draws draws;
  Var<T> result = draws.record([&] { return function(arguments...); });
  if (!detail::Operation<T>::needs(result)) return result;
  detail::Operation<T> operation("checkpoint");
  detail::Nodes<T> inputs = detail::SortedGraph<T>(detail::VarAccess::node(result), start).nodes;
  std::erase_if(inputs, [&](const auto& node) { return node->serial >= start; });
  for (const auto& input : inputs) operation.add_input(input);
  if (inputs.empty()) return detach(result);
  operation.add_rule(
      [=, products = detail::float_products,
       bits = detail::fingerprint(detail::tensor_of(result))](detail::Backward<T>& pass) {
        const std::uint64_t restart = detail::node_count;
        Var<T> again = draws.replay([&] {
          const detail::Setting recording(detail::is_recording, true);
          const detail::Setting rounding(detail::float_products, products);
          return function(arguments...);
        });
        const bool is_same = detail::fingerprint(detail::tensor_of(again)) == bits;
        auto gradients = detail::backpropagate(std::move(again), pass.upstream, inputs, restart);
        for (std::size_t i = 0; i < inputs.size(); ++i) {
          std::optional<Var<T>>& gradient = gradients[i];
          if (!is_same || !gradient) {
            detail::fail(
                "grad: a checkpoint's function gave another result the second time; an operand or "
                "a generator has changed");
          }
          pass.gradients[i] = *std::move(gradient);
        }
      });
  return operation.finish(detail::tensor_of(result), detail::VarAccess::is_exposed(result));
}

}  // namespace llas
