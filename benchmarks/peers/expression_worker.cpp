// The llas side of expressions.py, whose operands it loads from a folder. It lists its expressions,
// and answers each line "INDEX CALLS" with the seconds that they took. No calls saves the result.
#include <chrono>
#include <functional>
#include <iostream>
#include <llas/fft.hpp>
#include <llas/io/npy.hpp>

using namespace llas;

namespace {

struct Expression {
  const char* name;
  const char* numpy;
  const char* pytorch;  ///< Empty where only NumPy is the peer.
  std::function<void(const char* path)> evaluate;
};

template <Element T>
void use(const Tensor<T>& result, const char* path) {
  __asm__ volatile("" : : "r"(result.data()) : "memory");
  if (path != nullptr) save_npy(path, result);
}

void serve(const std::vector<Expression>& expressions) {
  for (const Expression& each : expressions)
    std::cout << each.name << '|' << each.numpy << '|' << each.pytorch << '\n';
  std::cout << '\n' << std::flush;
  std::size_t index = 0;
  for (Index calls = 0; std::cin >> index >> calls;) {
    const auto start = std::chrono::steady_clock::now();
    for (Index i = 0; i < calls; ++i) expressions.at(index).evaluate(nullptr);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    if (calls == 0) expressions.at(index).evaluate("result.npy");
    std::cout << elapsed.count() << '\n' << std::flush;
  }
}

}  // namespace

#define EXPRESSION(name, numpy, pytorch, ...) \
  {name, numpy, pytorch, [&](const char* path) { use(__VA_ARGS__, path); }}

