/// @file
/// The memory that a pass through the model reuses.
#pragma once

#include "vit/checkpoint.hpp"
#include "vit/profile.hpp"

namespace vit {

/// One caller's activations. They are kept, so that a warm pass allocates nothing large.
struct Workspace {
  Tensor tokens;
  Tensor normed;
  Tensor queries;
  Tensor keys;
  Tensor values;
  Tensor hidden;
  Tensor gates;
  Profile profile;
};

}  // namespace vit
