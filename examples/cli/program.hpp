/// @file
/// What the command-line programs share: one line for each error.
#pragma once

#include <CLI/CLI.hpp>
#include <csignal>
#include <functional>
#include <iostream>
#include <llas/io/text.hpp>
#include <string>

#include "cli/arguments.hpp"

namespace cli {

inline constexpr int failure_status = 1;
inline constexpr int usage_status = 2;

inline void print_error(std::string_view program, std::string_view message) {
  std::cerr << program << ": " << llas::printable(message) << '\n';
}

/// Throws if what was printed did not arrive, as with a full disk or a closed pipe.
inline void flush_output() {
  if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
}

/// Accepts whole numbers from `least` on.
inline CLI::Validator at_least(int least) { return CLI::Range(least, 1 << 30).description(""); }

/// Accepts real numbers that pass the test, which `wanted` puts into words.
inline CLI::Validator real_where(bool (*test)(double), const std::string& wanted) {
  const auto check = [=](const std::string& value) {
    return test(std::strtod(value.c_str(), nullptr)) ? "" : "'" + value + "' is not " + wanted;
  };
  return {check, ""};
}

/// Parses the arguments and gives the status of `body`.
inline int run(CLI::App& app, int argc, char** argv, const std::function<int()>& body) {
  std::signal(SIGPIPE, SIG_IGN);
  try {
    parse(app, argc, argv);
    const int status = body();
    flush_output();
    return status;
  } catch (const CLI::Success& help) {
    return app.exit(help);
  } catch (const CLI::ParseError& error) {
    print_error(app.get_name(), std::string(error.what()) + " (see --help)");
    return usage_status;
  } catch (const std::bad_alloc&) {
    print_error(app.get_name(), "out of memory");
  } catch (const std::exception& error) {
    print_error(app.get_name(), error.what());
  }
  return failure_status;
}

}  // namespace cli
