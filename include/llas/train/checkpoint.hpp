/// @file
/// Saving and loading weights and whole training runs, as safetensors. Link jsoncpp.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "llas/core/detail/warnings.hpp"

LLAS_BEGIN_QUIET

#include "llas/io/safetensors.hpp"
#include "llas/train/module.hpp"

namespace llas {
namespace detail {

inline constexpr const char* checkpoint_key = "llas.checkpoint";
inline constexpr const char* checkpoint_version = "1";

inline std::vector<Member> weights_among(Members members) {
  std::erase_if(members.numbers, [](const Member& member) { return !member.is_weight; });
  return std::move(members.numbers);
}

/// Each part's names begin with its place among the arguments.
template <class... Parts>
std::vector<Member> state_among(const Parts&... parts) {
  std::vector<Member> all;
  Index place = 0;
  const auto add = [&](const auto& part) {
    for (Member& member : members_of(part, std::to_string(place++)).numbers)
      all.push_back(std::move(member));
  };
  (add(parts), ...);
  return all;
}

inline void save_members(const std::string& path, const std::vector<Member>& members,
                         const SafetensorsMetadata& metadata) {
  std::vector<SafetensorsItem> items;
  for (const Member& member : members)
    std::visit([&](const auto& values) { items.emplace_back(member.name, values); }, member.values);
  save_safetensors(path, items, metadata);
}

/// Reads everything before it changes anything. Returns the names that the file lacks.
/// `is_stray(name)` says whether it is an error if that tensor of the file has no member.
inline std::vector<std::string> load_members(const SafetensorsFile& file,
                                             std::vector<Member> members, bool needs_all,
                                             FunctionRef<bool(const std::string&)> is_stray) {
  const auto refuse = [&](const auto&... cause) {
    fail<ErrorKind::bad_file>("cannot load ", quote(file.file()->path()), ": ", cause...);
  };
  // PyTorch may write tied weights under just one of their names.
  const std::vector<std::size_t> ties = first_ties(members);
  std::set<std::string_view> names;
  std::set<std::size_t> filled;
  for (std::size_t i = 0; i < members.size(); ++i) {
    names.insert(members[i].name);
    if (file.contains(members[i].name)) filled.insert(ties[i]);
  }
  std::vector<std::string> missing;
  for (std::size_t i = 0; i < members.size(); ++i) {
    if (!filled.contains(ties[i])) missing.push_back(members[i].name);
  }
  if (needs_all && !missing.empty()) refuse("it has no tensor ", quote(missing[0]));
  for (const SafetensorsEntry& entry : file.entries()) {
    if (!names.contains(entry.name) && is_stray(entry.name))
      refuse("its tensor ", quote(entry.name), " has no place to go");
  }

  std::map<std::size_t, Member> loaded;  // by the first of each tie
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Member& member = members[i];
    if (!file.contains(member.name)) continue;
    const auto read = [&]<class T>(const Tensor<T>& values) {
      if (const Shape& shape = file.entry(member.name).shape; shape != values.shape())
        refuse("its tensor ", quote(member.name), " has shape ", shape, ", not ", values.shape());
      check_writable("load", loop_operand(values));
      const Tensor<T> stored = file.load<T>(member.name);
      if (member.is_fixed && stored.item() != values.item())
        refuse("it was saved with ", stored.item(), " for ", quote(member.name), ", not ",
               values.item());
      const Member& first = loaded.emplace(ties[i], Member{member.name, stored}).first->second;
      const T* const others = std::get<Tensor<T>>(first.values).data();
      if (others != stored.data() &&
          std::memcmp(others, stored.data(), stored.size() * sizeof(T)) != 0)
        refuse("its tensors ", quote(first.name), " and ", quote(member.name),
               " differ, but are tied in the module");
    };
    std::visit(read, member.values);
  }
  for (const auto& entry : loaded) {
    std::visit(
        [&]<class T>(Tensor<T>& values) { values.copy_(std::get<Tensor<T>>(entry.second.values)); },
        members[entry.first].values);
  }
  return missing;
}

/// Whether the file is a checkpoint. Throws if it is one of another version.
inline bool is_checkpoint(const SafetensorsFile& file) {
  const auto version = file.metadata().find(checkpoint_key);
  if (version == file.metadata().end()) return false;
  if (version->second == checkpoint_version) return true;
  fail<ErrorKind::unsupported>("cannot load ", quote(file.file()->path()),
                               ": it is a checkpoint of version ", quote(version->second),
                               ", and this llas reads version ", checkpoint_version);
}

}  // namespace detail

namespace train {

/// Saves a module's parameters and buffers as PyTorch's `state_dict`, whole or not at all.
template <class Model>
void save_weights(const std::string& path, const Model& model) {
  detail::save_members(path, detail::weights_among(detail::members_of(model)), {{"format", "pt"}});
}

/// The options of load_weights().
struct LoadOptions {
  bool strict =
      true;  ///< Whether it is an error if the file or the module has a name that the other lacks.
};

/// Loads such a file, or the first part of a checkpoint, into the module's own tensors, converting
/// the types. After an error, nothing has changed. Returns the names that the file lacks.
template <class Model>
  requires(!std::is_const_v<Model>)
std::vector<std::string> load_weights(const std::string& path, Model& model,
                                      const LoadOptions& options = {}) {
  const SafetensorsFile file(path);
  const bool is_checkpoint = detail::is_checkpoint(file);
  const detail::Members members = detail::members_of(model, is_checkpoint ? "0" : "");
  const auto is_stray = [&](const std::string& name) {
    if (!options.strict || (is_checkpoint && !name.starts_with("0."))) return false;
    return !is_checkpoint || std::ranges::count(members.numbers, name, &detail::Member::name) == 0;
  };
  std::vector<detail::Member> weights = detail::weights_among(members);
  const std::size_t count = weights.size();
  std::vector<std::string> missing =
      detail::load_members(file, std::move(weights), options.strict, is_stray);
  for (std::string& name : missing) name.erase(0, is_checkpoint ? 2 : 0);
  if (count > 0 && missing.size() == count)
    detail::fail<ErrorKind::bad_file>("cannot load ", detail::quote(path),
                                      ": it has none of the module's tensors, such as ",
                                      detail::quote(missing[0]));
  return missing;
}

/// Saves all the state of modules, optimisers, Batches, Generators and numbers, whole or not at
/// all.
template <class... Parts>
void save_checkpoint(const std::string& path, const Parts&... parts) {
  detail::save_members(path, detail::state_among(parts...),
                       {{detail::checkpoint_key, detail::checkpoint_version}});
}

/// Loads such a file into the same kinds of parts, in the same order. After an error, nothing has
/// changed.
template <class... Parts>
  requires(... && !std::is_const_v<Parts>)
void load_checkpoint(const std::string& path, Parts&... parts) {
  const SafetensorsFile file(path);
  if (!detail::is_checkpoint(file))
    detail::fail<ErrorKind::bad_file>("cannot load ", detail::quote(path),
                                      ": it is not a checkpoint; load_weights reads plain weights");
  detail::load_members(file, detail::state_among(parts...), true,
                       [](const std::string& /*name*/) { return true; });
}

}  // namespace train
}  // namespace llas

LLAS_END_QUIET
