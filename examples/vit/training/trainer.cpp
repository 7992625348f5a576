#include "vit/training/trainer.hpp"

#include <cmath>
#include <llas/train/checkpoint.hpp>
#include <numeric>

#include "vit/training/class_means.hpp"
#include "vit/training/trainable_model.hpp"

namespace vit {
namespace {

namespace train = llas::train;

constexpr double classifier_rate_factor = 10;
/// From each block to the one before it. At one rate throughout, a few steps on the early layers
/// can ruin DINOv2's features.
constexpr double earlier_rate_factor = 0.7;
constexpr Index steps_per_warmup_step = 5;

Index divide_up(Index a, Index b) { return (a + b - 1) / b; }

std::vector<Index> numbers_below(Index count) {
  std::vector<Index> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

/// Whether the parameter of that name comes before the block.
bool precedes(const std::string& name, Index block) {
  const std::string blocks = "blocks.";
  if (name.starts_with(blocks)) return std::stol(name.substr(blocks.size())) < block;
  return name.ends_with("_token") || name == "pos_embed" || name.starts_with("patch_embed.") ||
         name.starts_with("norm_pre.");
}

void add_gradients(std::vector<Tensor>& sums, std::vector<Tensor> gradients) {
  if (sums.empty()) {
    sums = std::move(gradients);
    return;
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += gradients[i];
}

}  // namespace

struct Trainer::State {
  const Checkpoint& checkpoint;
  TrainingOptions options;
  Examples training;
  Examples held_out;
  Progress progress;
  TrainableModel model{checkpoint, options.frozen_blocks, options.precision};
  train::AdamW<> optimizer{model.parameters(), {.max_norm = 1}};
  llas::Generator generator{0};
  train::Batches batches{training.count, options.batch, generator};
  History history{options.epochs, batches.per_epoch()};

  void scale_rates() {
    optimizer.scale_where([](const std::string& name,
                             const Var& x) { return !name.ends_with(".weight") || x.rank() < 2; },
                          {.weight_decay = 0});
    optimizer.scale_where(
        [](const std::string& name, const Var&) { return name.starts_with("head"); },
        {.rate = classifier_rate_factor});
    for (Index block = 0; block < checkpoint.architecture.depth; ++block) {
      optimizer.scale_where(
          [&](const std::string& name, const Var&) { return precedes(name, block); },
          {.rate = earlier_rate_factor});
    }
  }

  Head<TrainedLayers>::Result forward(const Tensor& pixels) {
    const llas::Bf16Products products(options.precision == llas::Precision::bf16);
    return model(pixels);
  }

  /// Reads the pictures in parts of about equal size, each small enough for one pass. `done` of
  /// the examples came before them.
  void for_each_part(const Examples& examples, std::span<const Index> numbers, Index done,
                     const std::function<void(const Batch&)>& use) const {
    const Index most = std::max<Index>(options.tokens_per_pass / model.tokens(), 1);
    for (Index parts = divide_up(std::ssize(numbers), most); parts > 0; --parts) {
      progress(done, examples.count);
      const Index size = divide_up(std::ssize(numbers), parts);
      if (const Batch part = examples.read(numbers.first(size)); !part.labels.empty()) use(part);
      numbers = numbers.subspan(size);
      done += size;
    }
  }

  /// Before the first step, the rate cannot be the cause.
  [[noreturn]] void fail_as_not_finite() const {
    if (optimizer.steps() > 0) throw Divergence();
    throw llas::Error("the model gives NaN or an infinity for these pictures");
  }

  void require_finite(double loss) const {
    if (!std::isfinite(loss)) fail_as_not_finite();
  }

  void apply(const std::vector<Tensor>& gradients) {
    try {
      optimizer.step(gradients);
    } catch (const llas::Error& error) {
      if (error.kind() == llas::ErrorKind::numerical) fail_as_not_finite();
      throw;
    }
  }

  double train_on_next_batch() {
    const Index step = optimizer.steps();
    const llas::Tensor<Index> numbers = batches.next().contiguous();
    std::vector<Tensor> gradients;
    double loss_sum = 0;
    Index pictures = 0;
    const Index done = step % history.steps_per_epoch * options.batch;
    for_each_part(training, numbers.span(), done, [&](const Batch& part) {
      Var loss = train::cross_entropy(forward(part.pixels).logits, part.labels);
      require_finite(loss.item());
      const auto size = static_cast<double>(part.labels.size());
      loss_sum += loss.item() * size;
      pictures += part.labels.size();
      loss = loss * (size / static_cast<double>(numbers.size()));
      add_gradients(gradients, optimizer.gradients(std::move(loss)));
    });
    const train::CosineSchedule schedule{.steps = history.steps(),
                                         .warmup = history.steps() / steps_per_warmup_step};
    optimizer.options.rate = options.rate * schedule(step);
    if (pictures == 0) gradients.resize(train::parameters(model.parameters()).size());
    apply(gradients);
    history.add_step(step, loss_sum, pictures);
    return loss_sum / static_cast<double>(pictures);
  }

  /// No later step would show that the last one has ruined the weights.
  void check_last_step() {
    const llas::NoGrad no_grad;
    const Batch first = training.read(numbers_below(1));
    if (!first.labels.empty())
      require_finite(train::cross_entropy(forward(first.pixels).logits, first.labels).item());
  }

  void try_held_out(Index epoch) {
    const llas::NoGrad no_grad;
    for_each_part(held_out, numbers_below(held_out.count), 0, [&](const Batch& part) {
      const Var logits = forward(part.pixels).logits;
      const Index size = part.labels.size();
      const double loss = train::cross_entropy(logits, part.labels).item();
      require_finite(loss);
      const Index right = llas::count_nonzero(llas::argmax(logits.value(), 1) == part.labels);
      history.held_out_loss.add(epoch, loss * static_cast<double>(size), size);
      history.held_out_accuracy.add(epoch, static_cast<double>(right), size);
    });
  }
};

Trainer::Trainer(const Checkpoint& checkpoint, const TrainingOptions& options, Examples training,
                 Examples held_out, Progress progress)
    : state_(new State{checkpoint, options, std::move(training), std::move(held_out),
                       std::move(progress)}) {
  state_->scale_rates();
}

Trainer::~Trainer() = default;

void Trainer::start_from_class_means() {
  const llas::NoGrad no_grad;
  Parameters& parameters = state_->model.parameters();
  const Tensor weight = parameters["head.weight"].value();
  ClassMeans means(weight.shape(0), weight.shape(1));
  const Examples& training = state_->training;
  state_->for_each_part(training, numbers_below(training.count), 0, [&](const Batch& part) {
    const Tensor features = state_->forward(part.pixels).classifier_input.value();
    for (Index i = 0; i < part.labels.size(); ++i) means.add(features.select(0, i), part.labels(i));
  });
  means.write_to(weight, parameters["head.bias"].value());
}

double Trainer::step() {
  const double loss = state_->train_on_next_batch();
  const Index per_epoch = history().steps_per_epoch;
  if (steps_done() % per_epoch == 0) state_->try_held_out(steps_done() / per_epoch - 1);
  if (steps_done() == history().steps()) state_->check_last_step();
  return loss;
}

Index Trainer::steps_done() const { return state_->optimizer.steps(); }

const History& Trainer::history() const { return state_->history; }

Tensor Trainer::logits(const Tensor& pixels) {
  const llas::NoGrad no_grad;
  return state_->forward(pixels).logits.value();
}

Weights Trainer::weights() const { return state_->model.parameters().values(); }

void Trainer::save(const std::string& path) const {
  train::save_checkpoint(path, state_->model.parameters(), state_->optimizer, state_->batches,
                         state_->history);
}

void Trainer::load(const std::string& path) {
  train::load_checkpoint(path, state_->model.parameters(), state_->optimizer, state_->batches,
                         state_->history);
}

}  // namespace vit
