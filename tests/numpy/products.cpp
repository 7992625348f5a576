#include "numpy/cases.hpp"

namespace numpy_cases {
namespace {

/// An equation of up to twelve operands, with diagonals, sums and axes that broadcast.
template <class T>
void any_einsum(Random& random) {
  const std::string letters = "abcDe";
  Index extents[5];
  for (Index& extent : extents) extent = random.between(0, 40) == 0 ? 0 : random.between(1, 4);
  const Index batch = random.between(1, 3);
  std::vector<Tensor<T>> operands;
  std::string equation;
  std::string names;
  for (auto count = random.pick<Index>({1, 2, 2, 3, 3, 4, 6, 12}); count > 0; --count) {
    const bool has_batch = random.between(0, 3) == 0;
    Shape shape = has_batch ? Shape{random.coin() ? batch : 1} : Shape();
    equation += has_batch ? "..." : "";
    for (Index axes = random.between(0, 3); axes > 0; --axes) {
      const Index label = random.between(0, 4);
      equation += letters[label];
      shape.push_back(extents[label]);
    }
    const std::string name = "o" + std::to_string(count);
    operands.push_back(let(name.c_str(), any_tensor<T>(shape, random, Values::ties)));
    names += ", " + name;
    equation += count > 1 ? "," : "";
  }
  if (random.coin()) {
    std::string result = "->...";
    for (const char label : letters) {
      if (equation.find(label) != equation.npos && random.coin()) result.insert(2, 1, label);
    }
    equation += result;
  }
  const std::string numpy = "np.einsum('" + equation + "'" + names + ")";
  SAME(numpy.c_str(), einsum(equation, operands));
}

template <class T>
void other_products(Random& random) {
  const Index m = random.between(0, 5);
  const Index n = random.between(1, 9);
  const auto x = let("x", any_tensor<T>({2, m, n}, random, Values::ties));
  const auto y = let("y", any_tensor<T>({m, n, 3}, random, Values::ties));
  const auto z = let("z", any_tensor<T>(any_shape(random, 0, 3), random, Values::ties));
  SAME("np.tensordot(x, y)", tensordot(x, y));
  SAME("np.tensordot(y, x, ((1, 0), (-1, 1)))", tensordot(y, x, {1, 0}, {-1, 1}));
  SAME("np.kron(x, z)", kron(x, z));
  SAME("np.vecdot(x, x[0])", vecdot(x, x[0]));
  SAME("np.cross(y, y[:, :1] + 1)", cross(y, y.slice(1, 0, 1) + 1));
  SAME("np.einsum('aij,ijk,ijl->lak', x, y, y)", einsum("aij,ijk,ijl->lak", x, y, y));
}

}  // namespace

void products(Random& random) {
  for (int i = 0; i < 5; ++i) any_einsum<double>(random);
  other_products<double>(random);
}

}  // namespace numpy_cases
