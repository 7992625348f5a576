// The rate of nothing but multiply-adds: the ceiling for any gemm.
#pragma once

#include "llas/core/types.hpp"

namespace bench {

/// Operations a second with the instruction set that llas uses, on `threads` threads at once.
template <llas::Real T>
double measure_peak(int threads);

}  // namespace bench
