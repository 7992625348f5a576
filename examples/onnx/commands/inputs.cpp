#include "onnx/commands/inputs.hpp"

#include <charconv>
#include <filesystem>
#include <sstream>

#include "image/file.hpp"
#include "onnx/commands/array_files.hpp"
#include "onnx/value.hpp"

namespace llas_onnx {
namespace {

using Assignment = std::pair<Port, std::string>;

/// The input whose name and '=' start the argument, and the rest. A name may itself hold '='.
std::optional<Assignment> named_assignment(const Model& model, const std::string& argument) {
  std::optional<Assignment> longest;
  for (const Port& port : model.inputs()) {
    if (argument.starts_with(port.name + "=") &&
        (!longest || port.name.size() > longest->first.name.size()))
      longest.emplace(port, argument.substr(port.name.size() + 1));
  }
  return longest;
}

/// The input that NAME=TEXT is for, and the text. A model with one input needs no name.
Assignment assignment(const Model& model, const std::string& argument) {
  if (const auto named = named_assignment(model, argument)) return *named;
  const std::vector<Port> required = model.required_inputs();
  if (required.size() == 1 && argument.find('=') == argument.npos) return {required[0], argument};
  std::string names;
  for (const Port& port : required) names += (names.empty() ? "" : ", ") + port.name;
  throw llas::Error("'" + argument + "' does not start with one of the inputs and '=': " + names);
}

bool is_path(const std::string& text) {
  std::error_code unreadable;
  return std::filesystem::exists(std::filesystem::symlink_status(text, unreadable));
}

/// The same for NAME=FILE, where the whole may be a file's name instead, such as lr=0.1.npy.
Assignment file_assignment(const Model& model, const std::string& argument) {
  const std::vector<Port> required = model.required_inputs();
  if (required.size() != 1 || !is_path(argument)) return assignment(model, argument);
  if (const auto named = named_assignment(model, argument); named && is_path(named->second)) {
    throw llas::Error("'" + argument + "' and '" + named->second + "' both exist; write './" +
                      argument + "' for the first, or '" + named->first.name + "=./" +
                      named->second + "' for the second");
  }
  return {required[0], argument};
}

Shape declared_shape(const Port& port, Index symbolic) {
  if (!port.extents) throw llas::Error("the input '" + port.name + "' has no declared shape");
  Shape shape;
  for (const auto& extent : *port.extents)
    shape.push_back(extent.index() == 0 ? std::get<Index>(extent) : symbolic);
  return shape;
}

/// With ImageNet's usual preprocessing, unless the options say otherwise.
Array picture_for(const Port& port, const Options& options) {
  Shape shape = declared_shape(port, 224);
  require(shape.rank() == 4 && (shape[1] == 3 || shape[3] == 3),
          "the input '" + port.name + "' is not a batch of RGB images");
  const bool planar = shape[1] == 3;
  imaging::Preprocessing recipe{
      .filter = imaging::Filter::bicubic,
      .output = imaging::checked_size(shape[planar ? 3 : 2], shape[planar ? 2 : 1]),
      .mean = imaging::imagenet_mean,
      .std = imaging::imagenet_std};
  set_crop(recipe, imaging::Fit::shortest_edge, 0.875);
  options.preprocessing.apply_to(recipe);
  Tensor<float> pixels(1, 3, recipe.output.height, recipe.output.width);
  preprocess(imaging::load(options.image), recipe, pixels.span());
  const Array picture = planar ? pixels : pixels.permute({0, 2, 3, 1});
  return is_real(port.type()) ? cast(picture, port.type()) : picture;
}

}  // namespace

cli::FileUses files_read(const Model& model, const Options& options) {
  cli::FileUses uses;
  for (const std::string& path : model.files()) uses.reads(path);
  for (const std::string& argument : options.inputs)
    uses.reads(file_assignment(model, argument).second);
  uses.reads(options.image);
  uses.reads(options.labels);
  return uses;
}

Inputs read_inputs(const Model& model, const Options& options) {
  Inputs inputs;
  for (const std::string& argument : options.inputs) {
    const auto [port, path] = file_assignment(model, argument);
    require(!inputs.contains(port.name), "the input '" + port.name + "' is given twice");
    inputs[port.name] = load_array(path, port.type());
  }
  if (options.image.empty()) return inputs;
  for (const Port& port : model.required_inputs()) {
    if (inputs.contains(port.name)) continue;
    inputs[port.name] = picture_for(port, options);
    return inputs;
  }
  throw llas::Error("no input is left for the picture");
}

Inputs sample_inputs(const Model& model, const Options& options) {
  Inputs inputs;
  const auto add_zeros = [&](const Port& port, const Shape& shape) {
    inputs[port.name] = zeros(port.type(), shape);
  };
  for (const std::string& argument : options.shapes) {
    const auto [port, text] = assignment(model, argument);
    require(!inputs.contains(port.name), "the shape of '" + port.name + "' is given twice");
    Shape shape;
    std::istringstream parts(text);
    for (std::string part; std::getline(parts, part, text.find(',') == text.npos ? 'x' : ',');) {
      Index extent = -1;
      require(*std::from_chars(part.data(), part.data() + part.size(), extent).ptr == '\0' &&
                  extent >= 0,
              "'" + text + "' is not a shape such as 1x3x224x224");
      shape.push_back(extent);
    }
    add_zeros(port, shape);
  }
  for (const auto& [name, array] : read_inputs(model, options)) {
    require(!inputs.contains(name) || shape_of(inputs[name]) == shape_of(array),
            "--shape and --input disagree on the shape of '" + name + "'");
    inputs[name] = array;
  }
  for (const Port& port : model.required_inputs()) {
    if (inputs.contains(port.name)) continue;
    const Shape shape = declared_shape(port, 1);  // which costs the file nothing to claim
    require(shape.numel() <= Index{1} << 28,
            "the input '" + port.name + "' has more than 2^28 elements", ErrorKind::limit);
    add_zeros(port, shape);
  }
  return inputs;
}

std::string file_name_of(const std::string& value) {
  constexpr std::size_t longest = 240;
  std::string name;
  for (const unsigned char c : value) {
    if ((c < 128 && std::isalnum(c) != 0) ||
        std::string_view("_.-~").find(static_cast<char>(c)) != std::string_view::npos) {
      name += static_cast<char>(c);
    } else {
      name += {'%', "0123456789ABCDEF"[c / 16], "0123456789ABCDEF"[c % 16]};
    }
  }
  if (name.size() > longest)
    name = name.substr(0, longest - 30) + "+" + std::to_string(std::hash<std::string>()(value));
  return name + ".npy";
}

}  // namespace llas_onnx
