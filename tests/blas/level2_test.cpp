// Level 2 in every storage scheme and both orders, against the same matrix written out in full.
#include <functional>

#include "blas/matrix.hpp"

namespace testing {
namespace {

enum class Scheme { full, banded, packed };

/// A band, stored as the CBLAS standard lays it out. Every other place holds NaN.
template <class T>
struct StoredBand {
  Scheme scheme;
  llas::Order order;
  Index rows;
  Index cols;
  Index below;
  Index above;
  Index ld = (scheme == Scheme::banded ? below + above : std::max(rows, cols)) + 2;
  Guarded<T> memory{scheme == Scheme::packed ? rows * (rows + 1) / 2 : ld * std::max(rows, cols)};

  void fill(Random& random) const {
    std::ranges::fill(memory.span(), nan<T>);
    for (Index i = 0; i < rows; ++i) {
      for (Index j = 0; j < cols; ++j) {
        if (holds(i, j)) memory[place(i, j)] = random.value<T>() / T{8} + (i == j ? T{2} : T{0});
      }
    }
  }

  [[nodiscard]] bool holds(Index i, Index j) const { return i - j <= below && j - i <= above; }

  [[nodiscard]] Index place(Index i, Index j) const {
    const bool by_rows = order == llas::Order::row_major;
    const Index line = by_rows ? i : j;
    const Index along = by_rows ? j : i;
    const Index before = by_rows ? below : above;
    if (scheme == Scheme::full) return line * ld + along;
    if (scheme == Scheme::banded) return line * ld + before + along - line;
    return along + (before > 0 ? line * (line + 1) : line * (2 * rows - line - 1)) / 2;
  }

  T operator()(Index i, Index j) const { return holds(i, j) ? memory[place(i, j)] : T{0}; }

  /// The matrix of which this is a triangle.
  [[nodiscard]] T mirrored(bool hermitian, Index i, Index j) const {
    if (hermitian && i == j) return std::real((*this)(i, i));
    return holds(i, j) ? (*this)(i, j) : conjugated((*this)(j, i), hermitian);
  }
};

template <class T>
struct StridedVector {
  Index size;
  Index increment;
  Guarded<T> memory{(size - 1) * std::abs(increment) + 1};
  std::vector<T> old;

  StridedVector(Index n, Random& random) : size(n), increment(random.pick<Index>({1, 1, -1, 3})) {
    for (T& value : memory.span()) value = random.value<T>();
    for (Index i = 0; i < n; ++i) old.push_back((*this)[i]);
  }

