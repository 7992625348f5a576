/// @file
/// Modules, losses and optimisers. Nothing needs to be linked; saving is in train/checkpoint.hpp.
#pragma once

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/autograd.hpp"
#include "llas/train/attention.hpp"
#include "llas/train/batches.hpp"
#include "llas/train/conv.hpp"
#include "llas/train/dropout.hpp"
#include "llas/train/linear.hpp"
#include "llas/train/losses.hpp"
#include "llas/train/norms.hpp"
#include "llas/train/optimizers.hpp"
#include "llas/train/schedules.hpp"

LLAS_END_QUIET
