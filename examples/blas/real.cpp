// The routines for float and double.
#include "blas/entry.hpp"
#include "blas/level2.hpp"
#include "blas/level3.hpp"

#define EXPORT_REAL(p, T)                  \
  EXPORT_COMMON(p, T)                      \
  EXPORT_FUNCTION(p##asum, 3, asum<T>)     \
  EXPORT_FUNCTION(p##nrm2, 3, nrm2<T>)     \
  EXPORT_FUNCTION(p##dot, 5, dot<T>)       \
  EXPORT(p##rot, 7, rot<T>)                \
  EXPORT(p##rotm, 6, rotm<T>)              \
  EXPORT(p##rotmg, 5, rotmg<T>)            \
  EXPORT_WITH_LAYOUT(p##symv, 10, hemv<T>) \
  EXPORT_WITH_LAYOUT(p##sbmv, 11, hbmv<T>) \
  EXPORT_WITH_LAYOUT(p##spmv, 9, hpmv<T>)  \
  EXPORT_WITH_LAYOUT(p##ger, 9, ger<T>)    \
  EXPORT_WITH_LAYOUT(p##syr, 7, her<T>)    \
  EXPORT_WITH_LAYOUT(p##spr, 6, hpr<T>)    \
  EXPORT_WITH_LAYOUT(p##syr2, 9, her2<T>)  \
  EXPORT_WITH_LAYOUT(p##spr2, 8, hpr2<T>)

namespace blas {

// NOLINTBEGIN(readability-non-const-parameter): the check does not follow them into the routines
EXPORT_REAL(s, float)
EXPORT_REAL(d, double)
EXPORT_FUNCTION(dsdot, 5, dsdot)
EXPORT_FUNCTION(sdsdot, 6, sdsdot)
// NOLINTEND(readability-non-const-parameter)

}  // namespace blas
