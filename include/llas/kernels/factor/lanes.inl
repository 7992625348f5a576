// All lanes take the same steps, so masks stand in for branches.

/// One vector's worth of the matrices.
template <Real R>
struct LaneMatrices {
  Interleaved<R>& group;
  Index first;

  [[nodiscard]] LLAS_INLINE Vec<R> get(Index i, Index j) const {
    return load(group.a[j][i] + first);
  }
  LLAS_INLINE void set(Index i, Index j, Vec<R> value) const {
    store(group.a[j][i] + first, value);
  }
  [[nodiscard]] LLAS_INLINE R* value(Index j) const { return group.values[j] + first; }

  LLAS_INLINE void swap_where(Bits<R> mask, R* x, R* y) const {
    const Vec<R> old = load(x);
    store(x, mask ? load(y) : old);
    store(y, mask ? old : load(y));
  }
  LLAS_INLINE void swap_where(Bits<R> mask, Index i, Index j, Index other_i, Index other_j) const {
    swap_where(mask, group.a[j][i] + first, group.a[other_j][other_i] + first);
  }

  /// The power of two that takes `size` to between 1 and 2. It is not finite for 0.
  LLAS_INLINE static Vec<R> inverse_power(Vec<R> size) {
    return 1 / bit_cast<Vec<R>>(bit_cast<Bits<R>>(size) &
                                bit_cast<Bits<R>>(broadcast(std::numeric_limits<R>::infinity())));
  }

  /// Scales the matrices to a size near 1, gives them an identity beside them, and gives the
  /// factor.
  [[nodiscard]] LLAS_INLINE Vec<R> prepare(Index rows, Index n) const {
    Vec<R> largest{};
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < rows; ++i) largest = max(largest, abs<R>(get(i, j)));
    }
    const Vec<R> scale = inverse_power(largest);
    for (Index j = 0; j < n; ++j) {
      for (Index i = 0; i < rows; ++i) set(i, j, scale * get(i, j));
      for (Index i = 0; i < group.extra_cols; ++i) set(i, n + j, broadcast(static_cast<R>(i == j)));
    }
    return scale;
  }

  /// With `Mirrors`, the rows p and q follow the columns, but for the elements where they cross.
  template <bool Mirrors = false>
  LLAS_INLINE void rotate(Index rows, Index p, Index q, Vec<R> c, Vec<R> s) const {
    LLAS_UNROLL
    for (Index i = 0; i < most_lane_order; ++i) {
      if (i == rows) break;
      const Vec<R> x = in_register<R>(get(i, p));
      const Vec<R> y = in_register<R>(get(i, q));
      const Vec<R> new_x = fma(c, x, -s * y);
      const Vec<R> new_y = fma(s, x, c * y);
      set(i, p, new_x);
      set(i, q, new_y);
      if (Mirrors) set(p, i, new_x);
      if (Mirrors) set(q, i, new_y);
    }
  }

  /// Sorts the values, with `rows` rows of their columns and the columns beside.
  LLAS_INLINE void sort(Index rows, Index n, bool descends) const {
    for (Index end = 1; end < n; ++end) {
      for (Index j = end; j > 0; --j) {
        const Bits<R> mask =
            descends ? load(value(j - 1)) < load(value(j)) : load(value(j)) < load(value(j - 1));
        swap_where(mask, value(j - 1), value(j));
        for (Index i = 0; i < rows; ++i) swap_where(mask, i, j - 1, i, j);
        for (Index i = 0; i < group.extra_cols; ++i) swap_where(mask, i, n + j - 1, i, n + j);
      }
    }
  }

  /// `poison` is 0 unless something was not finite.
  LLAS_INLINE void doubt(Bits<R> mask, Vec<R> poison) const {
    store(group.doubts + first, mask ? broadcast(R{1}) : poison);
  }
};

