// The optimisers' updates.

/// The moments of a weight without gradients decay into subnormal numbers, which are slow.
template <Real T>
LLAS_INLINE Vec<T> without_subnormals(Vec<T> moment) {
  return abs<T>(moment) < smallest_normal<T> ? Vec<T>{} : moment;
}

/// `velocities` is null without momentum.
template <Real T>
void sgd_update(Index n, SgdStep<T> step, const T* gradients, T* weights, T* velocities) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> weight = load_up_to(weights + i, count);
    Vec<T> direction = load_up_to(gradients + i, count) * step.clip;
    if (step.penalty != 0) direction += weight * step.penalty;
    if (velocities != nullptr) {
      const Vec<T> velocity = load_up_to(velocities + i, count) * step.momentum + direction;
      store_up_to(velocities + i, without_subnormals<T>(velocity), count);
      direction = step.nesterov ? direction + velocity * step.momentum : velocity;
    }
    store_up_to(weights + i, weight - direction * step.rate, count);
  }
}

template <Real T>
void adam_update(Index n, AdamStep<T> step, const T* gradients, T* weights, T* means, T* squares) {
  for (Index i = 0; i < n; i += lanes<T>) {
    const Index count = at_most(n - i, lanes<T>);
    const Vec<T> weight = load_up_to(weights + i, count);
    Vec<T> gradient = load_up_to(gradients + i, count) * step.clip;
    if (step.penalty != 0) gradient += weight * step.penalty;
    Vec<T> mean = load_up_to(means + i, count);
    Vec<T> square = load_up_to(squares + i, count);
    mean += (gradient - mean) * step.mean_share;
    square += (gradient * gradient - square) * step.square_share;
    store_up_to(means + i, without_subnormals<T>(mean), count);
    store_up_to(squares + i, without_subnormals<T>(square), count);
    const Vec<T> size = sqrt(square) * step.root_correction + step.epsilon;
    store_up_to(weights + i, weight * step.shrink - mean * step.rate / size, count);
  }
}
