#include "cli/file_series.hpp"

#include <charconv>
#include <llas/core/error.hpp>
#include <utility>

#ifdef __linux__
#include <sys/xattr.h>
#endif

namespace cli {
namespace {

namespace fs = std::filesystem;

// Where files have no extended attributes, none has a stamp, and so none is removed or replaced.
#ifdef __linux__
constexpr const char* stamp_attribute = "user.llas.output";

void write_stamp(const fs::path& path, const std::string& stamp) {
  ::lsetxattr(path.c_str(), stamp_attribute, stamp.data(), stamp.size(), 0);
}

std::string read_stamp(const fs::path& path) {
  char stamp[1024];
  const ssize_t size = ::lgetxattr(path.c_str(), stamp_attribute, stamp, sizeof stamp);
  return {stamp, size < 0 ? 0 : static_cast<std::size_t>(size)};
}
#else
void write_stamp(const fs::path& /*path*/, const std::string& /*stamp*/) {}
std::string read_stamp(const fs::path& /*path*/) { return ""; }
#endif

}  // namespace

FileSeries::FileSeries(fs::path folder, std::string title)
    : folder_(std::move(folder)), title_(std::move(title)) {}

void FileSeries::declare(FileUses& uses, const std::string& flag,
                         const std::set<std::string>& names,
                         const std::function<bool(const std::string&)>& looks_like_member) {
  for (const std::string& name : names) uses.writes(flag, folder_ / name);
  std::error_code absent;
  for (const fs::path& entry : fs::directory_iterator(folder_ / ".", absent)) {
    const std::string name = entry.filename();
    if (has_stamp(name)) {
      if (!names.contains(name)) uses.removes(flag, folder_ / name);
      earlier_.insert(name);
    } else if (!names.contains(name) && looks_like_member(name)) {
      throw llas::Error(
          flag + " would leave '" + (folder_ / name).string() +
          "' among its own files, and cannot tell that it wrote it; remove it, or write elsewhere");
    } else if (looks_like_member(name) && fs::is_regular_file(entry)) {
      throw llas::Error(flag + " cannot write '" + (folder_ / name).string() +
                        "': it exists, and is not as an earlier run left it; remove it, or write "
                        "elsewhere");
    }
  }
}

bool FileSeries::has_stamp(const std::string& name) const {
  const std::string stamp = read_stamp(folder_ / name);
  return !stamp.empty() && stamp == stamp_of(name);
}

void FileSeries::save(const std::string& name,
                      const std::function<void(const std::string&)>& write) {
  if (!folder_.empty() && !fs::exists(folder_)) fs::create_directories(folder_);
  write(folder_ / name);
  if (const std::string stamp = stamp_of(name); !stamp.empty()) write_stamp(folder_ / name, stamp);
  for (const std::string& earlier : std::exchange(earlier_, {})) {
    if (earlier != name && has_stamp(earlier)) fs::remove(folder_ / earlier);
  }
}

std::string FileSeries::stamp_of(const std::string& name) const {
  const fs::path path = folder_ / name;
  if (!fs::is_regular_file(fs::symlink_status(path))) return "";
  const auto modified =
      static_cast<long long>(fs::last_write_time(path).time_since_epoch().count());
  return title_ + '/' + name + '/' + std::to_string(fs::file_size(path)) + '/' +
         std::to_string(modified);
}

std::set<std::string> NumberedNames::first(std::size_t count) const {
  std::set<std::string> names;
  for (std::size_t number = 0; number < count; ++number) names.insert((*this)[number]);
  return names;
}

bool NumberedNames::contains(const std::string& name) const {
  if (!name.starts_with(prefix)) return false;
  std::size_t number = 0;
  std::from_chars(name.data() + prefix.size(), name.data() + name.size(), number);
  return name == (*this)[number];
}

}  // namespace cli
