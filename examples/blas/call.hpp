// The arguments of a BLAS call, and the reference's rules for refusing them.
#pragma once

#include <cstdint>

#include "llas/blas/detail/operands.hpp"

namespace blas {

using llas::Diag;
using llas::Index;
using llas::Order;
using llas::Side;
using llas::Trans;
using llas::Uplo;
namespace core = llas::detail;

#ifdef LLAS_BLAS_ILP64
using Int = std::int64_t;
#else
using Int = std::int32_t;
#endif

/// The length of level 1's vectors, of which a negative one counts as 0.
struct Length {
  Index value;
};

/// An extent, which may not be negative.
struct Size {
  Index value;
  operator Index() const { return value; }
};

/// An argument that only the routine can judge, with its place in the call.
template <class T>
struct Placed {
  T value;
  int position;
};
using Increment = Placed<Index>;
using Leading = Placed<Index>;

/// Tells xerbla_, or cblas_xerbla if that is the routine's prefix, of a bad argument.
[[gnu::cold]] void report(const char* routine, int position);

/// One call of level 2 or 3. It turns arguments into operands, and keeps the first that is bad.
class Call {
 public:
  explicit Call(const char* routine) : routine_(routine) {}

  Order order = Order::column_major;

  void require(bool holds, int position) {
    if (!holds && (refused_ == 0 || position < refused_)) refused_ = position;
  }

  /// Whether there is work to do: no argument is bad, and no extent is 0.
  template <class... Extents>
  [[nodiscard]] bool proceeds(Extents... extents) const {
    if (refused_ != 0) report(routine_, refused_);
    return refused_ == 0 && (... && (extents != 0));
  }

  template <class T>
  core::VectorRef<T> vector(T* x, Index n, Increment increment) {
    require(increment.value != 0, increment.position);
    return core::blas_vector(x, n, increment.value);
  }

  /// op(X), which is `rows` × `cols`.
  template <class T>
  core::MatrixRef<T> matrix(Trans trans, T* x, Index rows, Index cols, Leading ld) {
    const auto argument = core::argument(order, trans, x, rows, cols, ld.value);
    require_room(ld, argument.row_length());
    return argument.ref();
  }

  template <class T>
  core::BandRef<T> full(Index m, Index n, T* a, Leading ld) {
    require_room(ld, order == Order::column_major ? m : n);
    return core::full_matrix(order, m, n, a, ld.value);
  }
  template <class T>
  core::BandRef<T> full(Uplo uplo, Index n, T* a, Leading ld) {
    require_room(ld, n);
    return core::full_triangle(order, uplo, n, a, ld.value);
  }
  template <class T>
  core::BandRef<T> banded(Index m, Index n, Index kl, Index ku, T* a, Leading ld) {
    require_room(ld, kl + ku + 1);
    return core::band_matrix(order, m, n, kl, ku, a, ld.value);
  }
  template <class T>
  core::BandRef<T> banded(Uplo uplo, Index n, Index k, T* a, Leading ld) {
    require_room(ld, k + 1);
    return core::band_triangle(order, uplo, n, k, a, ld.value);
  }
  template <class T>
  core::BandRef<T> packed(Uplo uplo, Index n, T* a) const {
    return core::packed_triangle(order, uplo, n, a);
  }

 private:
  void require_room(Leading ld, Index length) {
    require(ld.value >= core::at_least(length, 1), ld.position);
  }

  const char* routine_;
  int refused_ = 0;
};

}  // namespace blas
