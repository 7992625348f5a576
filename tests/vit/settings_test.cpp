// Each setting in a checkpoint's JSON files is heeded as its library heeds it, or refused by name.
#include <llas/io/safetensors.hpp>

#include "checkpoints.hpp"

namespace testing {
namespace {

constexpr const char* config_file = "config.json";
constexpr const char* processor_file = "preprocessor_config.json";

/// Saves the checkpoint's weights again, after `edit` has changed them.
void edit_weights(const EditedCheckpoint& checkpoint,
                  const std::invocable<std::map<std::string, Tensor>&> auto& edit) {
  const std::string path = checkpoint.folder() / "model.safetensors";
  std::map<std::string, Tensor> tensors = llas::load_safetensors(path);
  edit(tensors);
  llas::save_safetensors(path, tensors);
}

TEST_CASE("other settings give the pixels and logits of transformers and timm") {
  for_each_variant([](const vit::Checkpoint& checkpoint, const Json::Value& variant) {
    const Tensor pixels = pixels_of(checkpoint, fixtures + "photo.png");
    REQUIRE(pixels.shape() ==
            llas::Shape{1, 3, variant["size"][0].asInt(), variant["size"][1].asInt()});
    CHECK(difference(pixels.flatten().slice(0, 0, {}, variant["step"].asInt()), variant["pixels"]) <
          1e-6);
    if (variant.isMember("logits")) {
      CHECK(difference(run(checkpoint, fixtures + "photo.png").logits, variant["logits"]) < 1e-5);
    }
  });
}

TEST_CASE("a setting that is unknown, unsupported or at odds with the tensors is refused by name") {
  struct Case {
    const char* checkpoint;
    const char* file;
    const char* changes;
    const char* message;
  };
  for (const Case& bad : std::initializer_list<Case>{
           {"vit", config_file, R"({"is_causal": true})", "\"is_causal\" is a setting"},
           {"vit", config_file, R"({"qkv_bias": false})", "\"qkv_bias\""},
           {"vit", config_file, R"({"problem_type": "ranking"})", "\"ranking\""},
           {"vit", config_file, R"({"id2label": {"5": "sixth"}})", "gives 6 classes"},
           {"vit", config_file, R"({"id2label": {"1st": "a"}})", "\"1st\" is not a class's"},
           {"vit", config_file, R"({"id2label": {"01": "a"}})", "for the second time"},
           {"dinov2_swiglu", config_file, R"({"use_swiglu_ffn": false})", "mlp.fc2.weight"},
           {"vit", processor_file, R"({"do_flip_channel_order": true})",
            "\"do_flip_channel_order\""},
           {"vit", processor_file, R"({"image_processor_type": "ViTHybridImageProcessor"})",
            "ViTHybrid"},
           {"vit", processor_file, R"({"size": null})", "gives 224x224 pixels"},
           {"vit", processor_file, R"({"resample": 1})", "\"resample\""},
           {"vit", processor_file, R"({"do_center_crop": true})", "\"crop_size\" is missing"},
           {"vit", processor_file, R"({"do_pad": true, "pad_size": 8})", "\"pad_size\""},
           {"vit", processor_file, R"({"image_std": 0})", "std of 0"},
           {"dinov2", processor_file, R"({"size": {"longest_edge": 20}})", "\"longest_edge\""},
           {"dinov2", processor_file, R"({"do_center_crop": false, "do_pad": true})", "\"do_pad\""},
           {"dinov2", processor_file, R"({"use_square_size": true})", "\"use_square_size\""},
           {"timm_vit", config_file, R"({"sharpen": 1})", "\"sharpen\""},
           {"timm_vit", config_file, R"({"mean": [0, 0, 0]})", "\"mean\" disagrees"},
           {"timm_vit", config_file, R"({"num_classes": 1000})", "gives 1000 classes"},
           {"timm_vit", config_file, R"({"pretrained_cfg": {"sharpen": 1}})", "\"sharpen\""},
           {"timm_vit", config_file, R"({"pretrained_cfg": {"crop_mode": "border"}})",
            "\"border\""},
           {"timm_vit", config_file, R"({"pretrained_cfg": {"label_offset": 1}})",
            "\"label_offset\""},
           {"timm_vit", config_file, R"({"model_args": {"drop_prefix": true}})", "\"drop_prefix\""},
           {"timm_vit", config_file, R"({"model_args": {"norm_layer": "rmsnorm"}})", "\"rmsnorm\""},
           {"timm_vit", config_file, R"({"model_args": {"global_pool": "max"}})", "\"max\""},
           {"timm_vit", config_file, R"({"model_args": {"final_norm": false}})",
            "norm.bias has no place"},
           {"timm_vit", config_file,
            R"({"global_pool": "avg", "model_args": {"global_pool": null}})",
            "\"global_pool\" is not the pooling"},
           {"timm_vit", config_file, R"({"model_args": {"img_size": 18, "dynamic_img_pad": true}})",
            "\"dynamic_img_pad\""},
           {"timm_average", config_file, R"({"model_args": {"pool_include_prefix": true}})",
            "\"pool_include_prefix\""},
           {"timm_no_final_norm", config_file, R"({"model_args": {"final_norm": true}})",
            "the tensor norm."}}) {
    INFO(std::string(bad.changes));
    CHECK_ERROR(EditedCheckpoint(bad.checkpoint).set(bad.file, bad.changes).build(), bad.message);
  }
}

TEST_CASE("a shape that the tensors contradict is refused by name") {
  using Changes = std::map<std::string, std::string>;
  const auto refuses = [](const char* name, const Changes& changes, bool as_arguments = false) {
    for (const auto& [key, value] : changes) {
      const std::string object = "{\"" + key + "\": " + value + "}";
      INFO(object);
      CHECK_ERROR(EditedCheckpoint(name)
                      .set(config_file, as_arguments ? "{\"model_args\": " + object + "}" : object)
                      .build(),
                  '"' + key + '"');
    }
  };
  refuses("timm_vit",
          {{"class_token", "false"},
           {"depth", "1"},
           {"embed_dim", "24"},
           {"fc_norm", "true"},
           {"in_chans", "1"},
           {"init_values", "1e-5"},
           {"mlp_ratio", "4"},
           {"no_embed_class", "true"},
           {"patch_size", "[2, 4]"},
           {"pos_embed", "\"none\""},
           {"pre_norm", "true"},
           {"proj_bias", "false"},
           {"qk_norm", "true"},
           {"qkv_bias", "false"},
           {"reg_tokens", "2"},
           {"scale_attn_norm", "true"},
           {"scale_mlp_norm", "true"}},
          true);
  refuses("timm_registers", {{"no_embed_class", "false"}, {"reg_tokens", "1"}}, true);
  refuses("timm_vit", {{"label_names", R"(["a", "b"])"}});
  refuses("timm_vit", {{"label_names", R"({"0": "a", "9": "z"})"}});
  refuses("vit", {{"head_dim", "2"},
                  {"id2label", R"(["a"])"},
                  {"intermediate_size", "8"},
                  {"num_channels", "1"},
                  {"num_labels", "3"},
                  {"patch_size", "[2, 4]"},
                  {"pruned_heads", R"({"0": [1]})"}});
  refuses("dinov2", {{"mlp_ratio", "9"}});
  CHECK_ERROR(
      EditedCheckpoint("vit")
          .set(config_file, R"({"id2label": null})")
          .set(config_file, R"({"id2label": {"1": "a", "2": "b", "3": "c", "4": "d", "5": "e"}})")
          .build(),
      "\"id2label\" names class 5");
}

TEST_CASE("a processor without a crop takes only pictures that come to the model's size") {
  for (const char* changes :
       {R"({"do_center_crop": false})", R"({"do_center_crop": false, "do_resize": false})"}) {
    const vit::Checkpoint checkpoint =
        EditedCheckpoint("dinov2").set(processor_file, changes).load();
    CHECK_ERROR(pixels_of(checkpoint, fixtures + "photo.png"), "do_center_crop");
    const imaging::Size size = checkpoint.preprocessing.output;
    CHECK(resize_and_crop(imaging::Image(size), checkpoint.preprocessing).size() == size);
  }
}

TEST_CASE("timm's labels are found by their class's number, wherever they are") {
  std::map<llas::Index, std::string> expected;
  Json::Value by_number;
  for (int i = 0; i < 12; ++i)
    by_number[std::to_string(i)] = expected[i] = std::string(1, static_cast<char>('a' + i));
  const std::string names = llas::format_json(by_number);
  const auto labels_with = [](const std::string& changes) {
    return EditedCheckpoint("timm_oblong").set(config_file, changes).load().labels;
  };
  CHECK(labels_with(R"({"label_names": )" + names + "}") == expected);
  CHECK(labels_with(R"({"id2label": )" + names + "}") == expected);
  CHECK(labels_with(R"({"pretrained_cfg": null, "labels": )" + names + "}") == expected);
  expected[10] = "kestrel";
  CHECK(
      labels_with(R"({"pretrained_cfg": {"label_descriptions": {"k": "kestrel"}, "label_names": )" +
                  names + "}}") == expected);
  CHECK(labels_with(
            R"({"label_names": {"11": "top"}, "pretrained_cfg": {"label_names": ["inner"]}})") ==
        std::map<llas::Index, std::string>{{11, "top"}});
}

TEST_CASE("problem_type chooses the scores, as in transformers' pipeline") {
  const Tensor logits = llas::from_range(std::array{4.0F, 4.0F, -4.0F});
  for (const char* name : {"vit", "timm_vit"}) {
    const auto gives = [&](const std::string& problem, std::array<float, 3> expected) {
      const vit::Scoring scoring = EditedCheckpoint(name)
                                       .set(config_file, R"({"problem_type": ")" + problem + "\"}")
                                       .load()
                                       .scoring;
      return llas::allclose(scores(logits, scoring), llas::from_range(expected), 0, 1e-3);
    };
    CHECK(gives("single_label_classification", {0.5F, 0.5F, 0}));
    CHECK(gives("multi_label_classification", {0.982F, 0.982F, 0.018F}));
    CHECK(gives("regression", {4, 4, -4}));
  }

