// gemm's methods and tuning tables, each forced in turn, whatever the host would choose.
#include <set>

#include "blas/matrix.hpp"
#include "support/cpu.hpp"

namespace testing {
namespace {

namespace engine = llas::detail;
using engine::Method;

/// Random operands in guarded memory, and a check of what a method makes of them.
template <class T>
struct Trial {
  Index k;
  bool trans_a;
  bool trans_b;
  Matrix<T> a;
  Matrix<T> b;
  Matrix<T> c;
  engine::Product<T> product;

  Trial(Index m, Index n, Index depth, bool transposes_a, bool transposes_b, Random& random)
      : k(depth),
        trans_a(transposes_a),
        trans_b(transposes_b),
        a(Matrix<T>::for_op(trans_a, m, k, random)),
        b(Matrix<T>::for_op(trans_b, k, n, random)),
        c(m, n, random),
        product{engine::op(trans_a, a.data(), m, k, a.ld),
                engine::op(trans_b, b.data(), k, n, b.ld), engine::row_major(c.data(), m, n, c.ld),
                random.pick({T{1}, random.value<T>()}),
                random.pick({T{0}, T{1}, random.value<T>()})} {}

  void check(const std::invocable auto& multiply) const {
    INFO(c.rows, "x", c.cols, "x", k, " trans ", trans_a, " ", trans_b);
    if (product.beta == T{0}) std::ranges::fill(c.memory.span(), nan<T>);
    const std::vector<T> old = c.snapshot();
    multiply();
    REQUIRE(count_wrong(c, old, k, product.alpha, a.op(trans_a), b.op(trans_b), product.beta,
                        everywhere) == 0);
  }
};

template <class T>
bool can_multiply(Method method, const engine::Product<T>& product) {
  if (method == Method::folds) return engine::folded_rows(engine::plain_kernel<T>(), product) > 1;
  if (method == Method::rows) return product.m() == 1 && product.b.has_dense_rows();
  return method == Method::tiles || product.b.has_dense_cols();
}

TEST_CASE_TEMPLATE("every method is right wherever it applies, transposed or not", T, float,
                   double) {
  Random random(1);
  const auto& kernel = engine::plain_kernel<T>();
  const auto extent = [&] { return random.between(1, random.pick<Index>({1, 4, 9, 20, 90})); };
  std::set<std::pair<Method, bool>> reached;
  for (int round = 0; round < 600; ++round) {
    const Trial<T> trial(extent(), extent(), extent(), random.coin(), random.coin(), random);
    for (const Method method : {Method::tiles, Method::dots, Method::rows, Method::folds}) {
      for (const bool transposes : {false, true}) {
        if (!can_multiply(method, transposes ? trial.product.transposed() : trial.product))
          continue;
        if (method == Method::folds && transposes) continue;
        INFO("method ", static_cast<int>(method), " transposed ", transposes);
        trial.check(
            [&] { engine::multiply_as_planned(kernel, trial.product, {method, transposes}); });
        reached.emplace(method, transposes);
      }
    }
  }
  CHECK(reached.size() == (kernel.masks_loads ? 7 : 6));
}

TEST_CASE_TEMPLATE("every tile is right, with one sum for an element and with several", T, float,
                   double, std::complex<float>) {
  Random random(2);
  const auto& kernel = engine::plain_kernel<T>();
  for (Index m = 1; m <= 17; ++m) {
    for (Index n = 1; n <= kernel.nr; n += kernel.lanes()) {
      for (const bool splits_k : {false, true}) {
        const Trial<T> trial(m, n + random.between(0, kernel.lanes() - 1), random.between(8, 15),
                             random.coin(), true, random);
        trial.check([&] { engine::multiply_packing_on_stack(kernel, trial.product, splits_k); });
      }
    }
  }
}

TEST_CASE("shapes go to the methods that suit them") {
  const auto plan_for = [](bool trans_a, bool trans_b, Index m, Index n, Index k) {
    const engine::Plan plan = engine::choose_plan<float>(
        engine::plain_kernel<float>(),
        {engine::op<const float>(trans_a, nullptr, m, k, trans_a ? m : k),
         engine::op<const float>(trans_b, nullptr, k, n, trans_b ? k : n),
         engine::row_major<float>(nullptr, m, n, n)});
    return std::pair(plan.method, plan.transposes);
  };
  CHECK(plan_for(false, false, 500, 500, 500) == std::pair(Method::tiles, false));
  CHECK(plan_for(false, true, 2, 2000, 2000) == std::pair(Method::dots, false));
  CHECK(plan_for(false, false, 2000, 1, 2000) == std::pair(Method::dots, true));
  CHECK(plan_for(true, false, 2000, 3, 2000) == std::pair(Method::tiles, true));
  CHECK(plan_for(false, false, 1, 2000, 2000) == std::pair(Method::rows, false));
}

TEST_CASE("every tuning table gives right products on each of its paths") {
  using engine::kilobyte;
  Random random(3);
  const auto& kernel = engine::plain_kernel<double>();
  for (const engine::Tuning* table : engine::all_tunings) {
    INFO(table->name);
    // With caches a 64th of the size, small matrices take the paths of large ones.
    const ChangedCpu cpu;
    cpu->tuning = *table;
    cpu->tuning.level2_bytes /= 64;
    cpu->tuning.self_prefetched_bytes /= 64;
    const auto scheduled = [&](Index m, Index n, Index k, bool trans_a, bool trans_b) {
      const Trial<double> trial(m, n, k, trans_a, trans_b, random);
      trial.check([&] { engine::multiply_as_planned(kernel, trial.product, {}); });
      trial.check([&] {
        llas::gemm(trans_a, m, trial.product.alpha, trial.a.data(), trial.a.ld,
                   llas::PackedMatrix(trans_b, k, n, trial.b.data(), trial.b.ld),
                   trial.product.beta, trial.c.data(), trial.c.ld);
      });
      return engine::schedule_tiles(kernel, trial.product);
    };
    const Index kc = engine::most_block_depth(kernel);
    const auto packed = scheduled(13, 70, 2 * kc, false, true);
    CHECK((packed.b.packs && packed.b.prefetches && packed.b.depth * 8 == table->kc_bytes));
    CHECK(scheduled(90, 9 * kernel.nr, kc, false, true).copies_a == table->copies_large_a);
    CHECK(scheduled(40, 33, 200, true, false).copies_a);
    const auto streamed = scheduled(3, 150, 256, false, false);
    CHECK((!streamed.b.packs && streamed.b.depth == table->streamed_depth));
    const auto few_strips = scheduled(4 * kernel.mr, 150, 256, false, false);
    CHECK((few_strips.b.prefetches && few_strips.b.depth == table->few_strips_depth));
    CHECK(engine::streaming_policy(5, 256, 1024 * kilobyte).depth == table->many_strips_depth);
    scheduled(4 * kernel.mr + 1, 96, 300, false, false);
    scheduled(300, 3, kc, false, false);  // A is prefetched
  }
}

TEST_CASE("LLAS_ISA takes features away, and never adds any") {
  const engine::Features all{true, true, true, true, true};
  CHECK(engine::capped(all, "").avx512_bf16);
  const engine::Features narrow = engine::capped(all, "avx2");
  CHECK((narrow.avx2 && narrow.avx_vnni && !narrow.avx512 && !narrow.avx512_vnni &&
         !narrow.avx512_bf16));
  CHECK_FALSE(engine::capped(all, "neon").avx2);
  CHECK_FALSE(engine::capped({}, "avx512").avx2);
  CHECK_THROWS_WITH(engine::capped(all, "sse"),
                    "LLAS_ISA is \"sse\"; it must be portable, avx2, avx512 or neon");
}

}  // namespace
}  // namespace testing