/// Gaussian elimination with partial pivoting. The columns beside become the solution. Rows of very
/// different sizes would mislead it, so they are a reason for doubt, as a small pivot is.
template <Real R>
void solve_lanes(Interleaved<R>& group, R doubtful_pivot) {
  const Index n = group.rows;
  const Index width = n + group.extra_cols;
  for (Index first = 0; first < group.count; first += lanes<R>) {
    const LaneMatrices<R> a{group, first};
    Vec<R> largest{};
    Vec<R> least = broadcast(std::numeric_limits<R>::max());
    for (Index i = 0; i < n; ++i) {
      Vec<R> size{};
      for (Index j = 0; j < n; ++j) size = max(size, abs<R>(a.get(i, j)));
      largest = max(largest, size);
      least = min(least, size);
    }
    const Vec<R> scale = a.inverse_power(largest);
    for (Index j = 0; j < width; ++j) {
      for (Index i = 0; i < n; ++i) a.set(i, j, scale * a.get(i, j));
    }
    Bits<R> is_doubtful = least < largest / 256;
    for (Index k = 0; k < n; ++k) {
      for (Index i = k + 1; i < n; ++i) {
        const Bits<R> is_larger = abs<R>(a.get(i, k)) > abs<R>(a.get(k, k));
        for (Index j = k; j < width; ++j) a.swap_where(is_larger, k, j, i, j);
      }
      is_doubtful |= ~(abs<R>(a.get(k, k)) >= doubtful_pivot);
      const Vec<R> inverse = 1 / a.get(k, k);
      for (Index j = k + 1; j < width; ++j) {
        const Vec<R> factor = inverse * a.get(k, j);
        a.set(k, j, factor);
        for (Index i = k + 1; i < n; ++i) a.set(i, j, fma(-factor, a.get(i, k), a.get(i, j)));
      }
    }
    Vec<R> poison{};
    for (Index j = n; j < width; ++j) {
      for (Index k = n - 1; k >= 0; --k) {
        const Vec<R> known = a.get(k, j);
        poison = fma(known, Vec<R>{}, poison);
        for (Index i = 0; i < k; ++i) a.set(i, j, fma(-known, a.get(i, k), a.get(i, j)));
      }
    }
    a.doubt(is_doubtful, poison);
  }
}

/// The rotation that makes a symmetric 2 × 2 matrix diagonal, and what it moves from the first
/// element of the diagonal to the second.
template <Real R>
struct JacobiRotation {
  Vec<R> c;
  Vec<R> s;
  Vec<R> moved;

  LLAS_INLINE static JacobiRotation of(Vec<R> first, Vec<R> off, Vec<R> second) {
    const Vec<R> half_gap = (second - first) * R{0.5};
    const Vec<R> larger = abs<R>(half_gap) + sqrt(fma(half_gap, half_gap, off * off));
    const Vec<R> tangent = off == 0 ? off : off / (half_gap < 0 ? -larger : larger);
    const Vec<R> cosine = 1 / sqrt(fma(tangent, tangent, broadcast(R{1})));
    return {cosine, tangent * cosine, tangent * off};
  }
};

/// The pairs of a sweep, in rounds whose rotations touch different columns and so overlap in time.
struct PairRound {
  Index p[most_lane_order / 2];
  Index q[most_lane_order / 2];
  Index count = 0;

  LLAS_INLINE PairRound(Index n, Index round) {
    for (Index i = 0; i < n; ++i) {
      const Index partner = round >= i ? round - i : round - i + n;
      if (partner <= i) continue;
      p[count] = i;
      q[count++] = partner;
    }
  }
};

inline constexpr int most_jacobi_sweeps = 12;

