/// @file
/// BLAS routines, tensors and layers. linalg.hpp, fft.hpp, autograd.hpp, train.hpp and the headers
/// in io/ and interop/ are included on their own.
#pragma once

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/blas/all.hpp"
#include "llas/nn/all.hpp"
#include "llas/ops/all.hpp"
#include "llas/quant/all.hpp"
#include "llas/version.hpp"

LLAS_END_QUIET
