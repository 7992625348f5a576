// What every subcommand of llas-bench is given: it times cases and collects the results.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/memory.hpp"
#include "harness/timing.hpp"

namespace bench {

/// One line of a report. A figure left at 0 is not shown.
struct Case {
  std::string routine;
  std::string variant = "llas";
  std::string type = "f32";
  std::string size;
  int threads = 1;
  double flops = 0;                  ///< Operations in one call.
  double bytes = 0;                  ///< Bytes that one call must read and write.
  double peak_flops = 0;             ///< The FMA peak for this type and thread count, per second.
  std::optional<double> error = {};  ///< What the check before timing found, in epsilons.
};

struct Result {
  Case subject;
  Timing timing;
  MemoryUse memory = {};
};

class Runner {
 public:
  /// Times each case for about `seconds`. Progress goes to standard error.
  Runner(double seconds, bool show_progress) : seconds_(seconds), show_progress_(show_progress) {}

  /// Announces `cases` more calls of time(), so that progress can be shown as a fraction.
  void expect(std::size_t cases) { expected_ += cases; }

  /// Times `loop`, whose result the caller has checked, with llas set to `subject.threads`.
  /// A `meter` is read afterwards.
  void time(const Case& subject, const Loop& loop, const MemoryMeter* meter = nullptr);

  /// The FMA peak for "f32" or "f64", measured the first time that it is asked for.
  double peak(const std::string& type, int threads);

  [[nodiscard]] const std::vector<Result>& results() const { return results_; }

 private:
  double seconds_;
  bool show_progress_;
  std::size_t expected_ = 0;
  std::vector<Result> results_;
  std::map<std::pair<std::string, int>, double> peaks_;
};

}  // namespace bench
