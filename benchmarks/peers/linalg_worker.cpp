// Times one library for linalg.py. Each line of input is "ROUTINE TYPE ORDER COUNT SECONDS", and
// each answer the seconds for one call and a checksum of its result.
#include <chrono>
#include <iostream>
#include <sstream>
#include <utility>

#include PEER_HEADER

int main() {
  std::cout.precision(17);
  std::cout << PEER_HEADER << '\n' << std::flush;
  bench::Job job;
  std::string prepared;
  for (std::string line; std::getline(std::cin, line);) {
    std::string routine;
    std::string type;
    bench::Index n = 0;
    bench::Index count = 0;
    double seconds = 0;
    std::istringstream(line) >> routine >> type >> n >> count >> seconds;
    if (std::exchange(prepared, line) != line) {
      job = {};  // frees the last operands first
      job = type == "f32" ? bench::prepare(bench::Problem<float>(routine, n, count))
                          : bench::prepare(bench::Problem<double>(routine, n, count));
    }
    // The call for the checksum has warmed everything, so a long one is timed only once.
    const auto start = std::chrono::steady_clock::now();
    job.loop(1);
    const std::chrono::duration<double> once = std::chrono::steady_clock::now() - start;
    std::cout << (once.count() > seconds ? once.count()
                                         : bench::measure(job.loop, seconds, 1).median)
              << ' ' << job.checksum << '\n'
              << std::flush;
  }
}
