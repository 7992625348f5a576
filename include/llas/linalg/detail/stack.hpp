/// @file
/// Tensors as stacks of matrices, and the loop over a batch that turns a verdict into an error.
#pragma once

#include <atomic>

#include "llas/factor/dense.hpp"
#include "llas/ops/products/matmul.hpp"

namespace llas::detail {

/// The type in which operands are factored: integers count as double.
template <Element... Types>
struct WorkingOf;
template <Element A>
struct WorkingOf<A> {
  using Type = Fractional<A>;
};
template <Element A, Element B>
struct WorkingOf<A, B> {
  using Type = Fractional<Promoted<Tensor<A>, Tensor<B>>>;
};
template <Element... Types>
using Working = typename WorkingOf<Types...>::Type;

/// The matrices in the last two axes of a tensor, to read.
template <Vectorized T>
class Stack {
 public:
  template <Element From>
  Stack(const char* operation, const Tensor<From>& x)
      : tensor_(checked(operation, x)), matrices_(tensor_), batch_(batch_shape(x.shape())) {}

  [[nodiscard]] Index rows() const { return tensor_.shape()[-2]; }
  [[nodiscard]] Index cols() const { return tensor_.shape()[-1]; }
  [[nodiscard]] const Shape& batch() const { return batch_; }

  void require_square(const char* operation) const {
    if (rows() != cols())
      fail(operation, ": shape ", tensor_.shape(), " does not end in a square matrix");
  }

  /// The matrix at a row-major place of a batch to which this one broadcasts.
  [[nodiscard]] MatrixRef<const T> at(const Shape& batch, Index index) const {
    // An empty `batch` implies an empty `batch_`, but GCC warns of a bad index unless it is tested.
    const T* const data =
        tensor_.empty()                   ? nullptr
        : batch.empty() || batch_.empty() ? matrices_.data
        : batch.rank() == 1 && batch_.rank() == 1 && batch_[0] > 1
            ? matrices_.data + index * matrices_.layout.strides[0]  // without a division
            : matrices_.at(batch, index);
    return op(matrices_.form.trans, data, rows(), cols(), at_least(matrices_.form.ld, 1));
  }
  [[nodiscard]] MatrixRef<const T> at(Index index) const { return at(batch_, index); }

  /// Roughly the multiply-adds of a factorisation, and its fixed costs.
  [[nodiscard]] double work() const {
    return static_cast<double>(rows() + 8) * static_cast<double>(cols() + 8) *
           static_cast<double>(at_most(rows(), cols()) + 8);
  }

 private:
  template <Element From>
  static Tensor<T> checked(const char* operation, const Tensor<From>& x) {
    if (x.rank() < 2) fail(operation, ": shape ", x.shape(), " has fewer than two axes");
    return as_type<T>(x);
  }

