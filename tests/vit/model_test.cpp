#include <thread>

#include "checkpoints.hpp"

namespace testing {
namespace {

TEST_CASE("checkpoints give their own library's outputs") {
  for (const std::string& name : saved_checkpoints) {
    INFO(name);
    const Json::Value expected = llas::read_json_file(fixtures + name + "/expected.json");
    const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + name);
    const vit::Outputs outputs = run(checkpoint, fixtures + "photo.png");
    CHECK(difference(outputs.features, expected["features"]) < 1e-5);
    if (expected.isMember("logits")) CHECK(difference(outputs.logits, expected["logits"]) < 1e-5);
    if (expected.isMember("attention"))
      CHECK(difference(outputs.attention, expected["attention"]) < 1e-5);
    for (const Precision precision : {Precision::bf16, Precision::int8}) {
      CHECK(difference(run(checkpoint, fixtures + "photo.png", precision).features,
                       expected["features"]) < 0.1);
    }
  }
}

TEST_CASE("vit.cpp's files give timm's logits, and quantising gives vit.cpp's weights") {
  const TemporaryFolder folder;
  const Json::Value expected = llas::read_json_file(fixtures + "ggml/logits.json");
  for (const auto& [number, type] : vit::ggml_types) {
    const std::string name = to_string(type);
    INFO(name);
    vit::Checkpoint theirs = vit::load_checkpoint(fixtures + "ggml/" + name + ".gguf");
    set_crop(theirs.preprocessing, imaging::Fit::stretch, 1);
    CHECK(difference(run(theirs, fixtures + "ggml/input.png").logits, expected[name]) < 1e-5);
    CHECK(difference(run(theirs, fixtures + "ggml/input.png", Precision::int8).logits,
                     expected[name]) < 0.03);

    write_vit_cpp(vit::load_checkpoint(fixtures + (number < 2 ? "ggml/f32.gguf" : "ggml/f16.gguf")),
                  folder / name, type);
    const vit::Checkpoint ours = vit::load_checkpoint(folder / name);
    CHECK(ours.labels == theirs.labels);
    for (const auto& entry : theirs.tensors) {
      INFO(entry.first);
      CHECK(llas::array_equal(vit::read_floats(ours.tensors.at(entry.first)),
                              vit::read_floats(entry.second)));
    }
  }
}

TEST_CASE("a vit.cpp file from the first release gives its source's logits") {
  vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + "release1.gguf");  // vit_f16 as q8_0
  const vit::Checkpoint source = vit::load_checkpoint(fixtures + "vit_f16");
  checkpoint.preprocessing = source.preprocessing;
  CHECK(checkpoint.labels == source.labels);
  CHECK(difference(run(checkpoint, fixtures + "photo.png").logits,
                   llas::read_json_file(fixtures + "vit_f16/expected.json")["logits"]) < 0.03);
}

TEST_CASE("a vit.cpp file holds layer scale, and says what it cannot hold") {
  const TemporaryFolder folder;
  const auto convert = [&](const std::string& name) {
    write_vit_cpp(vit::load_checkpoint(fixtures + name), folder / "x", llas::DType::f32);
  };
  convert("timm_deit3");
  vit::Checkpoint converted = vit::load_checkpoint(folder / "x");
  converted.preprocessing = vit::load_checkpoint(fixtures + "timm_deit3").preprocessing;
  CHECK(difference(run(converted, fixtures + "photo.png").logits,
                   llas::read_json_file(fixtures + "timm_deit3/expected.json")["logits"]) < 1e-5);
  CHECK_ERROR(convert("deit_distilled"), "a distillation token");
  CHECK_ERROR(convert("vit_headless"), "without a classifier head");
  CHECK_ERROR(convert("timm_clip"), "a norm before the blocks");
  CHECK_ERROR(convert("timm_no_final_norm"), "without a final norm");
  EditedCheckpoint multi_label("vit_f16");
  multi_label.set("config.json", R"({"problem_type": "multi_label_classification"})");
  CHECK_ERROR(write_vit_cpp(multi_label.load(), folder / "x", llas::DType::f32), "multi-label");
}

