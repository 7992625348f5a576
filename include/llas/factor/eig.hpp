/// @file
/// Eigenvalues and eigenvectors of any square matrix, from its Schur form.
#pragma once

#include "llas/factor/balance.hpp"
#include "llas/factor/schur.hpp"

namespace llas::detail {

/// The eigenvectors of a Schur form, by substitution in blocks of rows. For a real matrix, the two
/// columns of a conjugate pair hold the real and the imaginary parts of the first one's vector.
template <class T>
class SchurVectors {
 public:
  using R = RealOf<T>;
  using Value = ComplexOf<T>;

  SchurVectors(const SchurForm<T>& form, R norm, const Value* values, const Dense<T>& x)
      : form_(form),
        t_(form.h),
        values_(values),
        x_(x),
        floor_(norm * epsilon<T> * epsilon<T> + std::numeric_limits<R>::min()) {
    const Index n = t_.rows;
    x.set_identity();
    for (Index end = n; end > 0;) {
      Index begin = at_least(end - 24, 0);
      if (begin > 0 && form.block_from(begin - 1) == 2) --begin;
      const double work = static_cast<double>(n - begin) * 300;
      parallel_ranges(n - begin, 1, threads_for(work, tuning().grain.scalar_elements),
                      [&](Range share) {
                        for (Index k = begin + share.begin; k < begin + share.end; ++k) {
                          if (form.block_before(k + 1) == 1) substitute(k, {begin, end});
                        }
                      });
      multiply_into<T>(t_.block({0, begin}, {begin, end}), x.block({begin, end}, {begin, n}),
                       x.block({0, begin}, {begin, n}), -1, 1);
      end = begin;
    }
  }

  /// Element i of a vector that takes `parts` columns from k on.
  static Value element(const MatrixRef<T>& x, Index i, Index k, Index parts) {
    return parts == 1 ? Value{x(i, k)} : Value{real_part(x(i, k)), real_part(x(i, k + 1))};
  }

 private:
  void set(Index i, Index k, Index parts, Value value) const {
    x_(i, k) = as_element<T>(value);
    if (parts == 2) x_(i, k + 1) = value.imag();
  }

  /// Finds the elements `rows` of the vector at k.
  void substitute(Index k, Range rows) const {
    const Index parts = form_.block_from(k);
    const auto pass_upward = [&](Range known) {
      for (Index col = k; col < k + parts; ++col) {
        for (Index j = known.begin; j < known.end; ++j) {
          const T factor = x_(j, col);
          for (Index i = rows.begin; i < known.begin; ++i) x_(i, col) -= times(t_(i, j), factor);
        }
      }
    };
    if (k < rows.end) {
      if (parts == 2) start_pair(k);
      pass_upward({k, k + parts});
    }
    const Value value = values_[k];
    const R floor = std::max(floor_, epsilon<T> * taxicab_size(value));
    for (Index end = at_most(k, rows.end); end > rows.begin;) {
      const Index order = form_.block_before(end);
      const Index i = end - order;
      Value system[6];
      Value* const solution = system + order * order;
      for (Index at = 0; at < order * order; ++at) system[at] = t_(i + (at & 1), i + at / 2);
      for (Index at = 0; at < order; ++at) {
        system[3 * at] -= value;
        solution[at] = element(x_, i + at, k, parts);
      }
      solve_tiny<Value>({system, order, order + 1, 1, order}, floor);
      for (Index at = 0; at < order; ++at) set(i + at, k, parts, solution[at]);
      // A vector may grow by 1 / floor with each row, so it is scaled back long before it
      // overflows.
      if (const R size = taxicab_size(solution[0]) + taxicab_size(solution[order - 1]);
          size > safe_size<R>)
        scale_run(&x_(0, k), parts * x_.col_stride, 1 / size);
      pass_upward({i, end});
      end = i;
    }
  }

  /// The eigenvector of a 2 × 2 block, from the larger of its rows.
  void start_pair(Index k) const {
    const bool from_first = taxicab_size(t_(k, k + 1)) >= taxicab_size(t_(k + 1, k));
    const Value offset = PairOffsets<T>(t_, k).farther;
    const Value first = from_first ? Value{t_(k, k + 1)} : offset;
    const Value second = from_first ? -conj(offset) : Value{t_(k + 1, k)};
    const R size = taxicab_size(first) + taxicab_size(second);
    set(k, k, 2, first / size);
    set(k + 1, k, 2, second / size);
  }

  SchurForm<T> form_;
  MatrixRef<T> t_;
  const Value* values_;
  MatrixRef<T> x_;
  R floor_;
};

/// Z becomes the eigenvectors of A, laid out as those of the Schur form are.
template <class T>
void turn_into_eigenvectors(const SchurForm<T>& form, RealOf<T> norm, const ComplexOf<T>* values) {
  const Index n = form.h.rows;
  const Dense<T> x(n, n);
  SchurVectors<T>(form, norm, values, x);
  // X is triangular but for its pairs, so Z becomes Z·X from the right, in place.
  for (Index end = n; end > 0;) {
    Index begin = at_least(end - 192, 0);
    if (begin > 0 && form.block_from(begin - 1) == 2) --begin;
    const Dense<T> part(n, end - begin);
    multiply_into<T>(form.z.col_block({0, end}), x.block({0, end}, {begin, end}), part);
    copy_matrix<T>(part, form.z.col_block({begin, end}));
    end = begin;
  }
}

/// Gives a vector length 1, and makes its largest element real.
template <ComplexOfReal T>
void normalize_eigenvector(Index n, T* x) {
  const Index largest = iamax(n, x, 1);
  const T phase = x[largest].imag() == 0 ? T{1} : conjugate(x[largest]) / modulus(x[largest]);
  const T factor = phase / nrm2(n, x, 1);
  for (Index i = 0; i < n; ++i) x[i] = times(x[i], factor);
  x[largest].imag(0);
}

/// `vectors` has no rows if they are not wanted.
template <class T>
Verdict solve_general(const ConstMatrix<T>& given, ComplexOf<T>* values,
                      const MatrixRef<ComplexOf<T>>& vectors) {
  using R = RealOf<T>;
  const Index n = given.rows;
  const Dense<T> h(given);
  const R scale = scale_into_range(h);
  if (scale != scale) return Verdict::not_finite;
  const Balance<T> balance(h);
  const Dense<T> z(vectors.rows, n);
  reduce_to_hessenberg(h, z);
  const SchurForm<T> form{h, z};
  if (!QrAlgorithm<T>(form).run()) return Verdict::no_convergence;
  form.write_eigenvalues({0, n}, values);

  if (vectors.rows > 0) {
    turn_into_eigenvectors(form, h.largest(), values);
    const Buffer<ComplexOf<T>> vector(n);
    for (Index k = 0; k < n; k += form.block_from(k)) {
      const Index parts = form.block_from(k);
      for (Index i = 0; i < n; ++i)
        vector[balance.place(i)] = SchurVectors<T>::element(z, i, k, parts) * balance.scale(i);
      normalize_eigenvector(n, vector.data());
      for (Index i = 0; i < n; ++i) {
        vectors(i, k + parts - 1) = conjugate(vector[i]);
        vectors(i, k) = vector[i];
      }
    }
  }
  for (Index i = 0; i < n; ++i) {
    values[i] /= scale;
    if (!__builtin_isfinite(taxicab_size(values[i] / R{2}))) return Verdict::overflow;
  }
  return Verdict::ok;
}

}  // namespace llas::detail
