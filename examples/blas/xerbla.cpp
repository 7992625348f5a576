// Reporting errors. A program replaces xerbla_ or cblas_xerbla by defining its own.
#include <algorithm>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "blas/entry.hpp"

using blas::Int;

extern "C" {

// The reference's CBLAS keeps its state in these, and programs that replace cblas_xerbla read them.
int CBLAS_CallFromC = 0;  // NOLINT(readability-identifier-naming)
int RowMajorStrg = 0;     // NOLINT(readability-identifier-naming)

/// A Fortran string has no end mark, so this one needs its length. In case a C caller left that
/// out, a null character ends the name too.
void xerbla_(const char* routine, const Int* position, std::size_t length) {
  constexpr std::size_t longest_name = 32;
  const char* const end = std::find_if(routine, routine + std::min(length, longest_name),
                                       [](char c) { return c == ' ' || c == '\0'; });
  std::fprintf(stderr, "llas: argument %lld of %.*s is invalid\n",
               static_cast<long long>(*position), static_cast<int>(end - routine), routine);
}

void xerbla_array_(const char* routine, const Int* length, const Int* position) {
  xerbla_(routine, position, std::max<Int>(*length, 0));
}

void cblas_xerbla(Int position, const char* routine, const char* format, ...) {
  xerbla_(routine, &position, std::string_view(routine).size());
  std::va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
}

Int lsame_(const char* a, const char* b) { return blas::upper_case(*a) == blas::upper_case(*b); }

}  // extern "C"

void blas::report(const char* routine, int position) {
  if (std::string_view(routine).starts_with("cblas_")) {
    RowMajorStrg = 0;  // or a handler would undo an exchange of arguments that never took place
    cblas_xerbla(position, routine, "");
    return;
  }
  std::string name = routine;
  std::transform(name.begin(), name.end(), name.begin(), upper_case);
  name.resize(std::max<std::size_t>(name.size(), 6), ' ');  // handlers read six characters
  const Int place = position;
  xerbla_(name.c_str(), &place, name.size());
}

void blas::give_up(const char* routine, const std::exception& cause) {
  std::fprintf(stderr, "llas: %s failed: %s\n", routine, cause.what());
  std::abort();
}
