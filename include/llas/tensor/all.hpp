/// @file
/// The tensor and every operation on it.
#pragma once

#include "llas/tensor/arithmetic.hpp"
#include "llas/tensor/arrange.hpp"
#include "llas/tensor/compare.hpp"
#include "llas/tensor/cumsum.hpp"
#include "llas/tensor/distance.hpp"
#include "llas/tensor/division.hpp"
#include "llas/tensor/einsum.hpp"
#include "llas/tensor/make.hpp"
#include "llas/tensor/map.hpp"
#include "llas/tensor/math.hpp"
#include "llas/tensor/matmul.hpp"
#include "llas/tensor/pool.hpp"
#include "llas/tensor/print.hpp"
#include "llas/tensor/random.hpp"
#include "llas/tensor/ranges.hpp"
#include "llas/tensor/reduce.hpp"
#include "llas/tensor/softmax.hpp"
#include "llas/tensor/sort.hpp"
#include "llas/tensor/tensor.hpp"
