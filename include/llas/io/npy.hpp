/// @file
/// NumPy's npy files. Nothing needs to be linked.
#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/npy_data.hpp"
#include "llas/io/detail/npy_header.hpp"
#include "llas/io/input_file.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// Loads an array as a contiguous tensor, converting from the stored type. Reals round to the
/// nearest T; a conversion to or from integers that would change a value is an error.
template <Element T = float>
Tensor<T> load_npy(const std::string& path) {
  const InputFile file(path);
  std::size_t position = 0;
  const detail::ReadNext read_next = [&](std::span<std::byte> to) {
    file.read_into(position, to);
    position += to.size();
  };
  detail::NpyHeader header;
  try {
    header = detail::parse_npy_header(file.size(), read_next);
    detail::require_loadable(header, file.size());
  } catch (const Error& error) {
    file.reject("an npy file", error);
  }
  return detail::read_npy_elements<T>(header, detail::quote(path), read_next);
}

/// Saves `x`, atomically, under exactly this name. BFloat16, which NumPy lacks, becomes float32.
template <Element T>
void save_npy(const std::string& path, const Tensor<T>& x) {
  detail::NpyBytes bytes(x);
  AtomicFile file(path);
  for (auto piece = bytes.next(); !piece.empty(); piece = bytes.next()) file.write(piece);
  file.commit();
}

}  // namespace llas

LLAS_END_QUIET
