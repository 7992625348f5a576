/// @file
/// Discrete Fourier transforms of any length, in namespace llas::fft. Nothing needs to be linked.
#pragma once

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/fft/frequencies.hpp"
#include "llas/fft/transforms.hpp"
#include "llas/ops/all.hpp"

LLAS_END_QUIET
