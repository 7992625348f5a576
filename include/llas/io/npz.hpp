/// @file
/// NumPy's npz files, which hold several named arrays. Link libzip.
#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/detail/npy_data.hpp"
#include "llas/io/detail/npy_header.hpp"
#include "llas/io/detail/zip/reader.hpp"
#include "llas/io/input_file.hpp"
#include "llas/io/npz_writer.hpp"
#include "llas/tensor/tensor.hpp"

namespace llas {

/// An open npz file, compressed or not. Only its directory is read until an array is asked for; if
/// the file has been written to since it was opened, that is an error. Threads may share one
/// object, and then take turns.
class NpzFile {
 public:
  /// Opens `path` and lists its arrays.
  explicit NpzFile(const std::string& path) : file_(std::make_shared<const InputFile>(path)) {
    file_->require_data(expected);
    if (file_->read(0, detail::npy_magic.size()) == detail::npy_magic) {
      file_->reject(expected, "it is an npy file, which load_npy reads");
    }
    try {
      archive_ = std::make_shared<detail::ZipReader>(*file_);
      list_arrays();
    } catch (const Error& error) {
      file_->reject(expected, error);
    }
  }

  /// The names of the arrays, in the file's order.
  [[nodiscard]] const std::vector<std::string>& names() const& { return names_; }
  /// Of a temporary, a copy.
  [[nodiscard]] std::vector<std::string> names() const&& { return names_; }

  /// Whether there is an array of that name.
  [[nodiscard]] bool contains(std::string_view name) const { return entries_.contains(name); }

  /// An array's stored type. That of objects, strings, dates and records is DType::unknown.
  [[nodiscard]] DType type(std::string_view name) const { return header(name).array.type; }

  /// An array's extents.
  [[nodiscard]] Shape shape(std::string_view name) const { return header(name).array.shape; }

  /// A named, contiguous copy of an array, converted as load_npy() converts. Its CRC is checked.
  template <Element T = float>
  [[nodiscard]] Tensor<T> load(std::string_view name) const {
    Tensor<T> result;
    read_array(name, [&](const detail::NpyHeader& header, const detail::ReadNext& read_next) {
      result = detail::read_npy_elements<T>(header, describe(name), read_next);
    });
    return result.set_name(std::string(name));
  }

 private:
  using Entry = detail::ZipReader::Entry;
  using ReadElements = std::function<void(const detail::NpyHeader&, const detail::ReadNext&)>;

  static constexpr std::string_view expected = "an npz file";
  /// In place of an index, for a name that several entries have.
  static constexpr std::size_t repeated = std::string::npos;

  void list_arrays() {
    const std::vector<std::string> entries = archive_->names();
    for (std::size_t index = 0; index < entries.size(); ++index) {
      const std::string& entry = entries[index];
      if (!entry.ends_with(detail::npz_suffix)) continue;
      const std::string name = entry.substr(0, entry.size() - detail::npz_suffix.size());
      const auto [place, is_new] = entries_.emplace(name, index);
      if (is_new) {
        names_.push_back(name);
      } else {
        place->second = repeated;
      }
    }
    if (names_.empty() && !entries.empty()) {
      detail::fail("it is a ZIP archive of other things than npy files, such as ",
                   detail::quote_start(entries.front()));
    }
  }

  [[nodiscard]] std::size_t index_of(std::string_view name) const {
    const auto found = entries_.find(name);
    if (found == entries_.end()) {
      detail::fail(detail::quote(file_->path()), " has no array ", detail::quote(name),
                   "; its arrays are: ", detail::quote_list(names_));
    }
    if (found->second == repeated) {
      detail::fail<ErrorKind::bad_file>("cannot read ", describe(name),
                                        ": two arrays have that name");
    }
    return found->second;
  }

  [[nodiscard]] std::string describe(std::string_view name) const {
    return detail::quote(name) + " from " + detail::quote(file_->path());
  }

  /// Runs a step of reading, and names the array in its error, which is a fault of the file.
  template <std::invocable Step>
  // NOLINTNEXTLINE(modernize-use-nodiscard): some steps return nothing
  std::invoke_result_t<Step> blaming(std::string_view name, const Step& step) const {
    try {
      return step();
    } catch (const Error& error) {
      throw Error("cannot read " + describe(name) + ": " + error.what(),
                  detail::kind_for_file(error));
    }
  }

  [[nodiscard]] Entry open(std::string_view name) const {
    const std::size_t index = index_of(name);
    return blaming(name, [&] { return Entry(*archive_, index); });
  }

  static detail::NpyHeader read_header(Entry& entry) {
    return detail::parse_npy_header(entry.size(),
                                    [&](std::span<std::byte> to) { entry.read_next(to); });
  }

  [[nodiscard]] detail::NpyHeader header(std::string_view name) const {
    Entry entry = open(name);
    return blaming(name, [&] { return read_header(entry); });
  }

  void read_array(std::string_view name, const ReadElements& read_elements) const {
    Entry entry = open(name);
    const auto verify = [&] { blaming(name, [&] { entry.verify(); }); };
    try {
      const detail::NpyHeader header = blaming(name, [&] { return read_header(entry); });
      blaming(name, [&] { detail::require_loadable(header, entry.size()); });
      read_elements(header,
                    [&](std::span<std::byte> to) { blaming(name, [&] { entry.read_next(to); }); });
    } catch (const Error&) {
      // Damage can pass for a strange header or a value that does not convert.
      if (!entry.is_broken()) verify();
      throw;
    }
    verify();
  }

  std::shared_ptr<const InputFile> file_;
  std::shared_ptr<detail::ZipReader> archive_;
  std::vector<std::string> names_;
  std::map<std::string, std::size_t, std::less<>> entries_;
};

}  // namespace llas

LLAS_END_QUIET
