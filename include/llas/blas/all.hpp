/// @file
/// Every BLAS routine.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/gemm_int8.hpp"
#include "llas/blas/level1_reductions.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/blas/level2.hpp"
#include "llas/blas/packed_matrix.hpp"
#include "llas/blas/packed_weights.hpp"
#include "llas/blas/symm.hpp"
#include "llas/blas/syrk.hpp"
#include "llas/blas/triangular.hpp"
