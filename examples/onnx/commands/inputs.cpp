#include "onnx/commands/inputs.hpp"

#include <charconv>
#include <sstream>

#include "image/file.hpp"
#include "onnx/operator.hpp"

namespace llas_onnx {
namespace {

/// The input that NAME=TEXT is for, and the text. A model with one input needs no name.
std::pair<Port, std::string> assignment(const Model& model, const std::string& argument) {
  std::string names;
  for (const Port& port : model.graph().inputs) {
    if (argument.starts_with(port.name + "=")) return {port, argument.substr(port.name.size() + 1)};
  }
  const std::vector<Port> required = model.required_inputs();
  if (required.size() == 1 && argument.find('=') == argument.npos) return {required[0], argument};
  for (const Port& port : required) names += (names.empty() ? "" : ", ") + port.name;
  throw llas::Error("'" + argument + "' does not start with one of the inputs and '=': " + names);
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
      .mean = {0.485F, 0.456F, 0.406F},
      .std = {0.229F, 0.224F, 0.225F}};
  set_crop(recipe, imaging::Fit::shortest_edge, 0.875);
  options.preprocessing.apply_to(recipe);
  Tensor<float> pixels(1, 3, recipe.output.height, recipe.output.width);
  preprocess(imaging::load(options.image), recipe, pixels.span());
  return planar ? pixels : pixels.permute({0, 2, 3, 1});
}

}  // namespace

Inputs read_inputs(const Model& model, const Options& options) {
  Inputs inputs;
  for (const std::string& argument : options.inputs) {
    const auto [port, path] = assignment(model, argument);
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
    inputs[port.name] = to_array(zeros(port.type(), shape), port.type());
  };
  for (const std::string& argument : options.shapes) {
    const auto [port, text] = assignment(model, argument);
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
  for (const auto& [name, array] : read_inputs(model, options)) inputs[name] = array;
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
