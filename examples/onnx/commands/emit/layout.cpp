// Writers of the operators that rearrange or resample a tensor.
#include <algorithm>

#include "onnx/commands/emit/writer.hpp"
#include "onnx/operators/resize.hpp"
#include "onnx/operators/shapes.hpp"

namespace llas_onnx::emit {
namespace {

Term reshaped(const Site& site) { return reshape(site.input(0), site.output_shape()); }

Term transposed(const Site& site) {
  const Term x = site.stored(0);
  const std::vector<Index> given = site.node.integers("perm");
  llas::Axes order(given.empty() ? axis_range(0, x.rank) : given);
  if (given.empty()) std::ranges::reverse(order);
  for (Index& axis : order) axis = stored_axis(x, axis);
  return permute(x, order);
}

Term expanded(const Site& site) {
  const Term x = site.input(0);
  return site.line(x, "$0.expand($1)", x, site.output_shape());
}

Term tiled(const Site& site) {
  const Term x = site.input(0);
  return site.line(x, "llas::tile($0, $1)", x, Shape(site.call.integers(1)));
}

Term gathered(const Site& site) {
  const Term x = site.input(0);
  return site.line(x, "llas::take($0, $1, $2)", x, cast(site.input(1), DType::i64),
                   normalized(site.node.integer("axis", 0), x.rank));
}

Term concatenated(const Site& site) {
  std::vector<Term> parts(site.call.input_count());
  for (std::size_t i = 0; i < parts.size(); ++i) parts[i] = site.stored(i);
  const Term like = align_layouts(parts);
  std::vector<std::string> codes(parts.size());
  std::ranges::transform(parts, codes.begin(), &Term::code);
  return site.line(like, "llas::concat(std::vector<$0>{$1}, $2)", tensor_name(like.type),
                   joined(codes), stored_axis(like, site.node.integer("axis", 0)));
}

Terms pieces(const Site& site) {
  const Term x = site.stored(0);
  const int axis = normalized(site.node.integer("axis", 0), x.rank);
  std::vector<Term> all;
  for (Index start = 0; all.size() < site.results.size();) {
    const Index stop = start + site.output_shape(all.size())[axis];
    all.push_back(slice(x, stored_axis(x, axis), start, stop));
    start = stop;
  }
  return all;
}

Term cropped(Term x, const std::vector<AxisSlice>& slices) {
  for (const AxisSlice& part : slices)
    x = slice(x, stored_axis(x, part.axis), part.start, part.stop, part.step);
  return x;
}

Term sliced(const Site& site) {
  return cropped(site.stored(0), Slicing(site.node).slices(site.call));
}

Term padded(const Site& site) {
  const PadAttributes attributes(site.node);
  const PadSteps steps = attributes.steps(site.call);
  const Term x = cropped(site.stored(0), steps.crops);
  std::vector<llas::Padding> widths = steps.widths;
  for (int axis = 0; axis < x.rank; ++axis) widths[stored_axis(x, axis)] = steps.widths[axis];
  if (attributes.mode) return site.line(x, "llas::pad($0, $1, $2)", x, widths, *attributes.mode);
  const bool is_given = site.call.has_input(2) && site.call.stored(2).size() > 0;
  const Term filler =
      is_given ? site.stored(2) : site.source.add_constant(scalar(attributes.value, x.type));
  return site.line(x, "llas::pad($0, $1, $2.item())", x, widths, filler);
}

Term resized(const Site& site) {
  const Resizing resizing(site.node);
  Term x = site.stored(0);
  require_writable(is_real(x.type) || resizing.mode == "nearest", "interpolating integers");
  for (const AxisResize& step : resizing.steps(site.call)) {
    x = as_real(x);
    x = site.line(x, "llas::nn::resize($0, $1, $2, $3)", x, stored_axis(x, step.axis), step.size,
                  step.options);
  }
  return x;
}

}  // namespace

std::vector<Writer> layout_writers() {
  return {{"Concat", concatenated},       {"ConstantOfShape", nullptr, {0}},
          {"Expand", expanded, {1}},      {"Flatten", reshaped},
          {"Gather", gathered},           {"Pad", padded, {1, 3}},
          {"Range", nullptr, {0, 1, 2}},  {"Reshape", reshaped, {1}},
          {"Resize", resized, {1, 2, 3}}, {"Slice", sliced, {1, 2, 3, 4}},
          {"Split", pieces, {1}},         {"Squeeze", reshaped, {1}},
          {"Tile", tiled, {1}},           {"Transpose", transposed},
          {"Unsqueeze", reshaped, {1}},   {"Upsample", resized, {1}}};
}

}  // namespace llas_onnx::emit
