/// @file
/// The tensor and every operation on it.
#pragma once

#include "llas/ops/arrange/join.hpp"
#include "llas/ops/elementwise/arithmetic.hpp"
#include "llas/ops/elementwise/compare.hpp"
#include "llas/ops/elementwise/complex.hpp"
#include "llas/ops/elementwise/division.hpp"
#include "llas/ops/elementwise/map.hpp"
#include "llas/ops/elementwise/math.hpp"
#include "llas/ops/make/make.hpp"
#include "llas/ops/make/random.hpp"
#include "llas/ops/make/ranges.hpp"
#include "llas/ops/order/sort.hpp"
#include "llas/ops/print.hpp"
#include "llas/ops/products/einsum.hpp"
#include "llas/ops/products/matmul.hpp"
#include "llas/ops/reduce/distance.hpp"
#include "llas/ops/reduce/reduce.hpp"
#include "llas/ops/reduce/scan.hpp"
#include "llas/ops/reduce/softmax.hpp"
#include "llas/tensor/pool.hpp"
#include "llas/tensor/tensor.hpp"
