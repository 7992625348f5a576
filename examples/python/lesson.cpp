// A Python module whose functions take NumPy's and PyTorch's arrays and give arrays back, without a
// copy. Python passes a DLPack array in a capsule, which an object's __dlpack__ method returns.
#include <dlpack/dlpack.h>
#include <nanobind/nanobind.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>

#include <llas/interop/dlpack.hpp>
#include <llas/ops/reduce/reduce.hpp>

namespace nb = nanobind;
using namespace nb::literals;

namespace {

using Tensor = llas::Tensor<float>;
using Pair = std::pair<int, int>;

constexpr Pair cpu{kDLCPU, 0};
constexpr const char* offered = "dltensor_versioned";

// Whoever takes the array renames the capsule, which then no longer calls the deleter.
DLManagedTensorVersioned* take(PyObject* capsule) {
  void* const managed = PyCapsule_GetPointer(capsule, offered);
  if (managed == nullptr) throw nb::python_error();
  PyCapsule_SetName(capsule, "used_dltensor_versioned");
  return static_cast<DLManagedTensorVersioned*>(managed);
}

void delete_unless_taken(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, offered) == 0) return;
  auto* const managed = take(capsule);
  managed->deleter(managed);
}

Tensor from_python(nb::handle array) {
  const nb::object capsule = array.attr("__dlpack__")("max_version"_a = Pair{1, 0});
  return llas::from_dlpack<float>(take(capsule.ptr()));
}

// The CPU has no streams, so the stream is ignored.
nb::object to_capsule(const Tensor& x, nb::handle /*stream*/, std::optional<Pair> max_version,
                      std::optional<Pair> device, std::optional<bool> copy) {
  if (max_version < Pair{1, 0}) throw nb::buffer_error("the receiver must read DLPack 1.0");
  if (device.value_or(cpu) != cpu) throw nb::buffer_error("the tensor is on the CPU");
  const bool copies = copy.value_or(false);
  auto* const managed = llas::to_dlpack<DLManagedTensorVersioned>(copies ? x.clone() : x);
  if (copies) managed->flags |= DLPACK_FLAG_BITMASK_IS_COPIED;
  return nb::steal(PyCapsule_New(managed, offered, delete_unless_taken));
}

}  // namespace

NB_MODULE(lesson, module) {
  // These two methods are what np.from_dlpack and torch.from_dlpack call.
  nb::class_<Tensor>(module, "Tensor")
      .def("__dlpack__", to_capsule, nb::kw_only(), "stream"_a = nb::none(),
           "max_version"_a = nb::none(), "dl_device"_a = nb::none(), "copy"_a = nb::none())
      .def("__dlpack_device__", [](const Tensor&) { return cpu; });

  // One writes into the caller's array, one returns a view of it, and one returns llas's memory.
  module.def("scale", [](nb::handle array, float factor) { from_python(array).mul_(factor); });
  module.def("transpose", [](nb::handle array) { return from_python(array).transpose(); });
  module.def("row_sums", [](nb::handle array) { return llas::sum(from_python(array), -1); });
}
