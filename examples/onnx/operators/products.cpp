// Matrix products.
#include "onnx/operators/fused.hpp"

namespace llas_onnx {
namespace {

/// a·b, and then the tail. Constant weights are packed once, into a layer that fuses the tail.
Value multiply(const Call& call, const Value& a, const Value& b, Tail tail) {
  if (!is_weight(b) || b.rank() != 2 || a.rank() == 0) {
    const Value y = wrapped(STEP((a, b), llas::matmul(a, b)));
    call.count_operations(2 * static_cast<double>(y.shape().numel() * a.shape().back()));
    return tail.finish(y);
  }
  Shape shape = a.shape();
  shape[-1] = b.shape()[1];
  Value bias = call.constant(Tensor<float>(), DType::f32);
  if (!tail.addends.empty() && is_weight(tail.addends.front()) &&
      tail.addends.front().shape() == Shape{shape[-1]}) {
    bias = tail.addends.front();
    tail.addends.pop_front();
  }
  call.count_operations(2 * static_cast<double>(shape.numel()) * static_cast<double>(b.shape()[0]));
  const Value weight = permute(b, {1, 0});
  return tail.apply(LAYER((weight, bias), llas::nn::Linear<float>(weight, bias)), a, shape);
}

Value matmul(Call& call) { return multiply(call, call.input(0), call.input(1), Tail(call)); }

Value scaled(const Value& x, float factor) {
  return factor == 1 ? x : REAL_STEP((x, factor), factor * x);
}

/// alpha·op(A)·op(B) + beta·C
Value gemm(Call& call) {
  Value a = call.input(0);
  Value b = call.input(1);
  require(b.rank() == 2 && (a.rank() == 2 || call.opset >= 29), "A and B must be matrices");
  if (call.integer("transA", 0) != 0 && a.rank() > 1) a = STEP((a), a.transpose(-2, -1));
  if (call.integer("transB", 0) != 0) b = permute(b, {1, 0});
  Tail tail(call);
  if (call.has_input(2) && call.real("beta", 1) != 0)
    tail.addends.push_front(scaled(call.input(2), call.real("beta", 1)));
  return multiply(call, a, scaled(b, call.real("alpha", 1)), tail);
}

Value matmul_integer(Call& call) {
  return cast(multiply(call, centred(call, 0, -2), centred(call, 1, -1), Tail(call)), DType::i32);
}

}  // namespace

std::vector<Operator> product_operators() {
  return {{"Gemm", gemm, 2, 3, "alpha beta transA transB"},
          {"MatMul", matmul, 2, 2},
          {"MatMulInteger", matmul_integer, 2, 4}};
}

}  // namespace llas_onnx
