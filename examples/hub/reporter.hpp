/// @file
/// How a download tells its caller what is happening.
#pragma once

#include <cstdint>
#include <string>

namespace hub {

/// This base class keeps silent.
class Reporter {
 public:
  virtual ~Reporter() = default;

  virtual void progress(const std::string& /*file*/, std::int64_t /*received*/,
                        std::int64_t /*size*/) {}

  /// One line about a finished file or a delay. It may quote the server.
  virtual void note(const std::string& /*text*/) {}
};

}  // namespace hub
