/// @file
/// Adding an operation and its gradient rules to the graph.
#pragma once

#include <array>

#include "llas/autograd/detail/fingerprint.hpp"
#include "llas/autograd/detail/node.hpp"
#include "llas/autograd/detail/settings.hpp"

namespace llas::detail {

/// The library's way into a Var's private parts.
struct VarAccess {
  template <Real T>
  static Var<T> make(Tensor<T> value, std::shared_ptr<Node<T>> node, bool is_exposed) {
    return Var<T>(std::move(value), std::move(node), is_exposed);
  }
  template <Real T>
  static const Tensor<T>& tensor(const Var<T>& x) {
    return x.value_;
  }
  /// The tensor as a temporary, whose storage an operation may take over.
  template <Real T>
  static Tensor<T> release(Var<T>& x) {
    return std::move(x.value_);
  }
  template <Real T>
  static const std::shared_ptr<Node<T>>& node(const Var<T>& x) {
    return x.node_;
  }
  template <Real T>
  static bool is_exposed(const Var<T>& x) {
    return x.is_exposed_;
  }
};

template <Real T>
const Tensor<T>& tensor_of(const Var<T>& x) {
  return VarAccess::tensor(x);
}

template <Real T>
Tensor<T> release(Var<T>& x) {
  return VarAccess::release(x);
}

/// A constant that nobody else can write to.
template <Real T>
Var<T> constant(Tensor<T> value) {
  return VarAccess::make<T>(std::move(value), nullptr, false);
}

/// `x` if it is dense and shares its memory with nothing, and otherwise a copy.
template <Real T>
Tensor<T> writable(Tensor<T> x) {
  return storage_if_sole<T>(x) ? std::move(x) : x.clone();
}

/// An operand that a rule needs. If the caller can write to it, its bits are checked before each
/// use.
template <Real T>
class Kept {
 public:
  Kept(const char* operation, Var<T> x)
      : operation_(operation),
        x_(std::move(x)),
        fingerprint_(VarAccess::is_exposed(x_) ? fingerprint(tensor_of(x_)) : 0) {}

  const Var<T>& operator*() const {
    check();
    return x_;
  }

  void check() const {
    if (VarAccess::is_exposed(x_) && fingerprint(tensor_of(x_)) != fingerprint_) {
      fail("grad: an operand of ", operation_, ", of shape ", x_.shape(),
           ", has changed since it was used; change it after grad, or use a clone");
    }
  }

 private:
  const char* operation_;
  Var<T> x_;
  std::uint64_t fingerprint_;
};

/// Collects the rules of one operation. A rule is made only for an input that needs() it, so
/// nothing is kept for a constant. Rules that are written in Var can be differentiated in turn.
template <Real T>
class Operation {
 public:
  explicit Operation(const char* name) : name_(name) {}

  [[nodiscard]] static bool needs(const Var<T>& input) {
    return is_recording && VarAccess::node(input) != nullptr;
  }

  /// Whether any input so far has needed a rule.
  [[nodiscard]] bool has_rules() const { return node_ != nullptr; }

  [[nodiscard]] Kept<T> keep(const Var<T>& x) const { return {name_, x}; }
  /// Keeps `x` only if the gradient of `input` may be asked for.
  [[nodiscard]] Kept<T> keep_for(const Var<T>& input, const Var<T>& x) const {
    return keep(needs(input) ? x : Var<T>());
  }

  /// `rule(upstream)` or `rule(upstream, result)` gives the gradient of `input`. It may have the
  /// shape to which the input was broadcast.
  template <class Rule>
  void add(const Var<T>& input, Rule rule) {
    if (!needs(input)) return;
    keeps_result_ = keeps_result_ || !std::invocable<Rule, Var<T>>;
    add_rule([rule = std::move(rule), place = add_input(VarAccess::node(input)),
              shape = input.shape()](Backward<T>& pass) {
      if (!pass.wanted[place]) return;
      // The last rule may take over the upstream gradient's memory.
      Var<T> gradient = place + 1 == pass.wanted.size() ? std::move(pass.upstream) : pass.upstream;
      if constexpr (std::invocable<Rule, Var<T>>) {
        gradient = rule(std::move(gradient));
      } else {
        gradient = rule(std::move(gradient), pass.result);
      }
      pass.gradients[place] =
          gradient.shape() == shape ? std::move(gradient) : gradient.sum_to(shape);
    });
  }

  /// The same for a rule from a tensor to a tensor, which has no derivative of its own.
  void add_once(const Var<T>& input, std::invocable<const Tensor<T>&> auto rule) {
    add(input, [rule = std::move(rule), name = name_](const Var<T>& upstream) {
      refuse_second_derivative(name);
      return constant<T>(rule(tensor_of(upstream)));
    });
  }

