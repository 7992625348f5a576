/// @file
/// NumPy's npy files. Nothing needs to be linked.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <span>
#include <string>

#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/npy_header.hpp"
#include "llas/io/input_file.hpp"
#include "llas/io/stored_tensor.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// Loads an array as a contiguous tensor, converting from the stored type. Reals round to the
/// nearest T; a conversion to or from integers that would change a value is an error.
template <Element T = float>
Tensor<T> load_npy(const std::string& path) {
  const auto file = std::make_shared<const InputFile>(path);
  detail::NpyHeader header;
  StoredTensor& array = header.array;
  try {
    header = detail::parse_npy_header(*file);
    const std::size_t held = file->size() - array.offset;
    if (held < static_cast<std::size_t>(array.bytes())) {
      detail::fail("it is cut short: shape ", array.shape, " needs ", array.bytes(),
                   " bytes of data and has ", held);
    }
  } catch (const Error& error) {
    file->reject("an npy file", error);
  }
  array.file = file;
  if (header.column_major) std::reverse(array.shape.begin(), array.shape.end());
  auto x = array.read<T>(detail::quote(path));
  return header.column_major ? x.transpose().contiguous() : x;
}

/// Saves `x`, atomically, under exactly this name. BFloat16, which NumPy lacks, becomes float32.
template <Element T>
void save_npy(const std::string& path, const Tensor<T>& x) {
  if constexpr (std::same_as<T, BFloat16>) {
    save_npy(path, x.template astype<float>());
  } else {
    AtomicFile file(path);
    file.write(detail::format_npy_header(dtype_of<T>, x.shape()));
    const Tensor<T> dense = x.contiguous();
    file.write(std::as_bytes(dense.span()));
    file.commit();
  }
}

}  // namespace llas
