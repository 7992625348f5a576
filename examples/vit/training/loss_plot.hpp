/// @file
/// A picture of a run's losses.
#pragma once

#include <string>

#include "vit/training/history.hpp"

namespace vit {

/// An SVG file with the training loss and, if there is one, the held-out loss, over the epochs.
std::string plot_losses(const History& history);

}  // namespace vit
