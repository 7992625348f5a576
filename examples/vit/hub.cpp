#include "vit/hub.hpp"

#include <set>

#include "hub/repository.hpp"
#include "vit/formats.hpp"

namespace vit {
namespace {

namespace fs = std::filesystem;

void fetch_model_files(hub::Repository& repository) {
  repository.require("config.json");
  const bool is_timm = Settings::read(repository.folder() / "config.json").has("architecture");
  repository.require_one_of({single_weights, shard_index});
  for (const std::string& file : weight_files(repository.folder())) repository.require(file);
  if (!is_timm) repository.fetch_optional({"preprocessor_config.json", "processor_config.json"});
}

}  // namespace

bool is_hub_name(const std::string& name) {
  const fs::path path = name;
  const std::set<fs::path> file_extensions{".gguf", ".safetensors", ".bin"};
  return hub::is_repository_name(name) && !fs::exists(fs::symlink_status(path)) &&
         !file_extensions.contains(path.extension());
}

fs::path hub_folder(const std::string& name, hub::Reporter& reporter) {
  const auto with_advice = [&](const std::string& cause) {
    const bool may_be_mistyped = fs::is_directory(fs::path(name).parent_path());
    return (may_be_mistyped ? "'" + name + "' is no file or folder, and " : "") +
           "cannot download " + name + " (" + cause +
           "); you can also fetch config.json, preprocessor_config.json and model.safetensors "
           "from " +
           hub::page_of(name) + " into a folder, and pass that folder to -m";
  };
  try {
    return hub::Repository::fetch(name, reporter, fetch_model_files);
  } catch (const llas::Error& error) {
    throw llas::Error(with_advice(error.what()), error.kind());
  } catch (const fs::filesystem_error& error) {
    throw llas::Error(with_advice(error.what()), llas::ErrorKind::system);
  }
}

}  // namespace vit
