/// @file
/// The memory that an operand covers, so that a routine can refuse to write over its own input.
#pragma once

#include <cstdint>

#include "llas/core/detail/range.hpp"
#include "llas/core/error.hpp"

namespace llas::detail {

/// `rows` runs of `row_bytes` bytes, each `stride` bytes after the one before.
struct Footprint {
  Index address;
  Index rows;
  Index row_bytes;
  Index stride;

  [[nodiscard]] Index end() const { return address + (rows - 1) * stride + row_bytes; }
  [[nodiscard]] Footprint row(Index index) const {
    return {address + index * stride, 1, row_bytes, row_bytes};
  }
  [[nodiscard]] Footprint shifted(Index bytes) const {
    return {address + bytes, rows, row_bytes, stride};
  }
};

/// Of a row-major matrix.
template <class T>
Footprint footprint(const T* data, Index rows, Index cols, Index ld) {
  return {static_cast<Index>(reinterpret_cast<std::intptr_t>(data)), rows, cols * bytes_of<T>,
          (rows > 1 ? ld : cols) * bytes_of<T>};
}

/// Of the matrix X of which op(X) is `rows` × `cols`.
template <class T>
Footprint footprint(bool trans, const T* data, Index rows, Index cols, Index ld) {
  return footprint(data, trans ? cols : rows, trans ? rows : cols, ld);
}

/// Of a BLAS vector.
template <class T>
Footprint footprint(const T* data, Index n, Index increment) {
  return footprint(data, increment == 0 ? 1 : n, 1, magnitude(increment));
}

/// Whether any of the bytes from `begin` up to `end` belongs to `x`.
inline bool touches(const Footprint& x, Index begin, Index end) {
  const Index first_end = x.address + x.row_bytes;
  const Index row = begin < first_end ? 0 : (begin - first_end) / x.stride + 1;
  return begin < end && row < x.rows && x.address + row * x.stride < end;
}

/// overlap() for operands whose rows interleave, as those of two blocks of one matrix do.
[[gnu::noinline]] inline bool rows_overlap(Footprint a, Footprint b) {
  if (a.rows == 0 || a.row_bytes == 0 || b.rows == 0 || b.row_bytes == 0) return false;
  if (a.stride == b.stride) {  // only the distance between two rows matters
    b = {b.address - (a.rows - 1) * b.stride, a.rows + b.rows - 1, b.row_bytes, b.stride};
    a.rows = 1;
  }
  const Footprint& fewer = a.rows < b.rows ? a : b;
  for (Index row = 0; row < fewer.rows; ++row) {
    if (touches(a.rows < b.rows ? b : a, fewer.row(row).address, fewer.row(row).end())) return true;
  }
  return false;
}

/// Whether the two share a byte.
inline bool overlap(const Footprint& a, const Footprint& b) {
  return a.address < b.end() && b.address < a.end() && rows_overlap(a, b);
}

/// One triangle of a square matrix.
struct TriangleFootprint {
  Footprint square;
  bool lower;
  bool has_diagonal = true;
};

inline bool overlap(const TriangleFootprint& a, const Footprint& b) {
  if (!overlap(a.square, b)) return false;
  const Index element = a.square.row_bytes / a.square.rows;
  for (Index i = 0; i < a.square.rows; ++i) {
    const Footprint row = a.square.row(i);
    const Index edge = row.address + (i + (a.lower == a.has_diagonal ? 1 : 0)) * element;
    if (a.lower ? touches(b, row.address, edge) : touches(b, edge, row.end())) return true;
  }
  return false;
}

/// The operands of a batch, each `step` bytes after the one before.
struct BatchFootprint {
  Footprint first;
  Index count;
  Index step;

  /// The same memory, in rising order and with no member twice.
  [[nodiscard]] BatchFootprint rising() const {
    if (step == 0) return {first, 1, 1};
    return {step > 0 ? first : member(count - 1), count, magnitude(step)};
  }
  [[nodiscard]] Footprint member(Index index) const { return first.shifted(index * step); }
};

inline bool overlap(const BatchFootprint& any_a, const BatchFootprint& any_b) {
  BatchFootprint a = any_a.rising();
  BatchFootprint b = any_b.rising();
  if (a.step == b.step) {  // only the distance between two members matters
    b = {b.member(1 - a.count), a.count + b.count - 1, b.step};
    a.count = 1;
  }
  for (Index i = 0; i < a.count; ++i) {
    const Footprint member = a.member(i);
    const Index behind = member.address - b.first.end();
    for (Index j = behind < 0 ? 0 : behind / b.step; j < b.count; ++j) {
      if (b.member(j).address >= member.end()) break;
      if (overlap(member, b.member(j))) return true;
    }
  }
  return false;
}

/// Throws if two operands, of which the routine writes at least one, overlap. `names` says which.
template <class First, class Second>
void check_apart(const char* routine, const char* names, const First& first, const Second& second) {
  if (overlap(first, second)) fail(routine, ": ", names, " overlap in memory");
}

}  // namespace llas::detail
