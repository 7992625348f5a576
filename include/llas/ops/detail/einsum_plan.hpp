/// @file
/// An einsum's equation, and the order in which to multiply its operands.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "llas/core/shape.hpp"

namespace llas::detail {

inline bool has_label(std::string_view labels, char label) {
  return labels.find(label) != labels.npos;
}

/// One letter for each axis of the operands and the result. The axes under "..." get digits,
/// counted from the right so that they broadcast.
struct Equation {
  std::vector<std::string> operands;
  std::string result;
  Index extents[128]{};  ///< For each label.

  Equation(std::string_view text, const std::vector<Shape>& shapes) : text_(text), shapes_(shapes) {
    std::string rest(text);
    std::erase(rest, ' ');
    const std::size_t arrow = rest.find("->");
    const std::string output = arrow == rest.npos ? "..." : rest.substr(arrow + 2);
    rest = rest.substr(0, arrow) + ',';
    std::string used;
    for (const Shape& shape : shapes) {
      const std::size_t comma = rest.find(',');
      if (comma == rest.npos) refuse("there are more operands than terms");
      operands.push_back(labels_of(rest.substr(0, comma), shape.rank()));
      rest.erase(0, comma + 1);
      note_extents(operands.back(), shape, used);
    }
    if (!rest.empty()) refuse("there are more terms than operands");
    result = labels_of(output, -1);
    for (char c = 'A'; arrow == std::string::npos && c <= 'z';
         ++c) {  // the letters that occur once
      if (has_label(used, c) && used.find(c) == used.rfind(c)) result += c;
    }
    for (const char c : result) {
      if (!has_label(used, c)) refuse("a result subscript is in no operand");
      if (result.find(c) != result.rfind(c)) refuse("a result subscript is repeated");
    }
  }

 private:
  [[noreturn]] void refuse(const char* reason) const {
    std::string shapes;
    for (const Shape& shape : shapes_) shapes += (shapes.empty() ? "" : " and ") + to_string(shape);
    fail("einsum: \"", text_, "\" with shapes ", shapes, ": ", reason);
  }

  /// The result has a `rank` of -1.
  std::string labels_of(std::string term, Index rank) {
    constexpr std::string_view digits = "76543210";
    const std::size_t dots = term.find("...");
    if (dots != term.npos) term.erase(dots, 3);
    for (const char c : term) {
      if ((c < 'a' || c > 'z') && (c < 'A' || c > 'Z')) refuse("a subscript is not a letter");
    }
    const Index unnamed = rank < 0 ? most_unnamed_ : rank - std::ssize(term);
    if (rank >= 0 && (dots == term.npos ? unnamed != 0 : unnamed < 0))
      refuse("the subscripts do not match the ranks");
    most_unnamed_ = at_least(most_unnamed_, unnamed);
    return dots == term.npos ? term : term.insert(dots, digits.substr(digits.size() - unnamed));
  }

  void note_extents(const std::string& labels, const Shape& shape, std::string& used) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      const char label = labels[axis];
      Index& extent = extents[static_cast<unsigned char>(label)];
      if (shape[static_cast<Index>(labels.find(label))] != shape[axis])
        refuse("a repeated subscript names unequal extents");
      if (!has_label(used, label) || extent == 1) extent = shape[axis];
      if (shape[axis] != extent && shape[axis] != 1) refuse("the extents do not align");
      used += label;
    }
  }

  std::string_view text_;
  const std::vector<Shape>& shapes_;
  Index most_unnamed_ = 0;
};

/// The pairs of operands to multiply, in turn. A product takes the place of the first of its pair.
class ContractionOrder {
 public:
  std::vector<std::pair<int, int>> pairs;

  /// Up to ten operands get the order with the fewest multiplications. More are first brought down
  /// to ten, by the cheapest product at each step.
  explicit ContractionOrder(const Equation& equation) : result_(set_of(equation.result, equation)) {
    for (const std::string& labels : equation.operands) {
      left_.push_back({static_cast<int>(left_.size()), set_of(labels, equation)});
    }
    while (left_.size() > most_searched) multiply_cheapest_pair();
    search_all_orders();
  }

