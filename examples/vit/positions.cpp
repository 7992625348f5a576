#include "vit/positions.hpp"

namespace vit {
namespace {

llas::nn::ResizeOptions resize_options(PositionResizing method, Index from, Index to) {
  llas::nn::ResizeOptions options{.filter = llas::nn::Filter::cubic};
  if (method == PositionResizing::antialiased) {
    options.cubic_a = -0.5;
    options.widening = std::max(static_cast<double>(from) / static_cast<double>(to), 1.0);
    options.exclude_outside = true;
  }
  return options;
}

}  // namespace

bool needs_resized_positions(const Checkpoint& checkpoint) {
  const Architecture& model = checkpoint.architecture;
  return model.grid(checkpoint.preprocessing.output) != model.grid(model.trained_size);
}

Tensor fit_positions(const Checkpoint& checkpoint, const Tensor& positions) {
  if (!needs_resized_positions(checkpoint)) return positions;
  const Architecture& model = checkpoint.architecture;
  const Shape from = model.grid(model.trained_size);
  const Shape to = model.grid(checkpoint.preprocessing.output);
  if (model.position_resizing == PositionResizing::none || from.numel() == 0 || to.numel() == 0) {
    checkpoint.refuse("its preprocessing gives " + to_string(checkpoint.preprocessing.output) +
                      " pixels, which its positions do not fit");
  }
  Tensor grid = positions.reshape({from[0], from[1], positions.shape(1)});
  for (const int axis : {0, 1}) {
    grid = llas::nn::resize(grid, axis, to[axis],
                            resize_options(model.position_resizing, from[axis], to[axis]));
  }
  return grid.flatten(0, 1);
}

}  // namespace vit