  /// The only rule of an operation whose gradients share their work. `rule(upstream, wanted)` gives
  /// an array with those that are wanted, which those of empty inputs never are. If it takes and
  /// gives tensors, it has no derivative of its own.
  template <std::size_t Count, class Rule>
  void add_joint(const Var<T>* const (&inputs)[Count], Rule rule) {
    std::vector<std::pair<std::size_t, Shape>> variables;
    for (std::size_t i = 0; i < Count; ++i) {
      if (!needs(*inputs[i])) continue;
      add_input(VarAccess::node(*inputs[i]));
      variables.emplace_back(i, inputs[i]->shape());
    }
    if (variables.empty()) return;
    add_rule([rule = std::move(rule), variables = std::move(variables),
              name = name_](Backward<T>& pass) {
      std::array<bool, Count> wanted{};
      for (std::size_t j = 0; j < variables.size(); ++j)
        wanted[variables[j].first] = pass.wanted[j] && variables[j].second.numel() > 0;
      std::array<Var<T>, Count> gradients;
      constexpr bool takes_vars = std::invocable<Rule, Var<T>, decltype(wanted)>;
      if (!takes_vars) refuse_second_derivative(name);
      if constexpr (takes_vars) {
        gradients = rule(std::move(pass.upstream), wanted);
      } else {
        std::array<Tensor<T>, Count> tensors = rule(release(pass.upstream), wanted);
        for (std::size_t i = 0; i < Count; ++i) gradients[i] = constant(std::move(tensors[i]));
      }
      for (std::size_t j = 0; j < variables.size(); ++j) {
        const auto& [i, shape] = variables[j];
        if (!pass.wanted[j]) continue;
        pass.gradients[j] = !wanted[i]                      ? constant(Tensor<T>(shape))
                            : gradients[i].shape() == shape ? gradients[i]
                                                            : gradients[i].sum_to(shape);
      }
    });
  }

  static void refuse_second_derivative(std::string_view name) {
    if (is_recording) fail<ErrorKind::unsupported>("grad: ", name, " has no second derivative");
  }

  /// For a rule that serves several inputs at once. Returns the input's place.
  std::size_t add_input(std::shared_ptr<Node<T>> input) {
    if (!node_) node_ = std::make_shared<Node<T>>();
    node_->links.inputs.push_back(std::move(input));
    return node_->links.inputs.size() - 1;
  }
  void add_rule(typename Node<T>::Rule rule) { node_->links.rules.push_back(std::move(rule)); }

  /// `is_exposed` says that the result shares memory which the caller can write to.
  Var<T> finish(Tensor<T> result, bool is_exposed = false) {
    if (keeps_result_) node_->result = result;
    return VarAccess::make(std::move(result), std::move(node_), is_exposed);
  }

 private:
  const char* name_;
  std::shared_ptr<Node<T>> node_;
  bool keeps_result_ = false;
};

template <Real T>
bool exposes(const Var<T>& x, const Tensor<T>& result) {
  return VarAccess::is_exposed(x) && may_overlap(loop_operand(result), loop_operand(tensor_of(x)));
}

/// A linear function of tensors. Its rule is its adjoint, whose rule is the function again.
template <Real T>
Var<T> linear_map(const char* name, const Var<T>& x, TensorMap<T> function, TensorMap<T> adjoint) {
  Tensor<T> result = function(tensor_of(x));
  const bool is_exposed = exposes(x, result);
  Operation<T> operation(name);
  operation.add(
      x, [name, function = std::move(function), adjoint = std::move(adjoint)](
             const Var<T>& upstream) { return linear_map(name, upstream, adjoint, function); });
  return operation.finish(std::move(result), is_exposed);
}

/// A view that shows each element at most once. Its gradient is added into that part of the
/// input's, so that many small views cost no more than one large one.
template <Real T>
Var<T> view_map(const char* name, const Var<T>& x, const TensorMap<T>& view) {
  Tensor<T> result = view(tensor_of(x));
  const bool is_exposed = exposes(x, result);
  Operation<T> operation(name);
  if (operation.needs(x)) {
    operation.add_input(VarAccess::node(x));
    operation.add_rule([name, view, shape = x.shape()](Backward<T>& pass) {
      if (is_recording) {
        const auto surround = [=](const Tensor<T>& part) {
          Tensor<T> whole(shape);
          view(whole).copy_(part);
          return whole;
        };
        pass.gradients[0] = linear_map(name, pass.upstream, surround, view);
      } else {
        pass.gradients[0] = std::move(pass.upstream);
        pass.view = &view;
        pass.whole = shape;
      }
    });
  }
  return operation.finish(std::move(result), is_exposed);
}

}  // namespace llas::detail
