// A few rows at a time: the columns that all of them store go through vectors, and the ragged ends
// one element at a time.

template <Pass Kind, int Rows, class T>
struct RowGroup {
  const T* rows[Rows];
  Range cols[Rows];
  Range shared;
  T dots[Rows]{};
  T factors[Rows]{};

  LLAS_INLINE RowGroup(const BandRef<const T>& a, Index first) {
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      rows[i] = a.row(first + i);
      cols[i] = a.cols_of(first + i);
    }
    shared = {cols[Rows - 1].begin, at_least(cols[0].end, cols[Rows - 1].begin)};
  }

  LLAS_INLINE void sweep_shared(const T* x, T* sums) {
    ProductSum<T> products[Rows];
    Vec<T> spread[Rows];
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      products[i] = ProductSum<T>::from(Vec<T>{});
      spread[i] = broadcast(factors[i]);
    }
    Index col = shared.begin;
    for (; col + lanes<T> <= shared.end; col += lanes<T>)
      sweep_vector<false>(col, x, products, spread, sums);
    if (col < shared.end) sweep_vector<true>(col, x, products, spread, sums);
    LLAS_UNROLL
    for (int i = 0; i < Rows && Kind != Pass::sums; ++i)
      dots[i] = sum_lanes<T>(products[i].value());
  }

  LLAS_INLINE void sweep_ends(int i, const T* x, T* sums) {
    if constexpr (Rows > 1) {
      sweep_elements(i, {cols[i].begin, at_most(cols[i].end, shared.begin)}, x, sums);
      sweep_elements(i, {shared.end, cols[i].end}, x, sums);
    }
  }

 private:
  template <bool Partial>
  LLAS_INLINE Vec<T> load_at(const T* from, Index col) const {
    return Partial ? load_first(from + col, shared.end - col) : load(from + col);
  }

  template <bool Partial>
  LLAS_INLINE void sweep_vector(Index col, const T* x, ProductSum<T>* products,
                                const Vec<T>* spread, T* sums) const {
    const Vec<T> xs = Kind != Pass::sums ? load_at<Partial>(x, col) : Vec<T>{};
    auto sum = ProductSum<T>::from(Kind != Pass::dots ? load_at<Partial>(sums, col) : Vec<T>{});
    LLAS_UNROLL
    for (int i = 0; i < Rows; ++i) {
      Vec<T> a = load_at<Partial>(rows[i], col);
      if constexpr (Kind == Pass::both || Complex<T>) a = in_register<T>(a);
      if constexpr (Kind != Pass::sums) products[i].add(xs, a);
      if constexpr (Kind != Pass::dots) sum.add(spread[i], a);
    }
    if constexpr (Kind != Pass::dots)
      Partial ? store_first(sums + col, sum.value(), shared.end - col)
              : store(sums + col, sum.value());
  }

  LLAS_INLINE void sweep_elements(int i, Range run, const T* x, T* sums) {
    for (Index col = run.begin; col < run.end; ++col) {
      const T a = rows[i][col];
      if constexpr (Kind != Pass::sums) dots[i] += times(a, x[col]);
      if constexpr (Kind != Pass::dots) sums[col] += times(factors[i], a);
    }
  }
};

template <Pass Kind, int Rows, class T>
LLAS_INLINE void sweep_group(const Sweep<T>& sweep, Index first) {
  RowGroup<Kind, Rows, T> group(sweep.a, first);
  LLAS_UNROLL
  for (int i = 0; i < Rows && Kind != Pass::dots; ++i) group.factors[i] = sweep.factors[first + i];
  group.sweep_shared(sweep.x, sweep.sums);
  LLAS_UNROLL
  for (int i = 0; i < Rows; ++i) {
    group.sweep_ends(i, sweep.x, sweep.sums);
    if constexpr (Kind != Pass::sums) sweep.dots[first + i] = group.dots[i];
  }
}

template <Pass Kind, class T>
void sweep_rows(const Sweep<T>& shared, Range rows) {
  const Sweep<T> sweep = shared;  // so that the stores cannot force it to be read again
  Index row = rows.begin;
  for (; row + swept_rows <= rows.end; row += swept_rows) sweep_group<Kind, swept_rows>(sweep, row);
  for (; row < rows.end; ++row) sweep_group<Kind, 1>(sweep, row);
}

/// Substitution for a few unknowns: with dots, each takes what the known ones add to its row, and
/// with sums, it takes its own part out of the rows to come.
template <Pass Kind, bool Forward, int Rows, class T>
LLAS_INLINE void solve_group(const BandRef<const T>& strict, bool unit_diagonal, T* x,
                             Index first) {
  RowGroup<Kind, Rows, T> group(strict, first);
  if constexpr (Kind == Pass::dots) group.sweep_shared(x, x);
  LLAS_UNROLL
  for (int step = 0; step < Rows; ++step) {
    const int i = Forward ? step : Rows - 1 - step;
    if constexpr (Kind == Pass::dots) group.sweep_ends(i, x, x);
    T value = Kind == Pass::dots ? x[first + i] - group.dots[i] : x[first + i];
    if (!unit_diagonal) value = quotient(value, group.rows[i][first + i]);
    x[first + i] = value;
    group.factors[i] = -value;
    if constexpr (Kind == Pass::sums) group.sweep_ends(i, x, x);
  }
  if constexpr (Kind == Pass::sums) group.sweep_shared(x, x);
}

/// x = S⁻¹·x with dots, or S⁻ᵀ·x with sums, for a triangular S. `Forward` says that the first
/// unknown depends on no other.
template <Pass Kind, bool Forward, class T>
void solve_rows(const BandRef<const T>& a, bool unit_diagonal, T* x) {
  const BandRef<const T> strict = a.without_diagonal();
  const Index n = strict.rows;
  // The rows that fill no group are the shortest.
  const Index single = n % swept_rows;
  const Index single_from = Kind == Pass::dots ? 0 : n - single;
  for (Index done = 0; done < n;) {
    if (done >= single_from && done < single_from + single) {
      solve_group<Kind, Forward, 1>(strict, unit_diagonal, x, Forward ? done : n - 1 - done);
      ++done;
    } else {
      solve_group<Kind, Forward, swept_rows>(strict, unit_diagonal, x,
                                             Forward ? done : n - swept_rows - done);
      done += swept_rows;
    }
  }
}

/// Adds a multiple of `term.across` to each of the rows.
template <class T>
void add_outer_product(const BandRef<T>& shared, const OuterTerm<T>& shared_term, Range rows) {
  const BandRef<T> a = shared;  // so that the stores cannot force them to be read again
  const OuterTerm<T> term = shared_term;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Range cols = a.cols_of(i);
    update_run<Update::add>(cols.size(), const_cast<T*>(term.across) + cols.begin,
                            a.row(i) + cols.begin, times(term.alpha, term.down.value(i)), T{});
  }
}
