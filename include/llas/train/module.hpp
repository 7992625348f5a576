/// @file
/// Modules: plain structs that name their members to a Visitor.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <variant>
#include <vector>

#include "llas/autograd/var.hpp"
#include "llas/train/detail/memory_order.hpp"

namespace llas {
namespace train {
class Visitor;
}

namespace detail {

/// A member that holds numbers.
struct Member {
  std::string name;
  /// They share the member's memory.
  std::variant<Tensor<float>, Tensor<double>, Tensor<Index>> values;
  /// The member itself, if it is a parameter or a buffer that can be replaced.
  std::variant<std::monostate, Var<float>*, Var<double>*, Tensor<float>*, Tensor<double>*,
               Tensor<Index>*>
      handle{};
  bool is_weight = true;  ///< Otherwise only a checkpoint holds it.
  bool is_fixed = false;  ///< Whether a load checks it, and does not set it.
};

struct Members {
  std::vector<Member> numbers;
  std::vector<bool*> training_flags;
};

/// `root` is anything that a Visitor takes. The result points into it.
template <class Root>
Members members_of(const Root& root, const std::string& name = "");

}  // namespace detail

/// Training: modules, losses and optimisers.
namespace train {

/// The argument of a module: a Var, or a tensor as a constant.
template <Real T = float>
using Input = VarOrTensor<T>;

/// A struct with a `void visit(train::Visitor& member)`.
template <class M>
concept Module =
    requires(std::remove_const_t<M>& module, Visitor& visitor) { module.visit(visitor); };

/// What a module's `visit` calls with the name of each member and the member itself.
class Visitor {
 public:
  /// A parameter, unless it is empty. If it is a constant, it is saved but not trained.
  template <Real T>
  void operator()(const std::string& name, Var<T>& parameter) {
    if (parameter.size() > 0)
      members_.numbers.push_back({joined(name), parameter.value(), &parameter});
  }

  /// A buffer, which is saved with the weights but not trained.
  template <class T>
    requires Real<T> || std::same_as<T, Index>
  void operator()(const std::string& name, const Tensor<T>& buffer) {
    if (!buffer.empty()) members_.numbers.push_back({joined(name), buffer});
  }

  /// The same for a member of the module itself, which clone() can replace.
  template <class T>
    requires Real<T> || std::same_as<T, Index>
  void operator()(const std::string& name, Tensor<T>& buffer) {
    if (!buffer.empty()) members_.numbers.push_back({joined(name), buffer, &buffer});
  }

  /// A number that only a checkpoint holds.
  template <class T>
    requires Real<T> || std::same_as<T, Index>
  void operator()(const std::string& name, T& number) {
    members_.numbers.push_back({joined(name), wrap(&number, {}), {}, false});
  }

  /// A random state, which only a checkpoint holds.
  void operator()(const std::string& name, Generator& generator) {
    (*this)(name, reinterpret_cast<Index&>(state_of(generator)));
  }

  /// A module's own members.
  template <Module M>
  void operator()(const std::string& name, M& module) {
    const std::string outer = std::exchange(prefix_, joined(name));
    module.visit(*this);
    prefix_ = outer;
  }

  /// The member, if there is one.
  template <class M>
  void operator()(const std::string& name, std::optional<M>& member) {
    if (member) (*this)(name, *member);
  }

  /// The members of a std::vector or a std::array, by their numbers.
  template <class List>
    requires(!AnyTensor<List> && !Module<List>) && requires(List& list) { std::begin(list); }
  void operator()(const std::string& name, List& list) {
    Index number = 0;
    for (auto& member : list)
      (*this)((name.empty() ? name : name + ".") + std::to_string(number++), member);
  }

  /// A setting that a checkpoint holds, and with which it must agree.
  void fixed(const std::string& name, Index number) {
    members_.numbers.push_back({joined(name), empty<Index>({}).fill_(number), {}, false, true});
  }

  /// A flag that set_training() sets.
  void training(bool& flag) { members_.training_flags.push_back(&flag); }

 private:
  template <class Root>
  friend detail::Members detail::members_of(const Root& root, const std::string& name);

  [[nodiscard]] std::string joined(const std::string& name) const {
    return prefix_.empty() || name.empty() ? prefix_ + name : prefix_ + "." + name;
  }

