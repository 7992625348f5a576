/// @file
/// Saving and loading weights and whole training runs, as safetensors. Link jsoncpp.
#pragma once

#include <set>
#include <string>
#include <vector>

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
inline std::vector<std::string> load_members(const SafetensorsFile& file,
                                             std::vector<Member> members, bool is_strict) {
  const auto refuse = [&](const auto&... cause) {
    fail<ErrorKind::bad_file>("cannot load ", quote(file.file()->path()), ": ", cause...);
  };
  const auto address_of = [](const Member& member) {
    return std::visit([](const auto& values) -> const void* { return values.data(); },
                      member.values);
  };
  std::set<std::string_view> names;
  std::set<const void*> filled;  // PyTorch writes tied weights under just one of their names
  for (const Member& member : members) {
    names.insert(member.name);
    if (file.contains(member.name)) filled.insert(address_of(member));
  }
  std::vector<std::string> missing;
  for (const Member& member : members) {
    if (!filled.contains(address_of(member))) missing.push_back(member.name);
  }
  if (is_strict && !missing.empty()) refuse("it has no tensor ", quote(missing[0]));
  for (const SafetensorsEntry& entry : file.entries()) {
    if (is_strict && !names.contains(entry.name))
      refuse("its tensor ", quote(entry.name), " has no place to go");
  }

  std::vector<std::function<void()>> copies;
  for (Member& member : members) {
    if (!file.contains(member.name)) continue;
    const auto read = [&]<class T>(Tensor<T>& values) {
      if (const Shape& shape = file.entry(member.name).shape; shape != values.shape())
        refuse("its tensor ", quote(member.name), " has shape ", shape, ", not ", values.shape());
      check_writable("load", loop_operand(values));
      const Tensor<T> stored = file.load<T>(member.name);
      if (member.is_fixed && stored.item() != values.item())
        refuse("it was saved with ", stored.item(), " for ", quote(member.name), ", not ",
               values.item());
      copies.emplace_back([&values, stored] { values.copy_(stored); });
    };
    std::visit(read, member.values);
  }
  for (const auto& copy : copies) copy();
  return missing;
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

/// Loads such a file into the module's own tensors, converting the types. After an error, nothing
/// has changed. Returns the names that the file lacks.
template <class Model>
  requires(!std::is_const_v<Model>)
std::vector<std::string> load_weights(const std::string& path, Model& model,
                                      const LoadOptions& options = {}) {
  const SafetensorsFile file(path);
  if (file.metadata().contains(detail::checkpoint_key))
    detail::fail<ErrorKind::bad_file>("cannot load ", detail::quote(path),
                                      ": it is a checkpoint, for load_checkpoint");
  std::vector<detail::Member> weights = detail::weights_among(detail::members_of(model));
  const std::size_t count = weights.size();
  std::vector<std::string> missing = detail::load_members(file, std::move(weights), options.strict);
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
  const auto version = file.metadata().find(detail::checkpoint_key);
  if (version == file.metadata().end())
    detail::fail<ErrorKind::bad_file>("cannot load ", detail::quote(path),
                                      ": it is not a checkpoint; load_weights reads plain weights");
  if (version->second != detail::checkpoint_version) {
    detail::fail<ErrorKind::unsupported>(
        "cannot load ", detail::quote(path), ": it is a checkpoint of version ",
        detail::quote(version->second), ", and this llas reads version ",
        detail::checkpoint_version);
  }
  detail::load_members(file, detail::state_among(parts...), true);
}

}  // namespace train
}  // namespace llas
