// Weights and checkpoints. With LLAS_TEST_OUTPUT set to a folder, two tests leave their files
// there.
#include "support/files.hpp"
#include "llas/train/checkpoint.hpp"
#include "train/models.hpp"

namespace testing {
namespace {

const std::string state_dict = TRAIN_FIXTURES "/state_dict.safetensors";

std::string output_path(const TemporaryFolder& folder, const std::string& name) {
  const char* wanted = std::getenv("LLAS_TEST_OUTPUT");
  return wanted != nullptr ? std::string(wanted) + "/" + name : folder / name;
}

/// The name, type and shape of each tensor.
std::string listing(const std::string& path) {
  std::string text;
  for (const auto& entry : llas::SafetensorsFile(path).entries()) {
    text += entry.name + " " + entry.dtype + " " + to_string(entry.shape) + "\n";
  }
  return text;
}

std::string saved_bytes(Zoo& zoo) {
  const TemporaryFolder folder;
  train::save_weights(folder / "now", zoo);
  return read_file(folder / "now");
}

TEST_CASE("PyTorch's state_dict loads, and gives its result and gradients") {
  Zoo zoo(Generator(1));
  const std::vector<V> parameters =
      train::parameters<double>(zoo);  // as an optimiser would hold them
  CHECK(train::load_weights(state_dict, zoo).empty());
  train::set_training(zoo, false);
  CHECK(error(digest(with_gradients(zoo(), parameters)), pytorch("run_zoo()")) < 1e-12);
  CHECK(zoo.batch_norm.num_batches_tracked.item() == 1);
}

TEST_CASE("saved weights have PyTorch's names, types and shapes, and load again") {
  Zoo zoo(Generator(1));
  train::Adam<double> optimizer(zoo, {.rate = 0.1});
  for (int step = 0; step < 2; ++step) optimizer.minimize(sum(sin(zoo())));
  train::set_training(zoo, false);
  const TemporaryFolder folder;
  const std::string path = output_path(folder, "zoo.safetensors");
  train::save_weights(path, zoo);
  llas::save_safetensors(output_path(folder, "result.safetensors"), {{"result", zoo().value()}});
  CHECK(listing(path) == listing(state_dict));

  Zoo other(Generator(2));
  train::freeze(other.conv);
  train::set_training(other, false);
  train::load_weights(path, other);
  CHECK(same_bits(other().value(), zoo().value()));
  CHECK(!other.conv.weight.requires_grad());
}

TEST_CASE("weights are converted to the model's type") {
  Generator generator(1);
  train::Conv2d<double> wide(2, 3, {2}, generator);
  train::Conv2d<> narrow(2, 3, {2}, generator);
  const TemporaryFolder folder;
  train::save_weights(folder / "conv", wide);
  train::load_weights(folder / "conv", narrow);
  CHECK(same_bits(narrow.weight.value(), wide.weight.value().astype<float>()));
}

TEST_CASE("a tied weight is saved under both names, and stays tied") {
  Generator generator(1);
  const auto tied = [&] { return std::vector(2, train::Linear<>(2, 3, generator, false)); };
  auto first = tied();
  auto second = tied();
  const TemporaryFolder folder;
  train::save_weights(folder / "tied", first);
  CHECK(listing(folder / "tied") == "0.weight F32 (3, 2)\n1.weight F32 (3, 2)\n");
  train::load_weights(folder / "tied", second);
  CHECK(same_bits(second[1].weight.value(), first[0].weight.value()));
  CHECK(train::parameters(second).size() == 1);
}

TEST_CASE("weights that do not fit are named, and change nothing") {
  Zoo zoo(Generator(1));
  const std::string before = saved_bytes(zoo);
  const TemporaryFolder folder;
  const std::string path = folder / "changed";
  auto tensors = llas::load_safetensors<double>(state_dict);
  const auto write = [&] {
    std::vector<llas::SafetensorsItem> items{
        {"batch_norm.num_batches_tracked", llas::full<Index>({}, 1)}};
    for (const auto& [name, x] : tensors) {
      if (name != items[0].name) items.emplace_back(name, x);
    }
    llas::save_safetensors(path, items);
  };
  const auto refuses = [&](const char* text, bool strict = true) {
    write();
    CHECK_REFUSED(text, train::load_weights(path, zoo, {.strict = strict}));
    CHECK(saved_bytes(zoo) == before);
  };
  tensors["surplus"] = Doubles{1};
  refuses("surplus");
  tensors.erase("surplus");
  tensors["linears.1.weight"] = Doubles(5, 3);
  refuses("linears.1.weight");
  refuses("(5, 3)", false);
  tensors["linears.1.weight"] = Doubles(1, 5);  // which would broadcast
  refuses("(3, 5)");
  tensors.erase("linears.1.weight");
  refuses("linears.1.weight");

  tensors["surplus"] = Doubles{1};
  write();
  const Doubles kept = zoo.linears[1].weight.value().clone();
  CHECK(train::load_weights(path, zoo, {.strict = false}) ==
        std::vector<std::string>{"linears.1.weight"});
  CHECK(same_bits(zoo.linears[1].weight.value(), kept));
  CHECK(same_bits(zoo.conv.weight.value(), tensors["conv.weight"]));
}

/// Everything that a training run has.
struct Run {
  Generator generator;
  Cnn model;
  train::AdamW<> optimizer{model, {.rate = 1e-2, .max_norm = 1}};
  train::Batches batches{14, 4, generator};
  double total = 0;
  Index seen = 0;

  explicit Run(std::uint64_t seed, Index width = 3)
      : generator(seed), model(width, 0.3, generator) {}

