/// @file
/// Objects that factor one matrix once, and then solve with it often. Copies share the factors,
/// which never change, so any number of threads may use one.
#pragma once

#include <memory>

#include "llas/factor/ldlt.hpp"
#include "llas/factor/pivoted_qr.hpp"
#include "llas/linalg/solve.hpp"
#include "llas/ops/make/ranges.hpp"

namespace llas {
namespace detail {

/// The order of `size` indices after the exchanges of the first `count` with their partners.
inline Tensor<Index> order_after(const Index* partners, Index count, Index size) {
  Tensor<Index> order = arange(size);
  exchange_rows(as_column(order.data(), size), partners, count, false);
  return order;
}

}  // namespace detail

namespace linalg {

/// What LU, Cholesky, LDLT and QR have in common. Making one throws only for a wrong shape.
template <class Factors>
class Factorization {
 public:
  /// The element type.
  using value_type = typename Factors::Element;

  /// Whether the matrix could be factored, so that solve() may be called.
  [[nodiscard]] bool ok() const { return factors_->verdict() == detail::Verdict::ok; }

  /// An estimate of 1 / (‖A‖₁·‖A⁻¹‖₁), or 0 unless ok(). A solution has about -log₁₀ of it fewer
  /// digits than its type.
  [[nodiscard]] RealOf<value_type> rcond() const {
    return static_cast<RealOf<value_type>>(
        ok() ? 1 / detail::estimate_condition(*factors_, detail::estimate_one_norm<value_type>)
             : 0);
  }

  /// The x for which A·x = b, under the rules of linalg::solve(). Unless ok(), it throws the
  /// reason.
  template <Element B>
    requires OperandFor<B, value_type>
  [[nodiscard]] Tensor<value_type> solve(const Tensor<B>& b) const {
    const Factors& found = factors();
    return detail::solve_each<value_type>(name_, {name_, b, found.order(), {}}, [&](const auto& x) {
      found.template apply<detail::TriangularOp::solve>(x);
    });
  }

 protected:
  /// @cond
  template <Element A>
  Factorization(const char* name, const Tensor<A>& a, bool is_square) : name_(name) {
    if (a.rank() != 2) detail::fail(name, ": shape ", a.shape(), " is not that of one matrix");
    const detail::Stack<value_type> matrix(name, a);
    if (is_square) matrix.require_square(name);
    factors_ = std::make_shared<const Factors>(matrix.at(0));
  }

  /// Throws unless the verdict is good, or is the one that is `tolerated`.
  [[nodiscard]] const Factors& factors(detail::Verdict tolerated = detail::Verdict::ok) const {
    if (factors_->verdict() != tolerated) detail::require_ok(name_, factors_->verdict());
    return *factors_;
  }
  /// @endcond

 private:
  const char* name_;
  std::shared_ptr<const Factors> factors_;
};

/// P·A = L·U with partial pivoting, for a square matrix. It is not ok() if that is singular.
template <detail::Vectorized T>
class LU : public Factorization<detail::LuFactors<T>> {
 public:
  /// Factors a copy of `a`.
  template <Element A>
  explicit LU(const Tensor<A>& a) : Factorization<detail::LuFactors<T>>("LU", a, true) {}

  /// The rows of A in the order of P·A.
  [[nodiscard]] Tensor<Index> permutation() const {
    return detail::order_after(lu().pivots(), lu().order(), lu().order());
  }
  /// L, which has ones on its diagonal.
  [[nodiscard]] Tensor<T> lower() const { return triangle(true); }
  /// U.
  [[nodiscard]] Tensor<T> upper() const { return triangle(false); }

 private:
  [[nodiscard]] const detail::LuFactors<T>& lu() const {
    return this->factors(detail::Verdict::singular);
  }

  [[nodiscard]] Tensor<T> triangle(bool lower) const {
    const detail::LuFactors<T>& found = lu();
    const Index n = found.order();
    const Tensor<Index> rows = permutation();
    Tensor<T> result = lower ? eye<T>(n) : zeros<T>({n, n});
    for (Index i = 0; i < n; ++i) {
      for (Index j = lower ? 0 : i; j < (lower ? i : n); ++j) {
        const T unscaled = found.packed()(i, j) / found.row_scales()[rows(i)];
        result(i, j) =
            lower ? unscaled * found.row_scales()[rows(j)] : unscaled / found.col_scales()[j];
      }
    }
    return result;
  }
};

/// A = L·Lᴴ, from the lower triangle of A. It is not ok() unless A is positive definite, and not
/// singular to working precision.
template <detail::Vectorized T>
class Cholesky : public Factorization<detail::CholeskyFactors<T>> {
 public:
  /// Factors a copy of `a`.
  template <Element A>
  explicit Cholesky(const Tensor<A>& a)
      : Factorization<detail::CholeskyFactors<T>>("Cholesky", a, true) {}

