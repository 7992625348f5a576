/// @file
/// Gradients of computations on tensors. Nothing needs to be linked.
#pragma once

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/autograd/arrange.hpp"
#include "llas/autograd/custom.hpp"
#include "llas/autograd/grad.hpp"
#include "llas/autograd/gradcheck.hpp"
#include "llas/autograd/products.hpp"
#include "llas/llas.hpp"

// Whichever of this header and linalg.hpp comes second brings the rules that need both.
#define LLAS_HAS_AUTOGRAD
#ifdef LLAS_HAS_LINALG
#include "llas/autograd/linalg.hpp"
#endif

LLAS_END_QUIET
