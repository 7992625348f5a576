// GGUF files as llas-vit writes and reads them. gguf_package_test.py holds them to Python's
// package.
#include "checkpoints.hpp"

namespace testing {
namespace {

using llas::DType;

vit::Checkpoint gguf_copy(const vit::Checkpoint& source, const TemporaryFolder& folder,
                          DType type) {
  write_gguf(source, folder / "copy.gguf", type);
  vit::Checkpoint copy = vit::load_checkpoint(folder / "copy.gguf");
  CHECK(copy.architecture == source.architecture);
  CHECK(copy.preprocessing == source.preprocessing);
  CHECK(copy.preprocessing_is_guessed == source.preprocessing_is_guessed);
  CHECK(copy.scoring == source.scoring);
  for (llas::Index i = 0; i < source.classes(); ++i) CHECK(copy.label(i) == source.label(i));
  return copy;
}

TEST_CASE("an f32 GGUF copy of any checkpoint gives its source's bits") {
  const TemporaryFolder folder;
  for (const std::string& name : saved_checkpoints) {
    INFO(name);
    const vit::Checkpoint source = vit::load_checkpoint(fixtures + name);
    const vit::Outputs expected = run(source, fixtures + "photo.png");
    const vit::Outputs outputs = run(gguf_copy(source, folder, DType::f32), fixtures + "photo.png");
    // 16-bit weights have a kernel of their own, which may sum in another order.
    const double tolerance = source.tensors.at("pos_embed").type == DType::f32 ? 0 : 1e-5;
    CHECK(llas::allclose(outputs.features, expected.features, 0, tolerance));
    CHECK(llas::allclose(outputs.logits, expected.logits, 0, tolerance));
  }
}

TEST_CASE("a quantised GGUF copy has all its source's settings") {
  const TemporaryFolder folder;
  for_each_variant([&](const vit::Checkpoint& source, const Json::Value& /*variant*/) {
    gguf_copy(source, folder, DType::q8_0);
  });
  vit::Checkpoint source = vit::load_checkpoint(fixtures + "release1.gguf");
  source.preprocessing.pass_order = imaging::PassOrder::pillow_12;
  for (const vit::Scoring scoring : {vit::Scoring::sigmoid, vit::Scoring::none}) {
    source.scoring = scoring;
    gguf_copy(source, folder, DType::q4_0);
  }
}

TEST_CASE("rows that are no whole blocks become f16, and what f16 cannot hold is refused") {
  const TemporaryFolder folder;
  const vit::Checkpoint copy =
      gguf_copy(vit::load_checkpoint(fixtures + "vit"), folder, DType::q4_0);
  CHECK(copy.tensors.at("head.weight").type == DType::f16);
  CHECK(difference(run(copy, fixtures + "photo.png").logits,
                   llas::read_json_file(fixtures + "vit/expected.json")["logits"]) < 3e-3);
  CHECK_ERROR(encode(copy, "w", Tensor(1, 2) - 7e4F, DType::f16),
              "w has values that are too large");
}

TEST_CASE("a GGUF file from the second release gives its source's pixels and logits") {
  // timm_deit3 with labels, as q8_0.
  const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + "release2.gguf");
  const vit::Checkpoint source = vit::load_checkpoint(fixtures + "timm_deit3");
  CHECK(checkpoint.architecture == source.architecture);
  CHECK(checkpoint.label(2) == "chat tigré");
  CHECK(checkpoint.is_quantized());
  CHECK(llas::array_equal(pixels_of(checkpoint, fixtures + "photo.png"),
                          pixels_of(source, fixtures + "photo.png")));
  CHECK(difference(run(checkpoint, fixtures + "photo.png").logits,
                   llas::read_json_file(fixtures + "timm_deit3/expected.json")["logits"]) < 0.02);
}

TEST_CASE("a GGUF file that is cut, foreign or from a later release is refused by name") {
  const TemporaryFolder folder;
  const std::string file = read_file(fixtures + "release2.gguf");
  for (std::size_t size = 4; size < file.size(); size += size / 3) {
    CHECK_ERROR(vit::load_checkpoint(folder.write("x", file.substr(0, size))), "cut short");
  }
  const auto load_with = [&](const std::string& from, const std::string& to) {
    return vit::load_checkpoint(
        folder.write("x", std::string(file).replace(file.find(from), to.size(), to)));
  };
  CHECK_ERROR(load_with("GGUF\3", "GGUF\4"), "version 4");
  CHECK_ERROR(load_with("llasvit", "mobilev"), "of the architecture \"mobilev\"");
  CHECK_ERROR(load_with("general.architecture", "general.b"), "names no architecture");
  CHECK_ERROR(load_with("llasvit.labels", "llasvit.levels"), "\"llasvit.levels\" is a setting");
  CHECK_ERROR(load_with("llasvit.scoring", "general"), "\"llasvit.scoring\" is missing");
  CHECK_ERROR(load_with("class_token", "glass"), "\"llasvit.pooling\" is the unsupported");
}

}  // namespace
}  // namespace testing