  /// L.
  [[nodiscard]] Tensor<T> lower() const {
    const detail::MatrixRef<const T> found = this->factors().lower();
    Tensor<T> result = empty<T>({found.rows, found.cols});
    detail::copy_matrix(found, detail::matrix_of(result, 0));
    return result;
  }
};

/// L·D·Lᴴ with symmetric pivoting, from the lower triangle of a Hermitian matrix that may be
/// indefinite. It is not ok() if that is singular.
template <detail::Vectorized T>
class LDLT : public Factorization<detail::LdltFactors<T>> {
 public:
  /// Factors a copy of `a`.
  template <Element A>
  explicit LDLT(const Tensor<A>& a) : Factorization<detail::LdltFactors<T>>("LDLT", a, true) {}
};

/// A·P = Q·R with column pivoting, for any matrix. It is not ok() unless that has full rank, and
/// rcond() is that of R's leading square.
template <detail::Vectorized T>
class QR : public Factorization<detail::PivotedQrFactors<T>> {
 public:
  /// Factors a copy of `a`.
  template <Element A>
  explicit QR(const Tensor<A>& a) : Factorization<detail::PivotedQrFactors<T>>("QR", a, false) {}

  /// The x that makes ‖A·x - b‖ least. For a wide A it is one that has zeros for the last columns
  /// of A·P; lstsq() gives the shortest.
  template <Element B>
    requires OperandFor<B, T>
  [[nodiscard]] Tensor<T> solve(const Tensor<B>& b) const {
    const auto& found = this->factors();
    const detail::RightSide<T> sides("QR", b, found.packed().rows, {});
    Tensor<T> x = detail::empty_stack<T>(sides.batch(), found.packed().cols, sides.cols());
    detail::for_each_matrix("QR", sides.batch(), sides.work(), [&](Index i) {
      if (!detail::is_finite(sides.at(i))) return detail::Verdict::not_finite;
      found.solve(sides.at(i), detail::matrix_of(x, i));
      return detail::is_finite(detail::matrix_of(x, i)) ? detail::Verdict::ok
                                                        : detail::Verdict::overflow;
    });
    return sides.shaped(std::move(x));
  }

  /// The elements on R's diagonal above max(m, n)·ε times the first.
  [[nodiscard]] Index rank() const { return qr().rank(); }
  /// The columns of A in the order of A·P.
  [[nodiscard]] Tensor<Index> permutation() const {
    return detail::order_after(qr().pivots(), qr().order(), qr().packed().cols);
  }
  /// The first min(m, n) columns of Q.
  [[nodiscard]] Tensor<T> q() const {
    const detail::Dense<T> formed(qr().packed().rows, qr().order());
    qr().q().form(formed);
    Tensor<T> result = empty<T>({formed.rows, formed.cols});
    detail::copy_matrix<T>(formed, detail::matrix_of(result, 0));
    return result;
  }
  /// The first min(m, n) rows of R.
  [[nodiscard]] Tensor<T> r() const {
    Tensor<T> result = empty<T>({qr().order(), qr().packed().cols});
    detail::copy_upper(qr().packed(), detail::matrix_of(result, 0));
    detail::scale_run(result.data(), result.size(), 1 / qr().scale());
    return result;
  }

 private:
  [[nodiscard]] const detail::PivotedQrFactors<T>& qr() const {
    return this->factors(detail::Verdict::rank_deficient);
  }
};

/// @cond
template <Element A>
LU(const Tensor<A>&) -> LU<detail::Working<A>>;
template <Element A>
Cholesky(const Tensor<A>&) -> Cholesky<detail::Working<A>>;
template <Element A>
LDLT(const Tensor<A>&) -> LDLT<detail::Working<A>>;
template <Element A>
QR(const Tensor<A>&) -> QR<detail::Working<A>>;
/// @endcond

}  // namespace linalg
}  // namespace llas
