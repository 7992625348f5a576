// When an operation may take over an operand's storage, and what the pool keeps.
#include <thread>

#include "support/tensors.hpp"

namespace testing {
namespace {

TEST_CASE("an expression works in the storage of its first temporary") {
  const Tensor<float> a{1, 2, 3};
  Tensor<float> first = (a + a).set_name("sum");
  const Tensor<float> result = llas::exp((std::move(first) - a * a) / 2);
  require_values(result, {std::exp(0.5), 1, std::exp(-1.5)}, 1e-6);
  CHECK(result.name().empty());
  Tensor<float> second = a + a;
  const float* const reused = second.data();
  CHECK(llas::clamp(llas::sqrt(1 + std::move(second)), 0, 2).data() == reused);
}

TEST_CASE("what anything else can see is never overwritten") {
  Tensor<float> x{{1, 2}, {3, 4}};
  const Tensor<double> before = x.astype<double>();
  require_values(Tensor<float>(x) + 1, before + 1);
  require_values(llas::exp(x.reshape({4})) * 0, {0, 0, 0, 0});
  require_values(-x.add_(0), -before);
  require_values(x, before);

  const auto owner = std::make_shared<std::vector<float>>(2, 5.F);
  require_values(llas::wrap(owner->data(), {2}, std::make_shared<int>()) * 2, {10, 10});
  CHECK(owner->front() == 5);

  const Tensor<float> alias = llas::wrap(x.data(), {2, 2}).transpose();
  require_values(std::move(x) - alias, {{0, -1}, {1, 0}});
}

TEST_CASE("a dying view gives a dense result of its own size") {
  const auto view_of_new = [](const auto& view) {
    return view(llas::arange<float>(6).reshape({2, 3}));
  };
  const Tensor<float> turned = view_of_new([](const auto& x) { return x.transpose(); }) + 1;
  CHECK(turned.is_contiguous());
  require_values(turned, {{1, 4}, {2, 5}, {3, 6}});
  require_values(view_of_new([](const auto& x) { return x.flip(1); }) * 1, {{2, 1, 0}, {5, 4, 3}});
  require_values(llas::arange<float>(2) + llas::zeros({2, 2}), {{0, 1}, {0, 1}});
  Tensor<float> row = view_of_new([](const auto& x) { return x[0]; });
  const float* const larger = row.data();
  CHECK((std::move(row) + 1).data() != larger);
}

TEST_CASE("operands of other types are converted in place of a temporary") {
  const Tensor<int> whole = llas::arange<int>(40000).reshape({200, 200});
  const auto expected = [](const Shape& i) { return 0.5 * static_cast<double>(i[0] * 200 + i[1]); };
  require_elements(whole * 1 * 0.5F, {200, 200}, expected);
  require_elements(llas::abs((whole.transpose() * 0.5).transpose()), {200, 200}, expected);
}

TEST_CASE("the default pool reuses memory, and holds a bounded amount") {
  llas::detail::FreeBlocks& pool = llas::detail::default_pool();
  const float* const first = llas::empty({1 << 20}).data();
  CHECK(llas::empty({1 << 20}).data() == first);
  {
    std::vector<Tensor<float>> many(20);
    for (Tensor<float>& x : many) x = llas::empty({5 << 20});
  }
  CHECK(pool.bytes_held() > 100 << 20);
  CHECK(pool.bytes_held() <= 128 << 20);
  const Tensor<float> of_another_size = llas::empty({3 << 20});
  CHECK(pool.bytes_held() <= 8 << 20);
}

TEST_CASE("a tensor may die on another thread than made it") {
  Tensor<float> x;
  std::thread([&] { x = llas::ones({1 << 16}); }).join();
  CHECK(llas::sum(std::move(x) * 2) == 1 << 17);
}

}  // namespace
}  // namespace testing
