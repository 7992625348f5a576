/// @file
/// Products in reduced precision, and the stored forms of weights.
#pragma once

#include "llas/quant/gemm_int8.hpp"
#include "llas/quant/low_bit_weights.hpp"
#include "llas/quant/packed_weights.hpp"
