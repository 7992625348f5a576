/// @file
/// One sweep of the QR algorithm: Francis's double step (1962), and a chain of them as in Braman,
/// Byers and Mathias, "The multishift QR algorithm, part I" (2002).
#pragma once

#include "llas/factor/householder.hpp"
#include "llas/factor/schur_blocks.hpp"

namespace llas::detail {

/// The unreduced block `active` of a Hessenberg matrix.
template <class T>
struct ActiveBlock {
  using R = RealOf<T>;

  SchurForm<T> form;
  Range active;

  /// Does to the rest of H and to Z what the similarity U has done to the square `window`.
  void spread(Range window, const MatrixRef<const T>& u) const {
    const MatrixRef<T> right = form.h.block(window, {window.end, kept().end});
    const MatrixRef<T> above = form.h.block({kept().begin, window.begin}, window);
    multiply_into<T>(adjoint(u), Dense<T>(right), right);
    multiply_into<T>(Dense<T>(above), u, above);
    multiply_into<T>(Dense<T>(form.z.col_block(window)), u, form.z.col_block(window));
  }

  /// Each pair of shifts makes a bulge. For a real matrix, the two are real or conjugate.
  void sweep(const ComplexOf<T>* shifts, Index bulges) const {
    const Index steps = active.size() - 1;
    if (bulges == 1) {
      for (Index k = active.begin; k < active.end - 1; ++k)
        push_bulge(k, shifts, kept(), form.z, 0);
      return;
    }
    // The chain moves by its own length inside a window, whose similarity then goes to gemm.
    const Index trail = 3 * (bulges - 1);
    for (const Range times : blocks({0, steps + trail}, 3 * bulges)) {
      const Range window =
          intersection(Range{times.begin - trail, times.end + 2}.shifted(active.begin), active);
      const Dense<T> u(window.size(), window.size());
      u.set_identity();
      for (Index time = times.begin; time < times.end; ++time) {
        const MatrixRef<T> reached =
            u.row_block({0, at_most(active.begin + time + 3 - window.begin, u.rows)});
        for (Index bulge = 0; bulge < bulges && 3 * bulge <= time; ++bulge) {
          if (time - 3 * bulge < steps)
            push_bulge(active.begin + time - 3 * bulge, shifts + 2 * bulge, window, reached,
                       window.begin);
        }
      }
      spread(window, u);
    }
  }

 private:
  /// The rows and columns of H that must stay right.
  [[nodiscard]] Range kept() const { return form.z.rows > 0 ? Range{0, form.h.rows} : active; }

  /// A multiple of the first column of (H - shift₀)·(H - shift₁).
  void start_bulge(const ComplexOf<T>* shifts, T* x) const {
    const MatrixRef<T> h = form.h.block(active, active);
    const ComplexOf<T> shifted = h(0, 0) - shifts[1];
    const R size = taxicab_size(shifted) + taxicab_size(h(1, 0));
    if (size == 0) return;
    const T below = h(1, 0) / size;
    x[0] = as_element<T>(times<ComplexOf<T>>(h(0, 0) - shifts[0], shifted / size)) +
           times(h(0, 1), below);
    x[1] = times(below, as_element<T>(shifted + (h(1, 1) - shifts[0])));
    x[2] = times(below, h(2, 1));
  }

  /// Clears the bulge in column k - 1, or starts one, within `window`. Column 0 of the basis stands
  /// for `first`.
  void push_bulge(Index k, const ComplexOf<T>* shifts, Range window, const MatrixRef<T>& basis,
                  Index first) const {
    const MatrixRef<T>& h = form.h;
    const Range three{k, at_most(k + 3, active.end)};
    T x[3]{};
    if (k == active.begin) start_bulge(shifts, x);
    for (Index i = k; k > active.begin && i < three.end; ++i)
      x[i - k] = std::exchange(h(i, k - 1), T{0});
    const T tau = make_reflector(3, x);
    if (k > active.begin) h(k, k - 1) = x[0];
    const auto reflect = three.size() == 3 ? LLAS_DISPATCH(reflect_both_sides<3, T>)
                                           : LLAS_DISPATCH(reflect_both_sides<2, T>);
    reflect({tau, {x[1], x[2]}}, h.block(three, {k, window.end}),
            h.block({window.begin, at_most(k + 4, active.end)}, three),
            basis.col_block(three.shifted(-first)));
  }
};

}  // namespace llas::detail
