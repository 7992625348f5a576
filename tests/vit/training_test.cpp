#include "checkpoints.hpp"
#include "vit/training/class_means.hpp"
#include "vit/training/trainer.hpp"

namespace testing {
namespace {

using llas::Index;

/// Those of generate_training.py.
vit::Examples patterned_pictures(const vit::Checkpoint& checkpoint, Index count, Index classes) {
  const imaging::Size size = checkpoint.preprocessing.output;
  Tensor pixels(count, 3, size.height, size.width);
  for (Index i = 0; i < pixels.size(); ++i)
    pixels.span()[i] = static_cast<float>(i * i % 1009) / 504 - 1;
  return {count, [=](std::span<const Index> numbers) {
            std::vector<Index> labels;
            for (const Index number : numbers) labels.push_back(number % classes);
            return vit::Batch{llas::take(pixels, llas::from_range(numbers), 0),
                              llas::from_range(labels)};
          }};
}

/// Trains a new classifier with all else, and checks that the saved model gives what it gave.
void check_saved_classifier(const vit::Checkpoint& source) {
  vit::Checkpoint backbone = vit::as_transformers_backbone(source);
  backbone.labels = {{0, "a \"b\""}, {1, "猫 🐈"}};
  vit::Trainer trainer(backbone, {.batch = 2, .rate = 0.01}, patterned_pictures(backbone, 2, 2));
  trainer.start_from_class_means();
  trainer.step();
  const TemporaryFolder folder;
  write_transformers(backbone, trainer.weights(), folder.path());

  const vit::Checkpoint saved = vit::load_checkpoint(folder.path());
  CHECK(saved.labels == backbone.labels);
  const Tensor pixels = pixels_of(backbone, fixtures + "photo.png");
  CHECK(llas::array_equal(pixels_of(saved, fixtures + "photo.png"), pixels));
  CHECK(llas::allclose(run(saved, fixtures + "photo.png").logits, trainer.logits(pixels), 1e-3,
                       1e-3));
}

TEST_CASE("the trainable model gives the logits of the packed one, however much is frozen") {
  for (const std::string& name : saved_checkpoints) {
    const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + name);
    if (checkpoint.classes() == 0) continue;
    const Tensor expected = run(checkpoint, fixtures + "photo.png").logits;
    for (Index frozen = 0; frozen <= checkpoint.architecture.depth; ++frozen) {
      INFO(name, " with ", frozen, " frozen");
      vit::Trainer trainer(checkpoint, {.frozen_blocks = frozen}, {.count = 1});
      CHECK(llas::allclose(trainer.logits(pixels_of(checkpoint, fixtures + "photo.png")), expected,
                           1e-5, 1e-5));
    }
  }
}

TEST_CASE("ten steps give PyTorch's losses, also when each batch goes through in parts") {
  const Json::Value cases = llas::read_json_file(fixtures + "training.json");
  REQUIRE(!cases.empty());
  for (const Json::Value& expected : cases) {
    const std::string name = expected["checkpoint"].asString();
    const Index frozen = expected["frozen"].asInt();
    INFO(name, " with ", frozen, " frozen");
    const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + name);
    vit::TrainingOptions options{.epochs = 10, .batch = 7, .rate = 3e-3, .frozen_blocks = frozen};
    if (name != "vit" || frozen == 1) options.tokens_per_pass = 80;  // four pictures, then three
    vit::Trainer trainer(checkpoint, options, patterned_pictures(checkpoint, 7, 5));
    REQUIRE(expected["losses"].size() == 10);
    for (const Json::Value& loss : expected["losses"])
      CHECK(std::abs(trainer.step() - loss.asDouble()) < 1e-4);
  }
}

TEST_CASE("a classifier that is saved for transformers is the one that was trained") {
  const std::map<std::string, std::string> refused{{"timm_clip", "a norm before the blocks"},
                                                   {"timm_average", "average pooling"},
                                                   {"timm_registers", "register tokens"},
                                                   {"timm_oblong", "an oblong centre crop"},
                                                   {"timm_no_final_norm", "no final norm"}};
  for (const std::string& name : saved_checkpoints) {
    INFO(name);
    const vit::Checkpoint source = vit::load_checkpoint(fixtures + name);
    if (refused.contains(name)) {
      CHECK_ERROR(vit::as_transformers_backbone(source), refused.at(name));
    } else {
      check_saved_classifier(source);
    }
  }
  check_saved_classifier(vit::load_checkpoint(fixtures + "ggml/q4_0.gguf"));
  for_each_variant([](vit::Checkpoint source, const Json::Value& variant) {
    const std::set<std::string> chosen{"resized positions", "fc_norm after the class token"};
    if (!chosen.contains(variant["name"].asString())) return;
    set_crop(source.preprocessing, imaging::Fit::stretch, 1);
    check_saved_classifier(source);
  });
}

TEST_CASE("every processor's settings are saved as they were read") {
  for_each_variant([](const vit::Checkpoint& source, const Json::Value& variant) {
    if (variant["checkpoint"] != "dinov2") return;
    const EditedCheckpoint copy("dinov2");
    copy.folder().write(
        "preprocessor_config.json",
        llas::format_json(vit::transformers_settings(source)["preprocessor_config.json"]));
    CHECK(llas::array_equal(pixels_of(copy.load(), fixtures + "photo.png"),
                            pixels_of(source, fixtures + "photo.png")));
  });
}

TEST_CASE("the first classifier chooses the class whose mean is nearest") {
  const Tensor points{{9, 0}, {11, 0}, {20, 1}, {20, -1}, {20, 0}, {10, 30}};
  const std::vector<Index> labels{0, 0, 1, 1, 1, 2};
  vit::ClassMeans means(3, 2);
  for (Index i = 0; i < points.shape(0); ++i) means.add(points.select(0, i), labels[i]);
  const Tensor weight(3, 2);
  const Tensor bias(3);
  means.write_to(weight, bias);
  const Tensor probes{{14.9F, 0}, {15.1F, 0}, {10, 14.9F}, {10, 15.1F}};
  const Tensor logits = llas::sum(probes.unsqueeze(1) * weight, 2) + bias;
  CHECK(llas::array_equal(llas::argmax(logits, 1), llas::Tensor<Index>{0, 1, 0, 2}));
}

TEST_CASE("pictures that go missing are passed over, and the held-out ones are counted") {
  const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + "vit");
  const vit::Examples all = patterned_pictures(checkpoint, 6, 5);
  const vit::Examples without_first{6, [&](std::span<const Index> numbers) {
                                      return numbers[0] == 0 ? vit::Batch() : all.read(numbers);
                                    }};
  vit::Trainer trainer(checkpoint, {.rate = 0.01, .frozen_blocks = 2}, without_first, all);
  while (trainer.steps_done() < 6) trainer.step();
  const vit::History& history = trainer.history();
  CHECK(history.loss.count(0) == 5);
  CHECK(history.held_out_accuracy.count(0) == 6);

  const vit::Batch batch = all.read(std::vector<Index>{0, 1, 2, 3, 4, 5});
  const Tensor scores = llas::log_softmax(trainer.logits(batch.pixels));
  double loss = 0;
  double right = 0;
  for (Index i = 0; i < 6; ++i) {
    loss -= scores(i, batch.labels(i));
    if (scores(i, batch.labels(i)) == llas::max(scores.select(0, i))) ++right;
  }
  CHECK(history.held_out_loss.sum(0) == doctest::Approx(loss));
  CHECK(history.held_out_accuracy.sum(0) == right);
}

}  // namespace
}  // namespace testing
