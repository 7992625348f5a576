/// @file
/// Any simple function of single values on arrays, in vectors that the compiler makes of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "llas/kernels/vector/operand_tile.hpp"
#include "llas/simd/dispatch.hpp"

namespace llas::detail {

/// The elements of a chunk. At -O2, GCC vectorises only loops whose length it knows.
inline constexpr Index chunk_elements = 64;

/// Where each operand's first chunk lies, and the bytes to its next: none if it repeats. The first
/// operand is the output, which may be an input too.
struct Chunks {
  Index count;
  std::byte* data[OperandTile::max_operands];
  Index steps[OperandTile::max_operands];

  template <class T>
  [[nodiscard]] LLAS_INLINE T* at(std::size_t operand, Index chunk) const {
    return reinterpret_cast<T*>(data[operand] + chunk * steps[operand]);
  }
};

/// `function` is the object that the kernel calls, if it calls one.
using ChunkKernel = void (*)(const Chunks& chunks, const void* function);

/// The elements that chunk kernels take: the built-in types.
template <class T>
concept Chunked = Real<T> || std::integral<T>;

/// Compilers vectorise loops over bytes, but not all over bool.
template <class T>
using BoolAsByte = std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>;

}  // namespace llas::detail

#define LLAS_KERNEL_SOURCE "llas/kernels/vector/map.inl"
#include "llas/simd/for_each_isa.inl"