int main() {
  const auto x = load_npy<float>("x.npy");
  const auto row = load_npy<float>("row.npy");
  const auto column = load_npy<float>("column.npy");
  const auto wide = load_npy<float>("wide.npy");
  const auto stack = load_npy<float>("stack.npy");
  const auto table = load_npy<float>("table.npy");
  const auto v = load_npy<float>("v.npy");
  const auto a = load_npy<float>("a.npy");
  const auto b = load_npy<float>("b.npy");
  const auto d = load_npy<float>("d.npy");
  const auto knots = load_npy<float>("knots.npy");
  const auto doubles = load_npy<double>("doubles.npy");
  const auto labels = load_npy<Index>("labels.npy");
  const auto picks = load_npy<Index>("picks.npy");
  const auto rows = load_npy<Index>("rows.npy");
  const auto order = load_npy<Index>("order.npy");
  const auto pixels = load_npy<std::uint8_t>("pixels.npy");
  const auto mask = load_npy<bool>("mask.npy");
  const auto z = load_npy<std::complex<float>>("z.npy");
  const Index n = v.size();
  Generator rng(1);
  serve({
      EXPRESSION("broadcast add", "x + row", "x + row", x + row),
      EXPRESSION("v + v", "v + v", "v + v", v + v),
      EXPRESSION("compound", "(a + b) * 0.5 - a * b", "(a + b) * 0.5 - a * b",
                 (a + b) * 0.5F - a * b),
      EXPRESSION("kernel", "np.exp(-(a + b - 2 * d) / 100)", "torch.exp(-(a + b - 2 * d) / 100)",
                 exp(-(a + b - 2 * d) / 100)),
      EXPRESSION("strided multiply", "wide[:, ::2] * wide[:, 1::2]", "wide[:, ::2] * wide[:, 1::2]",
                 wide.slice(1, 0, {}, 2) * wide.slice(1, 1, {}, 2)),
      EXPRESSION("integer add", "labels + labels", "labels + labels", labels + labels),
      EXPRESSION("bytes to float", "pixels / np.float32(255)", "pixels / 255", pixels / 255.F),
      EXPRESSION("compare", "a < b", "a < b", a < b),
      EXPRESSION("where", "np.where(mask, a, b)", "torch.where(mask, a, b)", where(mask, a, b)),
      EXPRESSION("clip", "np.clip(v, -1, 1)", "v.clamp(-1, 1)", clamp(v, -1, 1)),
      EXPRESSION("floor", "np.floor(v)", "v.floor()", floor(v)),
      EXPRESSION("exp", "np.exp(x)", "x.exp()", exp(x)),
      EXPRESSION("log1p", "np.log1p(a)", "a.log1p()", log1p(a)),
      EXPRESSION("sigmoid", "1 / (1 + np.exp(-v))", "v.sigmoid()", sigmoid(v)),
      EXPRESSION("atan2", "np.atan2(v, a)", "torch.atan2(v, a)", atan2(v, a)),
      EXPRESSION("pow", "a ** b", "a ** b", pow(a, b)),
      EXPRESSION("sum axis 0", "x.sum(0)", "x.sum(0)", sum(x, 0)),
      EXPRESSION("sum axis 1", "x.sum(1)", "x.sum(1)", sum(x, 1)),
      EXPRESSION("max", "v.max()", "v.max()", max(v, 0)),
      EXPRESSION("argmin axis 1", "x.argmin(1)", "x.argmin(1)", argmin(x, 1)),
      EXPRESSION("std axis 0", "x.std(0)", "x.std(0, correction=0)", llas::std(x, 0)),
      EXPRESSION("nanmean", "np.nanmean(x, 1)", "x.nanmean(1)", nanmean(x, 1)),
      EXPRESSION("cumsum", "x.cumsum(1)", "x.cumsum(1)", cumsum(x, 1)),
      EXPRESSION("softmax", "(e := np.exp(x - x.max(1, keepdims=True))) / e.sum(1, keepdims=True)",
                 "x.softmax(1)", softmax(x, 1)),
      EXPRESSION("log_softmax",
                 "(s := x - x.max(1, keepdims=True)) - np.log(np.exp(s).sum(1, keepdims=True))",
                 "x.log_softmax(1)", log_softmax(x, 1)),
      EXPRESSION("logsumexp", "np.log(np.exp(x - (m := x.max(1))[:, None]).sum(1)) + m",
                 "x.logsumexp(1)", logsumexp(x, 1)),
      EXPRESSION("mask", "v[mask]", "v[mask]", v[mask]),
      EXPRESSION("gather", "v.take(picks)", "v.index_select(0, picks)", v[picks]),
      EXPRESSION("gather rows", "x.take(rows, 0)", "x.index_select(0, rows)", x[rows]),
      EXPRESSION("take_along_axis", "np.take_along_axis(x, order, 1)", "x.gather(1, order)",
                 take_along_axis(x, order, 1)),
      EXPRESSION("scatter-add", "(np.add.at(t := np.zeros(100, 'f4'), labels, a), t)[1]",
                 "torch.zeros(100).index_add_(0, labels, a)", zeros({100}).add_at_(labels, a)),
      EXPRESSION("nonzero", "np.flatnonzero(mask)", "mask.nonzero()", flatnonzero(mask)),
      EXPRESSION("sort", "np.sort(v)", "v.sort()", sort(v)),
      EXPRESSION("sort doubles", "np.sort(doubles)", "doubles.sort()", sort(doubles)),
      EXPRESSION("sort rows", "np.sort(x, 1)", "x.sort(1)", sort(x, 1)),
      EXPRESSION("argsort", "np.argsort(doubles)", "doubles.argsort()", argsort(doubles)),
      EXPRESSION("median", "np.median(v)", "v.median()", median(v, 0)),
      EXPRESSION("quantile axis 0", "np.quantile(x, 0.9, 0)", "x.quantile(0.9, 0)",
                 quantile(x, 0.9, 0)),
      EXPRESSION("unique", "np.unique(labels)", "labels.unique()", unique(labels)),
      EXPRESSION("searchsorted", "np.searchsorted(knots, a)", "torch.searchsorted(knots, a)",
                 searchsorted(knots, a)),
      EXPRESSION("isin", "np.isin(picks, rows)", "torch.isin(picks, rows)", isin(picks, rows)),
      EXPRESSION("interp", "np.interp(a, knots, knots)", "", interp(a, knots, knots)),
      EXPRESSION("bincount", "np.bincount(labels)", "labels.bincount()", bincount(labels)),
      EXPRESSION("histogram", "np.histogram(a, 64, (0, 1))[0]", "a.histc(64, 0, 1)",
                 histogram(a, 64, 0, 1).counts),
      EXPRESSION("cov", "np.cov(table, dtype='f4')", "table.cov()", cov(table)),
      EXPRESSION("transposed copy", "x.T.copy()", "x.T.contiguous()", x.transpose().clone()),
      EXPRESSION("roll", "np.roll(x, 3, 1)", "x.roll(3, 1)", roll(x, 3, 1)),
      EXPRESSION("repeat", "np.repeat(x, 2, 0)", "x.repeat_interleave(2, 0)", repeat(x, 2, 0)),
      EXPRESSION("triu", "np.triu(x)", "x.triu()", triu(x)),
      EXPRESSION("pad", "np.pad(x, 2, 'reflect')",
                 "torch.nn.functional.pad(x[None], (2, 2, 2, 2), 'reflect')",
                 pad(x, {{2, 2}}, PadMode::reflect)),
      EXPRESSION("batched matmul", "stack @ stack", "stack @ stack", matmul(stack, stack)),
      EXPRESSION("einsum", "np.einsum('ij,kj,k->i', x, x, column, optimize=True)",
                 "x @ (column @ x)", einsum("ij,kj,k->i", x, x, column)),
      EXPRESSION("rand", "rng.random(n, 'f4')", "torch.rand(n)", llas::rand({n}, rng)),
      EXPRESSION("randn", "rng.standard_normal(n, 'f4')", "torch.randn(n)", randn({n}, rng)),
      EXPRESSION("randn doubles", "rng.standard_normal(n)", "torch.randn(n, dtype=torch.float64)",
                 randn<double>({n}, rng)),
      EXPRESSION("randint", "rng.integers(0, 1000, n)", "torch.randint(0, 1000, (n,))",
                 randint(0, 1000, {n}, rng)),
      EXPRESSION("permutation", "rng.permutation(n)", "torch.randperm(n)", permutation(n, rng)),
      EXPRESSION("fft", "np.fft.fft(z)", "", fft::fft(z)),
      EXPRESSION("fft odd", "np.fft.fft(z[1:])", "", fft::fft(z.slice(0, 1))),
      EXPRESSION("rfft doubles", "np.fft.rfft(doubles)", "", fft::rfft(doubles)),
      EXPRESSION("rfft axis 0", "np.fft.rfft(x, axis=0)", "", fft::rfft(x, 0)),
      EXPRESSION("fft2", "np.fft.fft2(x)", "", fft::fft2(x)),
  });
}
