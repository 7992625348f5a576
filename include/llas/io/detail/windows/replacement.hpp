/// @file
/// Putting a new file in an old one's place on Windows. posix/replacement.hpp says what each
/// function does.
#pragma once

#include <atomic>
#include <chrono>
#include <string>

#include "llas/io/detail/windows/api.hpp"
#include "llas/io/detail/windows/file.hpp"

// Doxygen would take these classes for those of posix/.
/// @cond
namespace llas::detail {

class Replacement {
 public:
  File open(const std::string& path) {
    using namespace windows;
    target_ = wide_path(path);
    // This also refuses a folder, and a file that is protected from writing.
    File old(target_, generic_write, open_existing);
    if (!old && get_last_error() != error_file_not_found) return {};
    direct_ = old && !old.is_on_disk();
    if (direct_) return old;
    old.close();
    temporary_ = target_.substr(0, target_.find_last_of(L"/\\:") + 1) + unused_name();
    File file(temporary_, generic_write | delete_access, create_new);
    // The file then goes with the process, however that ends.
    if (file && !delete_on_close(file, true)) {
      file.close();
      discard();
    }
    return file;
  }

  [[nodiscard]] bool is_direct() const { return direct_; }

  bool commit(File& file) {
    using namespace windows;
    if (flush_file_buffers(file.handle()) == 0 || !delete_on_close(file, false)) return false;
    const bool moved =
        file.close() && move_file(temporary_.c_str(), target_.c_str(),
                                  movefile_replace_existing | movefile_write_through) != 0;
    if (!moved) discard();
    return moved;
  }

 private:
  // The clock keeps apart equal process numbers on machines that share the folder.
  static std::wstring unused_name() {
    static std::atomic<unsigned> serial{0};
    return L".llas-" + std::to_wstring(windows::get_current_process_id()) + L"-" +
           std::to_wstring(serial++) + L"-" +
           std::to_wstring(std::chrono::system_clock::now().time_since_epoch().count()) + L".tmp";
  }

  static bool delete_on_close(const File& file, bool deletes) {
    return windows::set_file_information(file.handle(), windows::file_disposition_info, &deletes,
                                         sizeof deletes) != 0;
  }

  /// Removes the temporary file after a failure, whose cause it keeps.
  void discard() const {
    const windows::Dword cause = windows::get_last_error();
    windows::delete_file(temporary_.c_str());
    windows::set_last_error(cause);
  }

  std::wstring target_;
  std::wstring temporary_;
  bool direct_ = false;
};

}  // namespace llas::detail
/// @endcond
