// Every rule against finite differences, on strided and broadcast operands, and against PyTorch.
// fixtures/generate.py evaluates the PyTorch expression that stands before each.
#include "llas/autograd.hpp"
#include "llas/io/npy.hpp"
#include "llas/linalg.hpp"
#include "support/tensors.hpp"

namespace testing {
namespace {

namespace la = llas::linalg;
using V = llas::Var<double>;
using Function = V (*)(const V& a, const V& b);

Tensor<double> wave(const Shape& shape, double phase) {
  return 0.5 + 0.4 * llas::sin(3 * llas::arange<double>(shape.numel()).reshape(shape) + phase);
}

/// Their values lie between 0.1 and 0.9.
struct Operands {
  std::string fixture;
  Shape first;
  Shape second;
  /// For each rule still to come, its result and then both gradients.
  Tensor<double> expected = llas::load_npy<double>(AUTOGRAD_FIXTURES "/" + fixture + ".npy");

  void check_against_pytorch(Function function) {
    const V a(wave(first, 1));
    const V b(wave(second, 2.5));
    const V y = function(a, b);
    const auto gradients = vjp(y, wave(y.shape(), 0), {a, b});
    for (const Tensor<double>& ours : {y.value(), gradients[0], gradients[1]}) {
      require_values(ours.flatten(), expected.slice(0, 0, ours.size()), 1e-12);
      expected = expected.slice(0, ours.size());
    }
  }

