#pragma once

#include <dnnl.hpp>

#include "blas/workload.hpp"

namespace bench {

/// oneDNN has no double on CPUs.
template <class T>
struct Peer {};

template <>
struct Peer<float> {
#ifdef PEER_MATMUL
  /// The primitive, whose code is generated for the shape before the timing starts.
  static Loop prepare(const Gemm<float>& g) {
    using dnnl::memory;
    const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
    const auto matrix = [&](Index rows, Index cols, bool trans, const float* data) {
      const auto order = trans ? memory::format_tag::ba : memory::format_tag::ab;
      return memory({{rows, cols}, memory::data_type::f32, order}, engine,
                    const_cast<float*>(data));
    };
    const memory a = matrix(g.m, g.k, g.trans_a, g.a);
    const memory b = matrix(g.k, g.n, g.trans_b, g.b);
    const memory c = matrix(g.m, g.n, false, g.c);
    const dnnl::matmul product(
        dnnl::matmul::primitive_desc(engine, a.get_desc(), b.get_desc(), c.get_desc()));
    const std::unordered_map<int, memory> arguments{{DNNL_ARG_SRC, a},
                                                    {DNNL_ARG_WEIGHTS, b},
                                                    { DNNL_ARG_DST,
                                                      c }};
    return loop_of([engine, stream = dnnl::stream(engine), product, arguments] {
      product.execute(stream, arguments);
    });
  }
#else
  static void gemm(const Gemm<float>& g) {
    dnnl_sgemm(g.trans_a ? 'T' : 'N', g.trans_b ? 'T' : 'N', g.m, g.n, g.k, 1, g.a, g.lda, g.b,
               g.ldb, 0, g.c, g.ldc);
  }
#endif
};

inline std::string describe_peer() {
  return "oneDNN " + std::to_string(dnnl::version()->major) + "." +
         std::to_string(dnnl::version()->minor);
}

}  // namespace bench