 private:
  using Labels = std::uint64_t;
  static constexpr std::size_t most_searched = 10;

  struct Factor {
    int place;
    Labels labels;
  };

  Labels set_of(std::string_view labels, const Equation& equation) {
    Labels set = 0;
    for (const char c : labels) {
      const int bit = c >= 'a' ? c - 'a' : c >= 'A' ? c - 'A' + 26 : c - '0' + 52;
      extents_[bit] = static_cast<double>(equation.extents[static_cast<unsigned char>(c)]);
      set |= Labels{1} << bit;
    }
    return set;
  }

  [[nodiscard]] double size_of(Labels labels) const {
    double size = 1;
    for (; labels != 0; labels &= labels - 1) size *= extents_[__builtin_ctzll(labels)];
    return size;
  }

  /// A product with too many axes for a tensor is the last resort.
  [[nodiscard]] double cost_of(Labels both, Labels kept) const {
    return size_of(both) * (__builtin_popcountll(kept) > max_rank ? 1e30 : 1);
  }

  void multiply_cheapest_pair() {
    // The labels that one, two and three or more of the factors and the result have.
    Labels once = result_;
    Labels twice = 0;
    Labels thrice = 0;
    for (const Factor& factor : left_) {
      thrice |= twice & factor.labels;
      twice |= once & factor.labels;
      once |= factor.labels;
    }
    const auto kept_of = [&](Labels a, Labels b) { return ((a ^ b) & twice) | (a & b & thrice); };
    std::pair<std::size_t, std::size_t> best{0, 1};
    double least = __builtin_inf();
    for (std::size_t i = 0; i < left_.size(); ++i) {
      for (std::size_t j = i + 1; j < left_.size(); ++j) {
        const Labels a = left_[i].labels;
        const Labels b = left_[j].labels;
        const double cost =
            cost_of(a | b, kept_of(a, b)) * ((a & b) == 0 ? 1e15 : 1);  // outer products only grow
        if (cost < least) best = {i, j};
        if (cost < least) least = cost;
      }
    }
    Factor& first = left_[best.first];
    pairs.emplace_back(first.place, left_[best.second].place);
    first.labels = kept_of(first.labels, left_[best.second].labels);
    left_.erase(left_.begin() + static_cast<Index>(best.second));
  }

  /// Finds the best product of each subset of the factors from those of its parts.
  void search_all_orders() {
    const unsigned all = (1U << left_.size()) - 1;
    Labels labels[1 << most_searched];
    labels[0] = 0;
    for (unsigned set = 1; set <= all; ++set)
      labels[set] = labels[set & (set - 1)] | left_[__builtin_ctz(set)].labels;
    const auto kept = [&](unsigned set) { return labels[set] & (labels[all ^ set] | result_); };
    double costs[1 << most_searched];
    unsigned splits[1 << most_searched];
    for (unsigned set = 1; set <= all; ++set) {
      costs[set] = splits[set] = 0;
      const unsigned later = set & (set - 1);
      for (unsigned part = later; part != 0; part = (part - 1) & later) {
        const double cost =
            costs[part] + costs[set ^ part] + cost_of(kept(part) | kept(set ^ part), kept(set));
        if (splits[set] != 0 && cost >= costs[set]) continue;
        costs[set] = cost;
        splits[set] = part;
      }
    }
    list_pairs(all, splits);
  }

  /// Returns the place of the subset's product.
  int list_pairs(unsigned set, const unsigned* splits) {
    if (splits[set] == 0) return left_[__builtin_ctz(set)].place;
    const int first = list_pairs(set ^ splits[set], splits);
    const int second = list_pairs(splits[set], splits);
    pairs.emplace_back(first, second);
    return first;
  }

  double extents_[64]{};
  Labels result_;
  std::vector<Factor> left_;
};

}  // namespace llas::detail
