#include "hub/repository.hpp"

#include <algorithm>
#include <regex>

#include "hub/environment.hpp"

namespace hub {
namespace {

using State = Cache::State;

constexpr const char* offline_cause = "HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE is set";

std::string list_alternatives(const std::vector<std::string>& files) {
  std::string list;
  for (const std::string& file : files) list += (list.empty() ? "" : " or ") + file;
  return list;
}

std::string bare_404_message(const std::vector<std::string>& files) {
  return "the server answered 404 for " + list_alternatives(files) +
         ": either there is no such model or file, or a proxy is at fault";
}

/// A name may come from a downloaded index, and must not lead out of the snapshot.
void check_file_name(const std::string& file) {
  const std::string_view separators("/\\\0", 3);
  if (file.empty() || file == "." || file == ".." || file.find_first_of(separators) != file.npos) {
    throw llas::Error("'" + llas::printable(file) + "' is not a plain file name",
                      llas::ErrorKind::bad_file);
  }
}

}  // namespace

bool is_repository_name(const std::string& name) {
  const std::regex form(R"((\w[-.\w]{0,94})?\w/(\w[-.\w]{0,94})?\w)");
  return std::regex_match(name, form) && name.find("--") == name.npos &&
         name.find("..") == name.npos && !name.ends_with(".git");
}

std::string page_of(const std::string& name) {
  return http::without_credentials(environment::endpoint() + "/" + name);
}

std::filesystem::path Repository::fetch(const std::string& name, Reporter& reporter,
                                        const std::function<void(Repository&)>& choose_files) {
  if (!is_repository_name(name)) throw llas::Error("'" + name + "' is not the name of a model");
  Repository repository(name, reporter);
  const bool had_commit = !repository.commit_.empty();
  try {
    choose_files(repository);
  } catch (const NotFoundError&) {
    if (!had_commit) throw;
    repository.commit_.clear();
    choose_files(repository);
  }
  // Only now, so that a failure does not turn Python away from a snapshot that works.
  if (repository.needed_hub_) repository.cache_.set_main_commit(repository.commit_);
  return repository.folder();
}

void Repository::require_one_of(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    const State found = state(file);
    if (found == State::damaged) repair(file);
    if (found == State::damaged || found == State::intact) return;
  }
  bool is_doubtful = false;
  for (const std::string& file : files) {
    const Presence presence = download(file);
    if (presence == Presence::present) return;
    is_doubtful |= presence == Presence::doubtful;
  }
  throw NotFoundError(is_doubtful ? bare_404_message(files)
                                  : "it has no " + list_alternatives(files));
}

void Repository::fetch_optional(const std::vector<std::string>& files) {
  const auto has_any = [&] {
    return std::ranges::any_of(files, [&](const auto& file) { return is_cached(file); });
  };
  const bool had_any = has_any();
  const bool knows_any =
      std::ranges::any_of(files, [&](const auto& file) { return state(file) != State::unknown; });
  const bool can_do_without_hub = knows_any && !needed_hub_;
  bool is_doubtful = false;
  for (const std::string& file : files) {
    switch (state(file)) {
      case State::intact:
        break;
      case State::damaged:
        repair(file);
        break;
      case State::marked_absent:
        // A mark may stem from a proxy's 404, so it is doubted when it leaves nothing.
        if (!had_any) download_if_reachable(file);
        break;
      case State::unknown:
        if (can_do_without_hub) {
          download_if_reachable(file);
        } else {
          is_doubtful |= download(file) == Presence::doubtful;
        }
    }
  }
  if (is_doubtful && !has_any()) throw NotFoundError(bare_404_message(files));
}

Repository::Repository(std::string name, Reporter& reporter)
    : name_(std::move(name)),
      reporter_(reporter),
      cache_(name_, reporter),
      commit_(cache_.main_commit()) {}

State Repository::state(const std::string& file) const {
  check_file_name(file);
  return commit_.empty() ? State::unknown : cache_.state(commit_, file);
}

bool Repository::is_cached(const std::string& file) const {
  const State found = state(file);
  return found == State::intact || found == State::damaged;
}

Presence Repository::download(const std::string& file) {
  needed_hub_ = true;
  const Metadata metadata = ask(file, Tries::several);
  store(file, metadata);
  return metadata.presence;
}

void Repository::repair(const std::string& file) {
  const std::string problem = "the cached " + file + " is damaged";
  if (environment::is_offline()) {
    throw llas::Error(problem + ", and " + offline_cause, llas::ErrorKind::bad_file);
  }
  reporter_.note(problem);
  if (download(file) != Presence::present) {
    throw NotFoundError(problem + ", and the server has no such file");
  }
}

void Repository::download_if_reachable(const std::string& file) {
  Metadata metadata{Presence::doubtful};
  try {
    metadata = ask(file, Tries::one);
  } catch (const std::runtime_error&) {
    return;
  }
  store(file, metadata);
}

Metadata Repository::ask(const std::string& file, Tries tries) {
  if (environment::is_offline()) {
    throw llas::Error("the cache lacks " + file + ", and " + offline_cause,
                      llas::ErrorKind::system);
  }
  if (!client_) client_ = std::make_unique<Client>(name_, reporter_);
  Metadata metadata = client_->ask(commit_.empty() ? "main" : commit_, file, tries);
  if (commit_.empty()) commit_ = metadata.commit;
  if (!metadata.commit.empty() && metadata.commit != commit_) {
    throw NotFoundError("the server has " + file + " only from another commit");
  }
  return metadata;
}

void Repository::store(const std::string& file, const Metadata& metadata) {
  if (metadata.presence == Presence::present) {
    cache_.add(commit_, file, metadata.etag,
               [&](llas::AtomicFile& output) { client_->download(file, metadata, output); });
  } else if (metadata.presence == Presence::absent && !commit_.empty()) {
    cache_.mark_absent(commit_, file);
  } else if (!commit_.empty() && client_->list_files(commit_).contains(file)) {
    // To go on without it could change the model's answers.
    throw NotFoundError("the server answered 404 for " + file +
                        ", which the model has: a proxy or a mirror is at fault");
  }
}

}  // namespace hub
