/// @file
/// The QR algorithm, which takes a Hessenberg matrix to Schur form. Large blocks deflate early as
/// in Braman, Byers and Mathias, "The multishift QR algorithm, part II" (2002).
#pragma once

#include <algorithm>

#include "llas/factor/bulge_chase.hpp"
#include "llas/factor/reductions.hpp"

namespace llas::detail {

template <class T>
class QrAlgorithm {
 public:
  using R = RealOf<T>;
  using Shift = ComplexOf<T>;

  explicit QrAlgorithm(const SchurForm<T>& form) : form_(form), h_(form.h) {}

  /// Gives false if it does not converge.
  [[nodiscard]] bool run() const {
    constexpr Index patience = 25;
    constexpr Index most_stalls = 300;
    Index stalls = 0;  // the sweeps since the last deflation
    for (Index end = h_.rows; end > 0;) {
      const ActiveBlock<T> block{form_,
                                 last_block(end, stalls < patience ? tiny : rounding_noise())};
      const Index size = block.active.size();
      if (size <= 2) {
        if (size == 2) form_.settle_pair(block.active.begin);
        end -= size;
        stalls = 0;
      } else if (++stalls > most_stalls) {
        return false;
      } else if (size >= least_for_chain) {
        sweep_with_chain(block, stalls);
      } else if (form_.z.rows < 2 * least_for_chain || stalls > 1) {
        sweep_with_pair(block, stalls);
      } else {
        deflate_early(block, size, nullptr);  // solves it apart, and leaves the rest to gemm
      }
    }
    return true;
  }

 private:
  static constexpr Index least_for_chain = 80;
  static constexpr R tiny = std::numeric_limits<R>::min() / epsilon<T>;

  /// The test of Ahues and Tisseur (1997), which spares small eigenvalues beside large ones.
  [[nodiscard]] bool is_negligible(Index k, R floor) const {
    const R below = taxicab_size(h_(k, k - 1));
    if (below <= floor) return true;
    R beside = taxicab_size(h_(k - 1, k - 1)) + taxicab_size(h_(k, k));
    if (beside == 0)
      beside = (k > 1 ? taxicab_size(h_(k - 1, k - 2)) : 0) +
               (k + 1 < h_.rows ? taxicab_size(h_(k + 1, k)) : 0);
    if (below > epsilon<T> * beside) return false;
    const R above = taxicab_size(h_(k - 1, k));
    const R last = taxicab_size(h_(k, k));
    const R gap = taxicab_size(h_(k - 1, k - 1) - h_(k, k));
    const R less_off = std::min(below, above);
    const R more_off = std::max(below, above);
    const R less_on = std::min(last, gap);
    const R more_on = std::max(last, gap);
    const R size = more_off + more_on;
    return less_off * (more_off / size) <= std::max(tiny, epsilon<T> * less_on * (more_on / size));
  }

  /// A matrix of low rank leaves blocks of rounding errors that fall steeply toward underflow,
  /// where sweeps make no headway. To drop an element of this size costs no more than a sweep's
  /// errors.
  [[nodiscard]] R rounding_noise() const {
    R largest = 0;
    for (Index j = 0; j < h_.cols; ++j)
      largest = std::max(largest, amax(parts_of<T> * h_.rows, as_parts(&h_(0, j)), 1));
    return epsilon<T> * largest + tiny;
  }

  [[nodiscard]] Range last_block(Index end, R floor) const {
    Index k = end - 1;
    while (k > 0 && !is_negligible(k, floor)) --k;
    if (k > 0) h_(k, k - 1) = 0;
    return {k, end};
  }

  /// Shifts that owe nothing to the eigenvalues, and so break a cycle. Row k has two before it.
  void write_exceptional_shifts(Index k, Shift* shifts) const {
    const R size = taxicab_size(h_(k, k - 1)) + taxicab_size(h_(k - 1, k - 2));
    shifts[0] = h_(k, k) + size * Shift{0.75F, 0.66F};
    shifts[1] = h_(k, k) + size * Shift{0.75F, -0.66F};
  }

  void sweep_with_pair(const ActiveBlock<T>& block, Index stalls) const {
    const Index last = block.active.end - 1;
    const PairOffsets<T> offsets(h_, last - 1);
    // Of two real shifts, the nearer one twice converges more surely.
    const bool repeats = Real<T> && offsets.nearer.imag() == 0;
    Shift shifts[] = {h_(last, last) + (repeats ? offsets.nearer : offsets.farther),
                      h_(last, last) + offsets.nearer};
    if (stalls % 10 == 0)
      write_exceptional_shifts(stalls % 20 == 0 ? block.active.begin + 2 : last, shifts);
    block.sweep(shifts, 1);
  }

