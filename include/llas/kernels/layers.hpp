/// @file
/// The row kernels of layer normalisation and attention.
#pragma once

#include "llas/kernels/softmax.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/layers.inl"
#include "llas/kernels/for_each_isa.inl"
