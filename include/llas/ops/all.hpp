/// @file
/// The tensor and every operation on it.
#pragma once

#include "llas/ops/arithmetic.hpp"
#include "llas/ops/arrange.hpp"
#include "llas/ops/compare.hpp"
#include "llas/ops/complex.hpp"
#include "llas/ops/cumsum.hpp"
#include "llas/ops/distance.hpp"
#include "llas/ops/division.hpp"
#include "llas/ops/einsum.hpp"
#include "llas/ops/make.hpp"
#include "llas/ops/map.hpp"
#include "llas/ops/math.hpp"
#include "llas/ops/matmul.hpp"
#include "llas/ops/print.hpp"
#include "llas/ops/random.hpp"
#include "llas/ops/ranges.hpp"
#include "llas/ops/reduce.hpp"
#include "llas/ops/softmax.hpp"
#include "llas/ops/sort.hpp"
#include "llas/tensor/pool.hpp"
#include "llas/tensor/tensor.hpp"