  Tensor<T> tensor_;
  Matrices<T> matrices_;
  Shape batch_;
};

/// A new tensor with the given extents after those of the batch.
template <Element T, std::same_as<Index>... Extents>
Tensor<T> empty_stack(Shape batch, Extents... extents) {
  (batch.push_back(extents), ...);
  return empty<T>(batch);
}

/// One matrix of such a tensor.
template <Element T>
MatrixRef<T> matrix_of(Tensor<T>& stack, Index index) {
  const Index rows = stack.shape()[-2];
  const Index cols = stack.shape()[-1];
  return row_major(stack.data() + index * rows * cols, rows, cols, at_least(cols, 1));
}

/// Throws unless the verdict on a matrix of the batch is good.
inline void require_ok(const char* operation, Verdict verdict, const Shape& batch = {},
                       Index index = 0) {
  if (verdict == Verdict::ok) return;
  Shape place = batch;
  for (int axis = batch.rank() - 1; axis >= 0; index /= batch[axis--])
    place[axis] = index % batch[axis];
  const std::string where = batch.empty() ? "" : " at " + to_string(place) + " of the batch";
  const auto refuse = [&](const char* subject, const char* cause) {
    fail<ErrorKind::numerical>(operation, ": ", subject, where, cause);
  };
  if (verdict == Verdict::not_finite) refuse("an operand", " holds NaN or an infinity");
  if (verdict == Verdict::singular) refuse("the matrix", " is singular to working precision");
  if (verdict == Verdict::indefinite) refuse("the matrix", " is not positive definite");
  if (verdict == Verdict::rank_deficient)
    refuse("the matrix", " does not have full rank; use lstsq");
  if (verdict == Verdict::no_convergence)
    refuse("the iteration on the matrix", " did not converge");
  if (verdict == Verdict::unstable)
    refuse("the elimination of the matrix", " is unstable; use QR or lstsq");
  refuse("the result", " is too large for its type");
}

/// Calls `solve` for each place in a batch, and throws for the first whose verdict is not good.
/// Threads take runs that start at multiples of `step`, and pass each to `solve_run`, which calls
/// its second argument for the places that it leaves to `solve`.
using Deferral = FunctionRef<void(Index)>;
inline void for_each_matrix(const char* operation, const Shape& batch, double work,
                            FunctionRef<Verdict(Index)> solve, Index step,
                            FunctionRef<void(Range, Deferral)> solve_run) {
  constexpr Index verdicts = 8;
  const Index count = batch.numel();
  std::atomic<Index> first_failure = count * verdicts;  // a place and its verdict
  const auto solve_one = [&](Index index) {
    if (index * verdicts > first_failure) return;
    const Verdict verdict = solve(index);
    const Index failure = index * verdicts + static_cast<Index>(verdict);
    for (Index seen = first_failure; verdict != Verdict::ok && failure < seen;) {
      if (first_failure.compare_exchange_weak(seen, failure)) return;
    }
  };
  // A few large matrices each keep all the threads busy.
  const int threads = threads_for(work * static_cast<double>(count), tuning().grain.cheap_elements);
  parallel_ranges(count, step, count >= 2 * Index{threads} || work < 1e7 ? threads : 1,
                  [&](Range run) { solve_run(run, solve_one); });
  require_ok(operation, static_cast<Verdict>(first_failure % verdicts), batch,
             first_failure / verdicts);
}

inline void for_each_matrix(const char* operation, const Shape& batch, double work,
                            FunctionRef<Verdict(Index)> solve) {
  if (batch.empty()) return require_ok(operation, solve(0));
  for_each_matrix(operation, batch, work, solve, 1, [](Range run, Deferral defer) {
    for (Index index = run.begin; index < run.end; ++index) defer(index);
  });
}

template <class T>
bool is_finite(const MatrixRef<T>& a) {
  if (a.row_stride == 1 && a.col_stride != 1) return is_finite(a.transposed());
  const bool is_one_run = a.row_stride == a.cols;
  for (Index i = 0; i < (is_one_run ? 1 : a.rows) && a.cols > 0; ++i) {
    const Index count = parts_of<T> * a.cols * (is_one_run ? a.rows : 1);
    if (!__builtin_isfinite(amax(count, as_parts(a.data + i * a.row_stride), 1))) return false;
  }
  return true;
}

/// The right side of a system: a vector if it has one axis, as in NumPy, and otherwise matrices.
template <Vectorized T>
class RightSide : public Stack<T> {
 public:
  template <Element From>
  RightSide(const char* operation, const Tensor<From>& b, Index rows, const Shape& matrix_batch)
      : Stack<T>(operation, b.rank() == 1 ? b.unsqueeze(1) : b), is_vector_(b.rank() == 1) {
    const std::optional<Shape> both = try_broadcast(matrix_batch, this->batch());
    if (this->rows() != rows)
      fail(operation, ": the matrix has ", rows, " rows, but the right side, of shape ", b.shape(),
           ", has ", this->rows());
    if (!both)
      fail(operation, ": the batches ", matrix_batch, " and ", this->batch(), " do not broadcast");
    joint_batch = *both;
  }

  /// Without its last axis if the right side was a vector.
  template <Element U>
  [[nodiscard]] Tensor<U> shaped(Tensor<U> solution) const {
    return is_vector_ ? solution.squeeze({-1}) : std::move(solution);
  }

  Shape joint_batch;

 private:
  bool is_vector_;
};

/// Writes to `x` what `solve(x)` makes of a copy of `b`.
template <class T, std::invocable<MatrixRef<T>> Solve>
Verdict solve_copy(const ConstMatrix<T>& b, const MatrixRef<T>& x, const Solve& solve) {
  copy_matrix(b, x);
  solve(x);
  return is_finite(x) ? Verdict::ok : is_finite(b) ? Verdict::overflow : Verdict::not_finite;
}

}  // namespace llas::detail
