#pragma once

#include "blas/llas_library.hpp"
#include "gemm/prepacked.hpp"

namespace bench {

#ifdef PEER_PREPACKED
template <class T>
struct Peer {
  static Loop prepare(const Gemm<T>& g) { return prepacked(g); }
};
#else
template <class T>
using Peer = LlasLibrary<T>;
#endif

inline std::string describe_peer() { return std::string("llas, ") + llas::isa_name(); }

}  // namespace bench
