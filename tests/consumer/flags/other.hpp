// What the file with other compiler flags does.
#pragma once

#include <llas/llas.hpp>

llas::PackedMatrix<float> packed_elsewhere(const llas::Tensor<float>& b);

/// exp, sin, erf and layer_norm of `x`, stacked.
llas::Tensor<float> functions_elsewhere(const llas::Tensor<float>& x);