  EditedCheckpoint one_class("vit");
  edit_weights(one_class, [](auto& tensors) {
    for (const char* name : {"classifier.weight", "classifier.bias"})
      tensors[name] = tensors[name].slice(0, 0, 1);
  });
  CHECK(one_class.set(config_file, R"({"id2label": null})").load().scoring ==
        vit::Scoring::sigmoid);
  CHECK(one_class.set(config_file, R"({"problem_type": "regression"})").load().scoring ==
        vit::Scoring::none);
}

TEST_CASE("a classifier does not use a pooler that its file has kept") {
  const EditedCheckpoint checkpoint("vit");
  edit_weights(checkpoint, [](auto& tensors) {
    tensors["vit.pooler.dense.weight"] = Tensor(12, 12);
    tensors["vit.pooler.dense.bias"] = Tensor(12);
  });
  CHECK(difference(run(checkpoint.load(), fixtures + "photo.png").logits,
                   llas::read_json_file(fixtures + "vit/expected.json")["logits"]) < 1e-5);
}

TEST_CASE("a checkpoint lists the files that it was read from") {
  const auto names_in = [](const std::string& name) {
    std::set<std::string> names;
    const vit::Checkpoint checkpoint = vit::load_checkpoint(fixtures + name);
    for (const std::string& path : checkpoint.files)
      names.insert(std::filesystem::path(path).filename());
    return names;
  };
  CHECK(names_in("release2.gguf") == std::set<std::string>{"release2.gguf"});
  CHECK(names_in("vit_headless") == std::set<std::string>{config_file, processor_file,
                                                          vit::shard_index,
                                                          "model-00001-of-00002.safetensors",
                                                          "model-00002-of-00002.safetensors"});
}

}  // namespace
}  // namespace testing
