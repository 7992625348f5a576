/// @file
/// Square systems, inverses and determinants.
#pragma once

#include "llas/factor/cholesky.hpp"
#include "llas/factor/lu.hpp"
#include "llas/linalg/detail/tiny_batch.hpp"
#include "llas/ops/make/make.hpp"

namespace llas {
namespace detail {

/// Solves for each right side with `solve(x)`.
template <class T, std::invocable<MatrixRef<T>> Solve>
Tensor<T> solve_each(const char* operation, const RightSide<T>& b, const Solve& solve) {
  Tensor<T> x = empty_stack<T>(b.joint_batch, b.rows(), b.cols());
  const double work = static_cast<double>(b.rows() + 8) * static_cast<double>(b.rows() * b.cols());
  for_each_matrix(operation, b.joint_batch, work, [&](Index i) {
    return solve_copy(b.at(b.joint_batch, i), matrix_of(x, i), solve);
  });
  return b.shaped(std::move(x));
}

template <class T>
Tensor<T> solve_systems(const char* operation, const Stack<T>& a, const RightSide<T>& b) {
  const Shape& batch = b.joint_batch;
  const Index n = a.rows();
  if (a.batch().numel() == 1) {
    const LuFactors<T> lu(a.at(0));
    require_ok(operation, lu.verdict(), a.batch());
    return solve_each(operation, b,
                      [&](const MatrixRef<T>& x) { lu.template apply<TriangularOp::solve>(x); });
  }
  Tensor<T> x = empty_stack<T>(batch, n, b.cols());
  const auto solve = [&](Index i) {
    const LuFactors<T> lu(a.at(batch, i));
    if (lu.verdict() != Verdict::ok) return lu.verdict();
    return solve_copy(b.at(batch, i), matrix_of(x, i), [&](const MatrixRef<T>& copy) {
      lu.template apply<TriangularOp::solve>(copy);
    });
  };
  if constexpr (Real<T>) {
    if (const TinyShape shape{n, n, b.cols()}; shape.suits(batch) && b.cols() > 0) {
      for_each_tiny_matrix<T>(
          operation, batch, shape,
          [&](Lanes<T> lanes) {
            lanes.put(0, [&](Index i) { return a.at(batch, i); });
            lanes.put(n, [&](Index i) { return b.at(batch, i); });
          },
          [](Interleaved<T>& group) {
            LLAS_DISPATCH(solve_lanes<T>)(group, doubtful_pivot<T>(group.rows));
          },
          [&](Lanes<T> lanes) { lanes.get(n, [&](Index i) { return matrix_of(x, i); }); }, solve);
      return b.shaped(std::move(x));
    }
  }
  for_each_matrix(operation, batch, a.work(), solve);
  return b.shaped(std::move(x));
}

/// A determinant as `fraction`·2^`exponent`, which cannot overflow.
template <class T>
struct Determinant {
  using Wide = WithParts<T, double>;

  Wide fraction = 1;
  Index exponent = 0;

  explicit Determinant(const LuFactors<T>& lu) {
    for (Index i = 0; i < lu.order(); ++i) {
      const Wide pivot = lu.packed()(i, i);
      const double factor = inverse_power_of_two(taxicab_size(pivot / 2.0));
      fraction = times(fraction, pivot * (lu.pivots()[i] == i ? factor : -factor));
      const double again = inverse_power_of_two(taxicab_size(fraction));
      fraction *= again;
      for (const double scale :
           {factor, again, double{lu.row_scales()[i]}, double{lu.col_scales()[i]}})
        exponent -= __builtin_ilogb(scale);
    }
  }

