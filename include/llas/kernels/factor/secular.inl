// Each loop may read and write up to a vector beyond its range, and ignores what it finds there.

/// The pole of `d` less λ, for a vector or a single number.
template <Spectrum Kind, class V>
LLAS_INLINE V pole_distance(V d, SecularPoint at) {
  if constexpr (Kind == Spectrum::eigenvalues) return (d - at.origin) - at.offset;
  return (d - at.origin) * (d + at.origin) - at.offset;
}

/// z / (pole - λ) from `j` on, and zeros from `end` on.
template <Spectrum Kind>
LLAS_INLINE Vec<double> secular_ratios(const double* d, const double* z, Index j, Index end,
                                       SecularPoint at) {
  const Vec<double> ratios = load(z + j) / pole_distance<Kind>(load(d + j), at);
  return j + lanes<double> <= end ? ratios : keep_first<double>(ratios, end - j, 0);
}

template <Spectrum Kind>
SecularSum sum_poles(const double* d, const double* z, Range poles, SecularPoint at) {
  Vec<double> value{};
  Vec<double> slope{};
  for (Index j = poles.begin; j < poles.end; j += lanes<double>) {
    const Vec<double> ratios = secular_ratios<Kind>(d, z, j, poles.end, at);
    value = fma(load(z + j), ratios, value);
    slope = fma(ratios, ratios, slope);
  }
  return {sum_lanes<double>(value), sum_lanes<double>(slope)};
}

/// Löwner's formula: the sizes of the z for which `roots` are exact.
template <Spectrum Kind>
void fit_weights(Index n, const double* d, const SecularPoint* roots, Range poles, double* sizes) {
  for (Index j = poles.begin; j < poles.end; j += lanes<double>) {
    const Vec<double> own = load(d + j);
    Vec<double> product = broadcast(1.0);
    for (Index i = 0; i < n; ++i) {
      const Vec<double> gap = pole_distance<Kind>(own, {d[i], 0});
      product *= pole_distance<Kind>(own, roots[i]) / (gap == 0 ? broadcast(1.0) : gap);
    }
    store(sizes + j, sqrt(abs<double>(product)));
  }
}

/// Writes z / (pole - root), scaled to length 1 with `extra` counted among its squares. Gives the
/// scale.
template <Spectrum Kind, Real R>
double write_secular_vector(Index n, const double* d, const double* z, SecularPoint root,
                            double extra, double* room, R* to) {
  Vec<double> squares{};
  for (Index j = 0; j < n; j += lanes<double>) {
    const Vec<double> ratios = secular_ratios<Kind>(d, z, j, n, root);
    store(room + j, ratios);
    squares = fma(ratios, ratios, squares);
  }
  const double scale = 1 / sqrt(broadcast(sum_lanes<double>(squares) + extra))[0];
  for (Index j = 0; j < n; j += lanes<double>) {
    const auto values =
        __builtin_convertvector(scale * load(room + j), Vector<R, lanes<double> * sizeof(R)>);
    __builtin_memcpy(to + j, &values, sizeof values);
  }
  return scale;
}