  [[nodiscard]] T* data() const { return memory.data(); }
  T operator[](Index i) const { return memory[(increment > 0 ? i : i + 1 - size) * increment]; }
};

/// Whether `y(i)` is alpha·A·x + beta·old.
template <class T>
bool is_product(const auto& y, T alpha, const auto& a, const auto& x, Index length, T beta,
                const std::vector<T>& old) {
  for (Index i = 0; i < std::ssize(old); ++i) {
    auto exact = exact_dot(i, 0, length, alpha, a, [&](Index p, Index) { return x[p]; });
    exact.add(beta, old[i]);
    if (!exact.matches(y[i])) return false;
  }
  return true;
}

template <class T>
StoredBand<T> any_triangle(Scheme scheme, llas::Uplo uplo, Random& random) {
  const Index n = random.between(1, random.pick<Index>({9, 70}));
  const Index k = scheme == Scheme::banded ? random.between(0, n) : n;
  const bool lower = uplo == llas::Uplo::lower;
  return {scheme, any_layout(random), n, n, lower ? k : 0, lower ? 0 : k};
}

TEST_CASE_TEMPLATE("gemv, gbmv, ger and gerc take either order and any conjugation", T, double,
                   std::complex<float>) {
  Random random(1);
  for (int round = 0; round < 120; ++round) {
    const bool banded = round % 2 == 1;
    const Index m = random.between(1, 50);
    const Index n = random.between(1, 50);
    const StoredBand<T> a{banded ? Scheme::banded : Scheme::full,
                          any_layout(random),
                          m,
                          n,
                          banded ? random.between(0, m) : m,
                          banded ? random.between(0, n) : n};
    a.fill(random);
    const llas::Trans trans(random.coin(), random.coin());
    const StridedVector<T> x(trans.transposes ? m : n, random);
    const StridedVector<T> y(trans.transposes ? n : m, random);
    const T alpha = random.value<T>();
    const T beta = random.pick({T{0}, random.value<T>()});
    INFO("round ", round);
    if (banded) {
      llas::gbmv(trans, m, n, a.below, a.above, alpha, a.memory.data(), a.ld, x.data(), x.increment,
                 beta, y.data(), y.increment, a.order);
    } else {
      llas::gemv(trans, m, n, alpha, a.memory.data(), a.ld, x.data(), x.increment, beta, y.data(),
                 y.increment, a.order);
    }
    REQUIRE(is_product(y, alpha, op(trans, std::cref(a)), x, x.size, beta, y.old));
    if (banded || trans.transposes) continue;

    const Index i = random.between(0, m - 1);
    const Index j = random.between(0, n - 1);
    ExactSum<T> updated;
    updated.add(a(i, j), 1);
    updated.add(alpha * y[i], conjugated(x[j], trans.conjugates));
    (trans.conjugates ? llas::gerc<T> : llas::ger<T>)(m, n, alpha, y.data(), y.increment, x.data(),
                                                      x.increment, a.memory.data(), a.ld, a.order);
    REQUIRE(updated.matches(a(i, j)));
  }
}

TEST_CASE_TEMPLATE("symmetric and Hermitian products read one triangle", T, double,
                   std::complex<float>) {
  Random random(2);
  for (int round = 0; round < 180; ++round) {
    const auto scheme = static_cast<Scheme>(round % 3);
    const bool hermitian = random.coin();
    const llas::Uplo uplo = any_uplo(random);
    const StoredBand<T> a = any_triangle<T>(scheme, uplo, random);
    a.fill(random);
    const Index n = a.rows;
    const StridedVector<T> x(n, random);
    const StridedVector<T> y(n, random);
    const T alpha = random.value<T>();
    const T beta = random.pick({T{0}, random.value<T>()});
    const auto call = [&](auto symmetric, auto self_adjoint, auto... leading) {
      (hermitian ? self_adjoint : symmetric)(uplo, n, leading..., x.data(), x.increment, beta,
                                             y.data(), y.increment, a.order);
    };
    const T* const data = a.memory.data();
    if (scheme == Scheme::full) call(llas::symv<T>, llas::hemv<T>, alpha, data, a.ld);
    if (scheme == Scheme::banded)
      call(llas::sbmv<T>, llas::hbmv<T>, a.below + a.above, alpha, data, a.ld);
    if (scheme == Scheme::packed) call(llas::spmv<T>, llas::hpmv<T>, alpha, data);
    INFO("round ", round);
    const auto whole = [&](Index i, Index j) { return a.mirrored(hermitian, i, j); };
    REQUIRE(is_product(y, alpha, whole, x, n, beta, y.old));
  }
}

TEST_CASE_TEMPLATE("triangular products and solves undo each other", T, double,
                   std::complex<float>) {
  Random random(3);
  for (int round = 0; round < 360; ++round) {
    const auto scheme = static_cast<Scheme>(round % 3);
    const bool solves = random.coin();
    const llas::Uplo uplo = any_uplo(random);
    const llas::Trans trans(random.coin(), random.coin());
    const llas::Diag diag = random.pick({llas::Diag::unit, llas::Diag::non_unit});
    const StoredBand<T> a = any_triangle<T>(scheme, uplo, random);
    a.fill(random);
    const Index n = a.rows;
    const StridedVector<T> x(n, random);
    const auto call = [&](auto multiply, auto solve, auto... matrix) {
      (solves ? solve : multiply)(uplo, trans, diag, n, matrix..., x.data(), x.increment, a.order);
    };
    const T* const data = a.memory.data();
    if (scheme == Scheme::full) call(llas::trmv<T>, llas::trsv<T>, data, a.ld);
    if (scheme == Scheme::banded) call(llas::tbmv<T>, llas::tbsv<T>, a.below + a.above, data, a.ld);
    if (scheme == Scheme::packed) call(llas::tpmv<T>, llas::tpsv<T>, data);
    INFO("round ", round);
    const auto whole = op(trans, [&](Index i, Index j) {
      return i == j && diag == llas::Diag::unit ? T{1} : a(i, j);
    });
    REQUIRE((solves ? is_product(x.old, T{1}, whole, x, n, T{0}, x.old)
                    : is_product(x, T{1}, whole, x.old, n, T{0}, x.old)));
  }
}

TEST_CASE_TEMPLATE("rank updates write one triangle", T, double, std::complex<float>) {
  Random random(4);
  for (int round = 0; round < 160; ++round) {
    const bool packed = round % 2 == 1;
    const bool hermitian = round / 2 % 2 == 1;
    const bool twice = round / 4 % 2 == 1;
    const llas::Uplo uplo = any_uplo(random);
    const StoredBand<T> a = any_triangle<T>(packed ? Scheme::packed : Scheme::full, uplo, random);
    a.fill(random);
    const Index n = a.rows;
    const StridedVector<T> x(n, random);
    const StridedVector<T> y(n, random);
    const T alpha = twice || !hermitian ? random.value<T>() : T{-2};
    const std::vector<T> old(a.memory.span().begin(), a.memory.span().end());
    const auto call = [&](auto on_full, auto on_packed, auto factor, auto... second) {
      T* const data = a.memory.data();
      if (packed)
        return on_packed(uplo, n, factor, x.data(), x.increment, second..., data, a.order);
      on_full(uplo, n, factor, x.data(), x.increment, second..., data, a.ld, a.order);
    };
    if (!twice && !hermitian) call(llas::syr<T>, llas::spr<T>, alpha);
    if (!twice && hermitian) call(llas::her<T>, llas::hpr<T>, std::real(alpha));
    if (twice && !hermitian) call(llas::syr2<T>, llas::spr2<T>, alpha, y.data(), y.increment);
    if (twice && hermitian) call(llas::her2<T>, llas::hpr2<T>, alpha, y.data(), y.increment);
    Index wrong = 0;
    for (Index at = 0; at < n * n; ++at) {
      const Index i = at / n;
      const Index j = at % n;
      if (!a.holds(i, j)) continue;
      ExactSum<T> exact;
      const T before = old[a.place(i, j)];
      exact.add(hermitian && i == j ? std::real(before) : before, 1);
      exact.add(alpha * x[i], conjugated((twice ? y : x)[j], hermitian));
      if (twice) exact.add(conjugated(alpha, hermitian) * y[i], conjugated(x[j], hermitian));
      wrong += exact.matches(a(i, j)) ? 0 : 1;
    }
    INFO("round ", round);
    REQUIRE(wrong == 0);
    const auto is_nan = [](T value) { return value != value; };
    REQUIRE(std::ranges::count_if(a.memory.span(), is_nan) == std::ranges::count_if(old, is_nan));
  }
}

TEST_CASE("level 2 names a bad argument") {
  std::vector<double> a(16, 1);
  std::vector<double> x(4, 1);
  const auto upper = llas::Uplo::upper;
  const auto unit = llas::Diag::unit;
  CHECK_THROWS_WITH(llas::tbmv(upper, false, unit, 4, 2, a.data(), 2, x.data(), 1),
                    "tbmv: lda is 2, too few for the main diagonal and 2 more");
  CHECK_THROWS_WITH(
      llas::ger(4, 2, 1, x.data(), 1, x.data(), 1, a.data(), 2, llas::Order::column_major),
      "ger: lda is 2, less than the 4 elements of a column");
  CHECK_THROWS_WITH(llas::tpsv(upper, false, unit, 4, a.data(), x.data(), 0), "tpsv: incx is 0");
  CHECK_THROWS_WITH(llas::symv(upper, 4, 1, a.data(), 4, x.data(), 1, 0, x.data(), 1),
                    doctest::Contains("y and x"));
  CHECK_THROWS_WITH(llas::trmv(upper, false, unit, 3, a.data(), 4, a.data() + 2, 4),
                    doctest::Contains("x and A"));
  CHECK_NOTHROW(llas::trmv(upper, false, unit, 3, a.data(), 4, a.data(), 4));  // below the triangle
}

}  // namespace
}  // namespace testing
