/// @file
/// Every BLAS routine.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/level1_reductions.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/blas/level2.hpp"
#include "llas/blas/symm.hpp"
#include "llas/blas/syrk.hpp"
#include "llas/blas/triangular.hpp"
#include "llas/gemm/packed_matrix.hpp"
