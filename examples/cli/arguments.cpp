#include "cli/arguments.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace cli {
namespace {

/// CLI11 finds no syntax in a value that ends in this, which no argument can hold.
constexpr char seal = '\0';

/// Restores a sealed value. Gives what is wrong with it as a value of CLI11's `type`, or "".
std::string unseal(std::string& value, const std::string& type) {
  std::erase(value, seal);
  if (value.empty()) return "the value is empty";
  if (type.starts_with("FLOAT") && !std::isfinite(std::strtod(value.c_str(), nullptr)))
    return "'" + value + "' is not a finite number";
  if (type.starts_with("INT")) {
    const std::size_t first = value[0] == '-' || value[0] == '+' ? 1 : 0;
    if (value.find_first_not_of("0123456789", first) != value.npos)
      return "'" + value + "' is not a whole number";
    while (value.size() > first + 1 && value[first] == '0') value.erase(first, 1);  // not octal
  }
  return "";
}

void unseal_values(CLI::App& app) {
  for (CLI::Option* option : app.get_options()) {
    if (option->get_items_expected_min() == 0) continue;
    const auto restore = [type = option->get_type_name()](std::string& value) {
      return unseal(value, type);
    };
    option->transform(CLI::Validator(restore, ""));
  }
  for (CLI::App* subcommand : app.get_subcommands({})) unseal_values(*subcommand);
}

bool is_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' &&
         std::isdigit(static_cast<unsigned char>(word[1])) == 0;
}

const CLI::App* find_subcommand(const CLI::App& app, const std::string& name) {
  const auto found =
      app.get_subcommands([&](const CLI::App* sub) { return sub->check_name(name); });
  return found.empty() ? nullptr : found.front();
}

bool needs_positional(const CLI::App& command) {
  return std::ranges::any_of(command.get_options(), [](const CLI::Option* option) {
    return option->get_positional() && option->get_required();
  });
}

bool is_real_numbers(const std::string& word) {
  char* end = nullptr;
  std::strtod(word.c_str(), &end);
  return end != word.c_str() && (*end == '\0' || *end == ',');
}

/// The words with each value sealed, and with "--" where a list of values has to end.
std::vector<std::string> sealed(const CLI::App& app, std::vector<std::string> words) {
  const CLI::App* command = &app;
  const CLI::Option* list = nullptr;  // the flag that is taking values
  bool has_positional = false;
  std::optional<std::ptrdiff_t>
      positional_in_list;  // the first that names a file, or else the last
  bool is_file = false;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (is_flag(*word)) {
      const std::string name = word->substr(0, word->starts_with("--") ? word->find('=') : 2);
      const CLI::Option* option = command->get_option_no_throw(name);
      const bool takes_value = option != nullptr && option->get_items_expected_min() > 0;
      list = takes_value && option->get_items_expected_max() > 1 ? option : nullptr;
      if (takes_value && *word == name) ++word;
      if (word == words.end()) break;
      if (takes_value) *word += seal;
    } else if (list == nullptr) {
      if (const CLI::App* subcommand = find_subcommand(*command, *word)) {
        command = subcommand;
      } else {
        has_positional = true;
        *word += seal;
      }
    } else if (list->get_type_name().starts_with("FLOAT") && !is_real_numbers(*word)) {
      word = words.insert(word, "--");
      list = nullptr;
    } else {
      std::error_code unreadable;
      if (!is_file) positional_in_list = word - words.begin();
      is_file = is_file || std::filesystem::is_regular_file(*word, unreadable);
      *word += seal;
    }
  }
  if (!has_positional && positional_in_list && needs_positional(*command))
    words.insert(words.begin() + *positional_in_list, "--");
  return words;
}

}  // namespace

void parse(CLI::App& app, int argc, char** argv) {
  unseal_values(app);
  std::vector<std::string> words = sealed(app, {argv + 1, argv + argc});
  std::ranges::reverse(words);  // CLI11 takes them from the back
  try {
    app.parse(words);
  } catch (const CLI::ExtrasError&) {  // its message would end at the first seal
    std::vector<std::string> extras = app.remaining_for_passthrough(true);
    for (std::string& word : extras) std::erase(word, seal);
    throw CLI::ExtrasError(extras);
  }
}

}  // namespace cli
