/// @file
/// Files of a model on the Hugging Face hub, by way of the cache that its Python client uses too.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "hub/cache.hpp"
#include "hub/client.hpp"
#include "hub/reporter.hpp"

namespace hub {

/// Whether `name` is an "owner/model" that the hub would allow.
bool is_repository_name(const std::string& name);

/// The address of the model's page, for messages.
std::string page_of(const std::string& name);

/// One commit of a model. Files are named without a folder, and only what the cache lacks is
/// downloaded.
class Repository {
 public:
  /// Lets `choose_files` fetch what it needs, and gives the folder that then holds the files. The
  /// commit is the cached one if that can supply them, and else the newest of the main branch.
  static std::filesystem::path fetch(const std::string& name, Reporter& reporter,
                                     const std::function<void(Repository&)>& choose_files);

  /// Where the files are, once one has been required.
  [[nodiscard]] std::filesystem::path folder() const { return cache_.snapshot(commit_); }

  void require(const std::string& file) { require_one_of({file}); }

  /// Takes a file that is cached, or else the first that the hub has.
  void require_one_of(const std::vector<std::string>& files);

  /// Fetches those that the model has, out of files that can stand in for each other. Call it after
  /// the required files: if the cache had all of those and knows of one of these, it is no error
  /// that the hub is out of reach.
  void fetch_optional(const std::vector<std::string>& files);

 private:
  Repository(std::string name, Reporter& reporter);

  [[nodiscard]] Cache::State state(const std::string& file) const;
  [[nodiscard]] bool is_cached(const std::string& file) const;

  /// Asks the hub, whatever marks the cache has, and records the answer.
  Presence download(const std::string& file);
  void download_if_reachable(const std::string& file);
  void repair(const std::string& file);
  Metadata ask(const std::string& file, Tries tries);
  void store(const std::string& file, const Metadata& metadata);

  std::string name_;
  Reporter& reporter_;
  Cache cache_;
  std::string commit_;  ///< Empty until the hub names it, if the cache has none.
  std::unique_ptr<Client> client_;
  bool needed_hub_ = false;
};

}  // namespace hub
