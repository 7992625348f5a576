/// @file
/// Linear algebra on tensors, in namespace llas::linalg. Nothing needs to be linked.
#pragma once

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/linalg/eigen.hpp"
#include "llas/linalg/factorizations.hpp"
#include "llas/linalg/functions.hpp"
#include "llas/linalg/least_squares.hpp"
#include "llas/linalg/norm.hpp"
#include "llas/linalg/orthogonal.hpp"
#include "llas/linalg/solve.hpp"
#include "llas/ops/all.hpp"

#define LLAS_HAS_LINALG
#ifdef LLAS_HAS_AUTOGRAD
#include "llas/autograd/linalg.hpp"
#endif

LLAS_END_QUIET
