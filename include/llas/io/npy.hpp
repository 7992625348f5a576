/// @file
/// NumPy's npy files. Nothing needs to be linked.
#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <string>

#include "llas/io/atomic_file.hpp"
#include "llas/io/detail/npy_header.hpp"
#include "llas/io/detail/stored_tensor.hpp"
#include "llas/io/input_file.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// Loads an array as a contiguous tensor, converting from the stored type. Reals round to the
/// nearest T; a conversion to or from integers that would change a value is an error.
template <Element T = float>
Tensor<T> load_npy(const std::string& path) {
  const InputFile file(path);
  detail::NpyHeader header;
  try {
    header = detail::parse_npy_header(file);
    const std::size_t held = file.size() - header.data_offset;
    const std::size_t needed = detail::stored_bytes(header.shape, *header.encoding.type);
    if (held < needed) {
      detail::fail("it is cut short: shape ", header.shape, " needs ", needed,
                   " bytes of data and has ", held);
    }
  } catch (const Error& error) {
    file.reject("an npy file", error);
  }
  if (header.column_major) std::reverse(header.shape.begin(), header.shape.end());
  auto x = detail::load_stored<T>(file, header.data_offset, header.encoding, header.shape,
                                  detail::quote(path));
  return header.column_major ? x.transpose().contiguous() : x;
}

/// Saves `x`, atomically, under exactly this name. BFloat16, which NumPy lacks, becomes float32.
template <Element T>
void save_npy(const std::string& path, const Tensor<T>& x) {
  if constexpr (std::same_as<T, BFloat16>) {
    save_npy(path, x.template astype<float>());
  } else {
    AtomicFile file(path);
    file.write(detail::format_npy_header(detail::element_type<T>, x.shape()));
    file.write(detail::element_bytes(x.contiguous()));
    file.commit();
  }
}

}  // namespace llas