  Floats steps(Index count) {
    Floats losses(count);
    for (float& loss : losses) {
      const Indices rows = batches.next();
      const Floats images = noise<float>({14, 3, 6, 6}, 1)[rows] + llas::rand({3, 1, 1}, generator);
      loss =
          optimizer.minimize(train::cross_entropy(model(images), labels({14}, Cnn::classes)[rows]));
      total += loss;
      seen += rows.size();
    }
    return losses;
  }
  void save(const std::string& path) {
    train::save_checkpoint(path, model, optimizer, batches, generator, total, seen);
  }
  void load(const std::string& path) {
    train::load_checkpoint(path, model, optimizer, batches, generator, total, seen);
  }
  std::string bytes() {
    const TemporaryFolder folder;
    save(folder / "now");
    return read_file(folder / "now");
  }
};

TEST_CASE("a resumed run has the bits of an uninterrupted one") {
  const TemporaryFolder folder;
  Run whole(1);
  const Floats expected = whole.steps(9);
  for (const Index stop : {0, 2, 4, 5}) {  // an epoch has four steps
    CAPTURE(stop);
    Run first(1);
    first.steps(stop);
    first.save(folder / "run");
    Run second(2);
    second.steps(stop == 2 ? 0 : 1);
    second.load(folder / "run");
    CHECK(second.optimizer.steps() == stop);
    CHECK(same_bits(second.steps(9 - stop), expected.slice(0, stop)));
    CHECK(second.total == whole.total);
    CHECK(second.seen == whole.seen);
    CHECK(second.batches.epoch() == 2);
    CHECK(second.bytes() == whole.bytes());
  }
}

TEST_CASE("Sgd resumes too, with a parameter that has had no gradient yet") {
  const TemporaryFolder folder;
  const auto run = [&](bool is_interrupted) {
    std::vector<V> x{V(noise({3}, 1)), V(noise({2}, 2))};
    train::Sgd<double> first(x, {.rate = 0.1, .momentum = 0.9});
    train::Sgd<double> second(x, {.rate = 0.1, .momentum = 0.9});
    first.minimize(sum(sin(x[0])));
    train::save_checkpoint(folder / "sgd", first);
    train::load_checkpoint(folder / "sgd", second);
    (is_interrupted ? second : first).minimize(sum(sin(x[0])) * sum(x[1]));
    return copies_of(x);
  };
  CHECK(same_bits(run(true), run(false)));
}

// The fixture is what this test wrote at release 1. It is never written again.
TEST_CASE("a checkpoint of release 1 still resumes") {
  const TemporaryFolder folder;
  Run whole(1);
  whole.steps(6);
  whole.save(output_path(folder, "release1.safetensors"));
  Run resumed(2);
  resumed.load(TRAIN_FIXTURES "/release1.safetensors");
  CHECK(resumed.optimizer.steps() == 6);
  CHECK(resumed.seen == 22);
  CHECK(error(resumed.steps(5), whole.steps(5).astype<double>()) < 1e-4);
  CHECK(resumed.total == doctest::Approx(whole.total).epsilon(1e-4));
}

TEST_CASE("a checkpoint that does not fit changes nothing") {
  const TemporaryFolder folder;
  const std::string path = folder / "run";
  Run source(1);
  source.steps(2);
  source.save(path);
  Run run(2);
  run.steps(1);
  const std::string before = run.bytes();

  train::save_weights(folder / "weights", source.model);
  CHECK_REFUSED("checkpoint", run.load(folder / "weights"));
  CHECK_REFUSED("absent", run.load(folder / "absent"));
  Run(1, 4).save(folder / "wider");
  CHECK_REFUSED("layers.0.conv.weight", run.load(folder / "wider"));

  const auto load = [&](auto& optimizer, auto& batches, auto&... rest) {
    train::load_checkpoint(path, run.model, optimizer, batches, run.generator, rest...);
  };
  CHECK_THROWS_AS(load(run.optimizer, run.batches, run.total), llas::Error);
  CHECK_THROWS_AS(load(run.optimizer, run.batches, run.seen, run.total), llas::Error);
  CHECK_THROWS_AS(load(run.batches, run.optimizer, run.total, run.seen), llas::Error);
  train::Sgd<> sgd(run.model, {.momentum = 0.9});
  CHECK_THROWS_AS(load(sgd, run.batches, run.total, run.seen), llas::Error);
  Generator generator(3);
  train::Batches fewer(5, 4, generator);
  CHECK_REFUSED("count", load(run.optimizer, fewer, run.total, run.seen));
  train::Batches larger(14, 5, generator);
  CHECK_THROWS_AS(load(run.optimizer, larger, run.total, run.seen), llas::Error);
  train::Batches whole_only(14, 4, generator, {.drop_last = true});
  CHECK_THROWS_AS(load(run.optimizer, whole_only, run.total, run.seen), llas::Error);

  const std::string bytes = read_file(path);
  for (const std::size_t size : {0UL, 7UL, 100UL, bytes.size() - 1000, bytes.size() - 1}) {
    const std::string cut = folder.write("cut.safetensors", bytes.substr(0, size));
    CHECK_REFUSED("cut.safetensors", run.load(cut));
    CHECK_REFUSED("cut.safetensors", train::load_weights(cut, run.model));
  }
  CHECK(run.bytes() == before);
}

TEST_CASE("a save that fails leaves the old file") {
  struct Twice {
    V x{Doubles{1}};
    V y{Doubles{2}};
    void visit(train::Visitor& member) {
      member("same", x);
      member("same", y);
    }
  } twice;
  const TemporaryFolder folder;
  const std::string path = folder.write("weights", "old");
  CHECK_REFUSED("same", train::save_weights(path, twice));
  CHECK(read_file(path) == "old");
  CHECK_REFUSED("nowhere", Run(1).save(folder / "nowhere/run"));
}

}  // namespace
}  // namespace testing
