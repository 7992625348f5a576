// A strip of rows at a time: what lies left of the diagonal is a gemm tile, and the strip's own
// triangle is done in registers.

template <TriangularOp Op, int Rows, class T>
void apply_corner(const TriangularPanel<T>& panel, Index first) {
  const MatrixRef<const T> lower = panel.lower.block({first, first + Rows}, {first, first + Rows});
  const Index stride = panel.row_stride;
  const bool unit_diagonal = panel.unit_diagonal;
  T* const end = panel.x + first * stride + panel.width;
  for (T* x = end - panel.width; x < end; x += lanes<T>) {
    Vec<T> rows[Rows];  // inputs when multiplying, results when solving
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      Vec<T> value = load(x + i * stride);
      if constexpr (Op == TriangularOp::multiply) {
        rows[i] = value;
        if (!unit_diagonal) value = static_cast<Vec<T>>(lower(i, i) * value);
        LLAS_UNROLL
        for (int j = 0; j < i; ++j) value = fma(broadcast(lower(i, j)), rows[j], value);
      } else {
        LLAS_UNROLL
        for (int j = 0; j < i; ++j) value = fma(broadcast(-lower(i, j)), rows[j], value);
        if (!unit_diagonal) value = value / broadcast(lower(i, i));
        rows[i] = value;
      }
      store(x + i * stride, value);
    }
  }
}

template <TriangularOp Op, class T, int Rows = strip_rows<T>>
LLAS_INLINE void apply_corner_of(Index height, const TriangularPanel<T>& panel, Index first) {
  if constexpr (Rows > 1) {
    if (height < Rows) return apply_corner_of<Op, T, Rows - 1>(height, panel, first);
  }
  apply_corner<Op, Rows>(panel, first);
}

template <TriangularOp Op, class T>
void apply_triangle(const TriangularPanel<T>& panel) {
  constexpr bool solves = Op == TriangularOp::solve;
  const Index stride = panel.row_stride;
  const Index order = panel.lower.rows;
  const Index strips = ceil_div(order, strip_rows<T>);
  for (Index step = 0; step < strips; ++step) {
    // Solving needs the new rows above a strip, and multiplying the old ones. The low strip is the
    // top one, which has no tile.
    const Index end = order - (solves ? strips - 1 - step : step) * strip_rows<T>;
    const Index height = at_most(end, strip_rows<T>);
    const Index first = end - height;
    if constexpr (!solves) apply_corner_of<Op>(height, panel, first);
    if (first > 0) {
      multiply_rows<MultiplyAdd<T>, T>(
          {strips_of(panel.lower), as_bytes(panel.x), stride * bytes_of<T>, panel.x, stride, first,
           panel.width, static_cast<T>(solves ? -1 : 1), T{1}},
          first, height);
    }
    if constexpr (solves) apply_corner_of<Op>(height, panel, first);
  }
}
