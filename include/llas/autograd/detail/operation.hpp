/// @file
/// Adding an operation and its gradient rules to the graph.
#pragma once

#include "llas/autograd/detail/fingerprint.hpp"
#include "llas/autograd/detail/node.hpp"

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
    if (VarAccess::is_exposed(x_) && fingerprint(tensor_of(x_)) != fingerprint_) {
      fail("grad: an operand of ", operation_, ", of shape ", x_.shape(),
           ", has changed since it was used; change it after grad, or use a clone");
    }
    return x_;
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

  [[nodiscard]] Kept<T> keep(const Var<T>& x) const { return {name_, x}; }

  /// `rule(upstream)` or `rule(upstream, result)` gives the gradient of `input`. It may have the
  /// shape to which the input was broadcast.
  template <class Rule>
  void add(const Var<T>& input, Rule rule) {
    if (!needs(input)) return;
    keeps_result_ = keeps_result_ || !std::invocable<Rule, Var<T>>;
    add_rule([rule = std::move(rule), place = add_input(VarAccess::node(input)),
              shape = input.shape()](Backward<T>& pass) {
      if (!pass.wanted[place]) return;
      Var<T> gradient;
      if constexpr (std::invocable<Rule, Var<T>>) {
        gradient = rule(pass.upstream);
      } else {
        gradient = rule(pass.upstream, pass.result);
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
using TensorMap = std::type_identity_t<std::function<Tensor<T>(const Tensor<T>&)>>;

/// A linear function of tensors. Its rule is its adjoint, whose rule is the function again.
template <Real T>
Var<T> linear_map(const char* name, const Var<T>& x, TensorMap<T> function, TensorMap<T> adjoint) {
  Tensor<T> result = function(tensor_of(x));
  const bool is_exposed =
      VarAccess::is_exposed(x) && may_overlap(loop_operand(result), loop_operand(tensor_of(x)));
  Operation<T> operation(name);
  operation.add(
      x, [name, function = std::move(function), adjoint = std::move(adjoint)](
             const Var<T>& upstream) { return linear_map(name, upstream, adjoint, function); });
  return operation.finish(std::move(result), is_exposed);
}

/// A view that shows each element at most once.
template <Real T>
Var<T> view_map(const char* name, const Var<T>& x, const TensorMap<T>& view) {
  return linear_map(name, x, view, [view, shape = x.shape()](const Tensor<T>& part) {
    Tensor<T> whole = part.size() == shape.numel() ? empty<T>(shape) : Tensor<T>(shape);
    view(whole).copy_(part);
    return whole;
  });
}

}  // namespace llas::detail
