/// @file
/// Every BLAS routine.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/level1_reductions.hpp"
#include "llas/blas/level1_updates.hpp"
#include "llas/blas/level2_products.hpp"
#include "llas/blas/level2_triangular.hpp"
#include "llas/blas/level2_updates.hpp"
#include "llas/blas/rotations.hpp"
#include "llas/blas/symm.hpp"
#include "llas/blas/syrk.hpp"
#include "llas/blas/trmm.hpp"
#include "llas/gemm/packed_matrix.hpp"
