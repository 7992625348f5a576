// Operators that read or write elements at indices.
#include <algorithm>

#include "onnx/operators/all.hpp"

namespace llas_onnx {
namespace {

/// Indices along an axis of that extent, counted from the front.
Tensor<Index> from_front(const Tensor<Index>& indices, Index extent) {
  return llas::map(indices, [extent](Index index) {
    if (index < -extent || index >= extent)
      throw llas::Error("index " + std::to_string(index) + " is out of range for an axis of " +
                        std::to_string(extent));
    return index < 0 ? index + extent : index;
  });
}

/// The row-major positions in `shape` of the indices' own places, with their values along `axis`.
Tensor<Index> element_positions(const Shape& shape, const Tensor<Index>& indices,
                                Index given_axis) {
  const int axis = normalized(given_axis, shape.rank());
  require(indices.rank() == shape.rank(), "its indices differ from its data in rank");
  Tensor<Index> positions(Shape{});
  for (int i = 0; i < shape.rank(); ++i) {
    require(i == axis || indices.shape(i) <= shape[i], "its indices reach beyond its data");
    positions = positions * shape[i] +
                (i == axis ? from_front(indices, shape[i]) : coordinates(indices.shape(), i));
  }
  return positions;
}

/// The slices that the last axis of some indices names, after `batch` axes that both share.
struct NamedSlices {
  Tensor<Index> rows;  ///< In the data as `matrix`.
  Shape matrix;
  Shape shape;  ///< Of all the slices together.

  NamedSlices(const Shape& data, const Tensor<Index>& indices, Index batch) {
    require(batch >= 0 && batch < indices.rank() && indices.shape(-1) <= data.rank() - batch,
            "its indices do not match its data");
    const auto end = static_cast<int>(batch + indices.shape(-1));
    shape = indices.shape();
    shape.erase(shape.rank() - 1);
    rows = Tensor<Index>(shape);
    for (int i = 0; i < end; ++i) {
      require(i >= batch || shape[i] == data[i], "its indices differ from its data in the batch");
      rows = rows * data[i] + (i < batch ? coordinates(shape, i)
                                         : from_front(indices.select(-1, i - batch), data[i]));
    }
    matrix = as_matrix(data, end);
    for (int i = end; i < data.rank(); ++i) shape.push_back(data[i]);
  }
};

Kernel gather(Setup& node) {
  return [axis = node.integer("axis", 0)](Call& call) {
    const Value x = call.input(0);
    return take(x, call.indices(1), normalized(axis, x.rank()));
  };
}

Kernel gather_elements(Setup& node) {
  return [axis = node.integer("axis", 0)](Call& call) {
    const Value x = call.input(0);
    return take(reshape(x, {x.size()}), element_positions(x.shape(), call.indices(1), axis), 0);
  };
}

Kernel gather_slices(Setup& node) {
  return [batch = node.integer("batch_dims", 0)](Call& call) {
    const Value x = call.input(0);
    const NamedSlices slices(x.shape(), call.indices(1), batch);
    return reshape(take(reshape(x, slices.matrix), slices.rows.flatten(), 0), slices.shape);
  };
}

/// A copy of `data` in which, as that matrix, each of `rows` has met a row of `updates` in turn.
Value scattered(const Value& data, const Shape& matrix, const Tensor<Index>& rows,
                const Value& updates, const std::string& reduction) {
  require_same_type(data, updates);
  const Tensor<Index> targets = rows.flatten();
  const Value before = reshape(data, matrix);
  const Value terms = reshape(updates, {targets.size(), matrix[1]});
  if (reduction == "none")
    return reshape(
        by_width(data.type(),
                 [&](auto tag) {
                   return bits_of(before, tag).clone().put_(targets, bits_of(terms, tag));
                 }),
        data.shape());
  const auto reduce = [&]<class T>(const Tensor<T>& old, const Tensor<T>& given) {
    using Wrapping = std::conditional_t<llas::Real<T>, T, std::uint64_t>;
    const auto meet = reduction == "add"   ? +[](T a, T b) { return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b)); }
                      : reduction == "mul" ? +[](T a, T b) { return static_cast<T>(static_cast<Wrapping>(a) * static_cast<Wrapping>(b)); }
                      : reduction == "max" ? +[](T a, T b) { return std::max(a, b); }
                                           : +[](T a, T b) { return std::min(a, b); };
    Tensor<T> result = old.clone();
    for (Index i = 0; i < targets.size(); ++i) {
      for (Index j = 0; j < matrix[1]; ++j)
        result(targets(i), j) = meet(result(targets(i), j), given(i, j));
    }
    return result;
  };
  return reshape(on_numbers(reduce, before, terms), data.shape());
}

std::string reduction_of(Setup& node) {
  return node.word("reduction", {"none", "add", "mul", "max", "min"});
}

Kernel scatter_elements(Setup& node) {
  return [axis = node.integer("axis", 0), reduction = reduction_of(node)](Call& call) {
    const Value x = call.input(0);
    const Tensor<Index> indices = call.indices(1);
    require(indices.shape() == graph_shape(call.stored(2)),
            "its updates do not have the shape of its indices");
    return scattered(x, {x.size(), 1}, element_positions(x.shape(), indices, axis), call.input(2),
                     reduction);
  };
}