  void check(const std::string& text, Function function, bool has_second_derivative) {
    INFO(text);
    check_against_pytorch(function);
    const auto first_order = [=](const std::vector<V>& x) { return function(x[0], x[1]); };
    const auto second_order = [=](const std::vector<V>& x) {
      const std::vector<V> gradients = differentiable_grad(sum(sin(function(x[0], x[1]))), x);
      return llas::concat({gradients[0].flatten(), gradients[1].flatten()});
    };
    Random random(1);
    for (int round = 0; round < 3; ++round) {
      const std::vector inputs{any_view<double>(first, random).mul_(0.4).add_(0.5),
                               any_view<double>(second, random).mul_(0.4).add_(0.5)};
      CHECK(llas::gradcheck(first_order, inputs).report == "");
      if (has_second_derivative) {
        CHECK(llas::gradcheck(second_order, inputs, {.tolerance = 1e-5}).report == "");
      } else {
        CHECK_THROWS_WITH(llas::gradcheck(second_order, inputs),
                          doctest::Contains("has no second derivative"));
      }
    }
  }
};

#define RULE(twice, pytorch, ...) \
  operands.check(                 \
      pytorch,                    \
      []([[maybe_unused]] const V& a, [[maybe_unused]] const V& b) { return __VA_ARGS__; }, twice)
#define TWICE(...) RULE(true, __VA_ARGS__)
#define ONCE(...) RULE(false, __VA_ARGS__)

TEST_CASE("element-wise rules") {
  Operands operands{"elementwise", {2, 1, 3}, {4, 1}};
  TWICE("a + b", a + b);
  TWICE("-a - b", -a - b);
  TWICE("a * b * a", a * b * a);
  TWICE("a / b", a / b);
  TWICE("2 / a - tensor([1, 2, 3]) * b", 2 / a - Tensor<int>{1, 2, 3} * b);
  TWICE("minimum(a, b) * maximum(b, a) * a.clamp(min=0.5)",
        minimum(a, b) * maximum(b, a) * maximum(a, 0.5));
  TWICE("where(a > b, a * a, b)", where(a > b, a * a, b));
  TWICE("a.clamp(0.3, 0.7)", clamp(a, 0.3, 0.7));
  TWICE("abs(a - b)", abs(a - b));
  TWICE("a**b + 2**b", pow(a, b) + pow(2, b));
  TWICE("a**3 + a**2 + b**0 + b**-0.5", pow(a, 3) + pow(a, 2) + pow(b, 0) + pow(b, -0.5));
  TWICE("hypot(a, b)", hypot(a, b));
  TWICE("logaddexp(a, b)", logaddexp(a, b));
  TWICE("atan2(a - 1, b)", atan2(a - 1, b));
  TWICE("acosh(a + 1)", acosh(a + 1));
  TWICE("square(a)", square(a));
  TWICE("reciprocal(a)", reciprocal(a));
  TWICE("sqrt(a)", sqrt(a));
  TWICE("a**(1 / 3)", cbrt(a));
  TWICE("exp(a)", exp(a));
  TWICE("exp2(a)", exp2(a));
  TWICE("expm1(a)", expm1(a));
  TWICE("log(a)", log(a));
  TWICE("log2(a)", log2(a));
  TWICE("log10(a)", log10(a));
  TWICE("log1p(a)", log1p(a));
  TWICE("sigmoid(a)", sigmoid(a));
  TWICE("erf(a)", erf(a));
  TWICE("sin(a)", sin(a));
  TWICE("cos(a)", cos(a));
  TWICE("tan(a)", tan(a));
  TWICE("asin(a)", asin(a));
  TWICE("acos(a)", acos(a));
  TWICE("atan(a)", atan(a));
  TWICE("sinh(a)", sinh(a));
  TWICE("cosh(a)", cosh(a));
  TWICE("tanh(a)", tanh(a));
  TWICE("asinh(a)", asinh(a));
  TWICE("atanh(a)", atanh(a));
}

TEST_CASE("reductions") {
  Operands operands{"reductions", {2, 3, 4}, {4}};
  TWICE("a.sum((0, -1)) * b.sum()", sum(a, {0, -1}) * sum(b));
  TWICE("a.mean(1, True) * b.mean()", mean(a, 1, true) * mean(b));
  TWICE("a.var(1) + a.std(1, correction=0)", var(a, 1, false, 1) + llas::std(a, 1));
  TWICE("a.amax((0, 1)) * b.amin()", max(a, {0, 1}) * min(b));
  TWICE("a.norm(dim=-1)", norm(a, -1));
  TWICE("a.logsumexp(1)", logsumexp(a, 1));
  TWICE("a.softmax(1)", softmax(a, 1));
  TWICE("a.log_softmax(-1)", log_softmax(a));
  TWICE("a.cumsum(1)", cumsum(a, 1));
  TWICE("(a - b).square().mean() + (b - a).abs().mean()", mse(a, b) + mae(b, a));
  ONCE("a.prod(2).prod(0)", prod(a, {0, 2}));
}

TEST_CASE("views, indexing and arranging") {
  using llas::Slice;
  Operands operands{"arranging", {2, 3, 3}, {3, 3}};
  TWICE("a.flip(1)[1, ::2]", a.slice(1, {}, {}, -2).select(0, 1));
  TWICE("a.permute(2, 0, 1).reshape(-1, 2).T", a.permute({2, 0, -2}).reshape({-1, 2}).transpose());
  TWICE("b.flip(0)[:, None].expand(2, 3, 2, 3).sum_to_size(3, 1, 1).squeeze()",
        b.flip(0).unsqueeze(1).expand({2, 3, 2, 3}).sum_to({3, 1, 1}).squeeze());
  TWICE("a[..., 1:, None, 0]", a.index(llas::ellipsis, Slice{1}, llas::new_axis, 0).contiguous());
  TWICE("a[[1, 1, 0], :, [2, 2, 0]]", a.index(std::vector{1, 1, 0}, Slice{}, Tensor<int>{2, 2, 0}));
  TWICE("a[a > 0.5]", a[a > 0.5]);
  TWICE("a[:, tensor([[2, 0], [2, 2]])]", take(a, {{2, 0}, {2, 2}}, 1));
  TWICE("take_along_dim(b[:1], tensor([[0, 0], [2, 0]]), 1)",
        take_along_axis(b[Slice{0, 1}], Tensor<int>{{0, 0}, {2, 0}}, 1));
  TWICE("a.sort(1).values", sort(a, 1));
  TWICE("stack([cat([b, a[0]], 1), cat([a[1], b], 1)], 1)",
        llas::stack({llas::concat({b, a[0]}, 1), llas::concat({a[1], b}, 1)}, 1));
  TWICE("a.chunk(3, 2)[1]", split(a, 3, 2)[1]);
  TWICE("a.diagonal(1, 1, 2) + b.diagonal(-1)", diagonal(a, 1, 1, 2) + diagonal(b, -1));
  TWICE("a.triu(1) + b.tril()", triu(a, 1) + tril(b));
  TWICE("pad(b, (1, 2, 1, 2), value=3) + pad(b[None], (2, 1, 2, 1), 'reflect')",
        pad(b, {{1, 2}}, 3) + pad(b, {{2, 1}}, llas::PadMode::reflect));
  TWICE("a.roll(1, 2)", roll(a, 1, 2));
  TWICE("b.repeat_interleave(2, 0) * b.tile(2, 1)", repeat(b, 2, 0) * tile(b, {2, 1}));
}

TEST_CASE("products") {
  Operands operands{"products", {2, 3, 4}, {4, 3}};
  TWICE("a @ b", matmul(a, b));
  TWICE("b @ a", matmul(b, a));
  TWICE("a[:, None] @ a.mT", matmul(a.unsqueeze(1), a.transpose(1, 2)));
  TWICE("a @ b[:, 0]", matmul(a, b.select(1, 0)));
  TWICE("b[0] @ a", matmul(b[0], a));
  TWICE("b[0] @ b[1] * outer(b[2], a[0, 0])", dot(b[0], b[1]) * outer(b[2], a[0][0]));
  TWICE("einsum('bij,jk,bkl->li', a, b, a)", einsum("bij,jk,bkl->li", a, b, a));
  TWICE("einsum('ii,...j->j...', b[1:], a)", einsum("ii,...j->j...", b.slice(0, 1), a));
  TWICE("b @ tensor([1, 2, 3]).double()", einsum("ij,j", b, Tensor<float>{1, 2, 3}));
}

V dominant(const V& a) { return a + 2 * llas::eye(3); }
V symmetric(const V& a) { return a + a.transpose(-1, -2) + llas::diag(Tensor<double>{3, 5, 8}); }

TEST_CASE("linear algebra") {
  Operands operands{"linalg", {2, 3, 3}, {3, 2}};
  TWICE("linalg.solve(dominant(a), b)", la::solve(dominant(a), b));
  TWICE("linalg.solve(dominant(a), b[:, 0])", la::solve(dominant(a), b.select(1, 0)));
  TWICE("linalg.inv(dominant(a))", la::inv(dominant(a)));
  TWICE("linalg.slogdet(dominant(a))[1]", la::slogdet(dominant(a)).logabsdet);
  ONCE("linalg.cholesky(symmetric(a))", la::cholesky(symmetric(a)));
  ONCE("linalg.eigh(symmetric(a))[0]", la::eigh(symmetric(a)).values);
  ONCE("linalg.eigh(symmetric(a))[1]**2", square(la::eigh(symmetric(a)).vectors));
  ONCE("svd(b)[1]", la::svd(b).s);
  ONCE("svd(b)[0]**2", square(la::svd(b).u));
  ONCE("svd(b)[2]**2", square(la::svd(b).vh));
  ONCE("svd(b.T)[2]**2", square(la::svd(b.transpose()).vh));
  ONCE("svd(symmetric(a))[0]**2", square(la::svd(symmetric(a)).u));
}

TEST_CASE("kinks and zeros follow PyTorch") {
  const V x(Tensor<double>{0, 2, 2});
  const auto slope = [&](const V& y) { return grad(sum(y), {x})[0]; };
  require_values(slope(abs(x)), {0, 1, 1});
  require_values(slope(max(x)), {0, 0.5, 0.5});
  require_values(slope(maximum(x, 0)), {0.5, 1, 1});
  require_values(slope(clamp(x, 0, 1)), {1, 0, 0});
  require_values(slope(prod(x)), {4, 0, 0});
  require_values(slope(pow(x, 0) + pow(0, x + 1)), {0, 0, 0});
  require_values(slope(norm(x * 0) + llas::std(x * 0)), {0, 0, 0});
  CHECK_THROWS_WITH(slope(la::eigh(x[1] * llas::eye(2)).vectors * Tensor<int>{1, 2}),
                    doctest::Contains("two of its values are equal"));
}

}  // namespace
}  // namespace testing