  /// Infinite if it is too large, as in NumPy.
  [[nodiscard]] T value() const {
    Wide result = fraction;
    for (int part = 0; part < parts_of<T>; ++part) {
      double& value = as_parts(&result)[part];
      value =
          __builtin_ldexp(value, static_cast<int>(at_least(at_most(exponent, 4096), -4096))) + 0.0;
    }
    return static_cast<T>(result);
  }
  [[nodiscard]] T sign() const {
    return static_cast<T>(fraction == Wide{0} ? Wide{0} : fraction / modulus(fraction));
  }
  [[nodiscard]] RealOf<T> log_abs() const {
    return static_cast<RealOf<T>>(__builtin_log(modulus(fraction)) +
                                  static_cast<double>(exponent) * __builtin_log(2.0));
  }
};

template <class T, std::invocable<Index, Determinant<T>> Use>
void for_each_determinant(const char* operation, const Stack<T>& a, const Use& use) {
  a.require_square(operation);
  for_each_matrix(operation, a.batch(), a.work(), [&](Index i) {
    const LuFactors<T> lu(a.at(i));
    if (lu.verdict() != Verdict::ok && lu.verdict() != Verdict::singular) return lu.verdict();
    use(i, Determinant<T>(lu));
    return Verdict::ok;
  });
}

/// Applies the inverses of triangular matrices, in each of the given forms in turn.
template <class T>
Tensor<T> solve_triangles(const char* operation, const Stack<T>& a, const RightSide<T>& b,
                          Uplo uplo, Diag diag, std::initializer_list<Trans> forms) {
  const Shape& batch = b.joint_batch;
  const Index n = a.rows();
  Tensor<T> x = empty_stack<T>(batch, n, b.cols());
  for_each_matrix(operation, batch, a.work(), [&](Index index) {
    const MatrixRef<const T> triangle = a.at(batch, index);
    const Index skipped = diag == Diag::unit ? 1 : 0;
    const MatrixRef<const T> lines = triangle.col_stride == 1 ? triangle : triangle.transposed();
    const bool lower = flipped(uplo, triangle.col_stride != 1) == Uplo::lower;
    for (Index i = 0; i < n; ++i) {
      if (!is_finite(
              lines.block({i, i + 1}, lower ? Range{0, i + 1 - skipped} : Range{i + skipped, n})))
        return Verdict::not_finite;
      if (diag == Diag::non_unit && triangle(i, i) == T{0}) return Verdict::singular;
    }
    return solve_copy(b.at(batch, index), matrix_of(x, index), [&](const MatrixRef<T>& copy) {
      for (const auto [transposes, conjugates] : forms) {
        apply_triangle_of<TriangularOp::solve>(
            (transposes ? triangle.transposed() : triangle).conjugated(conjugates),
            flipped(uplo, transposes), diag, false, copy);
      }
    });
  });
  return b.shaped(std::move(x));
}

}  // namespace detail

/// NumPy's and SciPy's linear algebra. The axes before a tensor's last two are a batch.
namespace linalg {

/// The x for which a·x = b. A b with one axis is a vector, and any other is matrices whose batch
/// broadcasts with that of a. Throws if a is singular to working precision.
template <Element A, Element B>
Tensor<detail::Working<A, B>> solve(const Tensor<A>& a, const Tensor<B>& b) {
  const detail::Stack<detail::Working<A, B>> matrices("solve", a);
  matrices.require_square("solve");
  return detail::solve_systems("solve", matrices, {"solve", b, matrices.rows(), matrices.batch()});
}

/// The inverse. To solve a system, solve() is faster and more accurate.
template <Element A>
Tensor<detail::Working<A>> inv(const Tensor<A>& a) {
  using T = detail::Working<A>;
  const detail::Stack<T> matrices("inv", a);
  matrices.require_square("inv");
  return detail::solve_systems("inv", matrices,
                               {"inv", eye<T>(matrices.rows()), matrices.rows(), matrices.batch()});
}

/// The determinants, in a tensor with the shape of the batch.
template <Element A>
Tensor<detail::Working<A>> det(const Tensor<A>& a) {
  using T = detail::Working<A>;
  const detail::Stack<T> matrices("det", a);
  Tensor<T> result = empty<T>(matrices.batch());
  detail::for_each_determinant("det", matrices, [&](Index i, const detail::Determinant<T>& found) {
    result.data()[i] = found.value();
  });
  return result;
}

/// Determinants as sign·exp(logabsdet).
template <Element T>
struct SignedLog {
  Tensor<T> sign;               ///< Of size 1, or 0 where the determinant is.
  Tensor<RealOf<T>> logabsdet;  ///< -∞ where the determinant is 0.
};

/// det() in a form that neither overflows nor underflows.
template <Element A>
SignedLog<detail::Working<A>> slogdet(const Tensor<A>& a) {
  using T = detail::Working<A>;
  const detail::Stack<T> matrices("slogdet", a);
  SignedLog<T> result{empty<T>(matrices.batch()), empty<RealOf<T>>(matrices.batch())};
  detail::for_each_determinant("slogdet", matrices,
                               [&](Index i, const detail::Determinant<T>& found) {
                                 result.sign.data()[i] = found.sign();
                                 result.logabsdet.data()[i] = found.log_abs();
                               });
  return result;
}

/// The lower triangular L for which a = L·Lᴴ. Only the lower triangle of a is read. Throws unless
/// it is positive definite.
template <Element A>
Tensor<detail::Working<A>> cholesky(const Tensor<A>& a) {
  using T = detail::Working<A>;
  const detail::Stack<T> matrices("cholesky", a);
  matrices.require_square("cholesky");
  Tensor<T> lower = empty<T>(a.shape());
  detail::for_each_matrix("cholesky", matrices.batch(), matrices.work(), [&](Index i) {
    return detail::factor_cholesky(matrices.at(i), detail::matrix_of(lower, i));
  });
  return lower;
}

/// How solve_triangular() reads its matrix.
struct TriangularOptions {
  Trans trans = Trans::none;   ///< The form in which it stands in the system.
  bool unit_diagonal = false;  ///< Whether its diagonal counts as ones, and is not read.
};

/// solve() for one triangle of a. Throws if its diagonal holds a zero.
template <Element A, Element B>
Tensor<detail::Working<A, B>> solve_triangular(const Tensor<A>& a, const Tensor<B>& b, Uplo uplo,
                                               const TriangularOptions& options = {}) {
  constexpr const char* name = "solve_triangular";
  const detail::Stack<detail::Working<A, B>> matrices(name, a);
  matrices.require_square(name);
  return detail::solve_triangles(name, matrices, {name, b, matrices.rows(), matrices.batch()}, uplo,
                                 options.unit_diagonal ? Diag::unit : Diag::non_unit,
                                 {options.trans});
}

/// solve() for the matrix whose cholesky() is `lower`.
template <Element A, Element B>
Tensor<detail::Working<A, B>> cho_solve(const Tensor<A>& lower, const Tensor<B>& b) {
  constexpr const char* name = "cho_solve";
  const detail::Stack<detail::Working<A, B>> matrices(name, lower);
  matrices.require_square(name);
  return detail::solve_triangles(name, matrices, {name, b, matrices.rows(), matrices.batch()},
                                 Uplo::lower, Diag::non_unit,
                                 {Trans::none, Trans::conjugate_transpose});
}

}  // namespace linalg
}  // namespace llas
