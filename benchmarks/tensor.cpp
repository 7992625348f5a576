// llas-bench tensor. peers/expressions.py compares these and many more with NumPy and PyTorch.
#include <cmath>

#include "blas/workload.hpp"
#include "commands.hpp"
#include "element_loops.hpp"
#include "llas/llas.hpp"

namespace bench {
namespace {

using Tensor = llas::Tensor<float>;

struct Expression {
  std::string name;
  std::function<Tensor()> evaluate;
  std::function<double(Index, Index)> expected;  ///< Of the result as a matrix.
};

double sum_of(Index count, const std::function<double(Index)>& term) {
  double sum = 0;
  for (Index p = 0; p < count; ++p) sum += term(p);
  return sum;
}

/// On matrices of 0.625·`elements` by 1.6, and on stacks of squares as large in all.
std::vector<Expression> expressions(Index elements) {
  const auto rows =
      std::max<Index>(1, std::llround(std::sqrt(0.625 * static_cast<double>(elements))));
  const Index cols = std::max<Index>(1, elements / rows);
  const Index side = elements < 10000 ? 10 : 100;
  llas::Generator generator(1);
  const Tensor x = llas::rand({rows, cols}, generator);
  const Tensor row = llas::rand({cols}, generator);
  const Tensor wide = llas::rand({rows, 2 * cols}, generator);
  const Tensor stack =
      llas::rand({std::max<Index>(1, elements / side / side), side, side}, generator);
  const auto flipped = [=](Index i, Index j) { return 1 - x(i, j); };
  return {
      {"broadcast add", [=] { return x + row; },
       [=](Index i, Index j) { return x(i, j) + row(j); }},
      {"exp", [=] { return llas::exp(x); }, [=](Index i, Index j) { return std::exp(x(i, j)); }},
      {"sum axis 0", [=] { return llas::sum(x, 0); },
       [=](Index /*i*/, Index j) { return sum_of(rows, [&](Index p) { return x(p, j); }); }},
      {"sum axis 1", [=] { return llas::sum(x, 1); },
       [=](Index /*i*/, Index j) { return sum_of(cols, [&](Index p) { return x(j, p); }); }},
      {"softmax", [=] { return llas::softmax(x, -1); },
       [=](Index i, Index j) {
         return 1 / sum_of(cols, [&](Index p) { return std::exp(x(i, p) - x(i, j)); });
       }},
      {"transposed copy", [=] { return x.transpose().clone(); },
       [=](Index i, Index j) { return x(j, i); }},
      {"strided multiply", [=] { return wide.slice(1, 0, {}, 2) * wide.slice(1, 1, {}, 2); },
       [=](Index i, Index j) { return wide(i, 2 * j) * wide(i, 2 * j + 1); }},
      {"batched matmul", [=] { return llas::matmul(stack, stack); },
       [=](Index i, Index j) {
         return sum_of(
             side, [&](Index p) { return stack(i / side, i % side, p) * stack(i / side, p, j); });
       }},
      {"index loop", [y = x.clone()]() mutable { return scale_by_index(y), y; }, flipped},
      {"pointer loop",
       [=, y = x.clone()]() mutable { return scale_by_pointer(y.data(), rows, cols), y; },
       flipped}};
}

}  // namespace

void run_tensor(Runner& runner, const Options& options) {
  const std::vector<std::string> usual{"1000", "10000000"};
  for (const std::string& size : options.shapes.empty() ? usual : options.shapes) {
    const std::vector<Index> extents = parse_extents(size);
    if (extents.size() != 1) throw llas::Error("'" + size + "' is not a number of elements");
    const std::vector<Expression> all = expressions(extents[0]);
    runner.expect(all.size() * options.threads.size());
    for (const Expression& expression : all) {
      Tensor result = expression.evaluate();
      result = result.reshape({-1, result.shape(-1)});
      const double error = sampled_error(result.shape(0), result.shape(1), [&](Index i, Index j) {
        return sum_error(result(i, j), 1,
                         [&](Index /*term*/) { return expression.expected(i, j); });
      });
      require_correct(expression.name, error);
      for (const int threads : options.threads) {
        runner.time({.routine = expression.name, .size = size, .threads = threads, .error = error},
                    loop_of([&] { keep(expression.evaluate()); }));
      }
    }
  }
}

}  // namespace bench
