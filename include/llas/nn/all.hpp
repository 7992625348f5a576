/// @file
/// Every neural-network layer.
#pragma once

#include "llas/nn/activations.hpp"
#include "llas/nn/attention.hpp"
#include "llas/nn/batch_norm.hpp"
#include "llas/nn/conv.hpp"
#include "llas/nn/conv_int8.hpp"
#include "llas/nn/layer_norm.hpp"
#include "llas/nn/linear.hpp"
#include "llas/nn/patch_embedding.hpp"
#include "llas/nn/pool.hpp"
#include "llas/nn/quantization.hpp"
#include "llas/nn/resize.hpp"
#include "llas/nn/rotary.hpp"
