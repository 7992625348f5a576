// Usage: llas-onnx-worker MODEL REQUESTS THREADS CALLERS
// Answers each line with the milliseconds that the callers take for all of REQUESTS/N/NAME.npy.
#include <chrono>
#include <filesystem>
#include <iostream>
#include <thread>

#include "onnx/commands/array_files.hpp"
#include "onnx/model.hpp"

namespace {

using namespace llas_onnx;

std::vector<Inputs> read_requests(const Model& model, const std::filesystem::path& folder) {
  std::vector<Inputs> requests;
  for (int index = 0; exists(folder / std::to_string(index)); ++index) {
    Inputs& inputs = requests.emplace_back();
    for (const Port& port : model.required_inputs())
      inputs[port.name] =
          load_array(folder / std::to_string(index) / (port.name + ".npy"), port.type());
  }
  return requests;
}

void run_all(const Model& model, const std::vector<Inputs>& requests, std::size_t callers) {
  const auto run_share = [&](std::size_t first) {
    for (std::size_t i = first; i < requests.size(); i += callers) model.run(requests[i]);
  };
  std::vector<std::jthread> others;
  for (std::size_t first = 1; first < callers; ++first) others.emplace_back(run_share, first);
  run_share(0);
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 5) throw llas::Error("usage: llas-onnx-worker MODEL REQUESTS THREADS CALLERS");
  llas::set_num_threads(std::stoi(argv[3]));
  const Model model(argv[1]);
  const std::vector<Inputs> requests = read_requests(model, argv[2]);
  for (std::string line; std::getline(std::cin, line);) {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point start = Clock::now();
    run_all(model, requests, std::stoul(argv[4]));
    std::cout << std::chrono::duration<double, std::milli>(Clock::now() - start).count() << '\n'
              << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