  std::string prefix_;
  detail::Members members_;
};

}  // namespace train

namespace detail {

template <class Root>
Members members_of(const Root& root, const std::string& name) {
  train::Visitor visitor;
  visitor(name, const_cast<Root&>(root));  // a module has one `visit`, for reading and for writing
  std::set<std::string_view> names;
  for (const Member& member : visitor.members_.numbers) {
    if (!names.insert(member.name).second) fail("visit: two members are named ", member.name);
  }
  return std::move(visitor.members_);
}

/// The parameters that are trained, each under its first name.
template <Real T>
[[gnu::cold]] std::vector<std::pair<std::string, Var<T>>> trained_members(const Members& members) {
  using Other = std::conditional_t<std::same_as<T, float>, double, float>;
  std::vector<std::pair<std::string, Var<T>>> found;
  std::set<const Node<T>*> seen;
  for (const Member& member : members.numbers) {
    if (const auto* other = std::get_if<Var<Other>*>(&member.handle);
        other != nullptr && (*other)->requires_grad())
      fail("the parameter ", member.name, " is not of type ",
           std::same_as<T, float> ? "float" : "double");
    const auto* parameter = std::get_if<Var<T>*>(&member.handle);
    if (parameter == nullptr || !(*parameter)->requires_grad()) continue;
    const Node<T>* node = VarAccess::node(**parameter).get();
    if (!node->links.inputs.empty())
      fail("the parameter ", member.name, " is computed from another Var; make it from a tensor");
    if (seen.insert(node).second) found.emplace_back(member.name, **parameter);
  }
  return found;
}

/// Whether two members show the same elements, as tied weights do.
inline bool are_tied(const Member& a, const Member& b) {
  return std::visit(
      [&]<class T>(const Tensor<T>& x) {
        const auto* y = std::get_if<Tensor<T>>(&b.values);
        return y != nullptr && x.data() == y->data() && x.shape() == y->shape() &&
               x.strides() == y->strides();
      },
      a.values);
}

/// For each member, the place of the first that is tied to it, which may be its own.
inline std::vector<std::size_t> first_ties(const std::vector<Member>& members) {
  std::map<const void*, std::size_t> firsts;
  std::vector<std::size_t> places(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) {
    const void* data =
        std::visit([](const auto& x) -> const void* { return x.data(); }, members[i].values);
    const std::size_t first = firsts.emplace(data, i).first->second;
    places[i] = are_tied(members[first], members[i]) ? first : i;
  }
  return places;
}

/// Sets each parameter and buffer to `replacement` of it. Those that were tied stay so.
template <class Model>
void replace_members(Model& model, const auto& replacement) {
  const std::vector<Member> members = members_of(model).numbers;
  const std::vector<std::size_t> ties = first_ties(members);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto replace = [&]<class Pointer>(Pointer handle) {
      if constexpr (std::is_pointer_v<Pointer>) {
        const Pointer* first = std::get_if<Pointer>(&members[ties[i]].handle);
        *handle = ties[i] != i && first != nullptr ? **first : replacement(*handle);
      }
    };
    std::visit(replace, members[i].handle);
  }
}

/// The size of something that a module is made with.
inline Index positive(const char* module, const char* name, Index count) {
  if (count < 1) fail(module, ": the number of ", name, " is ", count);
  return count;
}

}  // namespace detail

namespace train {

/// The Vars of a module that are trained, each once. Name their type if it is not `float`.
template <Real T = float, class Model>
std::vector<Var<T>> parameters(const Model& model) {
  std::vector<Var<T>> found;
  for (auto& [name, parameter] : detail::trained_members<T>(detail::members_of(model)))
    found.push_back(std::move(parameter));
  return found;
}

/// Whether dropout drops, and batch normalisation learns its statistics. Modules start out
/// training.
template <class Model>
  requires(!std::is_const_v<Model>)
void set_training(Model& model, bool training) {
  for (bool* flag : detail::members_of(model).training_flags) *flag = training;
}

/// Makes the module's parameters constants. They are still saved and loaded.
template <class Model>
  requires(!std::is_const_v<Model>)
void freeze(Model& model) {
  detail::replace_members(model, []<class Handle>(const Handle& member) {
    if constexpr (AnyTensor<Handle>) {
      return member;
    } else {
      return detach(member);
    }
  });
}

/// Makes the module's constant parameters trainable again, by an optimiser that is made afterwards.
template <class Model>
  requires(!std::is_const_v<Model>)
void unfreeze(Model& model) {
  detail::replace_members(model, []<class Handle>(const Handle& member) {
    if constexpr (AnyTensor<Handle>) {
      return member;
    } else {
      return member.requires_grad() ? member : Handle(member.value());
    }
  });
}

/// A copy with parameters and buffers of its own, such as a target network or the best model so
/// far.
template <class Model>
Model clone(Model model) {
  detail::replace_members(model, []<class Handle>(const Handle& member) {
    if constexpr (AnyTensor<Handle>) {
      return member.clone();
    } else {
      const detail::MemoryOrder order(member.value().strides());
      const Handle leaf(order.restored(order.sorted(member.value()).clone()));
      return member.requires_grad() ? leaf : detach(leaf);
    }
  });
  return model;
}

}  // namespace train
}  // namespace llas