/// Jacobi's method (1846) for symmetric matrices. The columns beside, if any, become the vectors.
template <Real R>
void diagonalize_lanes(Interleaved<R>& group) {
  constexpr R negligible = std::numeric_limits<R>::epsilon() / 4;
  const Index n = group.rows;
  for (Index first = 0; first < group.count; first += lanes<R>) {
    const LaneMatrices<R> a{group, first};
    const Vec<R> scale = a.prepare(n, n);
    Vec<R> off{};
    Vec<R> poison{};
    for (int sweep = 0; sweep <= most_jacobi_sweeps; ++sweep) {
      off = Vec<R>{};
      for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < j; ++i) {
          off = max(abs<R>(a.get(i, j)), off);
          poison = fma(a.get(i, j), Vec<R>{}, poison);
        }
      }
      if (sweep == most_jacobi_sweeps || !(max_lane<R>(off) > negligible)) break;
      for (Index round = 0; round < n; ++round) {
        const PairRound pairs(n, round);
        JacobiRotation<R> rotations[most_lane_order / 2];
        for (Index k = 0; k < pairs.count; ++k) {
          const Index p = pairs.p[k];
          const Index q = pairs.q[k];
          const Vec<R> beside = abs<R>(a.get(p, q)) > negligible / 16 ? a.get(p, q) : Vec<R>{};
          rotations[k] = JacobiRotation<R>::of(a.get(p, p), beside, a.get(q, q));
        }
        for (Index k = 0; k < pairs.count; ++k) {
          const Index p = pairs.p[k];
          const Index q = pairs.q[k];
          const auto [c, s, moved] = rotations[k];
          const Vec<R> at_p = a.get(p, p) - moved;
          const Vec<R> at_q = a.get(q, q) + moved;
          a.template rotate<true>(n, p, q, c, s);
          a.set(p, p, at_p);
          a.set(q, q, at_q);
          a.set(p, q, Vec<R>{});
          a.set(q, p, Vec<R>{});
          a.rotate(group.extra_cols, n + p, n + q, c, s);
        }
      }
    }
    for (Index j = 0; j < n; ++j) {
      store(a.value(j), a.get(j, j) / scale);
      poison = fma(load(a.value(j)), Vec<R>{}, poison);
    }
    a.sort(0, n, false);
    a.doubt(off > negligible, poison);
  }
}

/// Hestenes's one-sided form of it (1958), for matrices that are not wide. They become U, and the
/// columns beside, if any, become V.
template <Real R>
void orthogonalize_lanes(Interleaved<R>& group) {
  constexpr R epsilon = std::numeric_limits<R>::epsilon();
  const Index m = group.rows;
  const Index n = group.cols;
  for (Index first = 0; first < group.count; first += lanes<R>) {
    const LaneMatrices<R> a{group, first};
    const Vec<R> scale = a.prepare(m, n);
    Vec<R> unsettled = broadcast(R{1});
    for (int sweep = 0; sweep < most_jacobi_sweeps && max_lane<R>(unsettled) > 0; ++sweep) {
      unsettled = Vec<R>{};
      for (Index round = 0; round < n; ++round) {
        const PairRound pairs(n, round);
        JacobiRotation<R> rotations[most_lane_order / 2];
        bool turns[most_lane_order / 2];
        for (Index k = 0; k < pairs.count; ++k) {
          Vec<R> pp{};
          Vec<R> pq{};
          Vec<R> qq{};
          for (Index i = 0; i < m; ++i) {
            const Vec<R> x = a.get(i, pairs.p[k]);
            const Vec<R> y = a.get(i, pairs.q[k]);
            pp = fma(x, x, pp);
            pq = fma(x, y, pq);
            qq = fma(y, y, qq);
          }
          const Bits<R> is_oblique =
              (pq * pq > 2 * epsilon * epsilon * pp * qq) & (min(pp, qq) > epsilon * epsilon / 4);
          pq = is_oblique ? pq : Vec<R>{};
          turns[k] = max_lane<R>(abs<R>(pq)) > 0;
          unsettled = max(unsettled, abs<R>(pq));
          if (turns[k]) rotations[k] = JacobiRotation<R>::of(pp, pq, qq);
        }
        for (Index k = 0; k < pairs.count; ++k) {
          if (!turns[k]) continue;
          a.rotate(m, pairs.p[k], pairs.q[k], rotations[k].c, rotations[k].s);
          a.rotate(group.extra_cols, n + pairs.p[k], n + pairs.q[k], rotations[k].c,
                   rotations[k].s);
        }
      }
    }
    Bits<R> is_doubtful = unsettled > 0;
    Vec<R> poison{};
    for (Index j = 0; j < n; ++j) {
      Vec<R> squares{};
      for (Index i = 0; i < m; ++i) squares = fma(a.get(i, j), a.get(i, j), squares);
      is_doubtful |= squares <= epsilon * epsilon;  // such a column has no direction to speak of
      const Vec<R> length = sqrt(squares);
      const Vec<R> inverse = 1 / length;
      for (Index i = 0; i < m; ++i) a.set(i, j, inverse * a.get(i, j));
      store(a.value(j), length / scale);
      poison = fma(load(a.value(j)), Vec<R>{}, poison);
    }
    a.sort(group.extra_cols > 0 ? m : 0, n, true);
    a.doubt(is_doubtful, poison);
  }
}
