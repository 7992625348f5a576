/// @file
/// A right-hand operand that is packed once and multiplied many times, such as a layer's weights.
#pragma once

#include "llas/gemm/detail/fused.hpp"
#include "llas/gemm/detail/packed_operand.hpp"
#include "llas/gemm/detail/plain_sources.hpp"

namespace llas {

/// A copy of op(B) in the order in which this CPU's kernels read it. Copies of the object share the
/// data, which never changes, so any number of threads may use it.
template <Scalar T>
class PackedMatrix {
 public:
  /// A matrix with no rows or columns.
  PackedMatrix() = default;

  /// Packs op(B), which is k × n. A linear layer's (outputs, inputs) weights need `trans`.
  PackedMatrix(Trans trans, Index k, Index n, const T* b, Index ldb) {
    const auto matrix = detail::argument(trans, b, k, n, ldb);
    detail::check_operand("PackedMatrix", matrix);
    panels_ = {*kernel_, detail::MatrixPanels<T>(*kernel_, matrix.ref()), n};
  }

  /// k, the rows of op(B).
  [[nodiscard]] Index rows() const { return panels_.rows(); }
  /// n, the columns of op(B).
  [[nodiscard]] Index cols() const { return panels_.cols(); }

  /// @cond
  /// The unchecked product, for the library's own use.
  void multiply(const detail::StripSource& a, const detail::Output<T>& out) const {
    panels_.multiply(a, out);
  }
  void multiply(const detail::MatrixRef<const T>& a, const detail::Output<T>& out) const {
    panels_.multiply(strips(a), out);
  }
  [[nodiscard]] detail::MatrixStrips<T> strips(const detail::MatrixRef<const T>& a) const {
    return detail::plain_strips(*kernel_, a, cols(), panels_.depth());
  }
  /// @endcond

 private:
  const detail::PlainKernel<T>* kernel_ = &detail::plain_kernel<T>();
  detail::PackedOperand<T> panels_;
};

/// C = alpha·op(A)·B + beta·C for a packed B, where op(A) is m × `b.rows()`.
template <Scalar T>
void gemm(Trans trans_a, Index m, Coefficient<T> alpha, const T* a, Index lda,
          const PackedMatrix<T>& b, Coefficient<T> beta, T* c, Index ldc) {
  const auto left = detail::argument(trans_a, a, m, b.rows(), lda);
  const auto result = detail::argument(false, c, m, b.cols(), ldc);
  detail::check_product("gemm", left, result, alpha != T{0});
  b.multiply(left.ref(), {result.ref(), alpha, beta});
}

/// gemm for a packed B, followed by `epilogue`.
template <Real T>
void gemm(Trans trans_a, Index m, Coefficient<T> alpha, const T* a, Index lda,
          const PackedMatrix<T>& b, Coefficient<T> beta, T* c, Index ldc,
          const Epilogue<std::type_identity_t<T>>& epilogue) {
  const auto left = detail::argument(trans_a, a, m, b.rows(), lda);
  const auto result = detail::argument(false, c, m, b.cols(), ldc);
  detail::check_product("gemm", left, result, alpha != T{0});
  detail::multiply_fused<T>({result.ref(), alpha, beta}, epilogue,
                            [&](const detail::Output<T>& out) { b.multiply(left.ref(), out); });
}

}  // namespace llas
