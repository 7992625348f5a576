/// @file
/// The matrices on which the factorisations work, and the few operations that all of them need.
#pragma once

#include <cstring>
#include <limits>
#include <utility>

#include "llas/blas/detail/triangular.hpp"
#include "llas/kernels/factor/columns.hpp"

namespace llas::detail {

/// How a factorisation ended.
enum class Verdict {
  ok,
  not_finite,
  singular,
  indefinite,
  rank_deficient,
  no_convergence,
  unstable,
  overflow
};

template <class T>
inline constexpr RealOf<T> epsilon = std::numeric_limits<RealOf<T>>::epsilon();

/// A matrix that is only read. It plays no part in deducing T, so any other converts to it.
template <class T>
using ConstMatrix = std::type_identity_t<MatrixRef<const T>>;

/// Uninitialised elements that start on a cache line. A few of them need no allocation.
template <class T>
class Buffer {
 public:
  explicit Buffer(Index count)
      : heap_(count * bytes_of<T> > local_bytes ? allocate_aligned<T>(count) : nullptr),
        data_(heap_ ? heap_.get() : first_line()) {}
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() = default;

  [[nodiscard]] T* data() const { return data_; }
  T& operator[](Index index) const { return data_[index]; }

 private:
  static constexpr Index local_bytes = 2 * kilobyte;

  /// With `alignas` instead, whatever holds a buffer would take the slow path of `new`.
  T* first_line() {
    const auto address = reinterpret_cast<std::uintptr_t>(local_);
    return reinterpret_cast<T*>(local_ + -address % cache_line_bytes);
  }

  std::byte local_[local_bytes + cache_line_bytes];
  AlignedPtr<T> heap_;
  T* data_;
};

template <class T>
void fill_zeros(T* data, Index count) {
  std::memset(static_cast<void*>(data), 0, static_cast<std::size_t>(count) * sizeof(T));
}

template <class T>
LLAS_INLINE MatrixRef<T> adjoint(const MatrixRef<T>& a, bool wanted = true) {
  return wanted ? a.transposed().conjugated() : a;
}

template <class T>
LLAS_INLINE MatrixRef<T> as_column(T* data, Index size) {
  return {data, size, 1, 1, size};
}

/// Each matrix has dense rows or dense columns.
template <class T>
void copy_matrix(const ConstMatrix<T>& from, const MatrixRef<T>& to) {
  if (to.rows == 0 || to.cols == 0) return;
  if (to.row_stride == 1) return plain_kernel<T>().copy(from.transposed(), to.data, to.col_stride);
  plain_kernel<T>().copy(from, to.data, to.row_stride);
}

/// C = alpha·A·B + beta·C, for a C with dense rows or dense columns.
template <class T>
[[gnu::noinline]] void multiply_into(const ConstMatrix<T>& a, const ConstMatrix<T>& b,
                                     const MatrixRef<T>& c, Coefficient<T> alpha = 1,
                                     Coefficient<T> beta = 0) {
  const Product<T> given{a, b, c, alpha, beta};
  const Product<T> product = c.row_stride == 1 ? given.transposed() : given;
  product.reads_operands() ? multiply_inline(product) : scale_matrix(product.c, beta);
}

/// X = A·X or A⁻¹·X, for one triangle of A or of Aᴴ.
template <TriangularOp Op, class T>
void apply_triangle_of(const ConstMatrix<T>& a, Uplo uplo, Diag diag, bool as_adjoint,
                       const MatrixRef<T>& x) {
  if (x.rows == 0 || x.cols == 0) return;
  apply_triangular<Op, T>(Side::left, adjoint(a, as_adjoint), flipped(uplo, as_adjoint), diag, T{1},
                          x);
}

/// A column-major matrix that owns its memory, padded as the kernels need.
template <class T>
class Dense : public MatrixRef<T> {
 public:
  /// Only the padding is initialised.
  Dense(Index height, Index width)
      : MatrixRef<T>{nullptr, height, width, 1, padded(height)}, memory_(this->col_stride * width) {
    this->data = memory_.data();
    for (Index j = 0; j < width && height < this->col_stride; ++j) {
      for (Index i = height & -line_elements<T>; i < this->col_stride; i += line_elements<T>)
        fill_zeros(column(j) + i, line_elements<T>);
    }
  }
  explicit Dense(const MatrixRef<const T>& from) : Dense(from.rows, from.cols) {
    copy_matrix<T>(from, *this);
  }

