// The routines for complex numbers.
#include "blas/entry.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"

// CBLAS has these only as subroutines.
#define EXPORT_DOT(name, routine)                    \
  EXPORT_FORTRAN(name, 5, routine)                   \
  EXPORT_SUBROUTINE(Fortran, name##sub_, 5, routine) \
  EXPORT_SUBROUTINE(Cblas, cblas_##name##_sub, 5, routine)

// `r` is the prefix of the parts' type.
#define EXPORT_COMPLEX(p, r, T)                          \
  EXPORT_COMMON(p, T)                                    \
  EXPORT_FUNCTION(r##p##asum, 3, asum<T>)                \
  EXPORT_FUNCTION(r##p##nrm2, 3, nrm2<T>)                \
  EXPORT_FUNCTION(r##cabs1, 1, cabs1<T>)                 \
  EXPORT_DOT(p##dotu, dot<T>)                            \
  EXPORT_DOT(p##dotc, dotc<T>)                           \
  EXPORT(p##r##scal, 4, scal_by_real<T>)                 \
  EXPORT(p##r##rot, 7, rot<T>)                           \
  EXPORT_WITH_LAYOUT(p##hemv, 10, hemv<T>)               \
  EXPORT_WITH_LAYOUT(p##hbmv, 11, hbmv<T>)               \
  EXPORT_WITH_LAYOUT(p##hpmv, 9, hpmv<T>)                \
  EXPORT_WITH_LAYOUT(p##geru, 9, ger<T>)                 \
  EXPORT_WITH_LAYOUT(p##gerc, 9, ger<T, true>)           \
  EXPORT_WITH_LAYOUT(p##her, 7, her<T>)                  \
  EXPORT_WITH_LAYOUT(p##hpr, 6, hpr<T>)                  \
  EXPORT_WITH_LAYOUT(p##her2, 9, her2<T>)                \
  EXPORT_WITH_LAYOUT(p##hpr2, 8, hpr2<T>)                \
  EXPORT_WITH_LAYOUT(p##hemm, 12, Hermitian<T>::product) \
  EXPORT_WITH_LAYOUT(p##herk, 10, Hermitian<T>::rank_k)  \
  EXPORT_WITH_LAYOUT(p##her2k, 12, Hermitian<T>::rank_2k)

namespace blas {

// NOLINTBEGIN(readability-non-const-parameter): the check does not follow them into the routines
EXPORT_COMPLEX(c, s, std::complex<float>)
EXPORT_COMPLEX(z, d, std::complex<double>)
// NOLINTEND(readability-non-const-parameter)

}  // namespace blas
