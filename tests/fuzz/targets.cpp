#include "fuzz/targets.hpp"

#include <sys/mman.h>

#include <filesystem>
#include <fstream>
#include <llas/io/csv.hpp>
#include <llas/io/json.hpp>
#include <llas/io/npy.hpp>
#include <llas/io/npz.hpp>
#include <llas/io/safetensors.hpp>

#include "image/file.hpp"
#include "onnx/program.hpp"
#include "vit/model.hpp"

namespace fuzzing {
namespace {

namespace fs = std::filesystem;

/// The input as a pipe, which llas reads to the heap. In a mapped file, AddressSanitizer would miss
/// a read beyond the end.
class Pipe {
 public:
  explicit Pipe(std::string_view input) {
    if (pipe(ends_) != 0 || fcntl(ends_[1], F_SETPIPE_SZ, static_cast<int>(input.size()) + 1) < 0 ||
        write(ends_[1], input.data(), input.size()) != std::ssize(input)) {
      std::abort();
    }
    close(ends_[1]);
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() { close(ends_[0]); }

  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(ends_[0]); }

 private:
  int ends_[2]{};
};

/// Gives the path.
std::string write_file(const fs::path& path, std::string_view contents) {
  std::ofstream(path, std::ios::binary) << contents;
  return path;
}

/// A copy of a folder of fixtures, in the working folder.
fs::path copy_of(const fs::path& fixture) {
  if (!fs::exists(fixture.filename())) fs::copy(TESTS / fixture, fixture.filename());
  return fs::absolute(fixture.filename());
}

void npy(std::string_view input) {
  llas::load_npy<float>(Pipe(input).path());
  llas::load_npy<std::int16_t>(Pipe(input).path());
  llas::load_npy<bool>(Pipe(input).path());
}

/// Runs a step whose refusal should not keep the input from the next.
void attempt(const std::invocable auto& step) {
  try {
    step();
  } catch (const llas::Error&) {
    return;
  }
}

void npz(std::string_view input) {
  const llas::NpzFile file(Pipe(input).path());
  for (const std::string& name : file.names()) {
    attempt([&] { static_cast<void>(file.shape(name)); });
    attempt([&] { static_cast<void>(file.load<float>(name)); });
    attempt([&] { static_cast<void>(file.load<std::int16_t>(name)); });
  }
}

/// Whatever loads must come back from a save with the same names and numbers.
void csv(std::string_view input) {
  attempt([&] { llas::load_csv<std::int16_t>(Pipe(input).path(), {.columns = {1}}); });
  attempt([&] { llas::load_csv<float>(Pipe(input).path(), {.columns = {"a"}, .footer_rows = 1}); });
  attempt([&] { llas::load_csv<float>(Pipe(input).path(), {.skip_lines = 1, .header_rows = 1}); });
  const auto table = llas::load_csv_table<double>(Pipe(input).path());
  const int memory = memfd_create("table", 0);
  const std::string path = "/dev/fd/" + std::to_string(memory);
  std::string saved;
  attempt([&] {
    llas::save_csv(path, table.values, {.header = table.names});
    saved = (std::ostringstream() << std::ifstream(path).rdbuf()).str();
  });
  close(memory);
  if (saved.empty()) return;
  try {
    const auto again = llas::load_csv_table<double>(Pipe(saved).path());
    const auto is_same = [](double a, double b) {
      return a == b || (std::isnan(a) && std::isnan(b));
    };
    if (again.names != table.names || again.values.shape() != table.values.shape() ||
        !std::equal(again.values.begin(), again.values.end(), table.values.begin(), is_same)) {
      std::abort();
    }
  } catch (const llas::Error&) {
    std::abort();
  }
}

void safetensors(std::string_view input) {
  const llas::SafetensorsFile file(Pipe(input).path());
  for (const auto& entry : file.entries()) static_cast<void>(file.view<float>(entry.name));
  for (const auto& entry : file.entries()) static_cast<void>(file.load<std::int32_t>(entry.name));
}

void json(std::string_view input) {
  const auto x = llas::load_json<double>(Pipe(input).path());
  const Json::Value saved = llas::to_json(x);
  if (llas::to_json(llas::load_json<double>(Pipe(llas::format_json(saved)).path())) != saved)
    std::abort();
  llas::load_json<llas::Float16>(Pipe(input).path());
  llas::load_json<std::uint64_t>(Pipe(input).path());
}

void classify(const vit::Checkpoint& checkpoint) {
  is_running_model = true;
  const auto precision = checkpoint.is_quantized() ? llas::Precision::int8 : llas::Precision::f32;
  const vit::Model model = build_model(checkpoint, precision);
  const imaging::Size size = checkpoint.preprocessing.output;
  if (std::max(size.width, size.height) > 64) return;
  vit::Tensor pixels(1, 3, size.height, size.width);
  preprocess(imaging::Image(7, 5), checkpoint.preprocessing, pixels.span());
  vit::Workspace work;
  model.forward(pixels, work, true);
}

void ggml(std::string_view input) {
  if (input.starts_with("lmgg") || input.starts_with("GGUF"))
    classify(vit::load_checkpoint(Pipe(input).path()));
}

/// Three parts with a NUL between them: the fixture whose weights are used, its config.json, and
/// its preprocessor_config.json.
void config(std::string_view input) {
  std::istringstream parts{std::string(input)};
  std::string part;
  std::getline(parts, part, '\0');
  const std::set<std::string> fixtures{"vit", "deit_distilled", "dinov2", "timm_registers"};
  if (!fixtures.contains(part)) return;
  const fs::path folder = copy_of("vit/fixtures/" + part);
  for (const char* name : {"config.json", "preprocessor_config.json"}) {
    fs::remove(folder / name);
    if (std::getline(parts, part, '\0')) write_file(folder / name, part);
  }
  classify(vit::load_checkpoint(folder));
}

/// Gives each Loop two turns at most, as a valid one need never end. Counts them.
void shorten_loops(llas_onnx::Graph& graph, int& count) {
  std::vector<llas_onnx::Node> limits;
  for (llas_onnx::Node& node : graph.nodes) {
    for (const auto& subgraph : node.subgraphs()) shorten_loops(*subgraph, count);
    if (node.op != "Loop") continue;
    node.inputs.resize(std::max<std::size_t>(node.inputs.size(), 1));
    node.inputs[0] = "the fuzzer's limit " + std::to_string(count++);
    limits.push_back({"", "Constant", {}, {node.inputs[0]}, {{"value_int", llas::Index{2}}}});
  }
  graph.nodes.insert(graph.nodes.begin(), limits.begin(), limits.end());
}

void onnx(std::string_view input) {
  using namespace llas_onnx;
  const std::string path =
      write_file(copy_of("onnx/fixtures/models/external") / "model.onnx", input);
  Graph graph = read_graph(path);
  is_running_model = true;  // loading runs the nodes that read only constants
  const Model model(path);
  Inputs inputs;
  std::vector<Value> arguments;
  for (const Port& port : model.inputs()) {
    Shape shape;
    for (const auto& extent : port.extents.value_or(decltype(port.extents)::value_type()))
      shape.push_back(extent.index() == 0 ? std::get<Index>(extent) : 2);
    arguments.push_back(expand(scalar(1, port.type()), shape));
    if (!port.has_default) inputs[port.name] = zeros(port.type(), shape);
  }
  int loops = 0;
  shorten_loops(graph, loops);
  if (loops > 0) {
    static_cast<void>(compile(graph, /*folds=*/true).run(arguments));
  } else {
    model.run(inputs);
  }
}

/// A few valid bytes can make a huge picture, so ./run has large allocations fail for this target.
void picture(std::string_view input) {
  try {
    imaging::decode({reinterpret_cast<const std::uint8_t*>(input.data()), input.size()});
  } catch (const std::bad_alloc&) {
    return;
  }
}

}  // namespace

const std::map<std::string, Target>& targets() {
  static const std::map<std::string, Target> all{{"npy", npy},         {"safetensors", safetensors},
                                                 {"json", json},       {"ggml", ggml},
                                                 {"config", config},   {"onnx", onnx},
                                                 {"picture", picture}, {"npz", npz},
                                                 {"csv", csv}};
  return all;
}

}  // namespace fuzzing
