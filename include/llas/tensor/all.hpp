/// @file
/// Tensors and everything that computes with them.
#pragma once

#include "llas/tensor/tensor.hpp"
