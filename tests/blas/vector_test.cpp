#include "blas/matrix.hpp"

namespace testing {
namespace {

/// A BLAS vector that ends at an unmapped page.
template <class T>
struct Vector {
  Index n;
  Index inc;
  Matrix<T> storage;

  Vector(Index size, Index increment, Random& random)
      : n(size), inc(increment), storage(1, n == 0 ? 0 : (n - 1) * std::abs(inc) + 1, random) {}

  [[nodiscard]] T* data() const { return storage.data(); }
  [[nodiscard]] Index place(Index i) const { return inc < 0 ? (i - n + 1) * inc : i * inc; }
  T& operator[](Index i) const { return storage(0, place(i)); }
};

Index any_size(Random& random) { return random.between(0, random.pick<Index>({20, 300, 20000})); }
Index any_increment(Random& random) { return random.pick<Index>({1, 1, 1, 1, 1, 2, -1, -3, 0}); }

TEST_CASE_TEMPLATE("reductions follow their definitions", T, float, double, std::int32_t) {
  Random random(1);
  for (int round = 0; round < 200; ++round) {
    const Index n = any_size(random);
    const Vector<T> x(n, any_increment(random), random);
    const Vector<T> y(n, any_increment(random), random);
    INFO("n ", n, " incx ", x.inc, " incy ", y.inc);
    ExactSum<T> products;
    ExactSum<T> sizes;
    ExactSum<T> squares;
    Index largest = 0;
    Index smallest = 0;
    for (Index i = 0; i < n; ++i) {
      products.add(x[i], y[i]);
      squares.add(x[i], x[i]);
      if (x.inc < 1) continue;
      sizes.add(1, std::abs(x[i]));
      if (std::abs(x[i]) > std::abs(x[largest])) largest = i;
      if (std::abs(x[i]) < std::abs(x[smallest])) smallest = i;
    }
    // One element added again and again rounds the same way every time.
    if (x.inc != 0 || y.inc != 0)
      REQUIRE(products.matches(llas::dot(n, x.data(), x.inc, y.data(), y.inc)));
    REQUIRE(sizes.matches(llas::asum(n, x.data(), x.inc)));
    REQUIRE(llas::iamax(n, x.data(), x.inc) == largest);
    REQUIRE(llas::iamin(n, x.data(), x.inc) == smallest);
    const bool searched = n > 0 && x.inc > 0;
    REQUIRE(llas::amax(n, x.data(), x.inc) == (searched ? std::abs(x[largest]) : 0));
    REQUIRE(llas::amin(n, x.data(), x.inc) == (searched ? std::abs(x[smallest]) : 0));
    if constexpr (llas::Real<T>) {
      const T norm = llas::nrm2(n, x.data(), x.inc);
      if (x.inc != 0) REQUIRE(squares.matches(norm * norm));
    }
  }
}

TEST_CASE_TEMPLATE("updates equal the serial loop", T, float, double) {
  Random random(2);
  for (int round = 0; round < 300; ++round) {
    const Index n = any_size(random);
    const Vector<T> x(n, any_increment(random), random);
    const Vector<T> y(n, any_increment(random), random);
    // Small whole numbers keep every step exact.
    for (const auto* vector : {&x, &y}) {
      for (T& value : vector->storage.memory.span()) value = std::round(value * 100);
    }
    std::vector<T> xs = x.storage.snapshot();
    std::vector<T> ys = y.storage.snapshot();
    const auto expect = [&](const auto& step) {
      for (Index i = 0; i < n; ++i) step(xs[x.place(i)], ys[y.place(i)]);
    };
    INFO("round ", round, " n ", n, " incx ", x.inc, " incy ", y.inc);
    if (round % 5 == 0) {
      llas::axpy(n, 3, x.data(), x.inc, y.data(), y.inc);
      expect([](T& a, T& b) { b += 3 * a; });
    } else if (round % 5 == 1) {
      llas::copy(n, x.data(), x.inc, y.data(), y.inc);
      expect([](T& a, T& b) { b = a; });
    } else if (round % 5 == 2) {
      llas::swap(n, x.data(), x.inc, y.data(), y.inc);
      expect([](T& a, T& b) { std::swap(a, b); });
    } else if (round % 5 == 3) {
      llas::scal(n, -2, x.data(), x.inc);
      if (x.inc > 0) expect([](T& a, T& /*b*/) { a *= -2; });
    } else {
      const T c = x.inc == 0 || y.inc == 0 ? 0 : 2;
      llas::rot(n, x.data(), x.inc, y.data(), y.inc, c, 1);
      expect([c](T& a, T& b) { b = c * b - std::exchange(a, c * a + b); });
    }
    REQUIRE(x.storage.snapshot() == xs);
    REQUIRE(y.storage.snapshot() == ys);
  }
}

TEST_CASE_TEMPLATE("a rotation gives a pair the same bits wherever it lies", T, float, double) {
  Random random(9);
  for (Index n = 1; n < 100; ++n) {
    std::vector<T> x(n, random.value<T>());
    std::vector<T> y(n, random.value<T>());
    T alone[] = {x[0], y[0]};
    llas::rot(n, x.data(), 1, y.data(), 1, T(0.6), T(0.8));
    llas::rot(1, alone, 1, alone + 1, 1, T(0.6), T(0.8));
    REQUIRE(x == std::vector<T>(n, alone[0]));
    REQUIRE(y == std::vector<T>(n, alone[1]));
  }
}

TEST_CASE("scal by 0 keeps NaN") {
  std::vector<float> x{nan<float>, INFINITY, 2};
  llas::scal(3, 0, x.data(), 1);
  CHECK(std::isnan(x[0]));
  CHECK(std::isnan(x[1]));
  CHECK(x[2] == 0);
}

TEST_CASE_TEMPLATE("nrm2 neither overflows nor underflows", T, float, double) {
  using Limits = std::numeric_limits<T>;
  for (const T unit :
       {T{1e20F}, T{1e-30F}, Limits::max() / 8, Limits::min(), Limits::denorm_min()}) {
    const T x[] = {3 * unit, 4 * unit};
    CHECK(llas::nrm2(2, x, 1) / unit == doctest::Approx(5).epsilon(2 * epsilon<T>));
  }
  const T special[] = {1, Limits::infinity(), nan<T>};
  CHECK(llas::nrm2(2, special, 1) == Limits::infinity());
  CHECK(std::isnan(llas::nrm2(3, special, 1)));
}

TEST_CASE_TEMPLATE("searches find the first extreme and the first NaN", T, float, double) {
  const Index n = 300;
  for (Index first = 0; first < n; first += 7) {
    for (const Index second : {first + 1, first + 15, first + 70}) {
      std::vector<T> x(n + 70, 2);
      const auto place = [&](T at_first, T at_second) {
        x[first] = at_first;
        x[second] = at_second;
        return x.data();
      };
      REQUIRE(llas::iamax(n, place(-3, 3), 1) == first);
      REQUIRE(llas::iamin(n, place(0, -T{0}), 1) == first);
      REQUIRE(llas::iamax(n, place(nan<T>, std::numeric_limits<T>::signaling_NaN()), 1) == first);
      REQUIRE(llas::iamax(n + 70, place(INFINITY, -nan<T>), 1) == second);
      REQUIRE(llas::iamin(n + 70, place(0, nan<T>), 1) == second);
    }
  }
}

TEST_CASE("2^25 float ones add up exactly") {
  const Index n = Index{1} << 25;
  const std::vector<float> ones(n, 1);
  CHECK(llas::asum(n, ones.data(), 1) == 33554432);
  CHECK(llas::dot(n, ones.data(), 1, ones.data(), 1) == 33554432);
  CHECK(llas::dot(n, ones.data(), -1, ones.data(), 0) == 33554432);
}

TEST_CASE("rotg gives the rotation that zeroes b") {
  const auto rotation = [](double a, double b) {
    double c = 0;
    double s = 0;
    llas::rotg(&a, &b, &c, &s);
    return std::vector{a, b, c, s};
  };
  CHECK(rotation(4, 3) == std::vector<double>{5, 0.6, 0.8, 0.6});
  CHECK(rotation(3, -4) == std::vector<double>{-5, 1 / -0.6, -0.6, 0.8});
  CHECK(rotation(0, 0) == std::vector<double>{0, 0, 1, 0});
  CHECK(rotation(0, -2) == std::vector<double>{-2, 1, 0, 1});
  CHECK(rotation(0x4p1000, 0x3p1000)[0] == 0x5p1000);
}

TEST_CASE_TEMPLATE("gemv and ger follow their definitions", T, float, double) {
  Random random(3);
  for (int round = 0; round < 100; ++round) {
    const Index m = random.between(1, round == 0 ? 20000 : random.pick<Index>({3, 200}));
    const Index n = random.between(1, round == 0 ? 3 : random.pick<Index>({3, 200}));
    const bool trans = random.coin();
    const auto a = Matrix<T>::for_op(trans, m, n, random);
    const Vector<T> x(n, random.pick<Index>({1, 1, 2, -1}), random);
    const Vector<T> y(m, random.pick<Index>({1, 1, 3, -2}), random);
    const T alpha = random.value<T>();
    const T beta = random.pick({T{0}, T{2}});
    const auto x_at = [&](Index i, Index j) { return x[i + j]; };
    const auto y_at = [&](Index i, Index j) { return y[i + j]; };
    INFO(m, "x", n, " trans ", trans, " incx ", x.inc, " incy ", y.inc);

    const std::vector<T> old_y = y.storage.snapshot();
    for (Index i = 0; i < m && beta == 0; ++i) y[i] = nan<T>;
    llas::gemv(trans, a.rows, a.cols, alpha, a.data(), a.ld, x.data(), x.inc, beta, y.data(),
               y.inc);
    for (Index i = 0; i < m; ++i) {
      ExactSum<T> exact = exact_dot(i, 0, n, alpha, a.op(trans), x_at);
      exact.add(beta, old_y[y.place(i)]);
      REQUIRE(exact.matches(y[i]));
    }

    const Matrix<T> outer(n, m, random);
    const std::vector<T> old = outer.snapshot();
    llas::ger(n, m, alpha, x.data(), x.inc, y.data(), y.inc, outer.data(), outer.ld);
    REQUIRE(count_wrong(outer, old, 1, alpha, x_at, y_at, T{1}, everywhere) == 0);
  }
}

TEST_CASE("vector routines name a bad argument") {
  float x[4]{};
  CHECK_THROWS_WITH(llas::dot(-1, x, 1, x, 1), "dot: n is negative (-1)");
  CHECK_THROWS_WITH(llas::gemv(false, 2, 2, 1, x, 2, x, 0, 0, x, 1), "gemv: incx is 0");
  CHECK_THROWS_AS(llas::ger(2, 2, 1, x, 1, x, 1, x, 1), llas::Error);
  CHECK_THROWS_AS(llas::asum<float>(1, nullptr, 1), llas::Error);
}

}  // namespace
}  // namespace testing
