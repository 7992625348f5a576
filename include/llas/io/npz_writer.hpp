/// @file
/// Writes npz files. Include it through npz.hpp.
#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/core/error.hpp"
#include "llas/io/detail/npy_data.hpp"
#include "llas/io/detail/zip/writer.hpp"
#include "llas/io/text.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// A name and a tensor of any element type and any strides, for save_npz(): `{"x", x}`.
struct NpzItem {
  /// Shares the data of `x`.
  template <Element T>
  NpzItem(std::string key, const Tensor<T>& x) : name(std::move(key)), contents(x) {}

  std::string name;           ///< What NumPy will call the array.
  detail::NpyBytes contents;  ///< Its npy file, which is made as it is saved.
};

namespace detail {

/// What an array's name gains as the name of an entry.
inline constexpr std::string_view npz_suffix = ".npy";

/// Whether unzipping could put a file of this name elsewhere than the name says, on any system.
inline bool is_path_trick(const std::string& name) {
  const std::string parts = '/' + name + '/';
  const bool has_drive = name.size() > 1 && name[1] == ':';
  return has_drive || name.find('\\') != name.npos || parts.find("//") != parts.npos ||
         parts.find("/./") != parts.npos || parts.find("/../") != parts.npos;
}

inline void check_npz_name(const std::string& name) {
  constexpr std::size_t longest = 0xFFFF - npz_suffix.size();
  if (name.empty()) fail("save_npz: an array's name is empty");
  if (name.size() > longest) {
    fail<ErrorKind::limit>("save_npz: the name ", quote_start(name), " is longer than ", longest,
                           " bytes");
  }
  if (!is_utf8(name)) fail("save_npz: the name ", quote(name), " is not UTF-8");
  if (printable(name) != name) fail("save_npz: the name ", quote(name), " holds a control code");
  if (is_path_trick(name)) {
    fail("save_npz: the name ", quote(name),
         " would act as a path when unzipped; it may hold no "
         "backslash or drive, and no part between slashes may be empty, '.' or '..'");
  }
}

inline void write_npz(const std::string& path, const std::vector<NpzItem>& arrays,
                      zip_int32_t method) {
  std::set<std::string_view> names;
  for (const NpzItem& array : arrays) {
    check_npz_name(array.name);
    if (!names.insert(array.name).second)
      fail("save_npz: two arrays are named ", quote(array.name));
  }
  ZipWriter archive(path);
  for (const NpzItem& array : arrays) {
    const std::string entry = array.name + std::string(npz_suffix);
    if (names.contains(entry)) {
      fail("save_npz: NumPy would confuse the names ", quote(array.name), " and ", quote(entry));
    }
    archive.add(entry, array.contents, method);
  }
  archive.commit();
}

}  // namespace detail

/// Saves tensors of any types, atomically and under exactly this name, as `numpy.savez` does:
/// `save_npz(path, {{"x", x}, {"labels", labels}})`. BFloat16, which NumPy lacks, becomes float32.
inline void save_npz(const std::string& path, const std::vector<NpzItem>& arrays) {
  detail::write_npz(path, arrays, ZIP_CM_STORE);
}

/// As save_npz(), but deflated, as by `numpy.savez_compressed`.
inline void save_npz_compressed(const std::string& path, const std::vector<NpzItem>& arrays) {
  detail::write_npz(path, arrays, ZIP_CM_DEFLATE);
}

}  // namespace llas

LLAS_END_QUIET
