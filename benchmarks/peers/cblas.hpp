#pragma once

#if defined(PEER_MKL)
#include <mkl.h>
#elif defined(PEER_BLIS)
#include <blis/blis.h>
#else
#include <cblas.h>
#endif

#include "blas/cblas_library.hpp"

namespace bench {

template <class T>
using Peer = CblasLibrary<T>;

inline std::string describe_peer() {
#if defined(PEER_MKL)
  char text[200];
  mkl_get_version_string(text, sizeof text);
  return text;
#elif defined(PEER_BLIS)
  bli_init();  // or the query refuses a BLIS_ARCH_TYPE
  return std::string("BLIS ") + bli_info_get_version_str() + ", " +
         bli_arch_string(bli_arch_query_id());
#else
  return std::string(openblas_get_config()) + ", kernel " + openblas_get_corename();
#endif
}

}  // namespace bench
