/// @file
/// Every BLAS routine.
#pragma once

#include "llas/blas/gemm.hpp"
#include "llas/blas/packed_matrix.hpp"
