// Workloads for the routines other than gemm, on any `Library` with the functions of LlasLibrary.
#pragma once

#include "blas/workload.hpp"

namespace bench {

template <class T, class Library>
Workload vector_workload(const Spec& spec) {
  const Index n = spec.n;
  const Operand<T> x(n, 1);
  const Operand<T> y(n, 2);
  const auto bytes = static_cast<double>(n * sizeof(T));
  const auto reduction = [&](int streams, const auto& call, const auto& error_of) {
    return Workload{loop_of([call] { keep(call()); }), error_of(call()), 0, streams * bytes};
  };
  // Checks y against the sum of two terms of the old x and y.
  const auto update = [&](int streams, const auto& call, T of_x, T of_y) {
    const Operand<T> old_x(n, 1);
    const Operand<T> old_y(n, 2);
    call();
    const double error = sampled_error(1, n, [&](Index /*row*/, Index i) {
      return sum_error(y[i], 2, [&](Index p) {
        return p == 0 ? 1.0L * of_x * old_x[i] : 1.0L * of_y * old_y[i];
      });
    });
    return Workload{loop_of(call), error, 0, streams * bytes};
  };
  const std::string& name = spec.routine;
  if (name == "asum") {
    return reduction(
        1, [=] { return Library::asum(n, x.data()); },
        [&](T sum) { return sum_error(sum, n, [&](Index i) { return std::abs(x[i]); }); });
  }
  if (name == "dot") {
    return reduction(
        2, [=] { return Library::dot(n, x.data(), y.data()); },
        [&](T sum) { return sum_error(sum, n, [&](Index i) { return 1.0L * x[i] * y[i]; }); });
  }
  if (name == "nrm2") {
    return reduction(
        1, [=] { return Library::nrm2(n, x.data()); },
        [&](T norm) {
          return sum_error(norm * norm, n, [&](Index i) { return 1.0L * x[i] * x[i]; });
        });
  }
  if (name == "iamax") {
    return reduction(
        1, [=] { return Library::iamax(n, x.data()); },
        [&](Index best) -> double {
          return std::any_of(x.data(), x.data() + n,
                             [&](T v) { return std::abs(v) > std::abs(x[best]); })
                     ? INFINITY
                     : 0;
        });
  }
  if (name == "axpy")
    return update(3, [=] { Library::axpy(n, T{0.5}, x.data(), y.data()); }, 0.5, 1);
  if (name == "scal") return update(2, [=] { Library::scal(n, T{-1}, y.data()); }, 0, -1);
  if (name == "copy") return update(2, [=] { Library::copy(n, x.data(), y.data()); }, 1, 0);
  if (name == "swap") return update(4, [=] { Library::swap(n, x.data(), y.data()); }, 1, 0);
  if (name == "rot")
    return update(4, [=] { Library::rot(n, x.data(), y.data(), 0.6, 0.8); }, -0.8, 0.6);
  throw std::runtime_error("there is no routine " + name);
}

template <class T, class Library>
Workload level2_workload(const Spec& spec) {
  const Index n = spec.n;
  const bool trans = spec.trans_a;
  const Operand<T> a(n * n, 1);
  const Operand<T> x(n, 2);
  const Operand<T> y(n, 3);
  const auto elements = static_cast<double>(n * n);
  if (spec.routine == "gemv") {
    const Loop loop = loop_of([=] { Library::gemv(trans, n, a.data(), x.data(), y.data()); });
    loop(1);
    const double error = sampled_error(1, n, [&](Index /*row*/, Index i) {
      return sum_error(y[i], n,
                       [&](Index p) { return 1.0L * a[trans ? p * n + i : i * n + p] * x[p]; });
    });
    return {loop, error, 2 * elements, elements * sizeof(T)};
  }
  const Loop loop = loop_of([=] { Library::ger(n, x.data(), y.data(), a.data()); });
  loop(1);
  const Operand<T> old(n * n, 1);
  const double error = sampled_error(n, n, [&](Index i, Index j) {
    return sum_error(a[i * n + j], 2,
                     [&](Index p) { return p == 0 ? old[i * n + j] : 1.0L * x[i] * y[j]; });
  });
  return {loop, error, 2 * elements, 2 * elements * sizeof(T)};
}

/// The lower triangle is the stored one.
template <class T, class Library>
Workload level3_workload(const Spec& spec) {
  const Index n = spec.n;
  const bool trans = spec.trans_a;
  const bool right = spec.trans_b;
  const Operand<T> a(n * n, 1);
  const Operand<T> b(n * n, 2);
  const Operand<T> c(n * n, 2);
  const double cube = std::pow(n, 3);
  const auto op = [=](const Operand<T>& x, Index i, Index j) -> long double {
    return x[trans ? j * n + i : i * n + j];
  };
  // The error of `result` as `special`·`general`, from the chosen side.
  const auto product_error = [&](const Operand<T>& result, const auto& special,
                                 const Operand<T>& general) {
    return sampled_error(n, n, [&](Index i, Index j) {
      return sum_error(result[i * n + j], n, [&](Index p) {
        return right ? general[i * n + p] * special(p, j) : special(i, p) * general[p * n + j];
      });
    });
  };
  const auto once = [](const auto& call) {
    call();
    return loop_of(call);
  };
  if (spec.routine == "symm") {
    const Loop loop = once([=] { Library::symm(right, n, a.data(), b.data(), c.data()); });
    const auto symmetric = [&](Index i, Index j) {
      return 1.0L * a[std::max(i, j) * n + std::min(i, j)];
    };
    return {loop, product_error(c, symmetric, b), 2 * cube};
  }
  if (const bool twice = spec.routine == "syr2k"; twice || spec.routine == "syrk") {
    const Loop loop = twice ? once([=] { Library::syr2k(trans, n, a.data(), b.data(), c.data()); })
                            : once([=] { Library::syrk(trans, n, a.data(), c.data()); });
    const double error = sampled_error(n, n, [&](Index i, Index j) {
      return sum_error(c[std::max(i, j) * n + std::min(i, j)], n, [&](Index p) {
        return twice ? op(a, i, p) * op(b, j, p) + op(b, i, p) * op(a, j, p)
                     : op(a, i, p) * op(a, j, p);
      });
    });
    return {loop, error, twice ? 2 * cube : cube};
  }
  const auto approach_identity = [&](T factor) {
    for (Index i = 0; i < n * n; ++i) a[i] = i % (n + 1) == 0 ? 1 : a[i] * factor;
  };
  approach_identity(T{1} / static_cast<T>(n));
  const bool solves = spec.routine == "trsm";
  const Loop loop = solves ? once([=] { Library::trsm(right, trans, n, a.data(), c.data()); })
                           : once([=] { Library::trmm(right, trans, n, a.data(), c.data()); });
  const auto triangle = [&](Index i, Index j) {
    return (trans ? i <= j : j <= i) ? op(a, i, j) : 0;
  };
  const double error = solves ? product_error(b, triangle, c) : product_error(c, triangle, b);
  approach_identity(1e-6);  // so that calls in place, one after another, do not overflow
  return {loop, error, cube};
}

template <class T, class Library>
Workload routine_workload(const Spec& spec) {
  const std::string& name = spec.routine;
  if (name == "gemv" || name == "ger") return level2_workload<T, Library>(spec);
  if (name.starts_with("sy") || name.starts_with("tr")) return level3_workload<T, Library>(spec);
  return vector_workload<T, Library>(spec);
}

}  // namespace bench
