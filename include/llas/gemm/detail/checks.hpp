/// @file
/// The checks that public routines make on their arguments.
#pragma once

#include "llas/core/detail/matrix_ref.hpp"
#include "llas/gemm/detail/footprint.hpp"
#include "llas/gemm/trans.hpp"

namespace llas::detail {

LLAS_INLINE void check_size(const char* routine, const char* name, Index size) {
  if (size < 0) fail(routine, ": ", name, " is negative (", size, ")");
}

LLAS_INLINE void check_leading(const char* routine, const char* name, Index ld, Index length,
                               bool column_major = false) {
  if (ld < length) {
    fail(routine, ": ", name, " is ", ld, ", less than the ", length,
         column_major ? " elements of a column" : " elements of a row");
  }
}

/// For operands that are about to be used; an empty or unused one may be null.
template <class... T>
LLAS_INLINE void check_not_null(const char* routine, const T*... operands) {
  if (!(... && static_cast<bool>(operands))) fail(routine, ": an operand is a null pointer");
}

/// Checks vectors of `n` elements, and says whether there are any.
template <class... T>
bool has_elements(const char* routine, Index n, const T*... vectors) {
  check_size(routine, "n", n);
  if (n > 0) check_not_null(routine, vectors...);
  return n > 0;
}

/// A matrix as BLAS passes it: op(X) is `rows` × `cols`.
template <class T>
struct MatrixArgument {
  bool trans;  ///< Whether `ld` separates the columns of op(X).
  T* data;
  Index rows;
  Index cols;
  Index ld;
  bool conjugates = false;
  bool column_major = false;  ///< How the caller speaks of X.

  [[nodiscard]] LLAS_INLINE Index row_length() const { return trans ? rows : cols; }
  [[nodiscard]] LLAS_INLINE MatrixRef<T> ref() const {
    return op(trans, data, rows, cols, ld).conjugated(conjugates);
  }
  LLAS_INLINE void check_ld(const char* routine, const char* name) const {
    check_leading(routine, name, ld, row_length(), column_major);
  }
  [[nodiscard]] Footprint memory() const { return footprint(trans, data, rows, cols, ld); }

  /// The first byte, and the end of the last row, of a matrix that is not empty.
  [[nodiscard]] LLAS_INLINE std::uintptr_t begin() const {
    return reinterpret_cast<std::uintptr_t>(data);
  }
  [[nodiscard]] LLAS_INLINE std::uintptr_t end() const {
    return begin() +
           static_cast<std::uintptr_t>(((trans ? cols : rows) - 1) * ld + row_length()) * sizeof(T);
  }
};

/// Checks an input that a product is about to read. `names` are those of C and of the input.
template <class In, class Out>
LLAS_INLINE void check_input(const char* routine, const char* names, MatrixArgument<In> input,
                             MatrixArgument<Out> c) {
  check_not_null(routine, input.data);
  if (input.begin() < c.end() && c.begin() < input.end()) [[unlikely]]
    check_apart(routine, names, c.memory(), input.memory());
}

/// Checks all of a product but its B, and says whether A and B are to be read.
template <class In, class Out>
LLAS_INLINE bool check_product(const char* routine, MatrixArgument<In> a, MatrixArgument<Out> c,
                               bool has_alpha = true) {
  if ((c.rows | c.cols | a.cols) < 0) [[unlikely]] {
    check_size(routine, "m", c.rows);
    check_size(routine, "n", c.cols);
    check_size(routine, "k", a.cols);
  }
  a.check_ld(routine, "lda");
  c.check_ld(routine, "ldc");
  if (c.rows <= 0 || c.cols <= 0) return false;
  check_not_null(routine, c.data);
  if (a.cols <= 0 || !has_alpha) return false;
  check_input(routine, "C and A", a, c);
  return true;
}

/// The same with B.
template <class Lhs, class Rhs, class Out>
LLAS_INLINE bool check_product(const char* routine, MatrixArgument<Lhs> a, MatrixArgument<Rhs> b,
                               MatrixArgument<Out> c, bool has_alpha = true) {
  const bool reads = check_product(routine, a, c, has_alpha);
  b.check_ld(routine, "ldb");
  if (reads) check_input(routine, "C and B", b, c);
  return reads;
}

/// Checks a B that is about to be packed.
template <class T>
void check_operand(const char* routine, MatrixArgument<T> b) {
  check_size(routine, "k", b.rows);
  check_size(routine, "n", b.cols);
  b.check_ld(routine, "ldb");
  if (b.rows > 0 && b.cols > 0) check_not_null(routine, b.data);
}

template <class T>
LLAS_INLINE MatrixArgument<T> argument(Trans trans, T* data, Index rows, Index cols, Index ld) {
  return {trans.transposes, data, rows, cols, ld, trans.conjugates};
}

}  // namespace llas::detail