  void sweep_with_chain(ActiveBlock<T> block, Index stalls) const {
    const Index size = block.active.size();
    const Index most_shifts = size < 150 ? 12 : at_most(size / 20 * 2 + 2, size < 3000 ? 64 : 128);
    const Index window = most_shifts * 3 / 2;
    const Buffer<Shift> shifts(window);
    const Index left = deflate_early(block, window, shifts.data());
    if (7 * (window - left) > window) return;  // another look pays better than a sweep
    block.active.end -= window - left;

    // Real shifts go after the conjugate pairs, and pair up with each other.
    Shift* first = shifts.data() + at_least(left - most_shifts, 0);
    Shift* const end = shifts.data() + left;
    if (Real<T> && first->imag() < 0) --first;
    for (Shift *shift = first, *paired = first; shift < end; ++shift) {
      if (shift->imag() != 0) std::swap(*shift, *paired++);
    }
    const Index bulges = (end - first) / 2;
    for (Index i = 0; stalls % 6 == 0 && i < bulges; ++i)
      write_exceptional_shifts(block.active.end - 1 - 2 * i, first + 2 * i);
    block.sweep(first, bulges);
  }

  /// Solves the last `size` rows apart, and splits off the eigenvalues that hardly depend on the
  /// rest. Gives the number of the others, and writes them to `shifts` unless that is null.
  Index deflate_early(const ActiveBlock<T>& block, Index size, Shift* shifts) const {
    const Range window{block.active.end - size, block.active.end};
    const T coupling =
        window.begin > block.active.begin ? h_(window.begin, window.begin - 1) : T{0};
    const Dense<T> t(h_.block(window, window));
    const Dense<T> v(size, size);
    v.set_identity();
    const SchurForm<T> small{t, v};
    if (!QrAlgorithm(small).run()) {
      for (Index i = 0; shifts != nullptr && i < size; ++i)
        shifts[i] = h_(window.begin + i, window.begin + i);
      return size;
    }
    const Index left = sort_out(small, taxicab_size(coupling));
    if (shifts != nullptr) small.write_eigenvalues({0, left}, shifts);
    if (left == size) return size;

    // The coupling has become a spike beside the window, which goes back to Hessenberg form.
    const Range kept{0, left};
    const Range inner{1, left + 1};
    const Dense<T> bordered(left + 1, left + 1);
    bordered.set_identity();
    copy_matrix<T>(t.block(kept, kept), bordered.block(inner, inner));
    for (Index i = 0; i < left; ++i) bordered(i + 1, 0) = times(coupling, conjugate(v(0, i)));
    const Dense<T> q(left + 1, left + 1);
    reduce_to_hessenberg(bordered, q);
    copy_matrix<T>(bordered.block(inner, inner), t.block(kept, kept));
    const MatrixRef<T> beside = t.block(kept, {left, size});
    multiply_into<T>(adjoint(q.block(inner, inner)), Dense<T>(beside), beside);
    multiply_into<T>(Dense<T>(v.col_block(kept)), q.block(inner, inner), v.col_block(kept));

    if (coupling != T{0}) h_(window.begin, window.begin - 1) = left > 0 ? bordered(1, 0) : T{0};
    copy_matrix<T>(t, h_.block(window, window));
    block.spread(window, v);
    return left;
  }

  /// Moves the blocks whose share of the spike is not negligible to the top, and counts their rows.
  static Index sort_out(const SchurForm<T>& small, R coupling) {
    Index end = small.h.rows;
    for (Index settled = 0; settled < end;) {
      const Index order = small.block_before(end);
      const Index k = end - order;
      Shift values[2];
      small.write_eigenvalues({k, end}, values);
      const R size = values[0] == Shift{} ? coupling : taxicab_size(values[0]);
      const R spike =
          coupling * std::max(taxicab_size(small.z(0, k)), taxicab_size(small.z(0, end - 1)));
      if (spike <= std::max(tiny, epsilon<T> * size)) {
        end = k;
        continue;
      }
      for (Index place = k; place > settled;) {
        const Index above = small.block_before(place);
        place -= above;
        if (!small.exchange(place, above, order)) return end;
      }
      settled += order;
    }
    return end;
  }

  SchurForm<T> form_;
  MatrixRef<T> h_;
};

}  // namespace llas::detail