  [[nodiscard]] T* column(Index j) const { return this->data + j * this->col_stride; }

  void set_identity() const {
    fill_zeros(this->data, this->col_stride * this->cols);
    for (Index i = 0; i < at_most(this->rows, this->cols); ++i) (*this)(i, i) = 1;
  }

  void zero_above_diagonal() const {
    for (Index j = 1; j < this->cols; ++j) fill_zeros(column(j), at_most(j, this->rows));
  }

  /// The largest real or imaginary part, or NaN if one is not finite.
  [[nodiscard]] RealOf<T> largest() const {
    RealOf<T> result = 0;
    LLAS_DISPATCH(find_largest<RealOf<T>>)
    (parts_of<T> * this->col_stride * this->cols, 1, as_parts(this->data), 0, &result);
    return result;
  }

  /// The same for each column.
  void find_largest_of_each(RealOf<T>* results) const {
    LLAS_DISPATCH(find_largest<RealOf<T>>)
    (parts_of<T> * this->rows, this->cols, as_parts(this->data), parts_of<T> * this->col_stride,
     results);
  }

 private:
  /// Columns that lie a power of two apart would compete for the same places in the cache.
  static Index padded(Index height) {
    const Index lines = ceil_div(at_least(height, 1), line_elements<T>);
    return (lines % 16 == 0 ? lines + 1 : lines) * line_elements<T>;
  }

  Buffer<T> memory_;
};

template <class T>
void scale_run(T* x, Index count, RealOf<T> factor) {
  using R = RealOf<T>;
  LLAS_DISPATCH(update_vectors<Update::scale, R>)(parts_of<T> * count, as_parts(x), 1, as_parts(x),
                                                  1, factor, R{});
}

/// The power of two, as near as the type has one, that takes `size` to between 1 and 2. It is 1 for
/// a size of 0.
template <Real R>
R inverse_power_of_two(R size) {
  constexpr Index most = std::numeric_limits<R>::max_exponent - 2;
  if (size == 0) return 1;
  const Index exponent = at_most(at_least(-__builtin_ilogb(size), -most), most);
  return static_cast<R>(__builtin_ldexp(1, static_cast<int>(exponent)));
}

/// Within this factor of 1, products of a few elements neither overflow nor underflow.
template <Real R>
inline constexpr R safe_size = std::same_as<R, float> ? 0x1p16 : static_cast<R>(0x1p120);

/// Multiplies a matrix of an unsafe size by a power of two. Gives the factor, or NaN if an element
/// is not finite.
template <class T>
RealOf<T> scale_into_range(const Dense<T>& a) {
  using R = RealOf<T>;
  const R largest = a.largest();
  if (largest != largest) return largest;
  if (largest <= safe_size<R> && largest >= 1 / safe_size<R>) return 1;
  const R factor = inverse_power_of_two(largest) * (largest > 1 ? safe_size<R> / 2 : 1);
  scale_run(a.data, a.col_stride * a.cols, factor);
  return factor;
}

template <class T>
void swap_rows(const MatrixRef<T>& a, Index i, Index k) {
  for (Index j = 0; j < a.cols && i != k; ++j) std::swap(a(i, j), a(k, j));
}

/// Exchanges each row i with row `partners[i]`, from the top down, or undoes that.
template <class T>
void exchange_rows(const MatrixRef<T>& a, const Index* partners, Index count, bool undoes) {
  for (Index step = 0; step < count; ++step) {
    const Index i = undoes ? count - 1 - step : step;
    swap_rows(a, i, partners[i]);
  }
}

/// Multiplies each row by its scale, or divides it.
template <class T>
void scale_rows(const MatrixRef<T>& a, const RealOf<T>* scales, bool divides = false) {
  for (Index i = 0; i < a.rows; ++i) {
    const RealOf<T> factor = divides ? 1 / scales[i] : scales[i];
    for (Index j = 0; j < a.cols && factor != 1; ++j) a(i, j) *= factor;
  }
}

}  // namespace llas::detail