Kernel scatter_slices(Setup& node) {
  return [reduction = reduction_of(node)](Call& call) {
    const Value x = call.input(0);
    const NamedSlices slices(x.shape(), call.indices(1), 0);
    require(slices.shape == graph_shape(call.stored(2)),
            "its updates do not have the shape of the slices");
    return scattered(x, slices.matrix, slices.rows, call.input(2), reduction);
  };
}

/// Writes each sample's new tokens into a cache, from its own position on.
Kernel tensor_scatter(Setup& node) {
  return [given = node.integer("axis", -2),
          wraps = node.word("mode", {"linear", "circular"}) == "circular"](Call& call) {
    const Value cache = call.input(0);
    const Value update = call.input(1);
    const int axis = normalized(given, cache.rank());
    require(axis > 0 && update.rank() == cache.rank(), "its update does not match its cache");
    Tensor<Index> places = coordinates(update.shape(), axis);
    if (call.has_input(2)) {
      const Shape samples = coordinates(update.shape(), 0).shape();
      places = places + call.indices(2).reshape(samples);
    }
    if (wraps && cache.size() > 0) places = places % cache.shape()[axis];
    return scattered(cache, {cache.size(), 1},
                     element_positions(cache.shape(), places.expand(update.shape()), axis), update,
                     "none");
  };
}

Kernel compress(Setup& node) {
  return [axis = node.optional<Index>("axis")](Call& call) {
    const Value x = call.input(0);
    const Tensor<Index> chosen = llas::flatnonzero(call.input(1).as<bool>());
    return axis ? take(x, chosen, normalized(*axis, x.rank()))
                : take(reshape(x, {x.size()}), chosen, 0);
  };
}

Value nonzero(Call& call) {
  const Tensor<bool> mask = call.input(0).as<bool>();
  return llas::argwhere(mask.rank() == 0 ? mask.unsqueeze(0) : mask).transpose();
}

Kernel reverse_sequence(Setup& node) {
  const Index time = node.one_of("time_axis", {0, 1});
  require(node.one_of("batch_axis", {1, 0}) != time, "its batch and time axes are the same");
  return [time](Call& call) {
    const Value x = call.input(0);
    require(x.rank() >= 2, "the input has fewer than two axes");
    const Shape leading{x.shape()[0], x.shape()[1]};
    const Tensor<Index> steps = coordinates(leading, static_cast<int>(time));
    const Tensor<Index> lengths =
        call.indices(1).reshape(coordinates(leading, static_cast<int>(1 - time)).shape());
    const Tensor<Index> sources = llas::where(steps < lengths, lengths - 1 - steps, steps);
    return reshape(take(reshape(x, as_matrix(x.shape(), 2)),
                        element_positions(leading, sources, time).flatten(), 0),
                   x.shape());
  };
}

Kernel unique(Setup& node) {
  return [axis = node.optional<Index>("axis"), is_sorted = node.flag("sorted", true)](Call& call) {
    const Value x = axis ? call.input(0) : reshape(call.input(0), {call.stored(0).size()});
    const int along = normalized(axis.value_or(0), x.rank());
    Tensor<Index> firsts;
    Tensor<Index> inverse;
    Tensor<Index> counts;
    const auto find = [&](const auto& elements) {
      const auto found = llas::unique_all(elements, along);
      std::tie(firsts, inverse, counts) =
          std::tie(found.indices, found.inverse_indices, found.counts);
      return found.values;
    };
    compute<double, Index>(find, is_real(x.type()) ? cast(x, DType::f64) : x);
    if (!is_sorted) {
      const Tensor<Index> order = llas::argsort(firsts);
      firsts = llas::take(firsts, order, 0);
      counts = llas::take(counts, order, 0);
      inverse = llas::take(llas::argsort(order), inverse, 0);
    }
    return std::vector<Value>{take(x, firsts, along), firsts, inverse.flatten(), counts};
  };
}

}  // namespace

Tensor<Index> coordinates(const Shape& shape, int axis) {
  Shape column{shape[axis]};
  while (column.rank() + axis < shape.rank()) column.push_back(1);
  return llas::arange<Index>(shape[axis]).reshape(column);
}

Value take(const Value& x, const Tensor<Index>& indices, Index axis) {
  return by_width(x.type(), [&](auto tag) { return llas::take(bits_of(x, tag), indices, axis); });
}

std::vector<Operator> indexing_operators() {
  return {{"Compress", compress, 2},
          {"Gather", gather, 2},
          {"GatherElements", gather_elements, 2},
          {"GatherND", gather_slices, 2},
          {"NonZero", always(nonzero)},
          {"ReverseSequence", reverse_sequence, 2},
          {"Scatter", scatter_elements, 3},
          {"ScatterElements", scatter_elements, 3},
          {"ScatterND", scatter_slices, 3},
          {"TensorScatter", tensor_scatter, 2, 3},
          {"Unique", unique, 1, 1, 4}};
}

}  // namespace llas_onnx
