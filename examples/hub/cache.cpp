#include "hub/cache.hpp"

#include <algorithm>
#include <cctype>
#include <fstream>
#include <llas/io/input_file.hpp>

#include "hub/checksum.hpp"
#include "hub/environment.hpp"
#include "hub/file_lock.hpp"

namespace hub {
namespace {

namespace fs = std::filesystem;

/// Nothing if the file cannot be read.
std::string first_word(const fs::path& file) {
  std::string word;
  std::ifstream(file) >> word;
  return word;
}

/// For records that only save work later, and that a read-only cache must do without.
void save_if_possible(const fs::path& path, std::string_view contents) {
  try {
    fs::create_directories(path.parent_path());
    llas::save_file(path, contents);
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch)
  }
}

/// A word that changes when the file does.
std::string version_of(const fs::path& file) {
  const auto modified = fs::last_write_time(file).time_since_epoch().count();
  return std::to_string(fs::file_size(file)) + "@" +
         std::to_string(static_cast<long long>(modified));
}

void read_in_pieces(const llas::InputFile& file,
                    const std::function<void(std::string_view)>& consume) {
  constexpr std::size_t piece = 1 << 20;
  for (std::size_t offset = 0; offset < file.size(); offset += piece) {
    consume(file.read(offset, piece));
  }
}

/// False if the file system has no links. A link that is right stays, as it may be in use.
bool link_to_blob(const fs::path& entry, const fs::path& blob) {
  const fs::path target = blob.lexically_relative(entry.parent_path());
  std::error_code error;
  fs::create_symlink(target, entry, error);
  if (error != std::errc::file_exists) return !error;
  if (fs::read_symlink(entry, error) == target) return true;
  fs::remove(entry);
  return link_to_blob(entry, blob);
}

void copy_blob(const fs::path& entry, const fs::path& blob) {
  if (fs::is_symlink(entry)) fs::remove(entry);
  llas::AtomicFile copy(entry);
  read_in_pieces(llas::InputFile(blob), [&](std::string_view bytes) { copy.write(bytes); });
  copy.commit();
}

}  // namespace

bool is_safe_identifier(std::string_view text) {
  constexpr std::size_t longest = 200;  // leaves room for an extension in a file's name
  return !text.empty() && text.size() <= longest && std::ranges::all_of(text, [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '-';
  });
}

Cache::Cache(const std::string& repository, Reporter& reporter) : reporter_(reporter) {
  const fs::path folder = environment::cache_folder();
  const std::string name =
      "models--" + std::string(repository).replace(repository.find('/'), 1, "--");
  root_ = folder / name;
  locks_ = folder / ".locks" / name;
}

std::string Cache::main_commit() const {
  const std::string commit = first_word(root_ / "refs/main");
  return is_safe_identifier(commit) ? commit : "";
}

void Cache::set_main_commit(const std::string& commit) const {
  if (commit != main_commit()) save_if_possible(root_ / "refs/main", commit);
}

fs::path Cache::snapshot(const std::string& commit) const { return root_ / "snapshots" / commit; }

Cache::State Cache::state(const std::string& commit, const std::string& file) const {
  const fs::path entry = snapshot(commit) / file;
  if (fs::is_symlink(entry)) {
    return is_intact(entry.parent_path() / fs::read_symlink(entry)) ? State::intact
                                                                    : State::damaged;
  }
  if (fs::exists(entry)) return State::intact;  // a copy, whose ETag is not kept
  return fs::exists(absence_mark(commit, file)) ? State::marked_absent : State::unknown;
}

void Cache::mark_absent(const std::string& commit, const std::string& file) const {
  save_if_possible(absence_mark(commit, file), "");
}

void Cache::add(const std::string& commit, const std::string& file, const std::string& etag,
                const std::function<void(llas::AtomicFile&)>& download) const {
  const fs::path blob = root_ / "blobs" / etag;
  const fs::path entry = snapshot(commit) / file;
  fs::remove(absence_mark(commit, file));  // Python would believe it before the file
  const FileLock lock(locks_ / (etag + ".lock"), [&] {
    reporter_.note("waiting for another program that is downloading " + file);
  });
  if (state(commit, file) == State::intact) return;

  const bool is_new = !is_intact(blob);
  if (is_new) {
    fs::create_directories(blob.parent_path());
    if (fs::is_symlink(blob)) fs::remove(blob);  // it leads into a store that other models share
    llas::AtomicFile output(blob);
    download(output);
    output.commit();
    save_if_possible(check_record(blob), version_of(blob));
  }
  fs::create_directories(entry.parent_path());
  if (!environment::allows_symlinks() || !link_to_blob(entry, blob)) {
    copy_blob(entry, blob);
    if (is_new) fs::remove(blob);
  }
  if (is_new) reporter_.note("downloaded " + entry.string());
}

fs::path Cache::absence_mark(const std::string& commit, const std::string& file) const {
  return root_ / ".no_exist" / commit / file;
}

fs::path Cache::check_record(const fs::path& blob) const {
  return locks_ / (blob.filename().string() + ".checked");
}

bool Cache::is_intact(const fs::path& blob) const {
  if (!fs::is_regular_file(blob)) return false;
  const std::string etag = blob.filename();
  const std::string version = version_of(blob);
  if (!is_checksum(etag) || first_word(check_record(blob)) == version) return true;
  const llas::InputFile file(blob);
  Checksum checksum(etag, static_cast<std::int64_t>(file.size()));
  read_in_pieces(file, [&](std::string_view bytes) { checksum.add(bytes); });
  if (!checksum.matches()) return false;
  save_if_possible(check_record(blob), version);
  return true;
}

}  // namespace hub
