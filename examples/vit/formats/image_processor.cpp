// The files of transformers' image processors, read as their Pillow backend reads them.
#include "vit/formats.hpp"

namespace vit {
namespace {

using imaging::Filter;
using imaging::Fit;
using imaging::Preprocessing;

/// A processor class's defaults.
struct Processor {
  int side = 224;
  bool by_shortest_edge = false;
  std::optional<imaging::Size> crop{};
  bool crops = false;
  Filter filter = Filter::bicubic;
  imaging::Channels mean{0.5F, 0.5F, 0.5F};
  imaging::Channels std{0.5F, 0.5F, 0.5F};
  bool can_pad = true;
  bool has_crop_fraction = false;
};

const Processor clip_processor{.by_shortest_edge = true,
                               .crop = {{224, 224}},
                               .crops = true,
                               .mean = {0.48145466F, 0.4578275F, 0.40821073F},
                               .std = {0.26862954F, 0.26130258F, 0.27577711F}};

const std::map<std::string, Processor> processors{
    {"Beit", {.crop = {{224, 224}}, .can_pad = false}},
    {"Bit", clip_processor},
    {"CLIP", clip_processor},
    {"ConvNext",
     {.side = 384, .by_shortest_edge = true, .can_pad = false, .has_crop_fraction = true}},
    {"DeiT", {.side = 256, .crop = {{224, 224}}, .crops = true}},
    {"ViT", {.filter = Filter::bilinear}}};

const Keys heeded_processor_keys{"crop_pct",
                                 "crop_size",
                                 "default_to_square",
                                 "do_center_crop",
                                 "do_normalize",
                                 "do_pad",
                                 "do_rescale",
                                 "do_resize",
                                 "feature_extractor_type",
                                 "image_mean",
                                 "image_processor_type",
                                 "image_std",
                                 "pad_size",
                                 "resample",
                                 "rescale_factor",
                                 "size",
                                 "use_square_size"};

/// Records, the layout of arrays, and what concerns segmentation maps. Pictures are always RGB.
const Keys harmless_processor_keys{
    "_processor_class", "_valid_kwargs_names", "_valid_processor_keys", "data_format",
    "device",           "disable_grouping",    "do_convert_rgb",        "do_reduce_labels",
    "image_seq_length", "input_data_format",   "processor_class",       "reduce_labels",
    "return_tensors"};

/// The class that `key` names, under any of the names that it has had.
const Processor& named_processor(const Settings& settings, const std::string& key) {
  const std::string name = settings.text(key, "");
  for (const auto& [family, processor] : processors) {
    for (const char* kind :
         {"ImageProcessor", "ImageProcessorFast", "ImageProcessorPil", "FeatureExtractor"}) {
      if (name == family + kind) return processor;
    }
  }
  settings.refuse_value(key);
}

const Processor& choose_processor(const Settings& file, const Settings& config) {
  for (const char* key : {"image_processor_type", "feature_extractor_type"}) {
    if (file.has(key)) return named_processor(file, key);
  }
  if (config.has("image_processor_type")) return named_processor(config, "image_processor_type");
  const std::string model_type = config.text("model_type", "");
  return processors.at(model_type == "vit" ? "ViT" : model_type == "deit" ? "DeiT" : "Bit");
}

/// A null does not stand for the default here: it replaces it, and counts as false.
bool is_on(const Settings& file, const std::string& key, bool by_default) {
  return file.flag(key, by_default && !file.mentions(key));
}

void read_size(Preprocessing& recipe, const Settings& file, const Processor& processor) {
  if (file.flag("use_square_size", false)) file.refuse_value("use_square_size");
  const Json::Value& size = file.raw("size");
  const bool by_shortest_edge =
      size.isNull() ? processor.by_shortest_edge
      : size.isObject()
          ? size.isMember("shortest_edge")
          : !size.isArray() && !is_on(file, "default_to_square", !processor.by_shortest_edge);
  if (!by_shortest_edge) {
    recipe.target = recipe.output = file.size("size", {processor.side, processor.side});
    return;
  }
  if (size.isObject()) file.child("size").refuse_unknown({"shortest_edge"});
  const int edge = size.isObject() ? file.child("size").count("shortest_edge", processor.side)
                                   : file.count("size", processor.side);
  recipe.fit = Fit::shortest_edge;
  recipe.shortest_edge = edge;
  recipe.target = recipe.output = {edge, edge};
}

/// ConvNext's processor crops a small input by a fraction, and stretches to a large one.
void read_crop_fraction(Preprocessing& recipe, const Settings& file) {
  if (recipe.fit != Fit::shortest_edge) file.refuse("size", "is not a shortest edge");
  if (recipe.shortest_edge < 384) {
    set_crop(recipe, Fit::shortest_edge, file.positive_real("crop_pct", 0.875));
  } else {
    recipe.fit = Fit::stretch;
  }
}

void read_centre_crop(Preprocessing& recipe, const Settings& file, const Processor& processor) {
  if (!processor.crop) file.require("crop_size");
  const imaging::Size crop = file.size("crop_size", processor.crop.value_or(imaging::Size()));
  if (recipe.crops && crop != recipe.output) {
    file.refuse("do_center_crop", "asks for a second crop", llas::ErrorKind::unsupported);
  }
  recipe.crops = true;
  recipe.output = crop;
}

void read_padding(Preprocessing& recipe, const Settings& file, const Processor& processor) {
  if (!processor.can_pad) file.refuse_value("do_pad");
  if (!recipe.crops && recipe.fit != Fit::stretch) {
    file.refuse("do_pad", "is not supported where the size depends on the picture",
                llas::ErrorKind::unsupported);
  }
  const imaging::Size padded = file.size("pad_size", recipe.output);
  recipe.padding = {padded.width - recipe.output.width, padded.height - recipe.output.height};
  if (std::min(recipe.padding.width, recipe.padding.height) < 0) {
    file.refuse("pad_size", "is smaller than the picture that it pads");
  }
  recipe.output = padded;
}

Preprocessing read_processor(const Settings& file, const Processor& processor,
                             imaging::Size model_size) {
  file.refuse_unknown(heeded_processor_keys, harmless_processor_keys);
  Preprocessing recipe{.crops = false};
  if (is_on(file, "do_resize", true)) {
    read_size(recipe, file, processor);
    if (processor.has_crop_fraction) read_crop_fraction(recipe, file);
    recipe.filter = processor.filter;
    if (file.has("resample")) {
      const double filter = file.real("resample", 0);
      if (filter != 2 && filter != 3) {
        file.refuse("resample", "is not 2 (bilinear) or 3 (bicubic)", llas::ErrorKind::unsupported);
      }
      recipe.filter = filter == 2 ? Filter::bilinear : Filter::bicubic;
    }
  } else {
    recipe.fit = Fit::keep;
    recipe.output = model_size;
  }
  if (is_on(file, "do_center_crop", processor.crops)) read_centre_crop(recipe, file, processor);
  if (file.flag("do_pad", false)) read_padding(recipe, file, processor);

  recipe.rescale =
      is_on(file, "do_rescale", true) ? file.real("rescale_factor", recipe.rescale) : 1;
  const bool normalizes = is_on(file, "do_normalize", true);
  recipe.mean =
      normalizes ? file.channels("image_mean", processor.mean) : imaging::Channels{0, 0, 0};
  recipe.std = normalizes ? file.channels("image_std", processor.std) : imaging::Channels{1, 1, 1};
  return recipe;
}

/// For a model that was saved without its processor.
Preprocessing usual_preprocessing(const std::string& model_type, imaging::Size model_size) {
  Preprocessing recipe{.target = model_size, .output = model_size};
  if (model_type == "vit") return recipe;
  recipe.filter = Filter::bicubic;
  if (model_type == "dinov2") {
    recipe.output = {224, 224};
    recipe.mean = imaging::imagenet_mean;
    recipe.std = imaging::imagenet_std;
  }
  set_crop(recipe, model_type == "dinov2" ? Fit::shortest_edge : Fit::stretch, 0.875);
  return recipe;
}

/// A processor that holds an image processor comes before the image processor's own file.
std::optional<Settings> find_processor_file(Checkpoint& checkpoint,
                                            const std::filesystem::path& folder) {
  if (const auto path = folder / "processor_config.json"; exists(symlink_status(path))) {
    const Settings whole = Settings::read(checkpoint.files.emplace_back(path));
    if (whole.has("image_processor")) return whole.child("image_processor");
  }
  const auto path = folder / "preprocessor_config.json";
  if (!exists(symlink_status(path))) return std::nullopt;
  return Settings::read(checkpoint.files.emplace_back(path));
}

}  // namespace

void configure_image_processor(Checkpoint& checkpoint, const Settings& config,
                               const std::filesystem::path& folder) {
  const imaging::Size model_size = checkpoint.architecture.trained_size;
  const std::optional<Settings> file = find_processor_file(checkpoint, folder);
  checkpoint.preprocessing_is_guessed = !file;
  checkpoint.preprocessing =
      file ? read_processor(*file, choose_processor(*file, config), model_size)
           : usual_preprocessing(config.text("model_type", ""), model_size);
}

}  // namespace vit
