/// @file
/// Linear algebra on Var. The rules follow Giles (2008), Murray (2016) and Townsend (2016).
#pragma once

#include "llas/autograd/arrange.hpp"
#include "llas/autograd/products.hpp"
#include "llas/linalg/eigen.hpp"
#include "llas/linalg/orthogonal.hpp"
#include "llas/linalg/solve.hpp"

namespace llas::detail {

template <class Array>
Array matrix_transpose(const Array& a) {
  return a.transpose(-1, -2);
}

template <Real T>
Tensor<T> symmetric_part(const Tensor<T>& a) {
  return (a + matrix_transpose(a)) / 2;
}

/// `terms`(i, j) / (values[j] - values[i]) off the diagonal. Equal values have no vectors of their
/// own.
template <Real T>
Tensor<T> over_gaps(const char* operation, Tensor<T> terms, const Tensor<T>& values) {
  diagonal(terms, 0, -2, -1).zero_();
  const Tensor<T> quotients =
      where(terms == 0, 0, terms / (values.unsqueeze(-2) - values.unsqueeze(-1)));
  if (any(isinf(quotients))) {
    fail<ErrorKind::numerical>("grad: the vectors of ", operation,
                               " have no gradient, as two of its values are equal");
  }
  return quotients;
}

/// The gradient of U·diag(s)·Vᵀ from that of U.
template <Real T>
Tensor<T> left_vectors_rule(const Tensor<T>& g, const Tensor<T>& u, const Tensor<T>& s,
                            const Tensor<T>& vh) {
  const Tensor<T> inner = matmul(matrix_transpose(u), g);
  const Tensor<T> across = s.unsqueeze(-2);
  Tensor<T> left = matmul(u, over_gaps("svd", inner - matrix_transpose(inner), s * s) * across);
  if (u.shape(-2) > u.shape(-1)) left += (g - matmul(u, inner)) / across;
  return matmul(left, vh);
}

}  // namespace llas::detail

namespace llas::linalg {

/// The solution of a·x = b.
template <class A, class B>
  requires VarOperands<A, B>
Var<detail::VarElement<A, B>> solve(A matrices, B sides) {
  using T = detail::VarElement<A, B>;
  const Var<T> a = detail::as_var<T>(std::move(matrices));
  const Var<T> b = detail::as_var<T>(std::move(sides));
  if (b.rank() == 1) return solve(a, b.unsqueeze(1)).squeeze(-1);
  detail::Operation<T> operation("solve");
  if (operation.needs(a) || operation.needs(b)) {
    const auto of_sides = [kept = operation.keep(a)](const Var<T>& g) {
      return solve(detail::matrix_transpose(*kept), g);
    };
    operation.add(a, [of_sides](const Var<T>& g, const Var<T>& x) {
      return -matmul(of_sides(g), detail::matrix_transpose(x));
    });
    operation.add(b, of_sides);
  }
  return operation.finish(solve(detail::tensor_of(a), detail::tensor_of(b)));
}

/// The inverses.
template <Real T>
Var<T> inv(const Var<T>& a) {
  detail::Operation<T> operation("inv");
  operation.add(a, [](const Var<T>& g, const Var<T>& y) {
    const Var<T> turned = detail::matrix_transpose(y);
    return -matmul(matmul(turned, g), turned);
  });
  return operation.finish(inv(detail::tensor_of(a)));
}

/// What slogdet() of a Var returns.
template <Real T>
struct VarSignedLog {
  Tensor<T> sign;    ///< A constant.
  Var<T> logabsdet;  ///< Its gradient needs matrices that are not singular.
};

/// The signs and the logarithms of the determinants.
template <Real T>
VarSignedLog<T> slogdet(const Var<T>& a) {
  const auto [sign, logabsdet] = slogdet(detail::tensor_of(a));
  detail::Operation<T> operation("slogdet");
  if (operation.needs(a)) {
    operation.add(a, [kept = operation.keep(a)](const Var<T>& g) {
      return detail::matrix_transpose(inv(*kept)) * g.unsqueeze(-1).unsqueeze(-1);
    });
  }
  return {sign, operation.finish(logabsdet)};
}

/// The lower factors. As in PyTorch, the gradient is symmetric. It has no second derivative.
template <Real T>
Var<T> cholesky(const Var<T>& a) {
  const Tensor<T> factor = cholesky(detail::tensor_of(a));
  detail::Operation<T> operation("cholesky");
  operation.add_once(a, [upper = detail::matrix_transpose(factor)](const Tensor<T>& g) {
    Tensor<T> inner = tril(matmul(upper, tril(g)));
    diagonal(inner, 0, -2, -1) /= 2;
    const Tensor<T> half = solve_triangular(upper, inner, Uplo::upper);
    return detail::symmetric_part(
        solve_triangular(upper, detail::matrix_transpose(half), Uplo::upper));
  });
  return operation.finish(factor);
}

/// What eigh() of a Var returns.
template <Real T>
struct VarEigensystem {
  Var<T> values;   ///< Ascending.
  Var<T> vectors;  ///< As columns. Their gradient needs distinct values.
};

/// Of symmetric matrices, whose gradient is symmetric. It has no second derivative.
template <Real T>
VarEigensystem<T> eigh(const Var<T>& a) {
  const auto system = eigh(detail::tensor_of(a));
  detail::Operation<T> of_values("eigh");
  detail::Operation<T> of_vectors("eigh");
  of_values.add_once(a, [v = system.vectors](const Tensor<T>& g) {
    return matmul(v * g.unsqueeze(-2), detail::matrix_transpose(v));
  });
  of_vectors.add_once(a, [system](const Tensor<T>& g) {
    const Tensor<T> turned = detail::matrix_transpose(system.vectors);
    const Tensor<T> inner = matmul(turned, g);
    return matmul(matmul(system.vectors,
                         detail::over_gaps("eigh", (inner - detail::matrix_transpose(inner)) / 2,
                                           system.values)),
                  turned);
  });
  return {of_values.finish(system.values), of_vectors.finish(system.vectors)};
}

/// What svd() of a Var returns.
template <Real T>
struct VarSvd {
  Var<T> u;   ///< The left singular vectors. Their gradient needs distinct values above 0.
  Var<T> s;   ///< The singular values, descending.
  Var<T> vh;  ///< The right singular vectors, as rows.
};

/// The thin decomposition. It has no second derivative.
template <Real T>
VarSvd<T> svd(const Var<T>& a) {
  using detail::matrix_transpose;
  const auto parts = svd(detail::tensor_of(a));
  detail::Operation<T> of_u("svd");
  detail::Operation<T> of_s("svd");
  detail::Operation<T> of_vh("svd");
  of_u.add_once(a, [parts](const Tensor<T>& g) {
    return detail::left_vectors_rule(g, parts.u, parts.s, parts.vh);
  });
  of_s.add_once(
      a, [parts](const Tensor<T>& g) { return matmul(parts.u * g.unsqueeze(-2), parts.vh); });
  of_vh.add_once(a, [parts](const Tensor<T>& g) {
    return matrix_transpose(detail::left_vectors_rule(
        matrix_transpose(g), matrix_transpose(parts.vh), parts.s, matrix_transpose(parts.u)));
  });
  return {of_u.finish(parts.u), of_s.finish(parts.s), of_vh.finish(parts.vh)};
}

}  // namespace llas::linalg