TEST_CASE("batches, and callers on several threads, get each picture's own result") {
  const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + "dinov2");
  const vit::Model model = build_model(checkpoint, Precision::f32);
  const Tensor first = pixels_of(checkpoint, fixtures + "photo.png");
  const Tensor batch = llas::concat({first, first.flip(3), -first});
  std::vector<Tensor> rows(3);
  {
    std::vector<std::jthread> callers(3);
    for (int i = 0; i < 3; ++i) {
      callers[i] = std::jthread([&, i] {
        vit::Workspace work;
        rows[i] = model.forward(batch.slice(0, i, i + 1), work).logits;
      });
    }
  }
  vit::Workspace work;
  CHECK(llas::allclose(model.forward(batch, work).logits, llas::concat(rows), 1e-5, 1e-5));
  const float* memory = work.hidden.data();
  model.forward(batch, work);
  CHECK(work.hidden.data() == memory);
}

TEST_CASE("a loaded model does not depend on its file, and a file that changes is an error") {
  for (const std::string name : {"vit_f16/model.safetensors", "ggml/q8_0.gguf", "release2.gguf"}) {
    INFO(name);
    const TemporaryFolder folder;
    std::filesystem::copy(fixtures + "vit_f16", folder.path());
    const std::string contents = read_file(fixtures + name);
    const vit::Checkpoint checkpoint = vit::load_checkpoint(folder.write("weights", contents));
    const Precision precision = checkpoint.is_quantized() ? Precision::int8 : Precision::f32;
    const vit::Model model = build_model(checkpoint, precision);
    const Tensor pixels = pixels_of(checkpoint, fixtures + "photo.png");
    vit::Workspace work;
    const Tensor logits = model.forward(pixels, work).logits;
    for (const std::size_t size : {contents.size(), std::size_t{0}}) {
      folder.write("weights", std::string(size, '\0'));
      CHECK(llas::array_equal(model.forward(pixels, work).logits, logits));
      CHECK_ERROR(build_model(checkpoint, precision), "changed while it was being read");
    }
  }
}

TEST_CASE("a model that does not fit together is refused by name") {
  const TemporaryFolder folder;
  std::filesystem::copy(fixtures + "vit", folder.path());
  const auto load_with = [&](const char* key, const Json::Value& value) {
    Json::Value config = llas::read_json_file(fixtures + "vit/config.json");
    config[key] = value;
    folder.write("config.json", llas::format_json(config));
    return build_model(vit::load_checkpoint(folder / "model.safetensors"), Precision::f32);
  };
  CHECK(load_with("initializer_range", 1).blocks.size() == 2);
  CHECK_ERROR(load_with("model_type", "swin"), "\"swin\"");
  CHECK_ERROR(load_with("hidden_size", 24), "but the configuration needs (24,");
  CHECK_ERROR(load_with("num_hidden_layers", 3), "blocks.2.mlp.fc1.weight is missing");
  CHECK_ERROR(load_with("num_hidden_layers", 1), "has no place");
  CHECK_ERROR(load_with("num_attention_heads", 5), "heads do not divide");
  CHECK_ERROR(load_with("image_size", 32), "pos_embed");
  CHECK_ERROR(load_with("hidden_act", "mish"), "mish");
  CHECK_ERROR(load_with("patch_size", "four"), "\"patch_size\" is not");

  const std::string file = read_file(fixtures + "ggml/q4_0.gguf");
  for (std::size_t size = 4; size < file.size(); size += size / 3) {
    CHECK_ERROR(vit::load_checkpoint(folder.write("x.gguf", file.substr(0, size))), "cut short");
  }
}

}  // namespace
}  // namespace testing
