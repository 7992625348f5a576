/// @file
/// The derivatives of the activations, and of attention's softmax.
#pragma once

#include "llas/core/detail/matrix_ref.hpp"
#include "llas/kernels/math/activation.hpp"
#include "llas/kernels/nn/layers.hpp"

#define LLAS_KERNEL_SOURCE "llas/kernels/train/slopes.inl"
#include "llas/simd/for_each_isa.inl"
