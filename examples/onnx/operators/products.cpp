// Matrix products.
#include "onnx/operators/tail.hpp"

namespace llas_onnx {
namespace {

Value matrix_product(Call& call, const Value& a, const Value& b) {
  Value y = on_numbers(
      [](const auto& left, const auto& right) { return llas::matmul(left, right); }, a, b);
  call.operations += 2 * static_cast<double>(y.size()) * static_cast<double>(a.shape().back());
  return y;
}

/// x·W and then the tail, for a constant (inputs, outputs) matrix W that is packed once.
class PackedProduct {
 public:
  /// Without a `bias`, the first addend becomes one if it can.
  PackedProduct(Setup& node, const Value& weights, float scale, Tensor<float> bias = {})
      : type_(weights.type()), tail_(node.node) {
    const std::optional<Value> addend = bias.empty() && !tail_.addends.empty()
                                            ? node.constant(tail_.addends.front())
                                            : std::nullopt;
    if (addend && addend->type() == type_ && addend->shape() == Shape{weights.shape()[1]}) {
      bias = addend->as<float>();
      node.keep(tail_.addends.front());
      tail_.addends.erase(tail_.addends.begin());
    }
    const Tensor<float> matrix = weights.as<float>().transpose();
    layer_ = llas::nn::Linear<float>(scale == 1 ? matrix : scale * matrix, bias);
    node.keep(1);
  }

  Value operator()(Call& call, const Value& x) const {
    require_type(x, type_);
    require(x.rank() > 0, "its first input has no axes");
    Shape shape = x.shape();
    shape[-1] = layer_.outputs();
    call.operations +=
        2 * static_cast<double>(shape.numel()) * static_cast<double>(layer_.inputs());
    return tail_.apply(call, layer_, x, shape);
  }

 private:
  DType type_;
  Tail tail_;
  llas::nn::Linear<float> layer_;
};

Kernel matmul(Setup& node) {
  if (const auto weights = packable(node, 1); weights && weights->rank() == 2)
    return [product = PackedProduct(node, *weights, 1)](Call& call) {
      return product(call, call.input(0));
    };
  return [tail = Tail(node.node)](Call& call) {
    return tail.finish(call, matrix_product(call, call.input(0), call.input(1)));
  };
}

Value scaled(const Value& x, float factor) {
  return factor == 1 ? x : on_reals([factor](const auto& y) { return factor * y; }, x);
}

/// op(X), where a stack of matrices is allowed if it `may_stack`.
Value oriented(const Value& x, bool transposes, bool may_stack) {
  require(x.rank() == 2 || may_stack, "A and B must be matrices");
  return transposes && x.rank() >= 2 ? last_axes_swapped(x) : x;
}

/// alpha·op(A)·op(B) + beta·C
Kernel gemm(Setup& node) {
  const float alpha = node.real("alpha", 1);
  const float beta = node.real("beta", 1);
  const bool transposes_b = node.flag("transB");
  const bool has_c = node.has_input(2) && beta != 0;
  const auto left = [transposes = node.flag("transA"),
                     may_stack = node.opset >= 29](const Call& call) {
    return oriented(call.input(0), transposes, may_stack);
  };
  if (const auto b = packable(node, 1); b && b->rank() == 2) {
    const Value weights = oriented(*b, transposes_b, false);
    const Shape row{weights.shape()[1]};
    const std::optional<Value> c = has_c ? packable(node, 2) : std::nullopt;
    if (!has_c || (c && (c->shape() == row || c->shape() == Shape{1, row[0]}))) {
      if (node.has_input(2)) node.keep(2);
      const PackedProduct product(node, weights, alpha,
                                  c ? scaled(*c, beta).as<float>().flatten() : Tensor<float>());
      return [=](Call& call) { return product(call, left(call)); };
    }
  }
  return [=, tail = Tail(node.node)](Call& call) {
    // Only the result is rounded to a 16-bit float, as the product alone may be beyond its range.
    const DType type = call.stored(0).type();
    const auto wide = [type](const Value& x) {
      require_type(x, type);
      return is_real(type) ? widened(x) : x;
    };
    Value y = scaled(
        matrix_product(call, wide(left(call)), wide(oriented(call.input(1), transposes_b, false))),
        alpha);
    if (has_c) y = add(std::move(y), scaled(wide(call.input(2)), beta));
    return tail.finish(call, cast(std::move(y), type));
  };
}

Kernel einsum(Setup& node) {
  return [equation = node.required<std::string>("equation")](Call& call) {
    const auto contract = [&]<class T>(const Tensor<T>& first) {
      std::vector<Tensor<T>> operands{first};
      for (std::size_t i = 1; i < call.input_count(); ++i) {
        require_same_type(call.stored(0), call.stored(i));
        operands.push_back(call.input(i).as<T>());
      }
      return llas::einsum(equation, operands);
    };
    return on_numbers(contract, call.input(0));
  };
}

}  // namespace

std::vector<Operator> product_operators() {
  return {{"Einsum", einsum, 1, any_number}, {"Gemm", gemm, 2, 3}, {"MatMul", matmul, 2}};
}

}  // namespace llas_onnx
